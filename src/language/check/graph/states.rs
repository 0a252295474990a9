//! States and their routes.

use indexmap::IndexMap;
use rustc_hash::FxHashSet;

use super::build::{BuildContext, Builder, Exits};
use super::{Mark, NodeId, ROOT};
use crate::language::check::logic::Bdd;
use crate::language::spec::{DONE, Fault, State};

impl<'w> Builder<'w, '_> {
    /// The exits are its ends, with the outcomes that a caller sees, and the faults that it leaves to one.
    /// `given` is what is known of its inputs.
    pub fn workflow(&mut self, site: BuildContext<'w>, from: NodeId, given: Bdd) -> Exits<'w> {
        let workflow = site.frame.workflow;
        let doors: Vec<NodeId> = workflow.states.values().map(|_| self.node(site)).collect();
        let door = |name: &str| workflow.states.get_index_of(name).map(|index| doors[index]);
        if let Some(start) = door(&workflow.start.value) {
            let edge = self.link(site, from, start);
            (edge.sets, edge.after, edge.inferred) = (vec![site.frame.entry], given, true);
        }
        let routes = workflow.states.values().flat_map(|state| &state.routes);
        let resumed: FxHashSet<&str> =
            routes.filter(|route| route.resume).map(|route| route.goto.value.as_str()).collect();

        let mut exits = Exits::new();
        for (state, at) in workflow.states.values().zip(&doors) {
            if self.logic.bdds.is_exhausted() {
                break;
            }
            let routed = |fault: Fault| {
                site.cares_about(fault.name())
                    || state.routes.iter().any(|route| route.takes(fault.name()))
            };
            let inside = BuildContext {
                faults: Fault::ALL.map(routed),
                resumed: resumed.contains(state.name.value.as_str()),
                ..site
            };
            let entered = self.then(site, *at, |edge| edge.mark = Mark::EnterState(state));
            let ended = self.sequence(inside, entered, &state.steps, &mut exits);
            let counters: Vec<_> = state
                .routes
                .iter()
                .map(|route| Some(self.counter(site, route.bound.as_ref()?, route.span)))
                .collect();

            let mut by_outcome: IndexMap<&str, Vec<NodeId>> = IndexMap::new();
            ended
                .into_iter()
                .for_each(|(node, outcome)| by_outcome.entry(outcome).or_default().push(node));
            let last =
                (!state.steps.is_empty()).then(|| self.logic.cell(site.frame.instance, "last"));
            for (outcome, nodes) in by_outcome {
                let at = self.node(site);
                nodes.into_iter().for_each(|node| self.link(site, node, at).sets.extend(last));
                let Some(left) = self.routes(site, state, &counters, (at, outcome), &door) else {
                    continue;
                };
                if Fault::named(outcome).is_some() {
                    exits.extend(site.cares_about(outcome).then_some((left, outcome)));
                } else if site.frame.instance == ROOT {
                    self.graph.unrouted.push((left, state, outcome));
                }
            }
        }
        exits
    }

    /// Lays out the routes for one outcome, and returns the node where all have been passed over.
    fn routes(
        &mut self,
        site: BuildContext<'w>,
        state: &'w State,
        counters: &[Option<usize>],
        (mut at, outcome): (NodeId, &'w str),
        door: &dyn Fn(&str) -> Option<NodeId>,
    ) -> Option<NodeId> {
        self.logic.bdds.spend(state.routes.len()).then_some(())?;
        for (route, counter) in
            state.routes.iter().zip(counters).filter(|(route, _)| route.takes(outcome))
        {
            let branches = route.when.as_ref().map(|when| self.branch(site, at, when, false));
            let matched = branches.map_or(at, |(yes, _)| yes);
            self.read_expr(
                site,
                matched,
                route.bound.as_ref().and_then(|bound| bound.per.as_ref()),
            );
            let taken = self.then(site, matched, |edge| {
                (edge.mark, edge.counter) = (Mark::TakeRoute(state, route, outcome), *counter)
            });
            let arrived = self
                .sequence(site, taken, &route.steps, &mut Exits::new())
                .into_iter()
                .find(|(_, outcome)| *outcome == DONE);
            if let (Some((arrived, _)), Some(door)) = (arrived, door(&route.goto.value)) {
                self.link(site, arrived, door);
            }
            // A route with `max` may be used up at any time.
            let passed: Vec<NodeId> =
                branches.map(|(_, no)| no).into_iter().chain(counter.map(|_| matched)).collect();
            at = self.join(site, &passed)?;
        }
        Some(at)
    }
}
