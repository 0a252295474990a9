//! Carries out tasks in a run's workspace. It never sees the store.
//!
//! [`Executor::execute`] takes an [`Assignment`] and gives a [`Completion`]. What must be durable
//! in between goes to the [`Journal`]. All three can be serialised.

mod agent;
mod builtin;
mod command;
mod files;
mod git;
pub(super) mod isolation;
mod issue;
mod items;
mod journal;
mod pr;
pub(super) mod recovery;
pub(crate) mod relay;
mod remote;
mod scopes;
#[cfg(test)]
mod tests;
mod workspace;
mod workspaces;
mod worktree;

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub(super) use self::agent::AgentContext;
pub(crate) use self::builtin::inspect;
use self::items::Items;
pub(super) use self::journal::{History, Journal, JournalEntry};
use self::relay::Relay;
use self::scopes::ActiveAgents;
use self::workspaces::LockedWorkspace;
pub(super) use self::workspaces::{Location, Workspaces};
use super::backoff::Pause;
use super::setup::Setup;
use super::{Progress, Result, RunError, RunFolder};
use crate::engine::machine::{AgentCall, CommandCall, QueueItem, Reply, Task, TaskId};
use crate::host::git::{GitError, Repo};
use crate::host::process::Supervisor;
use crate::host::workspace::Workspace;
use crate::language::spec::{Builtin, Workflow};

/// A task, with all else that is needed to carry it out.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Assignment {
    pub task: TaskId,
    pub state: String,
    pub item: Option<String>,
    pub queued: Option<QueueItem>,
    /// What an earlier try of this task noted before it acted.
    pub memo: Option<serde_json::Value>,
    pub activity: Activity,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) enum Activity {
    /// One call of an agent.
    Agent(Box<AgentCall>, Box<AgentContext>),
    Command(CommandCall),
    Builtin(Builtin),
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) enum Completion {
    /// The notes are to be stored along with the reply.
    Done { reply: Reply, notes: Vec<String> },
    /// A usage limit or an outage has put an agent's call off.
    Postponed(Pause),
}

pub(super) struct Executor<'a> {
    pub workspaces: Workspaces<'a>,
    pub setup: RefCell<Setup>,
    pub supervisor: Rc<Supervisor>,
    pub progress: &'a dyn Progress,
    run: RunFolder<'a>,
    /// Whether the workflow needs a workspace, and its steps confinement.
    is_isolated: bool,
    site: Rc<Site>,
    relay: Rc<OnceCell<Relay>>,
    items: Items,
    /// Held for reading by each thread that works on files, which outlives a task that is dropped.
    threads: Arc<tokio::sync::RwLock<()>>,
}

/// What the tasks in one workspace share.
#[derive(Default)]
struct Site {
    current: RefCell<Option<LockedWorkspace>>,
    /// Held while the workspace is made ready.
    preparing: tokio::sync::Mutex<()>,
    agents: RefCell<ActiveAgents>,
}

impl<'a> Executor<'a> {
    pub fn new(
        workspaces: Workspaces<'a>,
        setup: Setup,
        workflow: &Workflow,
        supervisor: Supervisor,
        progress: &'a dyn Progress,
    ) -> Self {
        Executor {
            run: workspaces.journal.folder(),
            is_isolated: isolation::is_needed(workflow)
                || setup.workspace.is_some()
                || setup.remote.is_some(),
            workspaces,
            setup: setup.into(),
            supervisor: supervisor.into(),
            progress,
            site: Rc::default(),
            relay: Rc::default(),
            threads: Arc::default(),
            items: Items::default(),
        }
    }

    /// An executor of the same run, for a copy of this one's workspace.
    fn at(&self, site: Rc<Site>) -> Self {
        let Workspaces { journal, checkout } = &self.workspaces;
        Executor {
            workspaces: Workspaces { journal: *journal, checkout: checkout.clone() },
            setup: self.setup.clone(),
            supervisor: Rc::clone(&self.supervisor),
            site,
            relay: Rc::clone(&self.relay),
            threads: Arc::clone(&self.threads),
            items: Items::default(),
            ..*self
        }
    }

