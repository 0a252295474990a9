use std::collections::HashSet;
use std::rc::Rc;

use super::scope::Scope;
use super::trace::Coverage;
use super::{Action, Event, Lookup, Origin, Output, Reply, Task, TaskId};
use crate::language::expr::EvalError;
use crate::language::spec::Workflow;

/// States that one input may lead through with no outside work between them.
const MOST_STATES: u32 = 100_000;

/// The handling of one input.
#[derive(Default)]
pub(super) struct Turn {
    pub reply: Option<(TaskId, Reply)>,
    pub next_task: TaskId,
    pub output: Output,
    /// The step that is being polled.
    pub origin: Origin,
    /// The task whose reply that step has just taken.
    pub answered: Option<TaskId>,
    /// Tasks whose replies nothing waits for any more.
    pub withdrawn: Vec<TaskId>,
    pub coverage: Rc<Coverage>,
    /// The lookups that were logged since a state was last entered.
    logged: HashSet<Lookup>,
    states_entered: u32,
}

/// What the steps of one workflow, or of one item, have around them.
#[derive(Clone, Copy)]
pub(super) struct StepContext<'a> {
    pub workflow: &'a Workflow,
    pub run: &'a str,
    pub folder: &'a str,
    pub item: Option<&'a str>,
    pub nested: bool,
    pub coverage: &'a Coverage,
}

impl<'a> StepContext<'a> {
    /// Outside any `each` or callee.
    pub fn root(workflow: &'a Workflow, run: &'a str, coverage: &'a Coverage) -> Self {
        Self { workflow, run, folder: "", item: None, nested: false, coverage }
    }
}

impl Turn {
    pub fn new(next_task: TaskId) -> Self {
        Self { next_task, ..Self::default() }
    }

    pub fn record(&mut self, event: Event) {
        self.log_lookups();
        if matches!(event, Event::State { .. }) {
            self.logged.clear();
        }
        self.output.events.push(event);
    }

    fn log_lookups(&mut self) {
        for lookup in self.coverage.lookups.take() {
            if self.logged.insert(lookup.clone()) {
                self.output.events.push(Event::Row(lookup));
            }
        }
    }

    pub fn finish(mut self) -> Output {
        self.log_lookups();
        Output { reached: self.coverage.branches.take(), ..self.output }
    }

    pub fn start(&mut self, scope: &Scope<'_>, step: String, action: Action) -> TaskId {
        let id = self.next_task;
        self.next_task += 1;
        let (state, item) = (scope.state.to_owned(), scope.context.item.map(str::to_owned));
        self.record(Event::Started {
            task: id,
            step: step.clone(),
            state: state.clone(),
            item: item.clone(),
            check: None,
        });
        self.output.origins.push(self.origin);
        let nested = scope.context.nested;
        self.output.tasks.push(Task { id, step, state, item, nested, queued: None, action });
        id
    }

    /// Does `work`, and marks the tasks that it starts as part of the check `name`.
    pub fn in_check<T>(&mut self, name: &str, work: impl FnOnce(&mut Self) -> T) -> T {
        let earlier = self.output.events.len();
        let result = work(self);
        for event in &mut self.output.events[earlier..] {
            if let Event::Started { check, .. } = event {
                check.get_or_insert_with(|| name.to_owned());
            }
        }
        result
    }

    pub fn reply_to(&mut self, task: TaskId) -> Option<Reply> {
        let (_, reply) = self.reply.take_if(|(id, _)| *id == task)?;
        self.answered = Some(task);
        Some(reply)
    }

    pub fn enter_state(&mut self) -> Result<(), EvalError> {
        self.states_entered += 1;
        if self.states_entered > MOST_STATES {
            let message =
                format!("the run went through {MOST_STATES} states without doing any work");
            return Err(EvalError::new(message));
        }
        Ok(())
    }
}
