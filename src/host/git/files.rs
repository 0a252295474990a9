use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};

use super::{Git, Objects, Repo, RepoPath, Result, disk, records};
use crate::shared::glob::Globs;

impl Repo {
    /// The bytes of a file in a snapshot. A symlink reads as its target.
    pub fn read_at(&self, tree: &str, path: &str) -> Result<Option<Vec<u8>>> {
        let tree = self.tree(tree)?;
        let Some(name) = plain_name(path).filter(|name| !name.is_root()) else { return Ok(None) };
        let objects = Objects::open(self)?;
        let file = objects.file(&tree, &name)?.filter(|entry| !entry.is_submodule());
        file.map(|entry| objects.read(entry)).transpose()
    }

    pub fn files_on_disk(&self, globs: &Globs) -> Result<BTreeSet<RepoPath>> {
        let roots = globs.roots().into_iter().filter_map(|root| plain_name(&root));
        let mut pending: Vec<_> = roots
            .filter_map(|root| disk::stat(self.root(), &root).map(|it| (root, it.file_type())))
            .collect();
        let mut found = BTreeSet::new();
        while let Some((name, kind)) = pending.pop() {
            if name.reserved_part().is_some() {
                continue;
            }
            if kind.is_dir() {
                pending.extend(disk::children(self.root(), &name)?);
            } else if (kind.is_file() || kind.is_symlink()) && globs.matches(&name.text()) {
                found.insert(name);
            }
        }
        Ok(found)
    }
}

/// The name that `path` spells, unless it is absolute or goes up.
pub(crate) fn plain_name(path: &str) -> Option<RepoPath> {
    Path::new(path).components().try_fold(RepoPath::default(), |name, part| match part {
        Component::CurDir => Some(name),
        Component::Normal(part) if !path.contains('\0') => Some(name.join(part.as_encoded_bytes())),
        _ => None,
    })
}

/// The files under `dir` that are tracked or not ignored, relative to it. Some may have been deleted.
pub(crate) fn unignored_files(dir: &Path) -> Result<Vec<PathBuf>> {
    let list = ["ls-files", "-z", "--cached", "--others", "--exclude-standard"];
    let listing = Git::new(dir).args(list).run()?;
    Ok(records(&listing).map(|name| RepoPath::new(name).path().into()).collect())
}
