//! The interpreter proper: a run's state and an input in, a new state and work to do out.
//!
//! It has no files, clock or randomness, so running, resuming and testing all share it. Each input
//! polls the tree of frames from the root, and the step that was waiting for it takes it.

mod event;
mod flow;
mod frames;
mod inputs;
mod position;
mod reload;
mod routes;
mod scope;
mod sequence;
mod steps;
mod task;
#[cfg(test)]
mod tests;
mod trace;
mod turn;
mod why;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::task::Poll;

use serde::{Deserialize, Serialize};

pub(crate) use self::event::Event;
use self::frames::{Flow, Outcome};
pub(crate) use self::inputs::{BadInput, check_inputs};
pub(crate) use self::position::Position;
pub(crate) use self::scope::Standalone;
pub(crate) use self::task::*;
use self::trace::Coverage;
pub(crate) use self::trace::{Branch, Origin};
use self::turn::{StepContext, Turn};
pub(crate) use self::why::{Fact, Lookup, PassedOver};
use crate::language::check::Checked;
use crate::language::expr::{EvalError, Expr, Value};
use crate::language::spec::{Bound, Fault};

/// All that a run is between two inputs.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Machine {
    id: String,
    /// The value of `run.folder`.
    #[serde(default)]
    folder: String,
    flow: Flow,
    next_task: TaskId,
    phase: Phase,
    /// The variable that the workflow names as its `phase`.
    #[serde(rename = "headline")]
    phase_variable: Option<String>,
    /// The open tasks of a queue's items, at the time when one of them ended its workflow.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    withdrawn: Vec<TaskId>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Phase {
    Running,
    /// By a fault with no route, or by an expression that cannot be evaluated.
    Interrupted {
        message: String,
    },
    Ended {
        success: bool,
        message: String,
        #[serde(default)]
        value: Value,
    },
}

#[derive(Debug)]
pub(crate) enum Input {
    /// Start, or try again what interrupted the run.
    Proceed,
    Reply(TaskId, Reply),
}

#[derive(Debug, Default)]
pub(crate) struct Output {
    pub tasks: Vec<Task>,
    pub events: Vec<Event>,
    /// One for each task.
    pub origins: Vec<Origin>,
    /// The routes that were taken and the rows that matched.
    pub reached: BTreeSet<Branch>,
}

impl Machine {
    /// `inputs` holds those that have no default, and any others that were set.
    pub fn new(workflow: &Checked, id: &str, inputs: BTreeMap<String, Value>) -> Self {
        Self {
            id: id.to_owned(),
            folder: String::new(),
            flow: Flow::new(workflow, inputs),
            next_task: 1,
            phase: Phase::Running,
            phase_variable: workflow.phase.clone(),
            withdrawn: Vec::new(),
        }
    }

    pub fn started_in(self, folder: &str) -> Self {
        Self { folder: folder.to_owned(), ..self }
    }

    pub fn phase(&self) -> &Phase {
        &self.phase
    }

    pub fn last_task(&self) -> TaskId {
        self.next_task.saturating_sub(1)
    }

    pub fn state(&self) -> &str {
        &self.flow.in_hand().state
    }

    /// Whether nothing waits for the reply to this task any more.
    pub fn has_withdrawn(&self, task: TaskId) -> bool {
        self.withdrawn.contains(&task)
    }

    /// Where the run stands in the workflow's own word, if it has one.
    pub fn phase_label(&self) -> Option<String> {
        let name = self.phase_variable.as_ref()?;
        self.flow.vars_in_hand().values.get(name).map(Value::to_string)
    }

    /// The inputs, and the variables that are set.
    pub fn values(&self) -> BTreeMap<String, Value> {
        let mut values = self.flow.vars_in_hand().values;
        values.retain(|name, _| Bound::group_of(name).is_none());
        values
    }

    /// The `value` of the `end` at which the run has ended.
    pub fn result(&self) -> Value {
        if let Phase::Ended { value, .. } = &self.phase { value.clone() } else { Value::Null }
    }

    /// The value of an expression where the run stands, outside any `each` or callee.
    pub fn eval(&self, workflow: &Checked, expr: &Expr) -> Result<Value, EvalError> {
        let coverage = &Coverage::default();
        let context =
            StepContext { folder: &self.folder, ..StepContext::root(workflow, &self.id, coverage) };
        let (Flow { state, last, .. }, vars) = (self.flow.in_hand(), &mut self.flow.vars_in_hand());
        scope::Scope::new(context, state, last, vars).eval(expr)
    }

    pub fn transition(&mut self, workflow: &Checked, input: Input) -> Output {
        let mut turn = Turn::new(self.next_task);
        match input {
            Input::Proceed if matches!(self.phase, Phase::Interrupted { .. }) => {
                self.phase = Phase::Running
            }
            Input::Proceed => {}
            Input::Reply(task, reply) => turn.reply = Some((task, reply)),
        }
        let coverage = &Rc::clone(&turn.coverage);
        while self.phase == Phase::Running {
            let context = StepContext {
                folder: &self.folder,
                ..StepContext::root(workflow, &self.id, coverage)
            };
            let Poll::Ready(ended) = self.flow.poll(context, &mut turn) else { break };
            self.phase = match ended.ending {
                Outcome::End { success, .. } => {
                    Phase::Ended { success, message: ended.message, value: ended.value }
                }
                // Only a resume reports this fault, and a resume tries again what is not routed.
                Outcome::Fault(Fault::Interrupted) => Phase::Running,
                _ => Phase::Interrupted { message: ended.reason() },
            };
        }
        if let Some((task, _)) = turn.reply.take() {
            turn.record(Event::Late { task });
        }
        self.next_task = turn.next_task;
        self.withdrawn.append(&mut turn.withdrawn);
        turn.finish()
    }
}
