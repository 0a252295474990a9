use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};

use super::name::{Name, texts};
use super::objects::Objects;
use super::{Repo, Result, disk};
use crate::host::workspace::Workspace;
use crate::shared::glob::Globs;

impl Repo {
    /// The files that match, sorted: on disk, ignored ones too, or in the snapshot `at`.
    pub(crate) fn files(&self, globs: &Globs, at: Option<&str>) -> Result<Vec<String>> {
        let Some(at) = at else {
            let shared = Workspace::of(self).map(|it| it.shared_files(globs)).transpose()?;
            return Ok(texts(self.files_on_disk(globs)?.iter().chain(shared.iter().flatten())));
        };
        let tree = self.tree(at)?;
        let entries = Objects::open(self)?.list(&tree)?;
        let files = entries.iter().filter(|(_, it)| !it.is_folder() && !it.is_submodule());
        Ok(texts(files.map(|(name, _)| name).filter(|name| globs.matches(&name.text()))))
    }

    /// Like [`Repo::resolve`], but a file that a workspace shares with the checkout is found there.
    pub(crate) fn resolve_to_read(&self, path: &str) -> Result<PathBuf> {
        match (Workspace::of(self), plain_name(path)) {
            (Some(workspace), Some(name)) if workspace.is_shared(&name)? => {
                self.checkout().resolve(path)
            }
            _ => self.resolve(path),
        }
    }

    /// The bytes of a file in a snapshot. A symlink reads as its target.
    pub(crate) fn read_at(&self, tree: &str, path: &str) -> Result<Option<Vec<u8>>> {
        let tree = self.tree(tree)?;
        let Some(name) = plain_name(path).filter(|name| !name.is_root()) else { return Ok(None) };
        let objects = Objects::open(self)?;
        let entry = objects.entry(&tree, &name)?;
        let file = entry.filter(|entry| !entry.is_folder() && !entry.is_submodule());
        file.map(|entry| objects.read(entry)).transpose()
    }

    pub(crate) fn files_on_disk(&self, globs: &Globs) -> Result<BTreeSet<Name>> {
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
pub(crate) fn plain_name(path: &str) -> Option<Name> {
    Path::new(path).components().try_fold(Name::default(), |name, part| match part {
        Component::CurDir => Some(name),
        Component::Normal(part) if !path.contains('\0') => Some(name.join(part.as_encoded_bytes())),
        _ => None,
    })
}
