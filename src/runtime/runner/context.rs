use std::cell::{OnceCell, RefCell};

use super::agent::Team;
use super::backoff::Progressed;
use super::clock::Clock;
use super::places::{Occupied, Places};
use super::relay::Relay;
use super::{Progress, Result, RunError, WATCHDOG};
use crate::engine::brief::Update;
use crate::engine::machine::{Action, Reply, Task};
use crate::host::git::{GitError, Repo};
use crate::host::process::Supervisor;
use crate::host::workspace::Workspace;
use crate::language::spec::{Fault, Workflow};
use crate::runtime::store::{Run, RunStatus, Setup};

/// What every task of a run works with.
pub(super) struct Context<'a> {
    pub run: &'a Run,
    pub setup: RefCell<Setup>,
    pub places: Places<'a>,
    /// Whether the workflow needs a workspace, and its steps confinement.
    pub is_isolated: bool,
    pub occupied: RefCell<Option<Occupied>>,
    /// Held while the workspace is made ready.
    pub preparing: tokio::sync::Mutex<()>,
    pub relay: OnceCell<Relay>,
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
    let mut watchdog = crate::host::process::wf().map_err(RunError::System)?;
    watchdog.args([WATCHDOG, tag]);
    Supervisor::start(tag, Some(watchdog)).map_err(RunError::System)
}

impl<'a> Context<'a> {
    pub fn new(
        places: Places<'a>,
        setup: Setup,
        workflow: &Workflow,
        supervisor: Supervisor,
        progress: &'a dyn Progress,
    ) -> Result<Self> {
        Ok(Context {
            run: places.run,
            clock: Clock::starting_at(places.run.worked_seconds()?),
            is_isolated: super::isolation::is_needed(workflow) || setup.workspace.is_some(),
            setup: setup.into(),
            places,
            occupied: RefCell::default(),
            preparing: tokio::sync::Mutex::default(),
            relay: OnceCell::new(),
            supervisor,
            progress,
            team: RefCell::default(),
        })
    }

    pub fn workspace(&self) -> Option<Workspace> {
        self.occupied.borrow().as_ref().map(|occupied| occupied.workspace.clone())
    }

    pub fn has_workspace(&self) -> bool {
        let setup = self.setup.borrow();
        setup.workspace.is_some() || setup.active_worktree.is_some()
    }

    pub fn stop(&self, run_status: RunStatus) -> Result<()> {
        self.places.stop(&mut self.setup.borrow_mut(), run_status, Some(self.clock.seconds()))
    }

    /// The work tree that the run is in now.
    pub fn repo(&self) -> Repo {
        self.workspace().map_or_else(|| self.places.checkout.clone(), |it| it.repo().clone())
    }

    /// Only a failing store or workspace is an `Err`, since then not even a fault can be trusted.
    pub async fn perform(&self, task: &Task) -> Result<Progressed> {
        if super::workspace::needs_files(task)
            && let Err(message) = self.prepare().await?
        {
            return Ok(Progressed::Done(Box::new(Reply::Halt { message }.into())));
        }
        let performed = match &task.action {
            Action::Agent(call) => return self.agent(task, call).await,
            Action::Command(call) => self.command(task, call).await,
            Action::Builtin(operands) => self.builtin(task, operands).await,
            Action::Ask(_) => {
                Ok(Reply::Halt { message: "only a person can answer a question".into() }.into())
            }
        };
        let performed = match performed {
            Err(RunError::Git(error @ (GitError::Login(_) | GitError::NoWorkspace { .. }))) => {
                Ok(Reply::Halt { message: error.to_string() }.into())
            }
            Err(RunError::Git(error)) => Ok(Reply::fault(Fault::Error, error.to_string()).into()),
            other => other,
        };
        Ok(Progressed::Done(Box::new(performed?)))
    }
}

impl From<Reply> for Performed {
    fn from(reply: Reply) -> Self {
        Self { reply, brief: None, notes: Vec::new() }
    }
}
