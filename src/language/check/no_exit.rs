//! Every state can reach an end.

use super::analysis::Analysis;
use crate::language::diagnostic::{Code, Problem};

/// How many of a trap's other states are marked.
const MAX_MARKED: usize = 8;

pub(super) fn check(analysis: &Analysis<'_>, problems: &mut Vec<Problem>) {
    let Analysis { graph, route_reach, .. } = analysis;
    // A route that is missing has its own error, and may well be the way out.
    let gaps = graph.unrouted.iter().filter(|(_, state, _)| !state.routes.is_empty());
    let mut pending = graph.ends.clone();
    pending.extend(gaps.map(|(node, ..)| node));
    let mut can_end = vec![false; graph.nodes.len()];
    while let Some(node) = pending.pop() {
        if !std::mem::replace(&mut can_end[node], true) {
            let taken =
                graph.nodes[node].incoming.iter().filter(|edge| route_reach.has_taken(**edge));
            pending.extend(taken.map(|edge| graph.edges[*edge].from));
        }
    }
    let mut trapped = analysis.states().filter(|(_, node)| node.is_some_and(|it| !can_end[it]));
    let Some((first, _)) = trapped.next() else { return };
    let message = format!("no path leads from `{}` to an `end`", first.name.value);
    let mut problem = Problem::new(Code::NoExit, first.name.span, message);
    for (state, _) in trapped.take(MAX_MARKED) {
        problem = problem.related(state.name.span, "nor from here");
    }
    problems.push(problem.help("add a route to a state that ends in `success` or `failure`"));
}
