//! Every state can be reached.

use rustc_hash::FxHashSet;

use super::analysis::Analysis;
use crate::language::diagnostic::{Code, Problem};

pub(super) fn check(analysis: &Analysis<'_>, problems: &mut Vec<Problem>) {
    // A state that items of a queue enter may be in the graph more than once.
    let entered = analysis.states().filter(|(_, entered)| entered.is_some());
    let entered: FxHashSet<&str> = entered.map(|(state, _)| state.name.value.as_str()).collect();
    for state in analysis.workflow.states.values().filter(|it| !entered.contains(&*it.name.value)) {
        let message = format!("no run can get to `{}`", state.name.value);
        let problem = Problem::new(Code::UnreachableState, state.name.span, message);
        problems.push(problem.help("route to it from a state that is reached, or remove it"));
    }
}
