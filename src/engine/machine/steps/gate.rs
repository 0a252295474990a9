use std::task::Poll;

use serde::{Deserialize, Serialize};

use super::Progress;
use crate::engine::machine::frames::{Causes, Cursor, Frame, StepResult};
use crate::engine::machine::scope::Scope;
use crate::engine::machine::turn::Turn;
use crate::engine::machine::{Event, sequence};
use crate::language::expr::{EvalError, Value};
use crate::language::spec::{Check, DONE, FAIL};

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(in crate::engine::machine) struct GateFrame {
    index: usize,
    /// In the steps of the current check, once it has begun.
    pub cursor: Option<Cursor>,
    /// How those steps ended.
    ended: Option<StepResult>,
    passed: Vec<String>,
    failed: Vec<(String, String)>,
}

pub(in crate::engine::machine) fn gate(
    checks: &[Check],
    frame: &mut Option<Frame>,
    scope: &mut Scope<'_>,
    turn: &mut Turn,
) -> Progress {
    let mut gate = match frame.take() {
        Some(Frame::Gate(gate)) => gate,
        _ => Box::default(),
    };
    let progress = gate.poll(checks, scope, turn);
    *frame = Some(Frame::Gate(gate));
    progress
}

impl GateFrame {
    fn poll(&mut self, checks: &[Check], scope: &mut Scope<'_>, turn: &mut Turn) -> Progress {
        while let Some(check) = checks.get(self.index) {
            if self.cursor.is_some() || scope.is_true(check.when.as_ref())? {
                let name = check.name.value.clone();
                let polled = self.ended.take().map(Poll::Ready).unwrap_or_else(|| {
                    let cursor = self.cursor.get_or_insert_default();
                    turn.in_check(&name, |turn| {
                        sequence::poll(&check.steps, cursor, scope, None, turn)
                    })
                });
                let Poll::Ready(ended) = polled else { return Ok(Poll::Pending) };
                if ended.is_unfinished() {
                    let message = format!("in the check `{name}`: {}", ended.message);
                    return Ok(Poll::Ready(StepResult { step: String::new(), message, ..ended }));
                }
                let why = failure_reason(check, self.ended.insert(ended), scope)?;
                turn.record(Event::Check {
                    name: name.clone(),
                    passed: why.is_none(),
                    why: why.clone().unwrap_or_default(),
                });
                match why {
                    Some(why) => self.failed.push((name, why)),
                    None => self.passed.push(name),
                }
            } else {
                let names = check.steps.iter().filter_map(|step| step.into.as_ref());
                names.for_each(|name| scope.vars.unset(&name.value));
            }
            (self.index, self.cursor, self.ended) = (self.index + 1, None, None);
        }
        Ok(Poll::Ready(self.result()))
    }

    fn result(&self) -> StepResult {
        let entry = |(name, why): &(String, String)| {
            Value::record([("name", name.as_str().into()), ("why", why.as_str().into())])
        };
        let failed: Vec<Value> = self.failed.iter().map(entry).collect();
        let value =
            Value::record([("failed", failed.into()), ("passed", self.passed.clone().into())]);
        let line =
            |(name, why): &(String, String)| format!("- {name}: {}", why.replace('\n', "\n  "));
        let lines: Vec<String> = self.failed.iter().map(line).collect();
        let outcome = if lines.is_empty() { DONE } else { FAIL };
        let failed = self.failed.iter().map(|(name, _)| name.clone()).collect();
        let causes = Causes { failed, ..Causes::default() };
        StepResult { message: lines.join("\n"), causes, ..StepResult::outcome(outcome, value) }
    }
}

/// Why a check failed whose steps ended like this, if it did.
fn failure_reason(
    check: &Check,
    steps: &StepResult,
    scope: &Scope<'_>,
) -> Result<Option<String>, EvalError> {
    if steps.is_done() && scope.is_true(check.that.as_ref())? {
        return Ok(None);
    }
    let message = scope.render_any(check.message.as_ref())?;
    let detail = match &check.that {
        Some(that) if steps.is_done() => {
            message.is_none().then(|| format!("`{}` is false", that.text.value.trim()))
        }
        _ if steps.message.is_empty() => message
            .is_none()
            .then(|| format!("`{}` ended in `{}`", steps.step, steps.outcome_name())),
        _ => Some(steps.message.clone()),
    };
    let parts = message.into_iter().chain(detail).map(|part| part.trim_end().to_owned());
    Ok(Some(parts.collect::<Vec<_>>().join("\n")))
}
