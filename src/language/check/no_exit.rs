//! Every state can reach an end.

use super::analysis::Analysis;
use crate::language::diagnostic::{Code, Problem};

/// How many of a trap's other states are marked.
const MAX_MARKED: usize = 8;

pub(super) fn check(analysis: &Analysis<'_>, problems: &mut Vec<Problem>) {
    let Analysis { graph, route_reach, .. } = analysis;
    // A route that is missing has its own error, and may well be the way out.
    let gaps = graph
        .unrouted
        .iter()
        .filter(|(_, state, _)| !state.routes.is_empty())
        .map(|(node, ..)| node);
    let mut pending: Vec<_> = graph.ends.iter().chain(gaps).copied().collect();
    let mut can_end = vec![false; graph.nodes.len()];
    while let Some(node) = pending.pop() {
        if !std::mem::replace(&mut can_end[node], true) {
            let taken =
                graph.nodes[node].incoming.iter().filter(|edge| route_reach.has_taken(**edge));
            pending.extend(taken.map(|edge| graph.edges[*edge].from));
        }
    }
    let mut trapped = analysis
        .states()
        .filter(|(_, entered)| entered.is_some_and(|node| !can_end[node]))
        .map(|(state, _)| state);
    let Some(first) = trapped.next() else { return };
    let message = format!("no path leads from `{}` to an `end`", first.name.value);
    let problem = Problem::new(Code::NoExit, first.name.span, message);
    let problem = trapped
        .take(MAX_MARKED)
        .fold(problem, |problem, state| problem.related(state.name.span, "nor from here"));
    problems.push(problem.help("add a route to a state that ends in `success` or `failure`"));
}
