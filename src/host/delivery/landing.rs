//! The moment in which the checkout changes.
//!
//! A process of its own does this, so that killing `wf` cannot leave half a delivery. If the machine
//! stops instead, the next delivery finds the files that have arrived, and does the rest.

use std::fs::{self, File};
use std::io;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::SavedWork;
use crate::host::git::{
    At, FileChange, GitError, Head, Repo, RepoPath, Result, disk, line, new_sides, set_entries,
};
use crate::host::process;

/// The hidden subcommand.
pub(crate) const LANDER: &str = "__land";
/// An editor's `git status` holds the index for a moment.
const LOCK_TRIES: u32 = 100;
const LOCK_PAUSE: Duration = Duration::from_millis(30);

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Landing {
    pub repositories: Vec<RepoUpdate>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct RepoUpdate {
    pub repo: Repo,
    /// Holds the `written` files.
    pub staged: PathBuf,
    pub written: Vec<RepoPath>,
    pub removed: Vec<RepoPath>,
    /// How the new commit differs from `head`.
    pub committed: Vec<FileChange>,
    pub head: Head,
    pub commit: Option<String>,
}

impl RepoUpdate {
    /// The branch moves last: with the files alone the checkout shows the work as uncommitted, but
    /// with the commit alone it would show its undoing.
    fn make(&self) -> Result<()> {
        let RepoUpdate { repo, head, .. } = self;
        for name in &self.removed {
            disk::remove(&repo.on_disk(name))?;
            disk::prune(repo.root(), name);
        }
        for name in &self.written {
            let place = repo.on_disk(name);
            if disk::is_folder(repo.root(), name) {
                disk::remove(&place)?;
            }
            disk::relocate(&self.staged.join(name.path()), &place)?;
        }
        let Some(commit) = self.commit.as_ref().filter(|_| self.commit != head.commit) else {
            return Ok(());
        };
        let mut tries = 1..LOCK_TRIES;
        while let Err(error) = set_entries(repo.git(), new_sides(&self.committed)) {
            tries.next().ok_or(error)?;
            std::thread::sleep(LOCK_PAUSE);
        }
        let update = repo.git().args(["update-ref", "--no-deref", "-m", "wf: deliver"]);
        let update = update.args([head.ref_name().path()]);
        update.args([commit, head.commit.as_deref().unwrap_or_default()]).run()?;
        _ = repo.refresh_index();
        Ok(())
    }

    fn await_index(&self) -> Result<()> {
        let lock = self.repo.git_dir().join("index.lock");
        let mut tries = 0..LOCK_TRIES;
        while !self.committed.is_empty() && lock.exists() {
            tries.next().ok_or_else(|| GitError::IndexLocked(lock.clone()))?;
            std::thread::sleep(LOCK_PAUSE);
        }
        Ok(())
    }
}

impl Landing {
    /// `delivered` is stored once all has arrived. `lock` is held until then, come what may.
    pub fn run(&self, delivered: &SavedWork, lock: File) -> Result<()> {
        self.repositories.iter().try_for_each(RepoUpdate::await_index)?;
        let folder = &delivered.folder;
        disk::save(&folder.join("landing.json"), self)?;
        disk::save(&folder.join("landed.json"), delivered)?;
        let mut lander = process::wf().at(folder)?;
        let output =
            lander.arg(LANDER).arg(folder).process_group(0).stdin(lock).output().at(folder)?;
        match output.status.success() {
            true => Ok(()),
            false => Err(io::Error::other(line(&output.stderr)))
                .at(self.repositories.first().map_or(folder, |it| it.repo.root())),
        }
    }
}

/// The lander's `main`.
pub(crate) fn land(folder: &Path) -> Result<()> {
    let landing: Landing = disk::load(&folder.join("landing.json"))?.unwrap_or_default();
    // A submodule's commit is there before the outer repository names it.
    landing.repositories.iter().rev().try_for_each(RepoUpdate::make)?;
    fs::rename(folder.join("landed.json"), folder.join(super::RECORD)).at(folder)?;
    disk::remove(&folder.join("landing.json"))
}
