//! The `git` steps that take a run into a worktree and out of it.

use std::path::{Path, PathBuf};

use super::builtin::Operands;
use super::context::{Context, Performed};
use super::places::Place;
use super::{Result, RunError, recovery};
use crate::engine::machine::{Reply, Task};
use crate::host::delivery::Work;
use crate::host::workspace::Workspace;
use crate::host::worktree::Worktree;
use crate::language::expr::Value;
use crate::runtime::store::ActiveWorktree;
use crate::shared::glob::Globs;

impl Context<'_> {
    pub(super) async fn git_worktree(&self, task: &Task, operands: Operands) -> Result<Performed> {
        let checkout = self.places.source(Place::Worktree)?;
        let path = checkout.resolve_link(operands.required("path"))?;
        let worktree = Worktree { path, branch: operands.required("branch").to_owned() };
        let is_new =
            worktree.workspace(&checkout)?.is_none() && worktree.linked(&checkout).is_none();
        let (made, root): (bool, PathBuf) =
            self.run.memo(task.id, (is_new, Workspace::fresh_root(&checkout)))?;
        let result = |made: bool| {
            let branch = ("branch", worktree.branch.as_str().into());
            Value::record([("path", text(&worktree.path)), branch, ("made", made.into())])
        };
        let (wanted, owner, keys) = (worktree.clone(), self.places.owner()?, operands.clone());
        let opened = self.attending(move |_, git| {
            wanted.open(
                git,
                &checkout,
                &checkout.remote(keys.text("remote"))?,
                keys.required("from"),
                &root,
                owner,
            )
        });
        let workspace = match opened.await? {
            Ok(workspace) => workspace,
            Err(reason) => return Ok(Reply::fail(result(false), reason).into()),
        };
        let mut notes = vec![format!(
            "  Working in {}, on the branch {}",
            worktree.path.display(),
            worktree.branch
        )];
        if self.workspace().is_none_or(|here| here.root() != workspace.root()) {
            let occupied = match self.places.occupy(workspace.clone()) {
                Err(busy @ RunError::WorktreeBusy(_)) => {
                    return Ok(Reply::fail(result(false), busy.to_string()).into());
                }
                occupied => occupied?,
            };
            notes.extend(
                recovery::clear_up(self.run, &workspace, true)?
                    .into_iter()
                    .chain(workspace.left_out()?),
            );
            self.leave()?;
            worktree.share_branch(&workspace)?;
            self.begin_work(Place::Worktree, &workspace)?;
            let active_worktree = ActiveWorktree {
                worktree: worktree.clone(),
                workspace: Some(workspace.root().to_owned()),
            };
            self.change_setup(|setup| setup.active_worktree = Some(active_worktree))?;
            self.occupied.replace(Some(occupied));
        }
        workspace.unshare_matching(&Globs::new(operands.list("copy").unwrap_or_default()))?;
        if let Err(message) = self.prepare().await? {
            return Ok(Reply::Halt { message }.into());
        }
        Ok(Performed { notes, ..Reply::done(result(made)).into() })
    }

    /// Saves the work where the run is. Its own workspace goes if that holds none, since it would be stale.
    fn leave(&self) -> Result<()> {
        let setup = self.setup.borrow().clone();
        let place = Place::of(&setup);
        if let Some((work, workspace)) = self.places.save(place, &setup)?
            && place == Place::Own
            && work.is_empty(&self.places.checkout)?
        {
            Work::share_new_refs(&workspace)?;
            self.places.rescue_refs(&workspace)?.map(|note| self.note(note)).transpose()?;
            self.change_setup(|setup| setup.workspace = None)?;
            self.occupied.take();
            self.places.release(&self.setup.borrow())?;
        }
        Ok(())
    }

    pub(super) async fn git_cleanup(&self, task: &Task, operands: Operands) -> Result<Performed> {
        // The run leaves before the worktree goes, so a second try must be told where it was.
        let active_worktree =
            self.run.memo(task.id, self.setup.borrow().active_worktree.clone())?;
        let result =
            |path, removed: bool| Value::record([("path", path), ("removed", removed.into())]);
        let Some(ActiveWorktree { worktree, workspace: Some(root) }) = active_worktree else {
            return Ok(Reply::done(result("".into(), false)).into());
        };
        let (checkout, path) = (self.places.source(Place::Worktree)?, text(&worktree.path));
        let remote = checkout.remote(operands.text("remote"))?;
        let mut notes = Vec::new();
        if let Some(workspace) =
            self.workspace().filter(|_| self.setup.borrow().active_worktree.is_some())
        {
            let (spent, remote) = (worktree.clone(), remote.clone());
            let verdict =
                self.attending(move |repo, git| match spent.work(git, &workspace, &remote)? {
                    Some(reason) => Ok(Err(reason)),
                    None if operands.flag("remote-branch") => {
                        spent.delete_remote_branch(git, repo, &remote).map(Ok)
                    }
                    None => Ok(Ok(None)),
                });
            match verdict.await? {
                Ok(kept) => notes
                    .extend(kept.map(|reason| format!("  The remote's branch stays: {reason}"))),
                Err(reason) => {
                    let message = format!("{} stays: {reason}", worktree.path.display());
                    return Ok(Reply::fail(result(path, false), message).into());
                }
            }
            self.change_setup(|setup| setup.active_worktree = None)?;
        }
        let left = self.occupied.take();
        self.attending(move |_, git| worktree.remove(git, &checkout, &remote, &root)).await?;
        drop(left);
        self.places.work(Place::Worktree)?.map(Work::discard).transpose()?;
        self.places.release(&self.setup.borrow())?;
        self.return_to_workspace()?;
        Ok(Performed { notes, ..Reply::done(result(path, true)).into() })
    }

    pub(super) async fn git_fast_forward(&self, task: &Task, operands: Operands) -> Result<Reply> {
        let checkout = self.places.source(Place::Worktree)?;
        let before = self.run.memo(task.id, checkout.head()?)?;
        if self.setup.borrow().active_worktree.is_none() {
            self.leave()?;
        }
        // A hook in the tree may be an agent's work, and here nothing would confine it.
        let with_hooks = !self.is_isolated;
        self.attending(move |_, git| {
            let remote = checkout.remote(operands.text("remote"))?;
            let verdict = checkout.fast_forward(git, &remote, &before, with_hooks)?;
            let head = checkout.head()?;
            let result = Value::record([("moved", (head != before).into()), ("head", head.into())]);
            Ok(match verdict {
                Ok(()) => Reply::done(result),
                Err(reason) => Reply::fail(
                    result,
                    format!("{} is untouched: {reason}", checkout.root().display()),
                ),
            })
        })
        .await
    }
}

fn text(path: &Path) -> Value {
    path.to_string_lossy().into_owned().into()
}
