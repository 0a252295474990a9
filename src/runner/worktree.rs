//! The `git` steps that take a run into a worktree and out of it.

use std::path::PathBuf;

use super::builtin::Operands;
use super::context::{Context, Performed};
use super::tree_lock;
use super::{Result, RunError};
use crate::expr::Value;
use crate::git::{Repo, Spent, Verdict, Wanted};
use crate::glob::Globs;
use crate::machine::{Reply, Task};
use crate::store::{Change, Lock, Visit};

impl Context<'_> {
    pub(super) async fn git_worktree(&self, task: &Task, operands: Operands) -> Result<Performed> {
        let home = self.main_workspace().await?;
        let _lock = self.borrow_tree(&home).await?;
        let path = home.resolve(operands.required("path"))?;
        let branch = operands.required("branch").to_owned();
        let made = self.run.memo(task.id, home.sibling(&path).is_none())?;
        let result = |made: bool| {
            let branch = ("branch", branch.as_str().into());
            Value::record([("path", text(&path)), branch, ("made", made.into())])
        };
        let (main, place) = (home.clone(), path.clone());
        let tree = self.attending(move |_, by| {
            let wanted = Wanted {
                path: &place,
                branch: operands.required("branch"),
                from: operands.required("from"),
                copy: &Globs::new(operands.list("copy").unwrap_or_default()),
            };
            main.worktree(by, &main.remote(operands.text("remote"))?, &wanted)
        });
        let visit = Visit { home: home.root().to_owned(), branch: branch.clone() };
        let entered = match tree.await? {
            Ok(tree) => self.enter(tree, visit)?,
            Err(reason) => Err(reason),
        };
        Ok(match entered {
            Ok(()) => {
                let note = format!("  Working in {}, on the branch {branch}", path.display());
                Performed { notes: vec![note], ..Reply::done(result(made)).into() }
            }
            Err(reason) => Reply::fail(result(false), reason).into(),
        })
    }

    pub(super) async fn git_cleanup(&self, task: &Task, operands: Operands) -> Result<Performed> {
        // The run leaves before the worktree goes, so a second try must be told where it was.
        let here = self.setup.borrow().clone();
        let place = self.run.memo(task.id, here.visit.map(|visit| (here.work_tree, visit)))?;
        let result =
            |path, removed: bool| Value::record([("path", path), ("removed", removed.into())]);
        let Some((path, visit)): Option<(PathBuf, Visit)> = place else {
            return Ok(Reply::done(result("".into(), false)).into());
        };
        let home = self.main_workspace().await?;
        let remote = home.remote(operands.text("remote"))?;
        let stays = |reason: String| {
            let message = format!("{} stays: {reason}", path.display());
            Ok(Reply::fail(result(text(&path), false), message).into())
        };
        if let Some(tree) = home.sibling(&path)
            && let Err(reason) = self.enter(tree, visit.clone())?
        {
            return stays(reason);
        }
        // Waiting comes first, so that no time passes between the search for work and the removal.
        let home_lock = self.borrow_tree(&home).await?;
        let spent = Spent { home: home.clone(), remote, path: path.clone(), branch: visit.branch };
        let searched = spent.clone();
        if let Some(reason) = self.attending(move |_, by| searched.work(by)).await? {
            return stays(reason);
        }
        let mut notes = Vec::new();
        if operands.flag("remote-branch") {
            let spent = spent.clone();
            let kept = self.attending(move |_, by| spent.delete_remote_branch(by)).await?;
            notes.extend(kept.map(|reason| format!("  The remote's branch stays: {reason}")));
        }
        let _left = self.move_to(home, home_lock, None)?;
        let bin = self.run.task_file(task.id, ".removed");
        self.attending(move |_, by| spent.remove(by, &bin)).await?;
        Ok(Performed { notes, ..Reply::done(result(text(&path), true)).into() })
    }

    pub(super) async fn git_fast_forward(&self, task: &Task, operands: Operands) -> Result<Reply> {
        let home = self.main_workspace().await?;
        let _lock = self.borrow_tree(&home).await?;
        let before = self.run.memo(task.id, home.head()?)?;
        self.attending(move |_, by| {
            let verdict = home.fast_forward(by, &home.remote(operands.text("remote"))?, &before)?;
            let head = home.head()?;
            let result = Value::record([("moved", (head != before).into()), ("head", head.into())]);
            Ok(match verdict {
                Ok(()) => Reply::done(result),
                Err(reason) => {
                    Reply::fail(result, format!("{} is untouched: {reason}", home.root().display()))
                }
            })
        })
        .await
    }

    async fn main_workspace(&self) -> Result<Repo> {
        let Some(Visit { home, .. }) = self.setup.borrow().visit.clone() else {
            return self.with_repo(Repo::main_workspace).await;
        };
        self.repo().sibling(&home).ok_or(RunError::TreeGone(home))
    }

    /// The lock of a work tree, once it is free. There is none to take if the run is in it.
    async fn borrow_tree(&self, tree: &Repo) -> Result<Option<Lock>> {
        if tree.root() == self.repo().root() {
            return Ok(None);
        }
        tree_lock::wait_for(tree, &self.run.id, self.progress, || Ok(())).await.map(Some)
    }

    /// Moves into a worktree, unless another run is at work there.
    fn enter(&self, tree: Repo, visit: Visit) -> Result<Verdict<()>> {
        let lock = match tree.root() == self.repo().root() {
            true => None,
            false => match tree_lock::take(&tree, &self.run.id, self.progress) {
                Err(busy @ RunError::TreeBusy { .. }) => return Ok(Err(busy.to_string())),
                lock => Some(lock?),
            },
        };
        self.move_to(tree, lock, Some(visit)).map(|_| Ok(()))
    }

    /// Returns the lock of the tree that was left. The move is stored before that can be let go.
    fn move_to(
        &self,
        tree: Repo,
        lock: Option<Lock>,
        visit: Option<Visit>,
    ) -> Result<Option<Lock>> {
        let mut setup = self.setup.borrow_mut();
        (setup.work_tree, setup.visit) = (tree.root().to_owned(), visit);
        self.run.commit(Change { setup: Some(&setup), ..Change::default() })?;
        self.repo.replace(tree);
        Ok(lock.map(|lock| self.tree_lock.replace(lock)))
    }
}

fn text(path: &std::path::Path) -> Value {
    path.to_string_lossy().into_owned().into()
}
