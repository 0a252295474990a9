//! Where the text of a workflow's files comes from.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use crate::language::bundled;
use crate::shared::files::{file_names, read_text};
use crate::shared::text::normalize;

/// The text of every file of a workflow, by name.
pub(crate) type Pinned = BTreeMap<String, String>;

#[derive(Debug, Clone, Copy)]
pub(crate) enum Files<'a> {
    /// The file system, with names relative to this folder, and the bundled files.
    Disk(&'a Path),
    /// The files as a run found them.
    Pinned(&'a Pinned),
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
    pub fn resolve(&self, relative: &str) -> Self {
        if relative.starts_with(bundled::PREFIX) {
            let path = bundled::workflow(relative);
            return Self::new(path.as_deref().unwrap_or(relative));
        }
        let path = self.path.with_file_name(relative);
        Self { name: normalize_path(&path.to_string_lossy()), path }
    }
}

pub(crate) fn normalize_path(name: &str) -> String {
    let (prefix, name) = match name.strip_prefix(bundled::PREFIX) {
        Some(rest) => (bundled::PREFIX, rest),
        None => (if name.starts_with('/') { "/" } else { "" }, name),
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
    /// A file of more than `max_bytes` is refused as [`io::ErrorKind::FileTooLarge`].
    pub(super) fn read(&self, location: &Location, max_bytes: u64) -> io::Result<String> {
        let missing = || io::Error::from(io::ErrorKind::NotFound);
        match (self, location.name.strip_prefix(bundled::PREFIX)) {
            (Files::Pinned(files), _) => files.get(&location.name).cloned().ok_or_else(missing),
            (Files::Disk(_), Some(path)) => bundled::read(path).map(normalize).ok_or_else(missing),
            (Files::Disk(base), None) => {
                Ok(normalize(&read_text(&base.join(&location.path), max_bytes)?))
            }
        }
    }

    /// The names of the files in the folder where this one was looked for.
    pub(super) fn siblings(&self, location: &Location) -> Vec<String> {
        let Files::Disk(base) = self else { return Vec::new() };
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
    let same = |name: &str, text: &str| {
        Files::Disk(base).read(&Location::new(name), u64::MAX).is_ok_and(|now| now == text)
    };
    pinned.iter().filter(|(name, text)| !same(name, text)).map(|(name, _)| name.as_str()).collect()
}
