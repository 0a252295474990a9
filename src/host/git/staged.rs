//! The commit that is being made, where it differs from the last one and from the work tree.

use std::collections::HashSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::{Git, Repo, RepoPath, Result, records};

/// Paths are absolute.
pub(crate) struct Staged {
    root: PathBuf,
    /// The files that the commit adds, changes or deletes.
    pub changed: Vec<PathBuf>,
    /// Those that are staged otherwise than they are saved.
    pub edited: HashSet<PathBuf>,
    /// Those that are neither staged nor ignored.
    pub untracked: HashSet<PathBuf>,
}

impl Staged {
    pub fn of(repo: &Repo) -> Result<Self> {
        let root = repo.root();
        let list = |args: &[&str]| -> Result<Vec<PathBuf>> {
            let names = git(root).args(args).args(["-z"]).run()?;
            Ok(records(&names).map(|name| root.join(RepoPath::new(name).path())).collect())
        };
        let diff = |more| list(&["diff", "--name-only", "--no-renames", more]);
        Ok(Self {
            root: root.to_owned(),
            changed: diff("--cached")?,
            edited: diff("--ignore-submodules")?.into_iter().collect(),
            untracked: list(&["ls-files", "--others", "--exclude-standard"])?.into_iter().collect(),
        })
    }

    /// A staged file, as a checkout would have it.
    pub fn read(&self, path: &Path) -> Result<Vec<u8>> {
        let mut object = OsString::from(":0:");
        object.push(path.strip_prefix(&self.root).unwrap_or(path));
        git(&self.root).args(["cat-file", "--filters"]).args([object]).run()
    }
}

/// For `git commit -a` or `git commit FILE`, git tells its hook of another index than the usual one.
fn git(root: &Path) -> Git {
    match std::env::var_os("GIT_INDEX_FILE") {
        Some(index) => Git::new(root).env("GIT_INDEX_FILE", index),
        None => Git::new(root),
    }
}
