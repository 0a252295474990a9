//! The files as the loader is to see them: with the editor's texts in place of the saved ones.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::os::unix::fs::PermissionsExt;
use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use super::documents::canonical;
use super::repair::repair;
use crate::language::bundled;
use crate::language::diagnostic::Source;
use crate::language::spec::{Files, GitFile, PinnedSources, ReadSource, SourceError, split_prefix};

#[derive(Clone)]
pub(super) struct Texts {
    pub unsaved: HashMap<PathBuf, String>,
    /// The folder for copies of bundled and fetched files, since an editor opens only real ones.
    pub copies: PathBuf,
}

struct Reader<'a>(&'a Texts, PinnedSources);

impl Texts {
    /// With whatever is half typed closed or left out, so that the rest can be read.
    pub fn repaired(mut self) -> Self {
        self.unsaved.iter_mut().for_each(|(path, text)| *text = repair(path, text));
        self
    }

    /// Names are relative to `folder`.
    pub fn with_files<T>(&self, folder: &Path, work: impl FnOnce(Files<'_>) -> T) -> T {
        work(Files::WithSources(folder, &Reader(self, PinnedSources::of(folder))))
    }

    /// Where the file is that the loader calls `name`, or where its copy would be.
    pub fn path(&self, folder: &Path, name: &str) -> PathBuf {
        let (source, path) = match split_prefix(name) {
            ("", _) => return canonical(&folder.join(name)),
            (bundled::PREFIX, path) => ("builtin".to_owned(), path),
            (repository, path) => {
                let mut hasher = DefaultHasher::new();
                repository.hash(&mut hasher);
                (format!("git-{:x}", hasher.finish()), path)
            }
        };
        let inside = Path::new(path).components().filter(|it| matches!(it, Component::Normal(_)));
        self.copies.join(source).join(PathBuf::from_iter(inside))
    }

    pub fn is_copy(&self, path: &Path) -> bool {
        path.starts_with(&self.copies)
    }

    /// The copy is read-only, since a change to it would do nothing.
    pub fn save_copy(&self, path: &Path, source: &Source) -> io::Result<()> {
        if !self.is_copy(path) || fs::read(path).is_ok_and(|old| old == source.text.as_bytes()) {
            return Ok(());
        }
        let folder = path.parent().unwrap_or(path);
        fs::create_dir_all(folder)?;
        let copy = tempfile::NamedTempFile::new_in(folder)?;
        fs::write(&copy, &*source.text)?;
        fs::set_permissions(&copy, fs::Permissions::from_mode(0o444))?;
        Ok(copy.into_temp_path().persist(path)?)
    }
}

impl ReadSource for Reader<'_> {
    fn read(&self, file: &GitFile) -> Result<String, SourceError> {
        self.1.read(file)
    }

    fn substitute(&self, path: &Path) -> Option<io::Result<String>> {
        self.0.unsaved.get(&canonical(path)).cloned().map(Ok)
    }
}
