//! Every cycle passes a bound that it does not reset, waits for a person, or only polls.

use rustc_hash::FxHashSet;

use super::analysis::Analysis;
use super::graph::{EdgeId, EdgeKind, Graph, Trace};
use super::logic::Bdds;
use crate::language::diagnostic::{Code, Problem};
use crate::language::spec::{BuiltinKind, DONE, StepKind};

pub(super) fn check(analysis: &mut Analysis<'_>, problems: &mut Vec<Problem>) {
    let Analysis { graph, logic, route_reach, .. } = analysis;
    // Regions are numbered from the outside in.
    let mut with_agents = FxHashSet::default();
    let mut edges: Vec<_> = graph.edges.iter().collect();
    edges.sort_by_key(|edge| std::cmp::Reverse(graph.nodes[edge.from].region));
    for edge in edges {
        if starts_agent(edge.kind, &with_agents) {
            with_agents.insert(graph.nodes[edge.from].region);
        }
    }
    let mut loops = Loops { graph, bdds: &mut logic.bdds, with_agents };
    for found in loops.unbounded(graph.unattended_edges(route_reach)) {
        problems.extend(loops.explain(found));
    }
}

fn starts_agent(kind: EdgeKind<'_>, regions_with_agents: &FxHashSet<usize>) -> bool {
    match kind {
        EdgeKind::EnterStep(step) => matches!(step.kind, StepKind::Agent(_)),
        EdgeKind::Items(_, region, _) | EdgeKind::Queued(_, region) => {
            regions_with_agents.contains(&region)
        }
        _ => false,
    }
}

fn ends_wait(kind: EdgeKind<'_>) -> bool {
    matches!(kind, EdgeKind::LeaveStep(step, DONE) if step.is(BuiltinKind::Wait))
}

struct Loops<'a, 'w> {
    graph: &'a Graph<'w>,
    bdds: &'a mut Bdds,
    with_agents: FxHashSet<usize>,
}

impl Loops<'_, '_> {
    /// The loops that are left once every bound that holds, and then all polling, is taken out. A
    /// run that never ends stays within one loop in the end, and takes none of its bounds any more.
    fn unbounded(&mut self, edges: Vec<EdgeId>) -> Vec<Vec<EdgeId>> {
        let (mut pending, mut found) = (vec![edges], Vec::new());
        while let Some(edges) = pending.pop().filter(|edges| self.bdds.spend(edges.len())) {
            let components = self.graph.components(&edges).into_iter();
            for inner in components.map(|it| it.inner).filter(|inner| !inner.is_empty()) {
                let (_, mut rest) = self.graph.split_at_bounds(&inner);
                if rest.len() == inner.len() && self.agent_in(&inner).is_none() {
                    rest.retain(|edge| !ends_wait(self.graph.edges[*edge].kind));
                }
                if rest.len() < inner.len() { pending.push(rest) } else { found.push(inner) }
            }
        }
        found
    }

    fn agent_in(&self, edges: &[EdgeId]) -> Option<EdgeId> {
        let starts = |edge: &EdgeId| starts_agent(self.graph.edges[*edge].kind, &self.with_agents);
        edges.iter().copied().find(starts)
    }

    fn explain(&mut self, edges: Vec<EdgeId>) -> Option<Problem> {
        let graph = self.graph;
        let counter =
            |edge: &EdgeId| graph.edges[*edge].counter.map(|counter| &graph.counters[counter]);
        // A cycle with no bound at all is the plainer mistake, so that is the one to show.
        let plain = edges.iter().copied().filter(|edge| counter(edge).is_none()).collect();
        let edges = self.unbounded(plain).pop().unwrap_or(edges);
        let reset = edges.iter().find_map(|bounded| {
            let per = &counter(bounded)?.per;
            let resets = |edge: &&EdgeId| graph.edges[**edge].writes().any(|it| per.contains(&it));
            Some((*bounded, *edges.iter().find(resets)?))
        });
        let mut waypoints: Vec<EdgeId> = reset.into_iter().flat_map(<[EdgeId; 2]>::from).collect();
        if self.agent_in(&graph.cycle_through(&edges, &waypoints)).is_none() {
            waypoints.extend(self.agent_in(&edges));
        }
        waypoints.extend(edges.first().filter(|_| waypoints.is_empty()));
        waypoints.dedup();

        // It reads best from the state that is declared first, and the route back there is the one to bound.
        let mut cycle = graph.cycle_through(&edges, &waypoints);
        let state = |edge: &EdgeId| match graph.edges[*edge].kind {
            EdgeKind::EnterState(state) => Some(state.name.span),
            _ => None,
        };
        let first =
            (0..cycle.len()).filter_map(|index| Some((state(&cycle[index])?, index))).min()?.1;
        cycle.rotate_left(first);
        let route = |edge: &EdgeId| match graph.edges[*edge].kind {
            EdgeKind::TakeRoute(_, route, _) => Some(route.span),
            _ => None,
        };
        let span = cycle.iter().rev().find_map(route)?;
        let path = Trace { edges: cycle, ..Trace::default() };

        let problem = Problem::new(Code::UnboundedLoop, span, "this loop can go on for ever");
        let mut problem = path.label_routes(graph, problem);
        let mut remedy = "give one of its routes a `max`, with a further route for when that is used up, or pass an `ask`";
        if let Some((bounded, resetting)) = reset {
            let per = counter(&bounded)?;
            let span = per.bound.per.as_ref().map_or(per.span, |per| per.text.span);
            problem = problem.related(span, "the loop starts this count afresh");
            let step = |edge: &EdgeId| match graph.edges[*edge].kind {
                EdgeKind::LeaveStep(step, _) => Some(step.span),
                _ => None,
            };
            let from_reset = path.edges.iter().skip_while(|edge| **edge != resetting);
            if let Some(span) = from_reset.take(2).find_map(step) {
                problem = problem.related(span, "by setting this");
            }
            remedy = match per.bound.group() {
                Some(_) => {
                    "a group's bounds do not count for a loop through its `start`: give one a `per`, or add one outside the group"
                }
                None => {
                    "a bound with `per` does not count for a loop that sets what `per` reads: add one that this loop cannot reset"
                }
            };
        }
        Some(problem.help(format!("the cycle: {}\n{remedy}", path.list_states(graph))))
    }
}
