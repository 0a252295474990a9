//! Finds what would stop a run's commits, before any agent is paid for.

use std::collections::{BTreeMap, BTreeSet};

use super::{Result, Runner};
use crate::engine::machine::Standalone;
use crate::language::expr::{BinaryOp, Expr, Term, TermKind, Value};
use crate::language::spec::{BuiltinKind, Call, Step, StepKind, Workflow};
use crate::runtime::store::{RunStatus, Status};

impl Runner<'_> {
    /// Says whether the run may go on. If not, it has stopped, and is not refused: it may turn out
    /// to need no commit, and only the person can know that.
    pub(super) async fn preflight(
        &self,
        workflow: &Workflow,
        inputs: &BTreeMap<String, Value>,
    ) -> Result<bool> {
        let mut known = defaults(workflow);
        known.extend(inputs.clone());
        let start = Standalone { workflow, run: &self.run.id, values: &known };
        if !may_reach(&start, &|step| step.is(BuiltinKind::GitCommit))
            || !may_reach(&start, &|step| matches!(step.kind, StepKind::Agent(_)))
        {
            return Ok(true);
        }
        let executor = &self.executor;
        let checked = executor.workspaces.checkout.check_committing(&executor.supervisor).await;
        let Err(fault) = checked else { return Ok(true) };
        let message = format!(
            "This run may commit, but {fault}. No agent has been called. A resume goes on without \
             this check, and stops at the first commit that cannot be made."
        );
        self.stop(RunStatus::new(Status::Interrupted, message)).map(|()| false)
    }
}

fn defaults(workflow: &Workflow) -> BTreeMap<String, Value> {
    let inputs = workflow.inputs.iter();
    inputs.filter_map(|(name, input)| Some((name.clone(), input.default.clone()?))).collect()
}

/// Whether there is a way to such a step that the known inputs do not close.
fn may_reach(known: &Standalone<'_>, is_wanted: &dyn Fn(&Step) -> bool) -> bool {
    let is_open = |when: &Option<Expr>| when.as_ref().is_none_or(|it| !is_false(known, &it.root));
    let (mut seen, mut ahead) = (BTreeSet::new(), vec![&known.workflow.start.value]);
    while let Some(name) = ahead.pop() {
        let Some(state) = known.workflow.states.get(name).filter(|_| seen.insert(name)) else {
            continue;
        };
        let steps = state.steps.iter().filter(|step| is_open(&step.when));
        for step in steps.flat_map(Step::with_inner).filter(|step| is_open(&step.when)) {
            match &step.kind {
                StepKind::Queue(queue) => ahead.push(&queue.start.value),
                StepKind::Call(call) => {
                    let values = &known_to(call, known);
                    if may_reach(
                        &Standalone { workflow: &call.workflow, values, ..*known },
                        is_wanted,
                    ) {
                        return true;
                    }
                }
                _ if is_wanted(step) => return true,
                _ => {}
            }
        }
        ahead.extend(state.routes.iter().filter(|it| is_open(&it.when)).map(|it| &it.goto.value));
    }
    false
}

fn known_to(call: &Call, known: &Standalone<'_>) -> BTreeMap<String, Value> {
    let mut values = defaults(&call.workflow);
    for (name, given) in &call.inputs {
        values.remove(name);
        values.extend(value_of(known, &given.root).map(|value| (name.clone(), value)));
    }
    values
}

fn is_false(known: &Standalone<'_>, term: &Term) -> bool {
    match &term.kind {
        TermKind::Binary(BinaryOp::And, left, right) => {
            is_false(known, left) || is_false(known, right)
        }
        _ => value_of(known, term) == Some(Value::Bool(false)),
    }
}

/// If it follows from the known inputs alone.
fn value_of(known: &Standalone<'_>, term: &Term) -> Option<Value> {
    let Standalone { workflow: Workflow { lets, .. }, values, .. } = known;
    let expr = Expr::implied(term.kind.clone(), term.ty.clone(), term.span);
    let is_known = |name: &String| match lets.get(name) {
        Some(it) => {
            it.reads.iter().all(|read| values.contains_key(read) || lets.contains_key(read))
        }
        None => values.contains_key(name),
    };
    expr.reads().iter().all(|name| is_known(&name.value)).then(|| known.eval(&expr).ok())?
}
