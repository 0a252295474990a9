//! `gate` and `each`, which go on after a part has failed. A flag remembers that one has.

use indexmap::IndexSet;

use super::build::{Builder, Context, Exits};
use super::{Edge, EdgeKind, Lane, NodeId};
use crate::language::check::logic::{Bdd, CellId};
use crate::language::expr::{Template, TermKind, Value};
use crate::language::spec::{Check, DONE, Each, FAIL, Fault};

impl<'w> Builder<'w, '_> {
    pub fn gate(&mut self, at: NodeId, checks: &'w [Check]) -> Exits<'w> {
        let (flag, failed) = self.logic.new_flag();
        let clean = self.logic.bdds.not(failed);
        let mut at = self.then(at, |edge| edge.set(vec![flag], clean));
        let mut exits = Exits::new();
        for check in checks {
            let (runs, skipped) = self.guarded(at, check.when.as_ref());
            let (mut successors, mut failures) = (Vec::new(), Vec::new());
            for (node, outcome) in self.sequence(runs, &check.steps, &mut Exits::new()) {
                match &check.that {
                    _ if Fault::named(outcome).is_some() => exits.push((node, outcome)),
                    _ if outcome != DONE => failures.push(node),
                    None => successors.push(node),
                    Some(that) => {
                        let (yes, no) = self.branch(node, that, true);
                        successors.push(yes);
                        failures.push(no);
                    }
                }
            }
            if let Some(failure) = self.join(&failures) {
                self.read(failure, || check.message.iter().flat_map(Template::reads).collect());
                successors.push(self.then(failure, |edge| edge.set(vec![flag], failed)));
            }
            successors.extend(skipped.map(|skipped| self.unset_results(skipped, &check.steps)));
            let Some(next) = self.join(&successors) else { return exits };
            at = next;
        }
        for (guard, outcome) in [(clean, DONE), (failed, FAIL)] {
            exits.push((self.then(at, |edge| edge.guard = guard), outcome));
        }
        exits
    }

    /// Items are followed one after another, each from its first step.
    pub fn each(&mut self, at: NodeId, each: &'w Each) -> Exits<'w> {
        let (flag, stopped) = self.logic.new_flag();
        let clean = self.logic.bdds.not(stopped);
        let item = self.cell(&each.item.value);
        let (outer, region) = (self.context, self.graph.regions);
        self.context = Context { region, faults: [true; 4], resumed: false, ..outer };
        self.graph.regions += 1;

        let first = self.then(at, |edge| {
            (edge.lane, edge.sets, edge.after) = (Lane::IntoItems, vec![flag, item], clean)
        });
        let first_edge = self.graph.edges.len();
        let ended = self.sequence(first, &each.steps, &mut Exits::new());
        let own: IndexSet<CellId> =
            self.graph.edges[first_edge..].iter().flat_map(Edge::writes).chain([item]).collect();
        let (over, between) = (self.node(), self.node());
        let mut outcomes = IndexSet::from([DONE]);
        for (node, outcome) in ended {
            let edge = self.link(node, over);
            edge.lane = Lane::AmongItems;
            if outcome != DONE {
                edge.set(vec![flag], stopped);
            }
            outcomes.extend(outer.handles(outcome).then_some(outcome));
        }
        self.logic.bdds.spend(own.len());
        let edge = self.link(over, between);
        (edge.lane, edge.sets) = (Lane::AmongItems, own.into_iter().collect());
        self.link(between, first).lane = Lane::AmongItems;
        self.context = outer;

        let has_items = |list: &Value| list.as_list().is_some_and(|items| !items.is_empty());
        let written_out =
            matches!(&each.list.root.kind, TermKind::List(items) if !items.is_empty());
        let all_have_items = |lists: Vec<Value>| lists.iter().all(has_items);
        let never_empty =
            written_out || self.logic.values(outer.frame, &each.list).is_some_and(all_have_items);
        let always_runs = never_empty && !outer.resumed;
        let exit = |outcome: &'w str| {
            let guard = if outcome == DONE { clean } else { stopped };
            let exit =
                self.then(between, |edge| (edge.lane, edge.guard) = (Lane::AmongItems, guard));
            let past = self.link(at, exit);
            (past.lane, past.kind) = (Lane::PastItems, EdgeKind::Items(each, region, outcome));
            if outcome == DONE {
                let empty = self.link(at, exit);
                (empty.lane, empty.inferred) = (Lane::AmongItems, true);
                empty.guard = if always_runs { Bdd::FALSE } else { Bdd::TRUE };
            }
            (exit, outcome)
        };
        outcomes.into_iter().map(exit).collect()
    }
}
