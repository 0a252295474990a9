//! Every state can be reached.

use super::flow::Flow;
use crate::language::diagnostic::{Code, Problem};

pub(super) fn check(flow: &Flow<'_>, problems: &mut Vec<Problem>) {
    for (state, _) in flow.states().filter(|(_, entered)| entered.is_none()) {
        let problem = Problem::new(
            Code::UnreachableState,
            state.name.span,
            format!("no run can get to `{}`", state.name.value),
        );
        problems.push(problem.help("route to it from a state that is reached, or remove it"));
    }
}
