//! Which called workflow became which, and what a new one brings with it.

use super::Comparison;
use super::Strictness::Weaker;
use super::outline::quoted;
use super::pairing::{Pair, by_key};
use crate::language::spec::{Step, StepKind, Workflow};

/// Each called workflow, with the one that it became.
type Pairs<'w> = Vec<(&'w Workflow, &'w Workflow)>;

pub(super) fn paired_callees<'w>(before: &'w Workflow, after: &'w Workflow) -> Pairs<'w> {
    before.states.keys().flat_map(|state| paired(before, after, state)).collect()
}

/// A callee with no partner is compared with nothing, so its unconfined steps would go untold.
pub(super) fn newly_unconfined(diff: &mut Comparison<'_>) {
    let (before, after) = (diff.before, diff.after);
    for state in after.states.keys() {
        let known = paired(before, after, state);
        for callee in callees(after, state) {
            let is_new = !known.iter().any(|(_, new)| std::ptr::eq(*new, callee));
            let mut steps = callee.with_callees().into_iter().flat_map(Workflow::steps);
            if is_new && steps.any(|step| step.unconfined().is_some()) {
                let (place, name) = (quoted(state), quoted(&callee.name.value));
                diff.enter("state", state);
                let text = format!("In {place}, the new call of {name} runs an unconfined step.");
                diff.note(Weaker, text);
            }
        }
    }
}

/// The callees of one state, by their order there.
fn paired<'w>(before: &'w Workflow, after: &'w Workflow, state: &str) -> Pairs<'w> {
    let (old, new) = (callees(before, state), callees(after, state));
    if old.len() == new.len() {
        return old.into_iter().zip(new).collect();
    }
    let pairs = by_key(&old, &new, |callee| callee.name.value.clone());
    pairs.into_iter().filter_map(Pair::both).map(|(old, new)| (*old, *new)).collect()
}

fn callees<'w>(workflow: &'w Workflow, state: &str) -> Vec<&'w Workflow> {
    let steps = workflow.states.get(state).into_iter().flat_map(|state| &state.steps);
    let callee = |step: &'w Step| match &step.kind {
        StepKind::Call(call) => Some(&*call.workflow),
        _ => None,
    };
    steps.flat_map(Step::with_inner).filter_map(callee).collect()
}
