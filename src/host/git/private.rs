//! What git's calls must know of a repository that is a workspace, or lies in one.

use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Repo, RepoPath, Result, disk};

const NESTED: &str = "nested.json";

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct WorkspaceInfo {
    pub checkout: Repo,
    pub root: PathBuf,
    /// No step can write it.
    pub folder: PathBuf,
}

/// A repository that `wf` itself has put in the workspace.
#[derive(Serialize, Deserialize)]
pub(crate) struct NestedRepo {
    pub root: RepoPath,
    pub git_dir: RepoPath,
    /// The files that tell git there what to run, as `wf` has left them.
    pub pinned: Vec<(RepoPath, Vec<u8>)>,
}

impl WorkspaceInfo {
    pub fn nested(&self) -> Result<Vec<NestedRepo>> {
        Ok(disk::load(&self.folder.join(NESTED))?.unwrap_or_default())
    }

    pub fn set_nested(&self, nested: &[NestedRepo]) -> Result<()> {
        disk::save(&self.folder.join(NESTED), &nested)
    }

    /// Those that are still there, each with its folder.
    pub fn nested_repos(self: &Arc<Self>) -> Result<Vec<(RepoPath, Repo)>> {
        let is_there = |nested: &NestedRepo| {
            disk::stat(&self.root, &nested.root.join(".git")).is_some()
                && disk::is_folder(&self.root, &nested.git_dir)
        };
        let open = |NestedRepo { root, git_dir, .. }| {
            let git_dir = self.root.join(git_dir.path());
            let mut repo = Repo::new(self.root.join(root.path()), git_dir.clone(), git_dir);
            repo.private = Some(Arc::clone(self));
            (root, repo)
        };
        Ok(self.nested()?.into_iter().filter(is_there).map(open).collect())
    }
}
