//! The changes that were let stand, in a form for reading.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::watch::RepoChanges;
use crate::host::git::{FileChange, Objects, Repo, Result, describe, heading};

/// In bytes, of the two versions together. Past either, a file is only named.
const MOST_OF_A_FILE: usize = 2 << 20;
const MOST_OF_ALL: usize = 16 << 20;
/// In bytes. The rest of a report is cut off.
pub(crate) const LONGEST_REPORT: usize = 1 << 20;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Edit {
    pub file: String,
    pub diff: String,
    /// A Markdown file's text, unless it is gone, too large or no regular file.
    pub report: Option<String>,
}

pub(crate) fn is_report(path: &str) -> bool {
    let ending = Path::new(path).extension().unwrap_or_default();
    ["md", "markdown"].iter().any(|known| ending.eq_ignore_ascii_case(known))
}

pub(super) fn edits(all_changes: &[RepoChanges]) -> Result<Vec<Edit>> {
    let (mut edits, mut room) = (Vec::new(), MOST_OF_ALL);
    for found in all_changes.iter().filter(|found| !found.within.is_empty()) {
        let objects = Objects::open(found.repo)?;
        for change in &found.within {
            let name = found.watch.prefix.join(change.name.bytes());
            let change = FileChange { name, ..change.clone() };
            edits.push(edit(&objects, &change, &mut room)?);
        }
    }
    Ok(edits)
}

/// The diff of these changes, within the limits of an agent's.
pub(crate) fn patch(repo: &Repo, changes: &[FileChange]) -> Result<String> {
    let (objects, mut room) = (Objects::open(repo)?, MOST_OF_ALL);
    changes.iter().map(|change| Ok(edit(&objects, change, &mut room)?.diff)).collect()
}

fn edit(objects: &Objects, change: &FileChange, room: &mut usize) -> Result<Edit> {
    let mut edit = Edit { file: change.name.text(), diff: String::new(), report: None };
    let sides = change.old.into_iter().chain(change.new);
    let size = sides.map(|entry| objects.size(entry)).sum::<Result<usize>>()?;
    if size > MOST_OF_A_FILE.min(*room) {
        return Ok(Edit { diff: heading(change) + "The change is too large to show\n", ..edit });
    }
    *room -= size;
    describe(objects, change, &mut edit.diff, usize::MAX)?;
    let new = change.new.filter(|entry| entry.is_regular() && is_report(&edit.file));
    let bytes = new.map(|entry| objects.read(entry)).transpose()?;
    edit.report = bytes.map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    Ok(edit)
}
