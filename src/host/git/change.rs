use std::collections::BTreeSet;

use git2::Oid;
use serde::{Deserialize, Serialize};

use super::RepoPath;

/// What a tree holds at one name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "(i32, String)", into = "(i32, String)")]
pub(crate) struct TreeEntry {
    pub mode: i32,
    pub id: Oid,
}

impl TreeEntry {
    pub fn is_folder(self) -> bool {
        self.mode == 0o040000
    }

    pub fn is_symlink(self) -> bool {
        self.mode == 0o120000
    }

    pub fn is_submodule(self) -> bool {
        self.mode == 0o160000
    }

    pub fn is_regular(self) -> bool {
        self.mode & 0o170000 == 0o100000
    }
}

impl From<TreeEntry> for (i32, String) {
    fn from(entry: TreeEntry) -> Self {
        (entry.mode, entry.id.to_string())
    }
}

impl TryFrom<(i32, String)> for TreeEntry {
    type Error = git2::Error;

    fn try_from((mode, id): (i32, String)) -> Result<Self, git2::Error> {
        Ok(TreeEntry { mode, id: Oid::from_str(&id)? })
    }
}

/// What an index is to hold at a path, if anything.
pub(crate) type IndexEntry<'a> = (&'a RepoPath, Option<TreeEntry>);

/// A file that differs between two trees.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct FileChange {
    pub name: RepoPath,
    pub old: Option<TreeEntry>,
    pub new: Option<TreeEntry>,
}

impl FileChange {
    pub fn is_submodule(&self) -> bool {
        self.old.into_iter().chain(self.new).any(TreeEntry::is_submodule)
    }
}

/// Splits changes into those to undo and those to leave.
///
/// A file and a folder cannot share a name, so a new file in the way of one that has to come back
/// is undone too.
pub(crate) fn split_for_undo(
    changes: Vec<FileChange>,
    undo: impl Fn(&FileChange) -> bool,
) -> (Vec<FileChange>, Vec<FileChange>) {
    let (mut undone, rest): (Vec<_>, Vec<_>) = changes.into_iter().partition(undo);
    let returning: BTreeSet<RepoPath> =
        undone.iter().filter(|change| change.old.is_some()).map(|it| it.name.clone()).collect();
    let folders: BTreeSet<RepoPath> = returning.iter().flat_map(RepoPath::folders).collect();
    let (blocking, left): (Vec<_>, Vec<_>) = rest.into_iter().partition(|change| {
        folders.contains(&change.name) || change.name.folders().any(|it| returning.contains(&it))
    });
    undone.extend(blocking);
    (undone, left)
}

pub(crate) fn names(changes: &[FileChange]) -> impl Iterator<Item = &RepoPath> {
    changes.iter().map(|change| &change.name)
}

pub(crate) fn old_sides(changes: &[FileChange]) -> impl Iterator<Item = IndexEntry<'_>> {
    changes.iter().map(|change| (&change.name, change.old))
}

pub(crate) fn new_sides(changes: &[FileChange]) -> impl Iterator<Item = IndexEntry<'_>> {
    changes.iter().map(|change| (&change.name, change.new))
}
