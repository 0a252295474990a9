//! The `git` steps that take a run into a worktree and out of it.

use std::path::PathBuf;

use super::{Assignment, Completion, Executor, Location};
use crate::engine::machine::{Replies, Reply};
use crate::host::delivery::SavedWork;
use crate::host::workspace::Workspace;
use crate::host::worktree::Worktree;
use crate::language::spec::builtin::*;
use crate::runtime::setup::ActiveWorktree;
use crate::runtime::{Result, RunError};
use crate::shared::glob::Globs;

impl Executor<'_> {
    pub(super) async fn git_worktree(
        &self,
        task: &Assignment,
        step: GitWorktree,
    ) -> Result<Completion> {
        let checkout = self.workspaces.source(Location::Worktree)?;
        let path = checkout.resolve_link(&step.path)?;
        let worktree = Worktree { path, branch: step.branch.clone() };
        let is_new =
            worktree.workspace(&checkout)?.is_none() && worktree.linked(&checkout).is_none();
        let (made, root): (bool, PathBuf) =
            self.memo(task, (is_new, Workspace::fresh_root(&checkout)))?;
        let (path, branch) = (worktree.path.display().to_string(), &worktree.branch);
        let result = |made| WorktreeResult { path: path.clone(), branch: branch.clone(), made };
        let (target, owner, keys) = (worktree.clone(), self.workspaces.owner()?, step.clone());
        let opened = self.with_supervised_git(move |_, git| {
            let remote = checkout.remote(keys.remote.as_deref())?;
            target.open(checkout.client(git, &remote), &keys.from, &root, owner)
        });
        let workspace = match opened.await? {
            Ok(workspace) => workspace,
            Err(reason) => return Ok(step.fail(result(false), reason).into()),
        };
        let mut notes = vec![format!("  Working in {path}, on the branch {branch}")];
        if self.workspace().is_none_or(|here| here.root() != workspace.root()) {
            let locked = match self.workspaces.lock(workspace.clone()) {
                Err(busy @ RunError::WorktreeBusy(_)) => {
                    return Ok(step.fail(result(false), busy.to_string()).into());
                }
                locked => locked?,
            };
            notes.extend(self.workspaces.recover(&workspace, true)?);
            notes.extend(workspace.left_out_warning()?);
            self.leave()?;
            worktree.share_branch(&workspace)?;
            self.begin_work(Location::Worktree, &workspace)?;
            let root = Some(workspace.root().to_owned());
            let active = ActiveWorktree { worktree: worktree.clone(), workspace: root };
            self.change_setup(|setup| setup.active_worktree = Some(active))?;
            self.site.current.replace(Some(locked));
        }
        workspace.unshare_matching(&Globs::new(step.copy.iter().flatten()))?;
        if let Err(message) = self.prepare().await? {
            return Ok(Reply::Halt { message }.into());
        }
        Ok(Completion::Done { reply: step.done(result(made)), notes })
    }

    /// Saves the work where the run is. Its own workspace goes if that holds none, since it would be stale.
    fn leave(&self) -> Result<()> {
        let setup = self.setup.borrow().clone();
        let location = Location::of(&setup);
        if let Some((work, workspace)) = self.workspaces.save(location, &setup)?
            && location == Location::Own
            && work.is_empty(&self.workspaces.checkout)?
        {
            SavedWork::share_new_refs(&workspace)?;
            self.workspaces.rescue_refs(&workspace)?.map(|note| self.note(note)).transpose()?;
            self.change_setup(|setup| setup.workspace = None)?;
            self.site.current.take();
            self.workspaces.release(&self.setup.borrow())?;
        }
        Ok(())
    }

    pub(super) async fn git_cleanup(
        &self,
        task: &Assignment,
        step: GitCleanup,
    ) -> Result<Completion> {
        // The run leaves before the worktree goes, so a second try must be told where it was.
        let active_worktree = self.memo(task, self.setup.borrow().active_worktree.clone())?;
        let Some(ActiveWorktree { worktree, workspace: Some(root) }) = active_worktree else {
            return Ok(step.done(CleanupResult::default()).into());
        };
        let checkout = self.workspaces.source(Location::Worktree)?;
        let path = worktree.path.display().to_string();
        let remote = checkout.remote(step.remote.as_deref())?;
        let mut notes = Vec::new();
        let is_inside = self.setup.borrow().active_worktree.is_some();
        if let Some(workspace) = self.workspace().filter(|_| is_inside) {
            let (finished, remote) = (worktree.clone(), remote.clone());
            let outcome = self.with_supervised_git(move |repo, git| {
                match finished.unsaved_work(git, &workspace, &remote)? {
                    Some(reason) => Ok(Err(reason)),
                    None if step.remote_branch == Some(true) => {
                        finished.delete_remote_branch(repo.client(git, &remote)).map(Ok)
                    }
                    None => Ok(Ok(None)),
                }
            });
            match outcome.await? {
                Ok(kept) => notes
                    .extend(kept.map(|reason| format!("  The remote's branch stays: {reason}"))),
                Err(reason) => {
                    let message = format!("{path} stays: {reason}");
                    return Ok(step.fail(CleanupResult { path, removed: false }, message).into());
                }
            }
            self.change_setup(|setup| setup.active_worktree = None)?;
        }
        let left = self.site.current.take();
        let remove = move |_: &_, git: &_| worktree.remove(checkout.client(git, &remote), &root);
        self.with_supervised_git(remove).await?;
        drop(left);
        self.workspaces.work(Location::Worktree)?.map(SavedWork::discard).transpose()?;
        self.workspaces.release(&self.setup.borrow())?;
        self.return_to_workspace()?;
        Ok(Completion::Done { reply: step.done(CleanupResult { path, removed: true }), notes })
    }

    pub(super) async fn git_fast_forward(
        &self,
        task: &Assignment,
        step: GitFastForward,
    ) -> Result<Reply> {
        let checkout = self.workspaces.source(Location::Worktree)?;
        let before = self.memo(task, checkout.head()?)?;
        if self.setup.borrow().active_worktree.is_none() {
            self.leave()?;
        }
        // A hook in the tree may be an agent's work, and here nothing would confine it.
        let with_hooks = !self.is_isolated;
        self.with_supervised_git(move |_, git| {
            let remote = checkout.remote(step.remote.as_deref())?;
            let outcome = checkout.client(git, &remote).fast_forward(&before, with_hooks)?;
            let head = checkout.head()?;
            let result = FastForwardResult { moved: head != before, head };
            let root = checkout.root().display();
            Ok(match outcome {
                Ok(()) => step.done(result),
                Err(reason) => step.fail(result, format!("{root} is untouched: {reason}")),
            })
        })
        .await
    }
}
