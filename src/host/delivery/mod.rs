//! A run's work, and bringing it to the checkout without harming the person's.

mod branch;
mod landing;
mod merge;
mod plan;
mod saving;
mod staging;

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

pub(crate) use self::landing::{LANDER, land};
use crate::host::git::{At, FileChange, Head, Objects, Repo, RepoPath, Result, disk};
use crate::host::scope;
use crate::shared::glob::Globs;

pub(crate) const RECORD: &str = "work.json";
/// In the folder of a remote run's work: its ignored files.
pub(crate) const IGNORED: &str = "ignored";

/// What has been done in one workspace, as of its run's last stop. It is kept in the run's folder with
/// its git objects, so it goes wherever the clone goes, and outlasts the workspace.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct SavedWork {
    #[serde(skip)]
    folder: PathBuf,
    /// The root of the workspace.
    pub workspace: PathBuf,
    /// The run's latest task when this was saved.
    pub task: u32,
    /// The branch of the checkout that has the commits, while they are not delivered.
    pub branch: Option<String>,
    /// Where that branch was put.
    #[serde(default)]
    branch_tip: Option<String>,
    /// The files in which the checkout differed from the workspace after the last delivery.
    pub others: Vec<String>,
    /// The record then stays until the run is removed, so that it can be applied again.
    pub was_applied: bool,
    /// Files that are written to the checkout as the run goes, and so are no part of a delivery.
    mirrored: Globs,
    /// The repository, and then those in it.
    parts: Vec<RepoWork>,
    /// New files that git ignores, and that the workflow wrote for the person.
    reports: Vec<RepoPath>,
}

#[derive(Clone, Serialize, Deserialize)]
struct RepoWork {
    prefix: RepoPath,
    /// The checkout's commit from which the workspace borrows all that is older.
    origin: Option<String>,
    /// What the checkout has had.
    base: RepoState,
    /// What `base` was before the first delivery, since the person may undo that.
    start: Option<RepoState>,
    now: RepoState,
}

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
struct RepoState {
    head: Head,
    /// A snapshot, with the uncommitted changes.
    tree: String,
}

/// How far a delivery may go where the checkout has moved on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Merge {
    Never,
    UnlessClashing,
    WithMarkers,
}

pub(crate) enum Delivery {
    Done,
    /// These files have conflict markers, or are as the person had them.
    Marked(Vec<String>),
    /// Nothing was changed, since these files were changed on both sides.
    Clash(Vec<String>),
    /// Nothing was changed, for this reason.
    Blocked(String),
}

impl SavedWork {
    pub fn load(folder: &Path) -> Result<Option<SavedWork>> {
        let work: Option<SavedWork> = disk::load(&folder.join(RECORD))?;
        Ok(work.map(|work| SavedWork { folder: folder.to_owned(), ..work }))
    }

    fn store(&self) -> Result<()> {
        disk::save(&self.folder.join(RECORD), self)
    }

    pub fn discard(self) -> Result<()> {
        disk::remove(&self.folder.join(RECORD))?;
        disk::remove(&self.folder)
    }

    /// Whether there is nothing that the checkout has not had.
    pub fn is_empty(&self, checkout: &Repo) -> Result<bool> {
        let view = self.view(checkout)?;
        for part in &self.parts {
            let is_same = part.base.tree == part.now.tree
                || part.prefix.is_root()
                    && self.changes(&view.repo, part, &part.base.tree, &part.now.tree)?.is_empty();
            if part.has_commits() || !is_same {
                return Ok(false);
            }
        }
        Ok(self.reports.is_empty())
    }

    /// All that the run has changed in the workspace's own repository, for reading.
    pub fn patch(&self, repo: &Repo) -> Result<String> {
        let Some(part) = self.parts.first() else { return Ok(String::new()) };
        let start = part.start.as_ref().unwrap_or(&part.base);
        scope::patch(repo, &self.changes(repo, part, &start.tree, &part.now.tree)?)
    }

    /// Takes what was delivered for work again, if some of it is no longer in the checkout.
    pub fn reopen_if_undone(&mut self, checkout: &Repo) -> Result<()> {
        for index in 0..self.parts.len() {
            let part = &self.parts[index];
            let (Some(start), Some(repo)) = (&part.start, part.repo_in(checkout)) else { continue };
            let view = self.view(&repo)?;
            let theirs = view.repo.snapshot_after(&part.base.tree)?;
            let (merged, clashes) = view.repo.merge_trees(&start.tree, &theirs, &part.base.tree)?;
            let missing = self.changes(&view.repo, part, &theirs, &merged)?;
            if missing.iter().any(|it| !it.is_submodule() && !clashes.contains(&it.name)) {
                self.parts[index].base = start.clone();
            }
        }
        Ok(())
    }

    /// The files that differ between two snapshots of a part, but for mirrored ones.
    fn changes(
        &self,
        repo: &Repo,
        part: &RepoWork,
        from: &str,
        to: &str,
    ) -> Result<Vec<FileChange>> {
        let mut changes = Objects::open(repo)?.changes(from, to)?;
        changes.retain(|it| !self.mirrored.matches(&part.prefix.join(it.name.bytes()).text()));
        Ok(changes)
    }

    /// `repo` with the work's objects, in which new ones can be made that leave no trace.
    fn view(&self, repo: &Repo) -> Result<ScratchRepo> {
        let scratch = tempfile::tempdir_in(&self.folder).at(&self.folder)?;
        let repo = repo.writing_to(scratch.path(), &[self.folder.join("objects")])?;
        Ok(ScratchRepo { repo, scratch })
    }
}

struct ScratchRepo {
    repo: Repo,
    scratch: tempfile::TempDir,
}

impl RepoWork {
    fn repo_in(&self, checkout: &Repo) -> Option<Repo> {
        if self.prefix.is_root() { Some(checkout.clone()) } else { checkout.nested(&self.prefix) }
    }

    fn tips(&self) -> impl Iterator<Item = &str> {
        let points = [&self.base, &self.now].into_iter().chain(&self.start);
        points.flat_map(|point| point.head.commit.iter().chain([&point.tree])).map(String::as_str)
    }

    fn has_commits(&self) -> bool {
        self.now.head.commit != self.base.head.commit
    }
}
