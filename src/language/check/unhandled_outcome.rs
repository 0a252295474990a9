//! Every outcome but a fault has a route, for every case.

use super::analysis::Analysis;
use super::graph::{EdgeKind, ROOT};
use super::logic::Bdd;
use crate::language::diagnostic::{Code, Problem};

pub(super) fn check(analysis: &mut Analysis<'_>, problems: &mut Vec<Problem>) {
    let Analysis { graph, logic, full_reach, .. } = analysis;
    for (node, state, outcome) in &graph.unrouted {
        let Some(visit) = full_reach.first_visit(logic, *node, Bdd::TRUE) else { continue };
        let path = graph.path_to(logic, full_reach, visit, Bdd::TRUE);
        let name = &state.name.value;
        let routes: Vec<_> = state.routes.iter().filter(|route| route.takes(outcome)).collect();
        let message = match routes.as_slice() {
            [] => format!("`{name}` has no route for `{outcome}`"),
            _ => format!("`{name}` does not route every case of `{outcome}`"),
        };
        let mut problem = Problem::new(Code::UnhandledOutcome, state.name.span, message);

        let (mut routing_from, mut source) = (0, None);
        let edges = path.edges.iter().map(|id| &graph.edges[*id]).enumerate();
        for (index, edge) in edges.filter(|(_, edge)| edge.instance == ROOT) {
            match edge.kind {
                EdgeKind::EnterState(_) => (routing_from, source) = (index, None),
                EdgeKind::LeaveStep(step, _) => (routing_from, source) = (index, Some(step)),
                _ => {}
            }
        }
        if let Some(step) = source {
            problem = problem.related(step.span, format!("this can end in `{outcome}`"));
        }
        for route in &routes {
            let risk = if route.bound.is_some() { "be used up" } else { "not match" };
            problem = problem.related(route.span, format!("this may {risk}"));
        }
        let conditions = path.conditions(routing_from);
        let example = conditions.map(|it| format!("nothing matches {it}\n")).unwrap_or_default();
        let remedy = if routes.is_empty() {
            "add a route"
        } else {
            "add a last route with no `when` and no `max`"
        };
        problems.push(problem.help(format!("{example}{remedy} for `{outcome}`")));
    }
}
