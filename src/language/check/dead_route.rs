//! Every route can be taken.

use rustc_hash::{FxHashMap, FxHashSet};

use super::analysis::Analysis;
use super::graph::{EdgeKind, ROOT};
use crate::language::diagnostic::{Code, Problem};
use crate::language::spec::{Route, State};
use crate::shared::suggest::one_of;

pub(super) fn check(analysis: &Analysis<'_>, problems: &mut Vec<Problem>) {
    // Each route that is in the graph, and whether any of its edges is taken.
    let mut taken = FxHashMap::<*const Route, bool>::default();
    for (id, edge) in analysis.graph.edges.iter().enumerate() {
        if let (EdgeKind::TakeRoute(_, route, _), ROOT) = (edge.kind, edge.instance) {
            *taken.entry(route).or_default() |= analysis.route_reach.has_taken(id);
        }
    }
    // A line that states share is alive if one of them takes it.
    let routes = analysis.workflow.states.values().flat_map(|state| &state.routes);
    let is_taken = |route: &&Route| taken.get(&std::ptr::from_ref(*route)) == Some(&true);
    let alive: FxHashSet<_> = routes.filter(is_taken).map(|route| route.shared).collect();
    for (state, _) in analysis.states().filter(|(_, entered)| entered.is_some()) {
        for (index, route) in state.routes.iter().enumerate() {
            match taken.get(&std::ptr::from_ref(route)) {
                Some(true) => {}
                _ if route.shared.is_some() && alive.contains(&route.shared) => {}
                in_graph => problems.push(explain(state, index, in_graph.is_some())),
            }
        }
    }
}

fn explain(state: &State, index: usize, is_in_graph: bool) -> Problem {
    let route = &state.routes[index];
    let shares_outcome =
        |other: &&Route| route.outcomes.iter().any(|outcome| other.takes(&outcome.value));
    let nearby = state.routes[..index].iter().rev().take(50);
    let message = format!("this route to `{}` is never taken", route.goto.value);
    let mut problem = Problem::new(Code::DeadRoute, route.span, message);
    for earlier in nearby.filter(shares_outcome).take(5) {
        problem = problem.related(earlier.span, "this comes first");
    }
    let outcomes = one_of(route.outcomes.iter().map(|outcome| &outcome.value));
    let help = match (is_in_graph, problem.related.is_empty()) {
        (false, true) => &format!("`{}` cannot end in {outcomes}", state.name.value),
        (true, true) => "the conditions on every path to this state rule it out",
        (false, false) => "the first route that matches is taken, so put the narrower one first",
        (true, false) => {
            "the routes before it, and the conditions that lead here, leave no case for it"
        }
    };
    problem.help(help)
}
