use std::cell::RefCell;

use super::agent::Team;
use super::clock::Clock;
use super::patience::Progressed;
use super::{Progress, Result, RunError, WATCHDOG};
use crate::brief::Update;
use crate::git::{GitError, Repo};
use crate::machine::{Action, Reply, Task};
use crate::process::Supervisor;
use crate::spec::Fault;
use crate::store::{Lock, Run, Setup};

/// What every task of a run works with.
pub(super) struct Context<'a> {
    pub run: &'a Run,
    pub setup: RefCell<Setup>,
    pub repo: RefCell<Repo>,
    /// The lock of `repo`'s work tree.
    pub tree_lock: RefCell<Lock>,
    pub supervisor: Supervisor,
    pub progress: &'a dyn Progress,
    pub team: RefCell<Team>,
    pub clock: Clock,
}

/// A task's reply, and what is to be stored along with it.
pub(super) struct Performed {
    pub reply: Reply,
    pub brief: Option<Update>,
    pub notes: Vec<String>,
}

pub(super) fn supervisor(tag: &str) -> Result<Supervisor> {
    let mut watchdog =
        std::process::Command::new(std::env::current_exe().map_err(RunError::System)?);
    watchdog.args([WATCHDOG, tag]);
    Supervisor::start(tag, Some(watchdog)).map_err(RunError::System)
}

impl Context<'_> {
    /// The work tree that the run is in now.
    pub fn repo(&self) -> Repo {
        self.repo.borrow().clone()
    }

    /// Only a failing store is an `Err`, since then not even a fault can be recorded.
    pub async fn perform(&self, task: &Task) -> Result<Progressed> {
        let performed = match &task.action {
            Action::Agent(call) => return self.agent(task, call).await,
            Action::Command(call) => self.command(task, call).await,
            Action::Builtin(operands) => self.builtin(task, operands).await,
            Action::Ask(_) => {
                Ok(Reply::Halt { message: "only a person can answer a question".into() }.into())
            }
        };
        let performed = match performed {
            Err(RunError::Git(error @ GitError::Login(_))) => {
                Ok(Reply::Halt { message: error.to_string() }.into())
            }
            Err(RunError::Git(error)) => Ok(Reply::fault(Fault::Error, error.to_string()).into()),
            other => other,
        };
        Ok(Progressed::Done(Box::new(performed?)))
    }

    /// The command that brings back what a patch holds.
    pub fn apply_command(&self, patch: &std::path::Path) -> String {
        format!(
            "git -C {} apply {}",
            crate::shell::quote_path(self.repo().root()),
            crate::shell::quote_path(patch)
        )
    }
}

impl From<Reply> for Performed {
    fn from(reply: Reply) -> Self {
        Self { reply, brief: None, notes: Vec::new() }
    }
}
