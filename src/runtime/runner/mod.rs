//! Moves a run on: it hands the machine's tasks to the executor, and stores each result before
//! anything follows from it.

mod agent;
mod allowance;
mod answer;
mod bindings;
mod cancel;
mod clock;
mod delivery;
mod doctor;
mod driver;
mod gc;
mod journal;
mod launch;
mod migration;
mod preflight;
mod prompt;
mod resume;
mod signals;
mod stop;
mod trace;
mod trial;

use std::time::SystemTime;

use self::allowance::Allowance;
pub(super) use self::answer::reply_to_question;
pub(crate) use self::bindings::Bindings;
pub(super) use self::cancel::cancel;
use self::clock::Clock;
pub(crate) use self::delivery::apply;
pub(crate) use self::doctor::{Finding, diagnose};
pub(super) use self::driver::{Driver, StopCause};
pub(crate) use self::gc::{GcSelection, collect};
pub(crate) use self::launch::Launch;
pub(super) use self::resume::Resumption;
pub(crate) use self::signals::Signals;
pub(super) use self::stop::{announce, record};
pub(crate) use self::trial::try_agent;
use super::executor::{Activity, Assignment, Completion, Executor};
use super::setup::Setup;
use super::store::{Run, Summary};
use super::{Result, RunError};
use crate::engine::machine::{Action, Question, Reply, Task};
use crate::host::process::{self, Supervisor};
use crate::host::secrets::SECRETS;

/// The hidden subcommand under which `wf` outlives itself, to end what it had started.
pub(crate) const WATCHDOG: &str = "__watchdog";

/// The message of a run that a person has interrupted.
pub(super) const BY_CTRL_C: &str = "It was stopped by Ctrl-C.";

/// Why this process has stopped moving a run on.
#[derive(Debug)]
pub(crate) struct Stop {
    pub summary: Summary,
    pub by_ctrl_c: bool,
}

/// What every task of a run works with.
pub(super) struct Runner<'a> {
    run: &'a Run,
    executor: Executor<'a>,
    clock: Clock,
    allowance: Option<Allowance>,
}

pub(super) enum TaskEnd {
    /// With the notes that are stored along with the reply.
    Done(Reply, Vec<String>),
    /// The task stays open, for a resume to take up. The text says why.
    Parked(String),
    /// It stays open until a person answers.
    Asked(Question),
    /// Its agent cannot be called before this time.
    Delayed(SystemTime),
}

impl Stop {
    pub(super) fn of(run: &Run) -> Result<Self> {
        Ok(Stop { summary: run.summary()?, by_ctrl_c: false })
    }
}

impl<'a> Runner<'a> {
    fn new(run: &'a Run, executor: Executor<'a>) -> Result<Self> {
        // A worker has slots of its own.
        let is_limited =
            executor.setup.borrow().is_watched() && executor.setup.borrow().remote.is_none();
        let allowance = is_limited.then(|| Allowance::of(run)).transpose()?;
        Ok(Self { run, executor, clock: Clock::starting_at(run.worked_seconds()?), allowance })
    }

    pub fn setup(&self) -> Setup {
        self.executor.setup.borrow().clone()
    }

    pub fn save_clock(&self) -> Result<()> {
        Ok(self.run.save_worked(self.clock.seconds())?)
    }

    pub async fn work_on(&self, task: &Task) -> Result<TaskEnd> {
        self.clock.working(self.perform(task)).await
    }

    async fn perform(&self, task: &Task) -> Result<TaskEnd> {
        let assignment = match &task.action {
            Action::Ask(question) => return Ok(TaskEnd::Asked(question.clone())),
            Action::Agent(call) => return self.agent(task, call).await,
            Action::Command(call) => {
                self.wait_for_allowance(task, None).await?;
                Assignment::new(task, Activity::Command(call.clone()))
            }
            Action::Builtin(step) => Assignment {
                memo: self.run.memo(task.id)?,
                ..Assignment::new(task, Activity::Builtin(step.clone()))
            },
        };
        Ok(match self.executor.execute(&assignment).await? {
            Completion::Done { reply, notes } => TaskEnd::Done(reply, notes),
            Completion::Postponed(_) => TaskEnd::Parked("The step was put off.".into()),
        })
    }
}

fn supervisor(tag: &str) -> Result<Supervisor> {
    let mut watchdog = process::wf().map_err(RunError::System)?;
    watchdog.args([WATCHDOG, tag]);
    Supervisor::start(tag, Some(watchdog)).map_err(RunError::System)
}

/// What a run is started with must be stored as it is, so it cannot be masked.
pub(super) fn refuse_secrets(mut values: impl Iterator<Item = impl ToString>) -> Result<()> {
    let variable = values.find_map(|value| SECRETS.found_in(&value.to_string()));
    variable.map_or(Ok(()), |name| Err(RunError::Secret(name.to_owned())))
}

/// Runs one of this module's operations to its end.
pub(crate) fn block_on<T>(operation: impl Future<Output = Result<T>>) -> Result<T> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    let runtime = runtime.map_err(RunError::System)?;
    let result = runtime.block_on(async {
        signals::outlive_file_size_limit()?;
        operation.await
    });
    // A git command whose step was dropped may still be on its way out.
    runtime.shutdown_timeout(std::time::Duration::from_secs(5));
    result
}
