//! Every route can be taken.

use rustc_hash::FxHashSet;

use super::flow::Flow;
use super::graph::{Mark, ROOT};
use crate::language::diagnostic::{Code, Problem};
use crate::language::spec::Route;
use crate::shared::suggest::one_of;

pub(super) fn check(flow: &Flow<'_>, problems: &mut Vec<Problem>) {
    let (mut taken, mut laid_out) =
        (FxHashSet::<*const Route>::default(), FxHashSet::<*const Route>::default());
    for (id, edge) in flow.graph.edges.iter().enumerate().filter(|(_, edge)| edge.instance == ROOT)
    {
        if let Mark::TakeRoute(_, route, _) = edge.mark {
            laid_out.insert(route);
            taken.extend(flow.plausible.has_taken(id).then_some(std::ptr::from_ref(route)));
        }
    }
    for (state, _) in flow.states().filter(|(_, entered)| entered.is_some()) {
        for (index, route) in state
            .routes
            .iter()
            .enumerate()
            .filter(|(_, route)| !taken.contains(&std::ptr::from_ref(*route)))
        {
            let shares_outcome =
                |other: &&Route| route.outcomes.iter().any(|outcome| other.takes(&outcome.value));
            let earlier: Vec<&Route> = state.routes[..index]
                .iter()
                .rev()
                .take(50)
                .filter(shares_outcome)
                .take(5)
                .collect();
            let help = match (laid_out.contains(&std::ptr::from_ref(route)), earlier.is_empty()) {
                (false, true) => {
                    let outcomes = one_of(route.outcomes.iter().map(|outcome| &outcome.value));
                    format!("`{}` cannot end in {outcomes}", state.name.value)
                }
                (true, true) => "the conditions on every path to this state rule it out".to_owned(),
                (false, false) => {
                    "the first route that matches is taken, so put the narrower one first"
                        .to_owned()
                }
                (true, false) => {
                    "the routes before it, and the conditions that lead here, leave no case for it"
                        .to_owned()
                }
            };
            let problem = Problem::new(
                Code::DeadRoute,
                route.span,
                format!("this route to `{}` is never taken", route.goto.value),
            );
            problems.push(
                earlier
                    .iter()
                    .fold(problem, |problem, other| problem.related(other.span, "this comes first"))
                    .help(help),
            );
        }
    }
}
