//! The linked worktree in which a run of store format 1 worked.

use std::fs;
use std::path::Path;

use super::Worktree;
use crate::host::git::{GitError, Repo, Result, disk};
use crate::host::workspace::{Owner, Workspace};

impl Worktree {
    /// The linked worktree at the path. It is found by its name, since after a move or a copy of the
    /// clone its `.git` file leads to the old place.
    pub fn linked(&self, checkout: &Repo) -> Option<Repo> {
        let pointer = fs::read_to_string(self.path.join(".git")).ok()?;
        let name = Path::new(pointer.strip_prefix("gitdir: ")?.trim_end()).file_name()?;
        let git_dir = checkout.common_dir().join("worktrees").join(name);
        let common_dir = checkout.common_dir().to_owned();
        git_dir.is_dir().then(|| Repo::new(self.path.clone(), git_dir, common_dir))
    }

    /// Turns that into a workspace at `root`, with all its files.
    pub fn convert(&self, checkout: &Repo, root: &Path, owner: Owner) -> Result<Workspace> {
        let linked =
            self.linked(checkout).ok_or_else(|| GitError::NotARepository(self.path.clone()))?;
        let workspace = Workspace::create(root, checkout, &linked, owner)?;
        // The git folder stays, since the workspace's submodules borrow their objects from it.
        let aside = disk::free_path(&checkout.common_dir().join("wf/converted").join(&self.branch));
        disk::relocate(&self.path, &aside.join("files"))?;
        self.link(&workspace)?;
        for (name, _) in disk::children(linked.git_dir(), &Default::default())? {
            if !name.is_called("modules") {
                disk::remove(&linked.git_dir().join(name.path()))?;
            }
        }
        _ = fs::remove_dir(linked.git_dir());
        disk::remove(&aside)?;
        self.share_branch(&workspace).map(|()| workspace)
    }
}
