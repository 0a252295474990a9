use std::fs::File;
use std::path::Path;

use tempfile::NamedTempFile;

use super::{At, FileChange, Repo, RepoPath, Result, Stage, disk, new_sides, old_sides};

impl Repo {
    /// Writes the wanted changes as a patch from which `git apply` makes the exact bytes.
    pub fn save_patch(
        &self,
        from: &str,
        to: &str,
        wanted: &dyn Fn(&str) -> bool,
        file: &Path,
    ) -> Result<()> {
        let patch = PatchFile::new(file)?;
        patch.add(self, &RepoPath::default(), &self.changes(from, to, wanted)?)?;
        patch.replace()
    }
}

/// A patch that is being written. It appears under its name only when it is whole.
pub(crate) struct PatchFile<'a> {
    draft: NamedTempFile,
    path: &'a Path,
}

impl<'a> PatchFile<'a> {
    pub fn new(path: &'a Path) -> Result<PatchFile<'a>> {
        Ok(PatchFile { draft: NamedTempFile::new_in(disk::make_parent(path)?).at(path)?, path })
    }

    /// Appends changes of `repo`, whose root is the folder `prefix` of the patched tree.
    pub fn add(&self, repo: &Repo, prefix: &RepoPath, changes: &[FileChange]) -> Result<()> {
        if changes.is_empty() {
            return Ok(());
        }
        let (old, new) = (Stage::empty(repo)?, Stage::empty(repo)?);
        old.set(old_sides(changes))?;
        new.set(new_sides(changes))?;
        let option = |start: &str| RepoPath::new(start).join(prefix.bytes()).path().join("");
        let output: File = self.draft.as_file().try_clone().at(self.path)?;
        repo.git()
            .args(["diff-tree", "-r", "--patch", "--binary", "--full-index", "--no-renames"])
            .args(["--no-ext-diff", "--no-textconv", "--ignore-submodules=none"])
            .args([option("--src-prefix=a"), option("--dst-prefix=b")])
            .args([old.tree()?, new.tree()?])
            .stdout(output)
            .run()
            .map(drop)
    }

    fn replace(self) -> Result<()> {
        self.draft.persist(self.path).map(drop).at(self.path)
    }

    /// Finishes a patch that is the only copy of some work. So is an earlier one of this name,
    /// from an attempt that was cut short, and that one gets a number.
    pub fn keep(self) -> Result<()> {
        if self.path.is_file() {
            disk::relocate(self.path, &disk::free_path(self.path))?;
        }
        self.replace()
    }
}

/// Moves something that a patch cannot hold to the folder `<patch>.files`.
pub(crate) fn move_aside(patch: &Path, root: &Path, name: &RepoPath) -> Result<()> {
    let place = disk::with_suffix(patch, ".files").join(name.path());
    disk::relocate(&root.join(name.path()), &disk::free_path(&place))
}
