//! Showing another snapshot in the work tree for a moment.

use std::collections::BTreeSet;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::baseline::Baseline;
use crate::host::git::{
    FileChange, GitError, Repo, RepoPath, Result, disk, move_aside, split_for_undo,
};

const STATE_FILE: &str = "detour.json";
const INDEX: &str = "detour.index";

/// The way back.
#[derive(Serialize, Deserialize)]
struct TemporaryCheckout {
    baseline: Baseline,
    /// Each file that was switched, with the blob that took its place.
    shown: BTreeSet<(RepoPath, Option<String>)>,
}

impl Repo {
    /// Makes the work tree the snapshot `tree` until [`Repo::end_temporary_checkout`]. Ignored files stay.
    pub fn begin_temporary_checkout(&self, tree: &str, journal: &Path) -> Result<()> {
        if journal.join(STATE_FILE).exists() {
            return Err(GitError::Unfinished(journal.to_owned()));
        }
        let mut changes = self.changes(tree, &self.snapshot()?, &|_| true)?;
        changes.retain(|change| {
            let ignored = change.new.is_none() && disk::is_file(self.root(), &change.name);
            !ignored && !change.is_submodule()
        });
        let baseline = Baseline::take(self, &journal.join(INDEX))?;
        let id = |change: &FileChange| change.old.map(|entry| entry.id.to_string());
        let shown = changes.iter().map(|change| (change.name.clone(), id(change))).collect();
        disk::save(&journal.join(STATE_FILE), &TemporaryCheckout { baseline, shown })?;
        self.undo(&changes, &|_| Ok(()))
    }

    /// Drops what has changed since the temporary checkout began, except in ignored files. That is
    /// saved to `patch`, and the result says whether there was any.
    ///
    /// After a crash it may be a person's work, and only the switched files are put back.
    pub fn end_temporary_checkout(
        &self,
        journal: &Path,
        patch: &Path,
        after_crash: bool,
    ) -> Result<bool> {
        let state = disk::load(&journal.join(STATE_FILE))?;
        let Some(TemporaryCheckout { baseline, shown }) = state else { return Ok(false) };
        let switched: BTreeSet<RepoPath> = shown.iter().map(|(name, _)| name.clone()).collect();
        let drift = baseline.drift(self, &journal.join(INDEX), &switched)?;
        let (changes, _) =
            split_for_undo(drift.changes, |it| !after_crash || switched.contains(&it.name));
        let is_edit = |change: &FileChange| {
            !shown.contains(&(change.name.clone(), change.new.map(|entry| entry.id.to_string())))
        };
        // The switch itself stays out of the patch, so that applying it brings back only the edits.
        let (edits, switch) = split_for_undo(changes, is_edit);
        if !after_crash {
            drift.foreign.iter().try_for_each(|name| move_aside(patch, self.root(), name))?;
        }
        self.save_and_undo(&edits, patch)?;
        self.undo(&switch, &|name| move_aside(patch, self.root(), name))?;
        if !after_crash {
            baseline.restore_placeholders(self)?;
        }
        disk::remove(&journal.join(STATE_FILE))?;
        disk::remove(&journal.join(INDEX))?;
        // It stays if the caller keeps other files there.
        _ = std::fs::remove_dir(journal);
        Ok(!edits.is_empty())
    }
}
