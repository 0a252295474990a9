use sha2::{Digest, Sha256};

use super::{FileChange, Objects, Repo, Result};
use crate::shared::text::{one_line, pluralize};

/// In bytes. A patch goes into prompts, expressions and the stored state.
const LONGEST_PATCH: usize = 256 << 10;
/// In bytes, of the two versions together. Comparing takes several times that in memory.
const MOST_COMPARED: usize = 128 << 20;
const MOST_LISTED: usize = 200;

/// How two snapshots differ. A rename is one deleted and one added file.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Diff {
    /// Every file that differs, sorted, added and deleted ones included.
    pub files: Vec<String>,
    pub added: Vec<String>,
    pub deleted: Vec<String>,
    /// For reading: binary files are only named.
    pub patch: String,
    /// Whether `patch` only lists the files.
    pub is_large: bool,
}

impl Repo {
    pub fn diff(&self, from: &str, to: &str, wanted: &dyn Fn(&str) -> bool) -> Result<Diff> {
        let changes = self.changes(from, to, wanted)?;
        let objects = Objects::open(self)?;
        let mut diff = Diff::default();
        for change in &changes {
            let file = change.name.text();
            diff.is_large =
                diff.is_large || !describe(&objects, change, &mut diff.patch, LONGEST_PATCH)?;
            if change.old.is_none() {
                diff.added.push(file.clone());
            }
            if change.new.is_none() {
                diff.deleted.push(file.clone());
            }
            diff.files.push(file);
        }
        if diff.is_large {
            diff.patch = overview(&objects, &changes)?;
        }
        Ok(diff)
    }

    pub fn changes(
        &self,
        from: &str,
        to: &str,
        wanted: &dyn Fn(&str) -> bool,
    ) -> Result<Vec<FileChange>> {
        let (from, to) = (self.tree(from)?, self.tree(to)?);
        let mut changes = Objects::open(self)?.changes(&from, &to)?;
        changes.retain(|change| wanted(&change.name.text()));
        Ok(changes)
    }
}

/// The file's names on the old and the new side.
fn labels(change: &FileChange) -> [String; 2] {
    ["a", "b"].map(|side| {
        let label = format!("{side}/{}", change.name.text());
        if label.contains(char::is_control) { format!("{label:?}") } else { label }
    })
}

pub(crate) fn heading(change: &FileChange) -> String {
    let modes = match (change.old.map(|it| it.mode), change.new.map(|it| it.mode)) {
        (None, Some(new)) => format!("new file mode {new:o}\n"),
        (Some(old), None) => format!("deleted file mode {old:o}\n"),
        (Some(old), Some(new)) if old != new => format!("old mode {old:o}\nnew mode {new:o}\n"),
        _ => String::new(),
    };
    format!("diff --git {}\n{modes}", labels(change).join(" "))
}

/// Appends one file's part of the patch, and returns whether the patch is within the limit.
/// It works on bare bytes, so that `.gitattributes` has no say.
pub(crate) fn describe(
    objects: &Objects,
    change: &FileChange,
    patch: &mut String,
    limit: usize,
) -> Result<bool> {
    let [a, b] = labels(change);
    *patch += &heading(change);
    let (old, new) = (objects.read_side(change.old)?, objects.read_side(change.new)?);
    let a = if change.old.is_some() { &a } else { "/dev/null" };
    let b = if change.new.is_some() { &b } else { "/dev/null" };
    if old == new {
        return Ok(patch.len() <= limit);
    }
    if is_binary(&old) || is_binary(&new) {
        *patch += &format!("Binary files {a} and {b} differ\n");
        return Ok(patch.len() <= limit);
    }
    if old.len().abs_diff(new.len()) > limit || old.len() + new.len() > MOST_COMPARED {
        return Ok(false);
    }
    *patch += &format!("--- {a}\n+++ {b}\n");
    compare(&old, &new)?.print(&mut |_, _, line| {
        let origin = line.origin();
        if origin != 'F' && patch.len() <= limit {
            patch.extend(Some(origin).filter(|origin| matches!(origin, '+' | '-' | ' ')));
            patch.push_str(&String::from_utf8_lossy(line.content()));
        }
        true
    })?;
    Ok(patch.len() <= limit)
}

fn compare<'a>(old: &'a [u8], new: &'a [u8]) -> Result<git2::Patch<'a>> {
    let mut options = git2::DiffOptions::new();
    options.force_text(true).indent_heuristic(true);
    Ok(git2::Patch::from_buffers(old, None, new, None, Some(&mut options))?)
}

/// What stands in for a patch that is too long.
fn overview(objects: &Objects, changes: &[FileChange]) -> Result<String> {
    let mut text = String::new();
    for change in changes.iter().take(MOST_LISTED) {
        text += &format!("{} | {}\n", one_line(&change.name.text(), 300), extent(objects, change)?);
    }
    if changes.len() > MOST_LISTED {
        text += &format!("…and {}\n", pluralize((changes.len() - MOST_LISTED) as u64, "more file"));
    }
    // With this, a workflow that compares two patches still tells different changes apart.
    let mut hash = Sha256::new();
    for change in changes {
        hash.update(heading(change));
        change.old.iter().chain(&change.new).for_each(|side| hash.update(side.id.as_bytes()));
    }
    let mark: String = hash.finalize().iter().take(8).map(|byte| format!("{byte:02x}")).collect();
    Ok(text + &format!("Fingerprint: {mark}\nThe diff is too large to show.\n"))
}

fn extent(objects: &Objects, change: &FileChange) -> Result<String> {
    let sides = change.old.into_iter().chain(change.new);
    if sides.map(|side| objects.size(side)).sum::<Result<usize>>()? > MOST_COMPARED {
        return Ok("too large to count".into());
    }
    let (old, new) = (objects.read_side(change.old)?, objects.read_side(change.new)?);
    if is_binary(&old) || is_binary(&new) {
        return Ok("binary".into());
    }
    let lines = |text: &[u8]| text.split_inclusive(|&byte| byte == b'\n').count();
    let (_, added, removed) = match old.is_empty() || new.is_empty() {
        true => (0, lines(&new), lines(&old)),
        false => compare(&old, &new)?.line_stats()?,
    };
    Ok(format!("+{added} -{removed}"))
}

/// Git's own test.
pub(crate) fn is_binary(bytes: &[u8]) -> bool {
    bytes.iter().take(8000).any(|&byte| byte == 0)
}