    /// Only a failing journal or workspace is an `Err`, since then not even a fault can be trusted.
    pub async fn execute(&self, assignment: &Assignment) -> Result<Completion> {
        let completion = match &assignment.queued {
            Some(item) => self.execute_for_item(item, assignment).await,
            None => self.execute_here(assignment).await,
        };
        if matches!(assignment.activity, Activity::Agent(..)) {
            return completion;
        }
        match completion {
            Err(RunError::Git(error)) if error.is_of_set_up() => {
                Ok(Reply::Halt { message: error.to_string() }.into())
            }
            Err(RunError::Git(error)) => Ok(Reply::error(error.to_string()).into()),
            other => other,
        }
    }

    async fn execute_here(&self, assignment: &Assignment) -> Result<Completion> {
        if !matches!(&assignment.activity, Activity::Builtin(step) if !builtin::needs_files(step))
            && let Err(message) = self.prepare().await.map_err(|cause| self.broke(cause))?
        {
            return Ok(Reply::Halt { message }.into());
        }
        match &assignment.activity {
            Activity::Agent(call, context) => self.agent(assignment, call, context).await,
            Activity::Command(call) => self.command(assignment, call).await,
            Activity::Builtin(step) => self.builtin(assignment, step.clone()).await,
        }
    }

    pub fn workspace(&self) -> Option<Workspace> {
        self.site.current.borrow().as_ref().map(|locked| locked.workspace.clone())
    }

    /// Stops the tasks that were dropped, and clears up after them.
    pub async fn stop_tasks(&self) -> Result<()> {
        self.supervisor.stop_all().await;
        let Some(workspace) = self.workspace() else { return Ok(()) };
        let _alone = self.threads.write().await;
        self.workspaces.recover(&workspace, false)?.into_iter().try_for_each(|it| self.note(it))
    }

    /// Lets another process have the workspace.
    pub fn unlock(&self) {
        self.site.current.take();
        self.items.unlock();
    }

    pub fn note(&self, message: String) -> Result<()> {
        self.record(JournalEntry::Note(message.clone()))?;
        self.progress.note(message);
        Ok(())
    }

    fn record(&self, entry: JournalEntry) -> Result<()> {
        self.workspaces.journal.record(entry)
    }

    /// An error that stops the run, and is no fault of the step's.
    fn broke(&self, cause: impl Into<RunError>) -> RunError {
        cause.into().interrupting(self.run.id)
    }

    /// What an earlier try of the task noted. The first try notes `fresh`.
    fn memo<T: Serialize + DeserializeOwned>(&self, of: &Assignment, fresh: T) -> Result<T> {
        if let Some(memo) = &of.memo {
            return Ok(T::deserialize(memo)?);
        }
        self.record(JournalEntry::Memo(of.task, serde_json::to_value(&fresh)?))?;
        Ok(fresh)
    }

    /// The work tree that the run is in now.
    fn repo(&self) -> Repo {
        self.workspace().map_or_else(|| self.workspaces.checkout.clone(), |it| it.repo().clone())
    }

    /// Keeps signals and other tasks going while git works.
    async fn with_repo<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Repo) -> Result<T, GitError> + Send + 'static,
    ) -> Result<T> {
        let (repo, at_work) = (self.repo(), Arc::clone(&self.threads).read_owned().await);
        let work = move || {
            let _at_work = at_work;
            work(&repo)
        };
        let done = tokio::task::spawn_blocking(work).await;
        Ok(done.map_err(|error| RunError::System(error.into()))??)
    }
}

impl Assignment {
    pub fn new(task: &Task, activity: Activity) -> Self {
        let (state, item, queued) = (task.state.clone(), task.item.clone(), task.queued.clone());
        Self { task: task.id, state, item, queued, memo: None, activity }
    }
}

impl From<Reply> for Completion {
    fn from(reply: Reply) -> Self {
        Self::Done { reply, notes: Vec::new() }
    }
}
