//! A proof that cannot be finished is no pass.

use super::logic::Logic;
use crate::language::diagnostic::{Code, Problem};
use crate::language::spec::Workflow;

/// What was found after the work ran out means nothing, so this takes the place of all of it.
pub(super) fn check(workflow: &Workflow, logic: &Logic<'_>, found: &mut Vec<Problem>) {
    if logic.bdds.is_exhausted() {
        let message = format!("`{}` is too intricate to be proved", workflow.name.value);
        let problem = Problem::new(Code::Limit, workflow.name.span, message);
        *found = vec![problem.help("test fewer conditions that depend on each other, or `call` large workflows from fewer places")];
    }
}
