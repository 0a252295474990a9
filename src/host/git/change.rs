use std::collections::BTreeSet;

use git2::Oid;
use serde::{Deserialize, Serialize};

use super::Name;

/// What a tree holds at one name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "(i32, String)", into = "(i32, String)")]
pub(crate) struct Entry {
    pub mode: i32,
    pub id: Oid,
}

impl Entry {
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

impl From<Entry> for (i32, String) {
    fn from(entry: Entry) -> Self {
        (entry.mode, entry.id.to_string())
    }
}

impl TryFrom<(i32, String)> for Entry {
    type Error = git2::Error;

    fn try_from((mode, id): (i32, String)) -> Result<Self, git2::Error> {
        Ok(Entry { mode, id: Oid::from_str(&id)? })
    }
}

/// A file that differs between two trees.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Change {
    pub name: Name,
    pub old: Option<Entry>,
    pub new: Option<Entry>,
}

impl Change {
    pub fn is_submodule(&self) -> bool {
        self.old.into_iter().chain(self.new).any(Entry::is_submodule)
    }
}

/// Splits changes into those to undo and those to leave.
///
/// A file and a folder cannot share a name, so a new file in the way of one that has to come back
/// is undone too.
pub(crate) fn split_for_undo(
    changes: Vec<Change>,
    undo: impl Fn(&Change) -> bool,
) -> (Vec<Change>, Vec<Change>) {
    let (mut undone, rest): (Vec<_>, Vec<_>) = changes.into_iter().partition(undo);
    let returning: BTreeSet<Name> =
        undone.iter().filter(|change| change.old.is_some()).map(|it| it.name.clone()).collect();
    let folders: BTreeSet<Name> = returning.iter().flat_map(Name::folders).collect();
    let (in_the_way, left): (Vec<_>, Vec<_>) = rest.into_iter().partition(|change| {
        folders.contains(&change.name) || change.name.folders().any(|it| returning.contains(&it))
    });
    undone.extend(in_the_way);
    (undone, left)
}

pub(crate) fn names(changes: &[Change]) -> impl Iterator<Item = &Name> {
    changes.iter().map(|change| &change.name)
}

pub(crate) fn old_sides(changes: &[Change]) -> impl Iterator<Item = (&Name, Option<Entry>)> {
    changes.iter().map(|change| (&change.name, change.old))
}

pub(crate) fn new_sides(changes: &[Change]) -> impl Iterator<Item = (&Name, Option<Entry>)> {
    changes.iter().map(|change| (&change.name, change.new))
}
