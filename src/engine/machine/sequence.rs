//! A list of steps: those of a state, of a check, or of one item.

use std::collections::BTreeMap;
use std::task::Poll;

use super::frames::{Cursor, Frame, Outcome, StepResult};
use super::scope::Scope;
use super::steps::{self, EachFrame};
use super::turn::Turn;
use super::{Event, Origin, TaskId};
use crate::language::expr::{EvalError, Value};
use crate::language::spec::{DONE, Step, StepKind};

/// What outlasts a visit of a state. Only steps that stand directly in the state reach it.
pub(super) struct StateMemory<'a> {
    pub counts: &'a mut BTreeMap<String, u32>,
    pub measures: &'a mut BTreeMap<String, i64>,
    pub unfinished: &'a mut BTreeMap<String, (usize, EachFrame)>,
}

/// Ends with the first step that is not `done`, or with the last.
pub(super) fn poll(
    steps: &[Step],
    cursor: &mut Cursor,
    scope: &mut Scope<'_>,
    mut memory: Option<&mut StateMemory<'_>>,
    turn: &mut Turn,
) -> Poll<StepResult> {
    let mut latest = StepResult::outcome(DONE, Value::Null);
    while let Some(step) = steps.get(cursor.index) {
        let polled = poll_step(step, cursor, scope, memory.as_deref_mut(), turn);
        let task = turn.answered.take();
        latest = match polled {
            Ok(Some(Poll::Pending)) => return Poll::Pending,
            Ok(Some(Poll::Ready(ended))) => conclude(step, task, ended, scope, turn),
            Ok(None) => {
                step.into.iter().for_each(|name| scope.vars.unset(&name.value));
                StepResult { step: step.label(), ..StepResult::outcome(DONE, Value::Null) }
            }
            Err(error) => StepResult::new(Outcome::Halt, format!("in `{}`, {error}", scope.state)),
        };
        if !latest.is_done() {
            break;
        }
        *cursor = Cursor { index: cursor.index + 1, frame: None };
    }
    Poll::Ready(latest)
}

/// `None` if the step is skipped.
fn poll_step(
    step: &Step,
    cursor: &mut Cursor,
    scope: &mut Scope<'_>,
    memory: Option<&mut StateMemory<'_>>,
    turn: &mut Turn,
) -> Result<Option<Poll<StepResult>>, EvalError> {
    if cursor.frame.is_none() && !scope.is_true(step.when.as_ref())? {
        return Ok(None);
    }
    turn.origin = Origin::of(step);
    let frame = &mut cursor.frame;
    let poll = match &step.kind {
        StepKind::Agent(agent) => steps::agent(agent, frame, scope, turn)?,
        StepKind::Command(command) => steps::command(step, command, frame, scope, turn)?,
        StepKind::Builtin(builtin) => steps::builtin(builtin, frame, scope, turn)?,
        StepKind::Ask(ask) => steps::ask(ask, frame, scope, turn)?,
        StepKind::Gate(checks) => steps::gate(checks, frame, scope, turn)?,
        StepKind::Call(call) => steps::call(call, frame, scope, turn)?,
        StepKind::Each(each) => {
            if frame.is_none() {
                let kept = memory.and_then(|memory| memory.unfinished.get(scope.state));
                let kept = kept.filter(|(index, _)| *index == cursor.index).map(|(_, kept)| kept);
                *frame = Some(Frame::Each(EachFrame::new(each, kept, scope)?));
            }
            steps::each(each, frame, scope, turn)?
        }
        StepKind::Queue(queue) => steps::queue(queue, frame, scope, turn)?,
        StepKind::Converge(converge) => {
            let memory =
                memory.ok_or_else(|| EvalError::new("`converge` stands directly in a state"))?;
            Poll::Ready(steps::converge(converge, cursor.index, memory, scope, turn)?)
        }
        StepKind::Set(set) => {
            let value = scope.eval(&set.to)?;
            scope.vars.set(&set.var.value, value.clone());
            Poll::Ready(StepResult::outcome(DONE, value))
        }
        StepKind::End(end) => {
            let ending =
                Outcome::End { success: end.success, outcome: end.call_outcome().to_owned() };
            let value = end.value.as_ref().map_or(Ok(Value::Null), |value| scope.eval(value))?;
            let message = scope.render_any(end.message.as_ref())?.unwrap_or_default();
            Poll::Ready(StepResult { value, ..StepResult::new(ending, message) })
        }
    };
    Ok(Some(poll))
}

fn conclude(
    step: &Step,
    task: Option<TaskId>,
    mut ended: StepResult,
    scope: &mut Scope<'_>,
    turn: &mut Turn,
) -> StepResult {
    if ended.step.is_empty() {
        ended.step = step.label();
    }
    match &step.into {
        Some(name) if ended.is_unfinished() => ended.if_routed.unset(&name.value),
        Some(name) if step.has_result_only_when_done() && !ended.is_done() => {
            scope.vars.unset(&name.value)
        }
        Some(name) => scope.vars.set(&name.value, ended.value.clone()),
        None => {}
    }
    if !matches!(step.kind, StepKind::Set(_)) && !matches!(ended.ending, Outcome::End { .. }) {
        turn.record(Event::Ended {
            task,
            step: ended.step.clone(),
            item: scope.context.item.map(str::to_owned),
            outcome: ended.outcome_name().to_owned(),
            message: ended.message.clone(),
        });
    }
    ended
}
