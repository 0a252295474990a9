//! Where the text of a workflow's files comes from.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use super::git_source::{GitFile, SourceError};
use super::pinned_source::PinnedSources;
use crate::language::bundled;
use crate::shared::files::{file_names, read_text};
use crate::shared::text::normalize;

/// The text of every file of a workflow, by name.
pub(crate) type Pinned = BTreeMap<String, String>;

#[derive(Clone, Copy)]
pub(crate) enum Files<'a> {
    /// The file system, with names relative to this folder, the bundled files, and the git sources
    /// that the folder's repository has pinned.
    Disk(&'a Path),
    /// The same, with the files of git sources, and any unsaved or staged texts, from elsewhere.
    WithSources(&'a Path, &'a dyn ReadSource),
    /// The files as a run found them.
    Pinned(&'a Pinned),
}

pub(crate) trait ReadSource {
    fn read(&self, file: &GitFile) -> Result<String, SourceError>;

    /// What counts for a file on disk, if that is not what is saved there.
    fn substitute(&self, _path: &Path) -> Option<io::Result<String>> {
        None
    }
}

/// A file as another one names it.
#[derive(Debug, Clone)]
pub(super) struct Location {
    /// Without `.` and `..`, so that one file has one name.
    pub name: String,
    /// As written, since `..` after a symbolic link is for the system to resolve.
    path: PathBuf,
}

impl Location {
    pub fn new(name: &str) -> Self {
        Self { name: normalize_path(name), path: name.into() }
    }

    /// The file that `relative` means inside this one.
    pub fn resolve(&self, relative: &str) -> Result<Self, SourceError> {
        if relative.starts_with(bundled::PREFIX) {
            let path = bundled::workflow(relative);
            return Ok(Self::new(path.as_deref().unwrap_or(relative)));
        }
        let fetched = if GitFile::is_meant(&self.name) {
            GitFile::parse(&self.name)?.resolve(relative)?
        } else if GitFile::is_meant(relative) {
            GitFile::parse(relative)?
        } else {
            let path = self.path.with_file_name(relative);
            return Ok(Self { name: normalize_path(&path.to_string_lossy()), path });
        };
        Ok(Self::new(&fetched.to_string()))
    }
}

/// `builtin:`, `git+URL#REV:` or, for a file on disk, nothing; and the path after it.
pub(crate) fn split_prefix(name: &str) -> (&str, &str) {
    let end = if GitFile::is_meant(name) {
        let colon = name.find('#').and_then(|hash| Some(hash + name[hash..].find(':')?));
        colon.map_or(name.len(), |colon| colon + 1)
    } else if name.starts_with(bundled::PREFIX) {
        bundled::PREFIX.len()
    } else {
        0
    };
    name.split_at(end)
}

pub(crate) fn normalize_path(name: &str) -> String {
    let (prefix, name) = match split_prefix(name) {
        ("", _) if name.starts_with('/') => ("/", name),
        parts => parts,
    };
    let mut parts: Vec<&str> = Vec::new();
    for part in name.split('/').filter(|part| !matches!(*part, "" | ".")) {
        if part != ".." || parts.pop_if(|last| *last != "..").is_none() {
            parts.push(part);
        }
    }
    format!("{prefix}{}", parts.join("/"))
}

impl Files<'_> {
    /// The text of a file, as a workflow would get it.
    pub fn text(&self, name: &str, max_bytes: u64) -> io::Result<String> {
        self.read(&Location::new(name), max_bytes)
    }

    pub fn substitute(&self, path: &Path) -> Option<io::Result<String>> {
        if let Files::WithSources(_, sources) = self { sources.substitute(path) } else { None }
    }

    /// A file of more than `max_bytes` is refused as [`io::ErrorKind::FileTooLarge`].
    pub(super) fn read(&self, location: &Location, max_bytes: u64) -> io::Result<String> {
        let (name, missing) = (&location.name, || io::Error::from(io::ErrorKind::NotFound));
        let within_limit = |text: String| match text.len() as u64 > max_bytes {
            true => Err(io::ErrorKind::FileTooLarge.into()),
            false => Ok(text),
        };
        match (*self, split_prefix(name)) {
            (Files::Pinned(files), _) => files.get(name).cloned().ok_or_else(missing),
            (_, (bundled::PREFIX, path)) => bundled::read(path).map(normalize).ok_or_else(missing),
            (Files::Disk(base) | Files::WithSources(base, _), ("", _)) => {
                let path = base.join(&location.path);
                let text = self.substitute(&path).unwrap_or_else(|| read_text(&path, max_bytes));
                within_limit(normalize(&text?))
            }
            (Files::Disk(base), _) => {
                Files::WithSources(base, &PinnedSources::of(base)).read(location, max_bytes)
            }
            (Files::WithSources(_, sources), _) => {
                within_limit(sources.read(&GitFile::parse(name)?)?)
            }
        }
    }

    /// The names of the files in the folder where this one was looked for.
    pub(super) fn siblings(&self, location: &Location) -> Vec<String> {
        let (Files::Disk(base) | Files::WithSources(base, _)) = self else { return Vec::new() };
        if let Some(path) = location.name.strip_prefix(bundled::PREFIX) {
            return match path.rsplit_once('/') {
                Some((folder, _)) => bundled::under(folder).map(|(name, _)| name.into()).collect(),
                None => {
                    bundled::workflow_names().map(|it| [bundled::PREFIX, it].concat()).collect()
                }
            };
        }
        base.join(&location.path).parent().map(file_names).unwrap_or_default()
    }
}

/// The pinned files that are no longer as they were.
pub(crate) fn changed_files<'a>(pinned: &'a Pinned, base: &Path) -> Vec<&'a str> {
    let sources = PinnedSources::of(base);
    let same = |name: &str, text: &str| {
        Files::WithSources(base, &sources).text(name, u64::MAX).is_ok_and(|now| now == text)
    };
    pinned.iter().filter(|(name, text)| !same(name, text)).map(|(name, _)| name.as_str()).collect()
}
