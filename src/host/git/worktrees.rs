//! Git's own linked worktrees.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use super::{Git, Repo, Result, records};

/// One entry of `git worktree list`.
pub(crate) struct WorktreeEntry {
    pub path: PathBuf,
    pub branch: Option<String>,
}

impl Repo {
    /// The repository's first work tree. Where that is bare, this one stands in for it.
    pub fn main_checkout(&self) -> Result<Repo> {
        if self.git_dir() == self.common_dir() {
            return Ok(self.clone());
        }
        let first = self.worktrees()?.into_iter().next();
        let main = first.and_then(|first| Repo::work_tree_at(&first.path, self.common_dir()));
        Ok(main.unwrap_or_else(|| self.clone()))
    }

    /// The work tree whose root is `path`, if it is one of the repository in `common_dir`.
    pub fn work_tree_at(path: &Path, common_dir: &Path) -> Option<Repo> {
        let found = Repo::discover(path).ok()?;
        (found.root() == path && found.common_dir() == common_dir).then_some(found)
    }

    /// The first work tree of the repository in `common_dir`.
    pub fn first_work_tree(common_dir: &Path) -> Option<Repo> {
        let git = Git::new(common_dir.parent()?).env("GIT_DIR", common_dir);
        Repo::work_tree_at(&git.args(["rev-parse", "--show-toplevel"]).path().ok()?, common_dir)
    }

    /// Where the linked worktree of this name is now.
    pub fn linked_root(common_dir: &Path, name: &Path) -> Option<PathBuf> {
        let git_dir = common_dir.join("worktrees").join(name);
        let pointer = fs::read_to_string(git_dir.join("gitdir")).ok()?;
        git_dir.join(pointer.trim_end()).parent()?.canonicalize().ok()
    }

    pub fn worktrees(&self) -> Result<Vec<WorktreeEntry>> {
        let mut all = Vec::<WorktreeEntry>::new();
        for record in records(&self.git().args(["worktree", "list", "--porcelain", "-z"]).run()?) {
            if let Some(path) = record.strip_prefix(b"worktree ") {
                all.push(WorktreeEntry { path: OsStr::from_bytes(path).into(), branch: None });
            } else if let (Some(last), Some(branch)) =
                (all.last_mut(), record.strip_prefix(b"branch refs/heads/"))
            {
                last.branch = Some(String::from_utf8_lossy(branch).into_owned());
            }
        }
        Ok(all)
    }
}
