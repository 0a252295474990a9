//! Where a run stands, as plain data that the store can keep.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::TaskId;
use super::steps::{AgentFrame, EachFrame, GateFrame, QueueFrame};
use crate::language::expr::{EvalError, Value};
use crate::language::spec::{DONE, Fault};

/// One workflow at work: the run's own, a callee, or the part that an item of a queue goes through.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(super) struct Flow {
    /// Empty for an item, which is in the workflow of its queue.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub workflow: String,
    pub state: String,
    pub entered: bool,
    pub vars: Vars,
    pub last: LastStep,
    pub cursor: Cursor,
    /// How the state ended, while no route has been found for that.
    pub leaving: Option<StepResult>,
    /// By route or `converge`, and by the value of its `per`.
    pub counts: BTreeMap<String, u32>,
    pub measures: BTreeMap<String, i64>,
    /// By state: the index of an `each` that ended early, and its items.
    pub unfinished: BTreeMap<String, (usize, EachFrame)>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(super) struct Vars {
    pub values: BTreeMap<String, Value>,
    /// Variables that are unset here, whatever they are outside the `each`.
    pub masked: BTreeSet<String>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(super) struct LastStep {
    pub step: String,
    pub outcome: String,
    pub message: String,
    #[serde(default)]
    pub causes: Causes,
}

/// What a step's message says of its failure, as data.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(super) struct Causes {
    pub failed: Vec<String>,
    pub strays: Vec<String>,
    pub secrets: Vec<String>,
}

/// A place in a list of steps. After a fault it stays put, so polling it tries the step again.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(super) struct Cursor {
    pub index: usize,
    pub frame: Option<Frame>,
}

/// What a step that has started remembers.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Frame {
    Task(TaskId),
    Agent(AgentFrame),
    Gate(Box<GateFrame>),
    Each(EachFrame),
    Queue(QueueFrame),
    Call(Box<Flow>),
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct StepResult {
    pub step: String,
    pub ending: Outcome,
    pub message: String,
    pub value: Value,
    #[serde(default)]
    pub causes: Causes,
    /// What a fault sets and unsets. It takes effect only if the fault is routed, since a second
    /// try of the step must see what the first saw.
    pub if_routed: Vars,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Outcome {
    #[serde(rename = "outcome")]
    Named(String),
    Fault(Fault),
    /// Like a fault that no route can take.
    Halt,
    End {
        success: bool,
        outcome: String,
    },
}

impl Vars {
    pub fn set(&mut self, name: &str, value: Value) {
        self.masked.remove(name);
        self.values.insert(name.to_owned(), value);
    }

    pub fn unset(&mut self, name: &str) {
        self.values.remove(name);
        self.masked.insert(name.to_owned());
    }

    pub fn apply(&mut self, changes: &Vars) {
        changes.masked.iter().for_each(|name| self.unset(name));
        changes.values.iter().for_each(|(name, value)| self.set(name, value.clone()));
    }
}

impl From<&LastStep> for Value {
    fn from(LastStep { step, outcome, message, causes }: &LastStep) -> Value {
        let text = if step == "ask" { message } else { "" };
        let texts = [("step", &**step), ("outcome", outcome), ("message", message), ("text", text)];
        let Causes { failed, strays, secrets } = causes.clone();
        let lists = [("failed", failed), ("strays", strays), ("secrets", secrets)];
        let texts = texts.map(|(name, text)| (name, Value::from(text)));
        Value::record(texts.into_iter().chain(lists.map(|(name, list)| (name, list.into()))))
    }
}

impl StepResult {
    pub fn new(ending: Outcome, message: impl Into<String>) -> Self {
        let (message, causes, if_routed) = (message.into(), Causes::default(), Vars::default());
        Self { step: String::new(), ending, message, value: Value::Null, causes, if_routed }
    }

    pub fn outcome(outcome: &str, value: Value) -> Self {
        Self { value, ..Self::new(Outcome::Named(outcome.to_owned()), "") }
    }

    pub fn fault(fault: Fault, message: impl Into<String>) -> Self {
        Self::new(Outcome::Fault(fault), message)
    }

    pub fn is_done(&self) -> bool {
        matches!(&self.ending, Outcome::Named(outcome) if outcome == DONE)
    }

    /// Whether the step is to be tried again if nothing is routed.
    pub fn is_unfinished(&self) -> bool {
        matches!(self.ending, Outcome::Fault(_) | Outcome::Halt)
    }

    /// Why the run cannot go on, if no route takes this.
    pub fn reason(&self) -> String {
        match self.ending {
            Outcome::Fault(fault) => {
                format!("`{}` ended in `{}`: {}", self.step, fault.name(), self.message)
            }
            _ => self.message.clone(),
        }
    }

    pub fn outcome_name(&self) -> &str {
        match &self.ending {
            Outcome::Named(outcome) | Outcome::End { outcome, .. } => outcome,
            Outcome::Fault(fault) => fault.name(),
            Outcome::Halt => Fault::Error.name(),
        }
    }
}

impl From<EvalError> for StepResult {
    fn from(error: EvalError) -> Self {
        Self::new(Outcome::Halt, error.message)
    }
}
