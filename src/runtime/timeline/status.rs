//! What a reader should conclude from the way that a step has ended.

use super::step::result_value;
use crate::engine::machine::Action;
use crate::language::expr::Value;
use crate::language::spec::{Builtin, DONE, FAIL, Fault};
use crate::runtime::store::{Run, StepRecord, StoreError};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum StepStatus {
    Unfinished,
    /// It has put something to the test, with a good result.
    Passed,
    /// It has done its work, which says nothing of what it found.
    Done,
    Failed,
    /// Nothing is broken, but the work cannot go on as it is.
    Held,
    /// A choice of the person's, or an outcome that only the workflow can judge.
    Neutral,
}

pub(crate) struct Verdict {
    pub status: StepStatus,
    /// In a word or three, unless the status says it all.
    pub label: Option<String>,
    pub failed_checks: Vec<FailedCheck>,
}

/// A check of a pull request.
pub(crate) struct FailedCheck {
    pub name: String,
    pub url: String,
    pub output: String,
}

impl StepStatus {
    /// As far as its label and its outcome tell.
    pub fn of(step: &str, outcome: &str) -> Self {
        match (step.split('/').next(), outcome) {
            _ if Fault::named(outcome).is_some() => Self::Failed,
            (Some("ask"), _) => Self::Neutral,
            (_, DONE) => Self::Done,
            (_, FAIL) | (Some("pr"), "failed") => Self::Failed,
            (Some("pr"), "merged") => Self::Passed,
            (Some("pr" | "git"), _) => Self::Held,
            _ => Self::Neutral,
        }
    }
}

impl Verdict {
    pub fn new(status: StepStatus, label: impl Into<String>) -> Self {
        Self { status, label: Some(label.into()), failed_checks: Vec::new() }
    }

    /// An agent's step needs no `action`.
    pub(super) fn of(
        run: &Run,
        step: &StepRecord,
        action: Option<&Action>,
    ) -> Result<Self, StoreError> {
        use StepStatus::*;
        let outcome = match (&step.ended, &step.outcome) {
            (None, _) => return Ok(Self::new(Unfinished, "not finished")),
            (_, None) => return Ok(Self::new(Failed, "not accepted")),
            (_, Some(outcome)) => outcome,
        };
        let status = StepStatus::of(&step.step, outcome);
        let plain =
            Self { label: (status != Done).then(|| outcome.clone()), ..Self::new(status, "") };
        Ok(match action {
            Some(Action::Command(call)) if status == Done => match run.exit_code(step.task)? {
                None | Some(0) => Self { status: Passed, ..plain },
                Some(_) if call.is_meant_to_fail => Self::new(Passed, "fails, as it should"),
                Some(code) => Self::new(Failed, format!("exit code {code}")),
            },
            // A forge need not offer it, and the merge is then asked for directly.
            Some(Action::Builtin(Builtin::PrAutoMerge(it)))
                if outcome == FAIL && it.enable != Some(false) =>
            {
                Self::new(Neutral, "not turned on")
            }
            Some(Action::Builtin(Builtin::PrWait(_))) => {
                let pull = result_value(run, step)?;
                match pull.field("checks").and_then(Value::as_str) {
                    Some("passed") if status == Done => Self::new(Passed, "checks passed"),
                    _ => Self { failed_checks: failed_checks(&pull), ..plain },
                }
            }
            _ => plain,
        })
    }
}

fn failed_checks(pull: &Value) -> Vec<FailedCheck> {
    let read = |check: &Value| {
        let [name, url, output] = ["name", "url", "summary"]
            .map(|key| check.field(key).map(Value::to_string).unwrap_or_default());
        FailedCheck { name, url, output }
    };
    pull.field("failed").and_then(Value::as_list).into_iter().flatten().map(read).collect()
}
