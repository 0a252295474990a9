use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use serde::{Deserialize, Serialize};

/// A path as git has it: bytes, relative to the root. The empty name is the root.
///
/// Callers see it as text, but files are always found by the bytes, which need not be UTF-8.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(from = "Stored", into = "Stored")]
pub(crate) struct RepoPath(Vec<u8>);

impl RepoPath {
    pub fn new(bytes: impl AsRef<[u8]>) -> RepoPath {
        let bytes = bytes.as_ref();
        RepoPath(bytes.strip_suffix(b"/").unwrap_or(bytes).to_vec())
    }

    pub fn of_path(path: &Path) -> RepoPath {
        RepoPath::new(path.as_os_str().as_encoded_bytes())
    }

    pub fn bytes(&self) -> &[u8] {
        &self.0
    }

    pub fn path(&self) -> &Path {
        Path::new(OsStr::from_bytes(&self.0))
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.0).into_owned()
    }

    pub fn is_root(&self) -> bool {
        self.0.is_empty()
    }

    pub fn is_called(&self, file_name: &str) -> bool {
        self.path().file_name().is_some_and(|name| name == file_name)
    }

    pub fn join(&self, rest: impl AsRef<[u8]>) -> RepoPath {
        if self.is_root() {
            return RepoPath::new(rest);
        }
        RepoPath::new([&self.0, b"/".as_slice(), rest.as_ref()].concat())
    }

    /// The folders that lead to this name, innermost first, without the root.
    pub fn folders(&self) -> impl Iterator<Item = RepoPath> {
        self.path().ancestors().skip(1).map(RepoPath::of_path).filter(|name| !name.is_root())
    }

    pub fn is_within(&self, folder: &RepoPath) -> bool {
        self.path().starts_with(folder.path())
    }

    pub fn relative_to(&self, folder: &RepoPath) -> Option<RepoPath> {
        self.path().strip_prefix(folder.path()).ok().map(RepoPath::of_path)
    }

    /// The leading part that is called `.git` in any letter case, which git refuses to record.
    pub fn reserved_part(&self) -> Option<RepoPath> {
        let reserved = |name: &RepoPath| name.path().file_name().is_some_and(is_dot_git);
        std::iter::once(self.clone()).chain(self.folders()).filter(reserved).last()
    }
}

pub(crate) fn is_dot_git(part: &OsStr) -> bool {
    part.eq_ignore_ascii_case(".git")
}

/// The records of a `-z` listing.
pub(crate) fn records(listing: &[u8]) -> impl Iterator<Item = &[u8]> {
    listing.split(|&byte| byte == 0).filter(|record| !record.is_empty())
}

/// Names as `-z --stdin` takes them.
pub(crate) fn listing<'a>(names: impl IntoIterator<Item = &'a RepoPath>) -> Vec<u8> {
    names.into_iter().flat_map(|name| name.bytes().iter().copied().chain([0])).collect()
}

/// Names as sorted text, each once.
pub(crate) fn texts<'a>(names: impl IntoIterator<Item = &'a RepoPath>) -> Vec<String> {
    let sorted: std::collections::BTreeSet<_> = names.into_iter().collect();
    sorted.into_iter().map(RepoPath::text).collect()
}

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Stored {
    Text(String),
    Bytes(Vec<u8>),
}

impl From<RepoPath> for Stored {
    fn from(name: RepoPath) -> Stored {
        String::from_utf8(name.0).map_or_else(|bad| Stored::Bytes(bad.into_bytes()), Stored::Text)
    }
}

impl From<Stored> for RepoPath {
    fn from(stored: Stored) -> RepoPath {
        match stored {
            Stored::Text(text) => RepoPath(text.into_bytes()),
            Stored::Bytes(bytes) => RepoPath(bytes),
        }
    }
}
