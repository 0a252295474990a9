//! A run's own copy of the checkout.
//!
//! It lies outside the checkout, because many tools look for their settings in the folders above
//! them, and some pass over every path that has `.git` in it. Beside the tree is a private folder,
//! which no step can write.

mod agent_work;
mod config;
mod copy;
mod create;
mod duplicate;
mod git_dir;
mod hooks;
mod ignored;
mod image;
mod item;
mod needed;
mod reports;
mod rescue;
mod step;
mod uncommittable;
mod version;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub(super) use self::config::Config;
pub(super) use self::git_dir::copy_files;
pub(crate) use self::image::Image;
pub(crate) use self::item::UNFINISHED;
pub(crate) use self::step::{Access, StepFolder};
use crate::host::git::{Repo, RepoPath, Result, WorkspaceInfo, disk};
use crate::host::sandbox::state_folder;

const PRIVATE: &str = ".wf";
/// In the private folder of a worktree: where the checkout's branch was last put.
pub(super) const SHARED_TIP: &str = "shared-tip";
/// It is written last, so half a workspace is none.
const RECORD: &str = "workspace.json";

#[derive(Clone, Debug)]
pub(crate) struct Workspace {
    repo: Repo,
    private: Arc<WorkspaceInfo>,
}

#[derive(Default, Serialize, Deserialize)]
struct WorkspaceRecord {
    owner: Owner,
    /// Ignored folders of which the workspace holds only its changes. A step sees the checkout's through them.
    shared: Vec<RepoPath>,
    /// Ignored files and folders that were too large to copy.
    left_out: Vec<RepoPath>,
    /// The latest change that was seen in the checkout's shared folders, in nanoseconds.
    last_build: i128,
    is_set_up: bool,
    #[serde(default)]
    agent_work: agent_work::AgentWork,
}

/// The run that has last worked in a workspace.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Owner {
    /// Its folder in the store, by which a clone is told from its copies.
    pub run: PathBuf,
    /// Its latest task.
    pub task: u32,
}

impl Workspace {
    /// A root for a new one. It has the checkout's name, which some tools take for the project's.
    pub fn fresh_root(checkout: &Repo) -> PathBuf {
        let name = checkout.root().file_name().filter(|name| *name != PRIVATE);
        let id = uuid::Uuid::new_v4().simple().to_string();
        state_folder().join(&id[..10]).join(name.unwrap_or("work".as_ref()))
    }

    /// `None` if it is gone, or was never finished.
    pub fn open(root: &Path, checkout: &Repo) -> Option<Workspace> {
        let workspace = Workspace::at(root, checkout);
        (root.is_dir() && workspace.path(RECORD).exists()).then_some(workspace)
    }

    /// The git folder with the store of the run that works at `root`, if that is a workspace.
    pub fn store_of(root: &Path) -> Option<PathBuf> {
        let record: WorkspaceRecord =
            disk::load(&root.with_file_name(PRIVATE).join(RECORD)).ok()??;
        Some(record.owner.run.ancestors().nth(3)?.to_owned())
    }

    /// The one that `repo` is, or is in.
    pub(super) fn of(repo: &Repo) -> Option<Workspace> {
        repo.private.as_ref().map(|private| Workspace::at(&private.root, &private.checkout))
    }

    fn at(root: &Path, checkout: &Repo) -> Workspace {
        let folder = root.with_file_name(PRIVATE);
        let mut repo = Repo::new(root.to_owned(), root.join(".git"), folder.join("git"));
        let private =
            Arc::new(WorkspaceInfo { checkout: checkout.clone(), root: root.to_owned(), folder });
        repo.private = Some(Arc::clone(&private));
        Workspace { repo, private }
    }

    pub fn repo(&self) -> &Repo {
        &self.repo
    }

    pub fn root(&self) -> &Path {
        self.repo.root()
    }

    fn checkout(&self) -> &Repo {
        &self.private.checkout
    }

    /// A place in the private folder.
    pub fn path(&self, name: &str) -> PathBuf {
        self.private.folder.join(name)
    }

    pub fn owner(&self) -> Result<Owner> {
        Ok(self.record()?.owner)
    }

    pub fn set_owner(&self, owner: Owner) -> Result<()> {
        self.update(|record| record.owner = owner)
    }

    pub fn is_set_up(&self) -> Result<bool> {
        Ok(self.record()?.is_set_up)
    }

    pub fn mark_set_up(&self) -> Result<()> {
        self.update(|record| record.is_set_up = true)
    }

    /// Removes the workspace at `root`, whole or not, and whatever it holds.
    pub fn remove(root: &Path) -> Result<()> {
        let private = root.with_file_name(PRIVATE);
        disk::remove(&private.join(RECORD))?;
        // The path comes from a file, and nothing but a workspace may go.
        match root.parent().filter(|_| private.join("git").is_dir()) {
            Some(folder) => disk::remove(root).and_then(|()| disk::remove(folder)),
            None => Ok(()),
        }
    }

    /// Those of the runs in the store of this git folder.
    pub fn remove_all_of(common_dir: &Path) -> Result<()> {
        let folders = state_folder().read_dir().into_iter().flatten().flatten().map(|it| it.path());
        let is_theirs = |folder: &PathBuf| {
            Workspace::store_of(&folder.join("root")).is_some_and(|store| store == common_dir)
        };
        folders.filter(is_theirs).try_for_each(|folder| disk::remove(&folder))
    }

    fn record(&self) -> Result<WorkspaceRecord> {
        Ok(disk::load(&self.path(RECORD))?.unwrap_or_default())
    }

    fn update(&self, change: impl FnOnce(&mut WorkspaceRecord)) -> Result<()> {
        let mut record = self.record()?;
        change(&mut record);
        disk::save(&self.path(RECORD), &record)
    }
}
