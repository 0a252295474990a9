//! The tasks of a queue's items. Each item has an executor of its own, in a copy of the run's workspace.

use std::cell::RefCell;
use std::collections::btree_map::{BTreeMap, Entry};
use std::path::PathBuf;
use std::rc::Rc;

use super::{Activity, Assignment, Completion, Executor, Site};
use crate::engine::machine::{CommandCall, QueueItem, Replies, Reply, Task, TaskId};
use crate::host::git::GitError;
use crate::host::workspace::Workspace;
use crate::language::spec::Builtin;
use crate::language::spec::builtin::{CatchUpResult, GitCatchUp, GitLand, Paths};
use crate::runtime::{Result, RunError};
use crate::shared::text::tail;

#[derive(Default)]
pub(super) struct Items {
    sites: RefCell<BTreeMap<TaskId, Rc<Site>>>,
    /// Held while the run's workspace is copied or changed.
    parent: tokio::sync::Mutex<()>,
}

impl Items {
    pub fn unlock(&self) {
        self.sites.take();
    }
}

impl Executor<'_> {
    pub fn root_of_item(&self, task: &Task) -> Option<PathBuf> {
        self.workspace_of(task.queued.as_ref()?).ok().map(|it| it.root().to_owned())
    }

    pub(super) async fn execute_for_item(
        &self,
        item: &QueueItem,
        task: &Assignment,
    ) -> Result<Completion> {
        let reply = match &task.activity {
            Activity::Builtin(Builtin::OpenItem(_)) => self.open_item(item.clone()).await?,
            Activity::Builtin(Builtin::CloseItem(_)) => return self.close_item(item.id).await,
            Activity::Builtin(Builtin::GitCatchUp(step)) => self.catch_up(item, task, step).await?,
            Activity::Builtin(Builtin::GitLand(step)) => self.land(item, step).await?,
            Activity::Command(call) if call.clean => self.run_clean(item, task, call).await?,
            _ => return self.executor_of(item)?.execute_here(task).await,
        };
        Ok(reply.into())
    }

    async fn open_item(&self, QueueItem { id, name }: QueueItem) -> Result<Reply> {
        if let Err(message) = self.prepare().await? {
            return Ok(Reply::Halt { message });
        }
        let item = QueueItem { id, name: name.clone() };
        self.with_parent(move |parent| parent.open_item(id, &name)).await?;
        Ok(match self.executor_of(&item)?.prepare().await? {
            Ok(()) => Reply::done(()),
            Err(message) => Reply::Halt { message },
        })
    }

    async fn close_item(&self, id: TaskId) -> Result<Completion> {
        self.items.sites.borrow_mut().remove(&id);
        let run = self.run.id.to_owned();
        let notes = self.with_parent(move |parent| parent.close_item(id, &run)).await?;
        Ok(Completion::Done { reply: Reply::done(()), notes })
    }

    async fn catch_up(
        &self,
        of: &QueueItem,
        task: &Assignment,
        step: &GitCatchUp,
    ) -> Result<Reply> {
        let (item, same) = (self.workspace_of(of)?, self.workspace_of(of)?);
        let plan = self.memo(task, self.with_parent(move |it| it.plan_catch_up(&same)).await?)?;
        let (base, files) = (plan.base().to_owned(), plan.conflicts.clone());
        let result = CatchUpResult { base, moved: plan.has_moved(), files: Paths(files.clone()) };
        self.with_repo(move |_| item.catch_up(&plan)).await?;
        if files.is_empty() {
            return Ok(step.done(result));
        }
        let message = format!("there are conflicts in {}", files.join(", "));
        Ok(step.end("conflict", result, tail(&message, 4000)))
    }

    async fn land(&self, of: &QueueItem, step: &GitLand) -> Result<Reply> {
        let item = self.workspace_of(of)?;
        let written = self.workspaces.journal.history()?.written_files;
        Ok(match self.with_parent(move |parent| parent.land(&item, &written)).await? {
            true => step.done(()),
            false => step.end("behind", (), "another item has landed since this one caught up"),
        })
    }

    async fn run_clean(
        &self,
        of: &QueueItem,
        task: &Assignment,
        call: &CommandCall,
    ) -> Result<Reply> {
        let (id, item, tree) = (of.id, self.workspace_of(of)?, call.at.clone().unwrap_or_default());
        let copy = self.with_parent(move |parent| parent.clean_copy(id, &item, &tree)).await?;
        let executor = self.at(self.site_in(copy.clone())?);
        let reply = match executor.prepare().await? {
            Ok(()) => executor.run_program(task, call).await?,
            // It worked before the item's changes, so those are to blame.
            Err(message) => Reply::exited(1, "", &message, message.clone()),
        };
        drop(executor);
        self.with_repo(move |_| Workspace::remove(copy.root())).await.map(|()| reply)
    }

    fn executor_of(&self, item: &QueueItem) -> Result<Self> {
        let mut sites = self.items.sites.borrow_mut();
        let site = match sites.entry(item.id) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(self.site_in(self.workspace_of(item)?)?),
        };
        Ok(self.at(Rc::clone(site)))
    }

    fn site_in(&self, workspace: Workspace) -> Result<Rc<Site>> {
        let current = Some(self.workspaces.lock(workspace)?).into();
        Ok(Rc::new(Site { current, ..Site::default() }))
    }

    fn workspace_of(&self, item: &QueueItem) -> Result<Workspace> {
        let parent = self.parent()?;
        let root = Workspace::root_of_copy(parent.root(), &item.id.to_string());
        parent.item(item.id).ok_or(RunError::WorkspaceGone { id: self.run.id.to_owned(), root })
    }

    fn parent(&self) -> Result<Workspace> {
        self.workspace().ok_or(RunError::Git(GitError::Stopped))
    }

    async fn with_parent<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Workspace) -> Result<T, GitError> + Send + 'static,
    ) -> Result<T> {
        let (parent, _alone) = (self.parent()?, self.items.parent.lock().await);
        self.with_repo(move |_| parent.finish_landing().and_then(|()| work(&parent))).await
    }
}
