//! One file of a copy, with what its base has changed.

use serde::Serialize;

use super::Result;
use crate::host::git::merge_text;
use crate::language::spec::MERGE_LABELS as LABELS;
use crate::shared::text::normalize;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Action {
    Added,
    /// The team had not changed it.
    Updated,
    Merged,
    Conflict,
    /// It still has the marks of an earlier conflict.
    Unresolved,
    Removed,
    /// The base has dropped it, but the team has changed it or uses it.
    Kept,
    /// The base has changed it, but the team has deleted it.
    Skipped,
}

#[derive(Debug, Serialize)]
pub(crate) struct FileUpdate {
    pub file: String,
    pub action: Action,
    pub conflicts: Vec<Conflict>,
    /// What to write, if anything.
    #[serde(skip)]
    pub(super) text: Option<String>,
}

#[derive(Debug, Serialize)]
pub(crate) struct Conflict {
    pub line: usize,
    /// With its marks.
    pub text: String,
}

/// What becomes of a file, from its text in the old base, in the copy and in the new base.
pub(super) fn merge(
    file: &str,
    old: Option<&str>,
    saved: Option<&str>,
    new: Option<&str>,
) -> Result<Option<FileUpdate>> {
    let update =
        |action, conflicts, text| FileUpdate { file: file.into(), action, conflicts, text };
    let change = |action, text| Some(update(action, Vec::new(), text));
    let Some(saved) = saved else {
        return Ok(match (old, new) {
            (None, Some(new)) => change(Action::Added, Some(new.to_owned())),
            (Some(old), Some(new)) if old != new => change(Action::Skipped, None),
            _ => None,
        });
    };
    let ours = normalize(saved);
    let unresolved = conflicts(&ours);
    if !unresolved.is_empty() {
        return Ok(Some(update(Action::Unresolved, unresolved, None)));
    }
    let untouched = old == Some(&ours);
    let Some(new) = new else {
        return Ok(change(if untouched { Action::Removed } else { Action::Kept }, None));
    };
    if old == Some(new) || ours == new {
        return Ok(None);
    }
    if untouched {
        return Ok(change(Action::Updated, Some(encoded_like(saved, new))));
    }
    let merged = merge_text([&ours, old.unwrap_or_default(), new], LABELS)?;
    let conflicts = conflicts(&merged);
    let action = if conflicts.is_empty() { Action::Merged } else { Action::Conflict };
    let text = Some(encoded_like(saved, &merged));
    Ok((merged != ours).then(|| update(action, conflicts, text)))
}

/// With the byte order mark and the line ends that the team's file has.
fn encoded_like(saved: &str, text: &str) -> String {
    let mark = if saved.starts_with('\u{feff}') { "\u{feff}" } else { "" };
    let line_end = if saved.contains("\r\n") { "\r\n" } else { "\n" };
    format!("{mark}{}", text.replace('\n', line_end))
}

fn conflicts(text: &str) -> Vec<Conflict> {
    let (opens, closes) = (format!("<<<<<<< {}", LABELS[0]), format!(">>>>>>> {}", LABELS[2]));
    let (mut found, mut inside) = (Vec::new(), false);
    for (index, line) in text.lines().enumerate() {
        if line == opens {
            found.push(Conflict { line: index + 1, text: String::new() });
            inside = true;
        }
        if let Some(conflict) = found.last_mut().filter(|_| inside) {
            conflict.text.extend([line, "\n"]);
        }
        inside &= line != closes;
    }
    found
}
