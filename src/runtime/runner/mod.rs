//! Carries out what the machine asks for, and stores each result before anything follows from it.

mod agent;
mod backoff;
mod builtin;
mod cancel;
mod clock;
mod collect;
mod command;
mod context;
mod delivery;
mod doctor;
mod driver;
mod error;
mod files;
mod git;
mod inputs;
mod isolation;
mod launch;
mod migration;
mod places;
mod pr;
mod recovery;
pub(crate) mod relay;
mod remote;
mod resume;
mod signals;
mod stop;
mod trace;
mod workspace;
mod worktree;

pub(crate) use builtin::look;
pub(crate) use cancel::cancel;
pub(crate) use collect::{Collect, collect};
pub(crate) use delivery::{Applied, apply};
pub(crate) use doctor::{Finding, examine};
pub(crate) use error::RunError;
pub(crate) use inputs::check as check_inputs;
pub(crate) use launch::{Bindings, Launch, start};
pub(crate) use resume::{Answer, Resume, resume};
pub(crate) use signals::Signals;

use crate::engine::machine::{Event, TaskId};
use crate::runtime::store::{Run, Summary};

type Result<T> = std::result::Result<T, RunError>;

/// The hidden subcommand under which `wf` outlives itself, to end what it had started.
pub(crate) const WATCHDOG: &str = "__watchdog";

/// Whoever watches a run as it goes.
pub(crate) trait Progress {
    /// Nothing can refuse the run any more, and others see it as running.
    fn under_way(&self, _run: &Run) {}
    /// All that has followed from one input.
    fn events(&self, events: &[Event]);
    fn event(&self, event: &Event) {
        self.events(std::slice::from_ref(event));
    }
    /// What the agent or command of a task is doing now.
    fn action(&self, task: TaskId, line: &str);
    fn finished(&self, task: TaskId);
}

/// Why this process has stopped moving a run on.
#[derive(Debug)]
pub(crate) struct Stop {
    pub summary: Summary,
    pub by_ctrl_c: bool,
}

/// Runs one of this module's operations to its end.
pub(crate) fn block_on<T>(operation: impl Future<Output = Result<T>>) -> Result<T> {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()
        .map_err(RunError::System)?;
    let result = runtime.block_on(async {
        signals::outlive_file_size_limit()?;
        operation.await
    });
    // A git command whose step was dropped may still be on its way out.
    runtime.shutdown_timeout(std::time::Duration::from_secs(5));
    result
}
