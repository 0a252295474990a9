//! States and their routes.

use indexmap::IndexMap;
use rustc_hash::FxHashSet;

use super::build::{Builder, Context, Exits};
use super::{EdgeKind, NodeId, ROOT};
use crate::language::check::logic::{Bdd, Frame};
use crate::language::spec::{DONE, Fault, Route, State};

impl<'w> Builder<'w, '_> {
    /// The exits are its ends, with the outcomes that a caller sees, and the faults that it leaves to one.
    /// `given` is what is known of its inputs.
    pub fn workflow(&mut self, from: NodeId, given: Bdd) -> Exits<'w> {
        let Frame { workflow, entry, .. } = self.context.frame;
        let start = self
            .then(from, |edge| (edge.sets, edge.after, edge.inferred) = (vec![entry], given, true));
        let of_items = workflow.item_states();
        self.states((start, &workflow.start.value), |name| !of_items.contains(name), None)
    }

    /// Lays out the chosen states. A route to the state `home` leads to its node instead.
    pub fn states(
        &mut self,
        (from, start): (NodeId, &str),
        is_chosen: impl Fn(&str) -> bool,
        home: Option<(NodeId, &str)>,
    ) -> Exits<'w> {
        let outer = self.context;
        let workflow = outer.frame.workflow;
        let chosen = workflow.states.iter().filter(|(name, _)| is_chosen(name));
        let entries: IndexMap<&str, (&State, NodeId)> =
            chosen.map(|(name, state)| (name.as_str(), (state, self.node()))).collect();
        let entry = |name: &str| match home {
            Some((node, home)) if home == name => Some(node),
            _ => entries.get(name).map(|(_, node)| *node),
        };
        if let Some(start) = entry(start) {
            self.link(from, start);
        }
        let routes = workflow.states.values().flat_map(|state| &state.routes);
        let resumed: FxHashSet<&str> =
            routes.filter(|route| route.resume).map(|route| route.goto.value.as_str()).collect();

        let mut exits = Exits::new();
        for (state, at) in entries.values().copied() {
            if self.logic.bdds.is_exhausted() {
                break;
            }
            let routed = |fault: Fault| {
                outer.handles(fault.name())
                    || state.routes.iter().any(|route| route.takes(fault.name()))
            };
            let inside = Context {
                faults: Fault::ALL.map(routed),
                resumed: resumed.contains(state.name.value.as_str()),
                ..outer
            };
            let shared = if state.is_serial { self.shared_cells() } else { Vec::new() };
            let entered = self
                .then(at, |edge| (edge.kind, edge.sets) = (EdgeKind::EnterState(state), shared));
            let ended = self.within(inside, |it| it.sequence(entered, &state.steps, &mut exits));
            let counter = |route: &'w Route| Some(self.counter(route.bound.as_ref()?, route.span));
            let counters: Vec<_> = state.routes.iter().map(counter).collect();

            let mut by_outcome: IndexMap<&str, Vec<NodeId>> = IndexMap::new();
            for (node, outcome) in ended {
                by_outcome.entry(outcome).or_default().push(node);
            }
            let last = (!state.steps.is_empty()).then(|| self.cell("last"));
            for (outcome, nodes) in by_outcome {
                let at = self.node();
                nodes.into_iter().for_each(|node| self.link(node, at).sets.extend(last));
                let Some(left) = self.routes(state, &counters, (at, outcome), &entry) else {
                    continue;
                };
                if Fault::named(outcome).is_some() {
                    exits.extend(outer.handles(outcome).then_some((left, outcome)));
                } else if outer.frame.instance == ROOT {
                    self.graph.unrouted.push((left, state, outcome));
                }
            }
        }
        exits
    }

    /// Lays out the routes for one outcome, and returns the node where all have been passed over.
    fn routes(
        &mut self,
        state: &'w State,
        counters: &[Option<usize>],
        (mut at, outcome): (NodeId, &'w str),
        entry: &dyn Fn(&str) -> Option<NodeId>,
    ) -> Option<NodeId> {
        self.logic.bdds.spend(state.routes.len()).then_some(())?;
        let routes = state.routes.iter().zip(counters);
        for (route, counter) in routes.filter(|(route, _)| route.takes(outcome)) {
            let branches = route.when.as_ref().map(|when| self.branch(at, when, false));
            let matched = branches.map_or(at, |(yes, _)| yes);
            self.read_expr(matched, route.bound.as_ref().and_then(|bound| bound.per.as_ref()));
            let taken = self.then(matched, |edge| {
                (edge.kind, edge.counter) = (EdgeKind::TakeRoute(state, route, outcome), *counter)
            });
            let ended = self.sequence(taken, &route.steps, &mut Exits::new());
            let arrived = ended.into_iter().find(|(_, outcome)| *outcome == DONE);
            if let (Some((arrived, _)), Some(entry)) = (arrived, entry(&route.goto.value)) {
                self.link(arrived, entry);
            }
            // A route with `max` may be used up at any time.
            let passed: Vec<NodeId> =
                branches.map(|(_, no)| no).into_iter().chain(counter.map(|_| matched)).collect();
            at = self.join(&passed)?;
        }
        Some(at)
    }
}
