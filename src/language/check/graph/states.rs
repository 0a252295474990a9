//! States and their routes.

use indexmap::IndexMap;
use rustc_hash::FxHashSet;

use super::build::{BuildContext, Builder, Exits};
use super::{EdgeKind, NodeId, ROOT};
use crate::language::check::logic::Bdd;
use crate::language::spec::{DONE, Fault, State};

impl<'w> Builder<'w, '_> {
    /// The exits are its ends, with the outcomes that a caller sees, and the faults that it leaves to one.
    /// `given` is what is known of its inputs.
    pub fn workflow(&mut self, cx: BuildContext<'w>, from: NodeId, given: Bdd) -> Exits<'w> {
        let workflow = cx.frame.workflow;
        let entries: Vec<NodeId> = workflow.states.values().map(|_| self.node(cx)).collect();
        let entry = |name: &str| workflow.states.get_index_of(name).map(|index| entries[index]);
        if let Some(start) = entry(&workflow.start.value) {
            let edge = self.link(cx, from, start);
            (edge.sets, edge.after, edge.inferred) = (vec![cx.frame.entry], given, true);
        }
        let routes = workflow.states.values().flat_map(|state| &state.routes);
        let resumed: FxHashSet<&str> =
            routes.filter(|route| route.resume).map(|route| route.goto.value.as_str()).collect();

        let mut exits = Exits::new();
        for (state, at) in workflow.states.values().zip(&entries) {
            if self.logic.bdds.is_exhausted() {
                break;
            }
            let routed = |fault: Fault| {
                cx.handles(fault.name())
                    || state.routes.iter().any(|route| route.takes(fault.name()))
            };
            let inside = BuildContext {
                faults: Fault::ALL.map(routed),
                resumed: resumed.contains(state.name.value.as_str()),
                ..cx
            };
            let entered = self.then(cx, *at, |edge| edge.kind = EdgeKind::EnterState(state));
            let ended = self.sequence(inside, entered, &state.steps, &mut exits);
            let counters: Vec<_> = state
                .routes
                .iter()
                .map(|route| Some(self.counter(cx, route.bound.as_ref()?, route.span)))
                .collect();

            let mut by_outcome: IndexMap<&str, Vec<NodeId>> = IndexMap::new();
            ended
                .into_iter()
                .for_each(|(node, outcome)| by_outcome.entry(outcome).or_default().push(node));
            let last =
                (!state.steps.is_empty()).then(|| self.logic.cell(cx.frame.instance, "last"));
            for (outcome, nodes) in by_outcome {
                let at = self.node(cx);
                nodes.into_iter().for_each(|node| self.link(cx, node, at).sets.extend(last));
                let Some(left) = self.routes(cx, state, &counters, (at, outcome), &entry) else {
                    continue;
                };
                if Fault::named(outcome).is_some() {
                    exits.extend(cx.handles(outcome).then_some((left, outcome)));
                } else if cx.frame.instance == ROOT {
                    self.graph.unrouted.push((left, state, outcome));
                }
            }
        }
        exits
    }

    /// Lays out the routes for one outcome, and returns the node where all have been passed over.
    fn routes(
        &mut self,
        cx: BuildContext<'w>,
        state: &'w State,
        counters: &[Option<usize>],
        (mut at, outcome): (NodeId, &'w str),
        entry: &dyn Fn(&str) -> Option<NodeId>,
    ) -> Option<NodeId> {
        self.logic.bdds.spend(state.routes.len()).then_some(())?;
        for (route, counter) in
            state.routes.iter().zip(counters).filter(|(route, _)| route.takes(outcome))
        {
            let branches = route.when.as_ref().map(|when| self.branch(cx, at, when, false));
            let matched = branches.map_or(at, |(yes, _)| yes);
            self.read_expr(cx, matched, route.bound.as_ref().and_then(|bound| bound.per.as_ref()));
            let taken = self.then(cx, matched, |edge| {
                (edge.kind, edge.counter) = (EdgeKind::TakeRoute(state, route, outcome), *counter)
            });
            let arrived = self
                .sequence(cx, taken, &route.steps, &mut Exits::new())
                .into_iter()
                .find(|(_, outcome)| *outcome == DONE);
            if let (Some((arrived, _)), Some(entry)) = (arrived, entry(&route.goto.value)) {
                self.link(cx, arrived, entry);
            }
            // A route with `max` may be used up at any time.
            let passed: Vec<NodeId> =
                branches.map(|(_, no)| no).into_iter().chain(counter.map(|_| matched)).collect();
            at = self.join(cx, &passed)?;
        }
        Some(at)
    }
}
