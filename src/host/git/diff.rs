use super::{FileChange, GitError, Objects, Repo, Result};

const LIMIT_MIB: usize = 32;

/// How two snapshots differ. A rename is one deleted and one added file.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Diff {
    /// Every file that differs, sorted, added and deleted ones included.
    pub files: Vec<String>,
    pub added: Vec<String>,
    pub deleted: Vec<String>,
    /// For reading: binary files are only named.
    pub patch: String,
}

impl Repo {
    pub fn diff(&self, from: &str, to: &str, wanted: &dyn Fn(&str) -> bool) -> Result<Diff> {
        let changes = self.changes(from, to, wanted)?;
        let objects = Objects::open(self)?;
        let mut diff = Diff::default();
        for change in changes {
            let file = change.name.text();
            if !describe(&objects, &change, &mut diff.patch)? {
                return Err(GitError::DiffTooLarge { file, limit_mib: LIMIT_MIB });
            }
            if change.old.is_none() {
                diff.added.push(file.clone());
            }
            if change.new.is_none() {
                diff.deleted.push(file.clone());
            }
            diff.files.push(file);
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
pub(crate) fn describe(objects: &Objects, change: &FileChange, patch: &mut String) -> Result<bool> {
    let [a, b] = labels(change);
    *patch += &heading(change);
    let (old, new) = (objects.read_side(change.old)?, objects.read_side(change.new)?);
    let a = if change.old.is_some() { &a } else { "/dev/null" };
    let b = if change.new.is_some() { &b } else { "/dev/null" };
    let limit = LIMIT_MIB << 20;
    if old == new {
        return Ok(patch.len() <= limit);
    }
    if is_binary(&old) || is_binary(&new) {
        *patch += &format!("Binary files {a} and {b} differ\n");
        return Ok(patch.len() <= limit);
    }
    if old.len().abs_diff(new.len()) > limit {
        return Ok(false);
    }
    *patch += &format!("--- {a}\n+++ {b}\n");
    let mut options = git2::DiffOptions::new();
    options.force_text(true).indent_heuristic(true);
    let mut hunks = git2::Patch::from_buffers(&old, None, &new, None, Some(&mut options))?;
    hunks.print(&mut |_, _, line| {
        let origin = line.origin();
        if origin != 'F' && patch.len() <= limit {
            patch.extend(Some(origin).filter(|origin| matches!(origin, '+' | '-' | ' ')));
            patch.push_str(&String::from_utf8_lossy(line.content()));
        }
        true
    })?;
    Ok(patch.len() <= limit)
}

/// Git's own test.
fn is_binary(bytes: &[u8]) -> bool {
    bytes.iter().take(8000).any(|&byte| byte == 0)
}
