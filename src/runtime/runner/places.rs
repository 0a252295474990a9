//! Finding a run's checkout, its workspaces, and the saved work of each.

use std::path::{Path, PathBuf};

use super::{Result, RunError};
use crate::host::delivery::Work;
use crate::host::git::Repo;
use crate::host::workspace::{Owner, Workspace};
use crate::runtime::store::{Lock, Run, Setup};

pub(super) struct Places<'a> {
    pub run: &'a Run,
    pub checkout: Repo,
}

/// A run has a workspace of its own, and may leave that for a worktree.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Place {
    Own,
    Worktree,
}

/// A workspace that no other process works in.
pub(super) struct Occupied {
    pub workspace: Workspace,
    _lock: Lock,
}

impl Place {
    /// The one that the run is in.
    pub fn of(setup: &Setup) -> Place {
        if setup.active_worktree.is_some() { Place::Worktree } else { Place::Own }
    }

    pub fn root(self, setup: &Setup) -> Option<&Path> {
        match self {
            Place::Own => setup.workspace.as_deref(),
            Place::Worktree => setup.active_worktree.as_ref()?.workspace.as_deref(),
        }
    }

    pub fn work_folder(self, run_dir: &Path) -> PathBuf {
        run_dir.join(if self == Place::Own { "work" } else { "worktree" })
    }
}

impl<'a> Places<'a> {
    pub fn of(run: &'a Run, setup: &Setup) -> Result<Self> {
        let checkout = Repo::work_tree_at(&setup.checkout, run.common_dir());
        Ok(Places {
            run,
            checkout: checkout.ok_or_else(|| RunError::CheckoutGone(setup.checkout.clone()))?,
        })
    }

    /// The work tree that a workspace is a copy of. All of a repository's worktrees are in its first.
    pub fn source(&self, place: Place) -> Result<Repo> {
        Ok(if place == Place::Own {
            self.checkout.clone()
        } else {
            self.checkout.main_checkout()?
        })
    }

    pub fn owner(&self) -> Result<Owner> {
        Ok(Owner { run: self.run.dir.clone(), task: self.run.last_task()? })
    }

    /// The workspace at `root`, unless it is gone, or this clone is a copy of the one that it belongs to.
    pub fn own(&self, place: Place, root: &Path) -> Result<Option<Workspace>> {
        let Some(workspace) = Workspace::open(root, &self.source(place)?) else { return Ok(None) };
        let Owner { run, task } = workspace.owner()?;
        let was_moved = !run.exists() && task <= self.run.last_task()?;
        Ok((run.starts_with(self.run.common_dir()) || was_moved).then_some(workspace))
    }

    pub fn workspace(&self, place: Place, setup: &Setup) -> Result<Option<Workspace>> {
        Ok(place.root(setup).map(|root| self.own(place, root)).transpose()?.flatten())
    }

    pub fn work(&self, place: Place) -> Result<Option<Work>> {
        Ok(Work::load(&place.work_folder(&self.run.dir))?)
    }

    /// Takes a workspace over from whichever process had it last, or says who has it now.
    pub fn occupy(&self, workspace: Workspace) -> Result<Occupied> {
        let Some(lock) = Lock::try_take(&workspace.path("lock"))? else {
            let run = workspace
                .owner()?
                .run
                .file_name()
                .unwrap_or_default()
                .to_string_lossy()
                .into_owned();
            return Err(RunError::WorktreeBusy(run));
        };
        workspace.set_owner(self.owner()?)?;
        workspace.take_over()?;
        Ok(Occupied { workspace, _lock: lock })
    }
}
