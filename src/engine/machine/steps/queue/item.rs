//! One item of a `queue`: its workspace is opened, it goes through its states, and that is closed.

use std::collections::BTreeMap;
use std::task::Poll;

use serde::{Deserialize, Serialize};

use crate::engine::machine::frames::{Flow, Outcome, StepResult};
use crate::engine::machine::scope::Scope;
use crate::engine::machine::turn::Turn;
use crate::engine::machine::{Action, Event, Origin, QueueItem, TaskId};
use crate::language::expr::{EvalError, Value};
use crate::language::spec::builtin::{CloseItem, OpenItem};
use crate::language::spec::{Builtin, Fault, Queue, State, Workflow};
use crate::shared::text::one_line;

const LONGEST_NAME: usize = 100;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Item {
    pub label: QueueItem,
    pub stage: Stage,
    pub flow: Flow,
    /// Its tasks that have no reply, and whether each is a question.
    pub open: BTreeMap<TaskId, bool>,
    /// A fault that no route took.
    pub stop: Option<StepResult>,
    /// It gave its slot up when it stopped.
    #[serde(default)]
    pub needs_slot: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Stage {
    Opening,
    Working,
    /// It takes no further step, and is closed once its tasks have ended.
    Abandoned,
    Closing,
    Closed,
}

impl Item {
    pub fn new(
        queue: &Queue,
        value: &Value,
        scope: &Scope<'_>,
        id: TaskId,
    ) -> Result<Self, EvalError> {
        let (state, last) = (queue.start.value.clone(), scope.last.clone());
        let mut vars = scope.vars.clone();
        vars.set(&queue.var.value, value.clone());
        let own = Scope::new(scope.context, &state, &last, &mut vars);
        let name = own.render_any(queue.name.as_ref())?.unwrap_or_else(|| value.to_string());
        Ok(Self {
            label: QueueItem { id, name: one_line(&name, LONGEST_NAME) },
            stage: Stage::Opening,
            flow: Flow { state, vars, last, ..Flow::default() },
            open: BTreeMap::new(),
            stop: None,
            needs_slot: false,
        })
    }

    pub fn abandon(&mut self, turn: &mut Turn) {
        let questions = self.open.extract_if(.., |_, is_question| *is_question);
        turn.withdrawn.extend(questions.map(|(task, _)| task));
        (self.stop, self.needs_slot) = (None, false);
        if self.stage != Stage::Closing {
            self.stage = Stage::Abandoned;
        }
    }

    pub fn is_working(&self) -> bool {
        self.open.values().any(|is_question| !is_question)
    }

    pub fn is_asking(&self) -> bool {
        !self.open.is_empty() && !self.is_working()
    }

    pub fn is_before_serial(&self, workflow: &Workflow) -> bool {
        self.is_at_serial(workflow) && !self.flow.entered
    }

    /// One that waits for a person keeps nobody out.
    pub fn is_in_serial(&self, workflow: &Workflow) -> bool {
        self.is_at_serial(workflow) && self.flow.entered && !self.is_asking()
    }

    fn is_at_serial(&self, workflow: &Workflow) -> bool {
        let state = workflow.states.get(&self.flow.state);
        self.stage == Stage::Working && state.is_some_and(|state| state.is_serial)
    }

    /// With `must_wait`, it enters no serial state. Gives the end of the workflow, if it comes to one.
    pub fn poll(
        &mut self,
        queue: &Queue,
        must_wait: bool,
        scope: &Scope<'_>,
        turn: &mut Turn,
    ) -> Option<StepResult> {
        let earlier = turn.output.tasks.len();
        let replied = turn.reply.as_ref().map(|(task, _)| *task);
        let replied = replied.filter(|task| self.open.remove(task).is_some());
        let ended = match self.stage {
            Stage::Working => self.work(queue, must_wait, scope, turn),
            Stage::Abandoned => {
                if self.open.is_empty() {
                    self.stage = Stage::Closing;
                }
                Poll::Pending
            }
            _ => self.open_or_close(replied, scope, turn),
        };
        // Each poll takes the reply that it is given, so that the queue's loop ends.
        if let Some((task, _)) = turn.reply.take_if(|(task, _)| Some(*task) == replied) {
            turn.record(Event::Late { task });
        }
        for task in &mut turn.output.tasks[earlier..] {
            self.open.insert(task.id, matches!(task.action, Action::Ask(_)));
            task.queued = Some(self.label.clone());
        }
        let Poll::Ready(ended) = ended else { return None };
        match ended.ending {
            Outcome::End { .. } => return Some(ended),
            // Only a resume reports this fault, and a resume tries again what is not routed.
            Outcome::Fault(Fault::Interrupted) => {}
            _ => self.stop = Some(ended),
        }
        None
    }

    fn work(
        &mut self,
        queue: &Queue,
        must_wait: bool,
        scope: &Scope<'_>,
        turn: &mut Turn,
    ) -> Poll<StepResult> {
        let is_closed =
            |state: &State| state.name.value == queue.home || must_wait && state.is_serial;
        let ended = self.flow.poll_until(&is_closed, scope.context, turn);
        if self.flow.state == queue.home {
            self.stage = Stage::Closing;
        }
        ended
    }

    fn open_or_close(
        &mut self,
        replied: Option<TaskId>,
        scope: &Scope<'_>,
        turn: &mut Turn,
    ) -> Poll<StepResult> {
        let (step, next) = match self.stage {
            Stage::Opening => (Builtin::OpenItem(OpenItem {}), Stage::Working),
            _ => (Builtin::CloseItem(CloseItem {}), Stage::Closed),
        };
        let label = step.kind().label().to_owned();
        let Some(reply) = replied.and_then(|task| turn.reply_to(task)) else {
            turn.origin = Origin::default();
            turn.start(scope, label, Action::Builtin(step));
            return Poll::Pending;
        };
        let (ended, task) = (StepResult { step: label, ..reply.into() }, turn.answered.take());
        let (outcome, message) = (ended.outcome_name().to_owned(), ended.message.clone());
        turn.record(Event::Ended { task, step: ended.step.clone(), item: None, outcome, message });
        if !ended.is_done() {
            return Poll::Ready(ended);
        }
        self.stage = next;
        Poll::Pending
    }
}
