//! A machine whose tasks are answered one at a time, in the order that it hands them out.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use super::catalog::{Catalog, CatalogEntry};
use crate::engine::brief::{Brief, Update};
use crate::engine::machine::{Action, Branch, Event, Input, Machine, Output, Phase, Reply, Task};
use crate::language::check::Checked;
use crate::language::expr::{EvalError, Value};

/// A run that goes on for longer is taken to be in a loop.
pub(crate) const MAX_STEPS: usize = 10_000;

pub(crate) struct Playback<'w> {
    pub workflow: &'w Checked,
    catalog: &'w Catalog<'w>,
    pub machine: Machine,
    brief: Brief,
    queue: VecDeque<Call<'w>>,
    pub path: Vec<String>,
    pub reached: BTreeSet<Branch>,
}

/// A task, with the step that it is for.
pub(crate) struct Call<'w> {
    pub task: Task,
    pub entry: CatalogEntry<'w>,
    pub check: Option<String>,
    /// Empty unless it is for an agent.
    pub system: String,
}

impl<'w> Playback<'w> {
    /// Fails if the workflow's goal cannot be evaluated.
    pub fn start(
        workflow: &'w Checked,
        catalog: &'w Catalog<'w>,
        id: &str,
        inputs: BTreeMap<String, Value>,
    ) -> Result<Self, EvalError> {
        Self::of(workflow, catalog, Machine::new(workflow, id, inputs))
    }

    /// Starts a machine that has not moved yet.
    pub fn of(
        workflow: &'w Checked,
        catalog: &'w Catalog<'w>,
        machine: Machine,
    ) -> Result<Self, EvalError> {
        let mut brief = Brief::default();
        if let Some(goal) = &workflow.goal {
            brief.apply(&Update::goal(&machine.eval(workflow, goal)?));
        }
        let mut playback = Self {
            workflow,
            catalog,
            machine,
            brief,
            queue: VecDeque::new(),
            path: Vec::new(),
            reached: BTreeSet::new(),
        };
        playback.take(Input::Proceed);
        Ok(playback)
    }

    pub fn next_call(&mut self) -> Option<Call<'w>> {
        let mut call = self.queue.pop_front()?;
        if let Action::Agent(agent) = &call.task.action {
            call.system = agent.system_prompt(&self.brief);
        }
        Some(call)
    }

    pub fn reply(&mut self, call: &Call<'_>, reply: Reply) {
        if let Some(update) = Update::of_reply(&call.task, &reply) {
            self.brief.apply(&update);
        }
        self.take(Input::Reply(call.task.id, reply));
    }

    /// The status and the message of a run that has no work left but questions.
    pub fn status(&self) -> (&'static str, &str) {
        match self.machine.phase() {
            Phase::Running => ("waiting", ""),
            Phase::Interrupted { message } => ("interrupted", message),
            Phase::Ended { success: true, message, .. } => ("success", message),
            Phase::Ended { success: false, message, .. } => ("failure", message),
        }
    }

    fn take(&mut self, input: Input) {
        let mut inputs = VecDeque::from([input]);
        while let Some(input) = inputs.pop_front() {
            let output = self.machine.transition(self.workflow, input);
            // No scenario scripts the opening and the closing of an item's workspace.
            let own = output.tasks.iter().filter(|task| task.is_for_workspace());
            inputs.extend(own.map(|task| Input::Reply(task.id, Reply::done(()))));
            self.note(output);
        }
        self.queue.retain(|call| !self.machine.has_withdrawn(call.task.id));
    }

    fn note(&mut self, output: Output) {
        self.reached.extend(output.reached);
        let mut checks = BTreeMap::new();
        for event in output.events {
            match event {
                Event::State { workflow, state, .. } => {
                    self.path.push(self.catalog.state_name(&workflow, &state))
                }
                Event::Started { task, check: Some(check), .. } => drop(checks.insert(task, check)),
                _ => {}
            }
        }
        for (task, origin) in output.tasks.into_iter().zip(output.origins) {
            let Some(entry) = self.catalog.find(origin, &task.state) else { continue };
            let check = checks.remove(&task.id);
            self.queue.push_back(Call { task, entry, check, system: String::new() });
        }
    }
}

impl Call<'_> {
    /// All that the step was given, as text.
    pub fn request(&self) -> String {
        match &self.task.action {
            Action::Agent(agent) => format!("{}\n\n{}", self.system, agent.prompt),
            Action::Ask(question) => format!("{}\n\n{}", question.text, question.details),
            Action::Command(command) => {
                let env = command.env.iter().map(|(name, value)| format!("{name}={value}"));
                let lines = [command.arguments.join(" ")].into_iter().chain(env);
                lines.chain(command.stdin.clone()).collect::<Vec<_>>().join("\n")
            }
            Action::Builtin(step) => {
                let fields = step.operands().into_iter();
                fields.map(|(name, value)| format!("{name}={value}")).collect::<Vec<_>>().join("\n")
            }
        }
    }

    /// Such as "`agent/author` in `draft`".
    pub fn describe(&self) -> String {
        let queued = self.task.queued.as_ref().map(|it| &it.name);
        let item = self.task.item.as_ref().or(queued).map(|item| format!(" for `{item:.60}`"));
        format!("`{}` in `{}`{}", self.task.step, self.task.state, item.unwrap_or_default())
    }
}
