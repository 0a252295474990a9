//! Every state can be reached.

use super::analysis::Analysis;
use crate::language::diagnostic::{Code, Problem};

pub(super) fn check(analysis: &Analysis<'_>, problems: &mut Vec<Problem>) {
    for (state, _) in analysis.states().filter(|(_, entered)| entered.is_none()) {
        let message = format!("no run can get to `{}`", state.name.value);
        let problem = Problem::new(Code::UnreachableState, state.name.span, message);
        problems.push(problem.help("route to it from a state that is reached, or remove it"));
    }
}
