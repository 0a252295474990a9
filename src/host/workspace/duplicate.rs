//! Copies of a workspace. They lie in its private folder, and so go when it goes.

use std::fs;
use std::path::{Path, PathBuf};

use super::copy::Copier;
use super::{PRIVATE, RECORD, Workspace, WorkspaceRecord};
use crate::host::git::{At, GitError, RepoPath, Result, disk};

const COPIES: &str = "q";

impl Workspace {
    /// The root of the copy `name` of the workspace at `root`. It is short, for the sake of sockets.
    pub fn root_of_copy(root: &Path, name: &str) -> PathBuf {
        let folder = root.with_file_name(PRIVATE).join(COPIES).join(name);
        folder.join(root.file_name().unwrap_or_default())
    }

    /// Replaces any earlier copy of that name. The new one has the ignored files too.
    pub fn duplicate(&self, name: &str) -> Result<Workspace> {
        self.duplicate_to(&Workspace::root_of_copy(self.root(), name), self)
    }

    pub(super) fn duplicate_to(&self, root: &Path, parent: &Workspace) -> Result<Workspace> {
        let copy = Workspace::at(root, parent.checkout());
        let folder = root.parent().unwrap_or(root).to_owned();
        match disk::remove(&folder).and_then(|()| copy.fill_from(self, parent)) {
            Ok(()) => Ok(copy),
            Err(cause) => {
                _ = disk::remove(&folder);
                Err(GitError::NoWorkspace { folder, cause: cause.into() })
            }
        }
    }

    pub fn copy_named(&self, name: &str) -> Option<Workspace> {
        Workspace::open(&Workspace::root_of_copy(self.root(), name), self.checkout())
    }

    pub(super) fn copy_names(&self) -> Vec<String> {
        let entries = self.path(COPIES).read_dir().into_iter().flatten().flatten();
        entries.filter_map(|entry| entry.file_name().into_string().ok()).collect()
    }

    fn fill_from(&self, source: &Workspace, parent: &Workspace) -> Result<()> {
        let private = self.repo.common_dir();
        fs::create_dir_all(private).at(private)?;
        let copier = Copier::exact(source.root(), self.root());
        let copier =
            if self.can_mount() { copier } else { copier.relocating(source.root(), self.root()) };
        copier.tree(&RepoPath::default(), &|_| true)?;
        self.copy_private_git_dir(source)?;
        for (_, repo) in self.repositories()?.into_iter().rev() {
            repo.refresh_index()?;
            repo.keep_all_originals()?;
        }
        // The work that has landed since the set-up may need other dependencies.
        let record =
            WorkspaceRecord { owner: parent.owner()?, is_set_up: false, ..source.record()? };
        disk::save(&self.path(RECORD), &record)
    }
}
