//! A run's checkout and its workspaces: finding them, saving their work, and removing them.

use std::path::{Path, PathBuf};

use super::Journal;
use crate::host::delivery::SavedWork;
use crate::host::git::{GitError, Repo};
use crate::host::workspace::{Owner, Workspace};
use crate::host::worktree::Worktree;
use crate::runtime::lock::Lock;
use crate::runtime::setup::Setup;
use crate::runtime::{Result, RunError};
use crate::shared::text::file_list;

pub(in crate::runtime) struct Workspaces<'a> {
    pub journal: &'a dyn Journal,
    pub checkout: Repo,
}

/// A run has a workspace of its own, and may leave that for a worktree.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::runtime) enum Location {
    Own,
    Worktree,
}

/// A workspace that no other process works in.
pub(in crate::runtime) struct LockedWorkspace {
    pub workspace: Workspace,
    _lock: Lock,
}

impl Location {
    /// The one that the run is in.
    pub fn of(setup: &Setup) -> Location {
        if setup.active_worktree.is_some() { Location::Worktree } else { Location::Own }
    }

    pub fn root(self, setup: &Setup) -> Option<&Path> {
        match self {
            Location::Own => setup.workspace.as_deref(),
            Location::Worktree => setup.active_worktree.as_ref()?.workspace.as_deref(),
        }
    }

    pub fn worktree(self, setup: &Setup) -> Option<&Worktree> {
        setup.active_worktree.as_ref().filter(|_| self == Location::Worktree).map(|it| &it.worktree)
    }

    pub fn set_root(self, setup: &mut Setup, root: &Path) {
        match (self, &mut setup.active_worktree) {
            (Location::Worktree, Some(active)) => active.workspace = Some(root.to_owned()),
            _ => setup.workspace = Some(root.to_owned()),
        }
    }

    pub fn clear(self, setup: &mut Setup) {
        match self {
            Location::Own => setup.workspace = None,
            Location::Worktree => setup.active_worktree = None,
        }
    }

    pub fn name(self) -> &'static str {
        if self == Location::Own { "work" } else { "worktree" }
    }

    pub fn work_folder(self, run_dir: &Path) -> PathBuf {
        run_dir.join(self.name())
    }
}

impl<'a> Workspaces<'a> {
    pub fn of(journal: &'a dyn Journal, setup: &Setup) -> Result<Self> {
        let checkout = Repo::work_tree_at(&setup.checkout, journal.folder().common_dir());
        let checkout = checkout.ok_or_else(|| RunError::CheckoutGone(setup.checkout.clone()))?;
        Ok(Workspaces { journal, checkout })
    }

    /// The work tree that a workspace is a copy of. All of a repository's worktrees are in its first.
    pub fn source(&self, location: Location) -> Result<Repo> {
        match location {
            Location::Own => Ok(self.checkout.clone()),
            Location::Worktree => Ok(self.checkout.main_checkout()?),
        }
    }

    pub fn owner(&self) -> Result<Owner> {
        let run = self.journal.folder().dir.to_owned();
        Ok(Owner { run, task: self.journal.history()?.last_task })
    }

    /// The workspace at `root`, unless it is gone, or this clone is a copy of the one that it belongs to.
    pub fn own(&self, location: Location, root: &Path) -> Result<Option<Workspace>> {
        let found = Workspace::open(root, &self.source(location)?);
        let Some(workspace) = found.filter(|_| !self.journal.folder().is_mirror()) else {
            return Ok(None);
        };
        let Owner { run, task } = workspace.owner()?;
        let was_moved = !run.exists() && task <= self.journal.history()?.last_task;
        Ok((run.starts_with(self.journal.folder().common_dir()) || was_moved).then_some(workspace))
    }

    pub fn workspace(&self, location: Location, setup: &Setup) -> Result<Option<Workspace>> {
        Ok(location.root(setup).map(|root| self.own(location, root)).transpose()?.flatten())
    }

    pub fn work(&self, location: Location) -> Result<Option<SavedWork>> {
        Ok(SavedWork::load(&location.work_folder(self.journal.folder().dir))?)
    }

    /// Takes a workspace over from whichever process had it last, or says who has it now.
    pub fn lock(&self, workspace: Workspace) -> Result<LockedWorkspace> {
        let path = workspace.path("lock");
        let Some(lock) = Lock::try_take(&path).map_err(|cause| GitError::Io { path, cause })?
        else {
            let run = workspace.owner()?.run;
            let id = run.file_name().unwrap_or_default().to_string_lossy();
            return Err(RunError::WorktreeBusy(id.into_owned()));
        };
        workspace.set_owner(self.owner()?)?;
        workspace.take_over()?;
        Ok(LockedWorkspace { workspace, _lock: lock })
    }

    pub fn save(
        &self,
        location: Location,
        setup: &Setup,
    ) -> Result<Option<(SavedWork, Workspace)>> {
        let (Some(mut work), Some(workspace)) =
            (self.work(location)?, self.workspace(location, setup)?)
        else {
            return Ok(None);
        };
        workspace.connect()?;
        if let Some(worktree) = location.worktree(setup) {
            work.rebase_on(&workspace)?;
            worktree.share_branch(&workspace)?;
        }
        let history = self.journal.history()?;
        work.save(&workspace, history.last_task, &history.written_files)?;
        workspace.set_owner(self.owner()?)?;
        Ok(Some((work, workspace)))
    }

    /// Before a workspace goes. It still has items if it could not be read when the run ended.
    pub fn rescue_refs(&self, workspace: &Workspace) -> Result<Option<String>> {
        let run = self.journal.folder().id;
        let (mut notes, saved) = (workspace.close_items(run)?, workspace.rescue_refs(run)?);
        notes.extend(workspace.rescue_repositories()?);
        let lead = "The workspace had other branches or stashes, which you now have as:";
        notes.extend((!saved.is_empty()).then(|| format!("{lead}\n{}", file_list(&saved))));
        Ok((!notes.is_empty()).then(|| notes.join("\n")))
    }

    /// Removes the run's own workspace once the run no longer names it.
    pub fn release(&self, setup: &Setup) -> Result<()> {
        if setup.workspace.is_some() || self.journal.folder().is_mirror() {
            return Ok(());
        }
        let work = self.work(Location::Own)?;
        let is_kept = work.as_ref().is_some_and(|work| work.branch.is_some() || work.was_applied);
        if !is_kept && setup.active_worktree.is_none() {
            self.checkout.forget_anchors(self.journal.folder().id)?;
        }
        let Some(work) = work else { return Ok(()) };
        if Workspace::open(&work.workspace, &self.checkout).is_none()
            || self.own(Location::Own, &work.workspace)?.is_some()
        {
            Workspace::remove(&work.workspace)?;
        }
        if !is_kept {
            work.discard()?;
        }
        Ok(())
    }
}
