//! What tells the agents' work from that of commands, in the places that no snapshot covers.

use std::collections::BTreeMap;
use std::fs::Metadata;
use std::os::unix::fs::MetadataExt;

use serde::{Deserialize, Serialize};

use super::Workspace;
use crate::host::git::{At, FileChange, RepoPath, Result};

/// Seconds and nanoseconds.
type FileTime = (i64, i64);

#[derive(Default, Serialize, Deserialize)]
pub(super) struct AgentWork {
    /// From when to when agents that may write were at work.
    spans: Vec<(FileTime, FileTime)>,
    /// The start of the span that has not ended. A kill leaves it open until the recovery.
    open: Option<FileTime>,
    /// For each file of a nested repository: as the first agent found it, and as the last left it.
    pub nested: Vec<FileChange>,
}

impl AgentWork {
    /// Moving a file changes only the second of these times, and a copy of the workspace keeps only the first.
    pub fn wrote(&self, file: &Metadata) -> bool {
        [modified(file), (file.ctime(), file.ctime_nsec())].iter().any(|time| {
            self.open.is_some_and(|start| start <= *time)
                || self.spans.iter().any(|(start, end)| (start..=end).contains(&time))
        })
    }

    pub fn nested_files(&self) -> impl Iterator<Item = &RepoPath> {
        self.nested.iter().map(|change| &change.name)
    }
}

impl Workspace {
    pub fn agent_begins(&self) -> Result<()> {
        let now = self.file_time()?;
        self.update(|record| _ = record.agent_work.open.get_or_insert(now))
    }

    pub fn agents_ended(&self) -> Result<()> {
        let Some(start) = self.record()?.agent_work.open else { return Ok(()) };
        let end = self.file_time()?;
        self.update(|record| {
            record.agent_work.open = None;
            record.agent_work.spans.push((start, end));
        })
    }

    pub fn note_nested_changes(&self, changes: &[FileChange]) -> Result<()> {
        if changes.is_empty() {
            return Ok(());
        }
        self.update(|record| {
            let nested = &mut record.agent_work.nested;
            let mut all: BTreeMap<_, _> =
                nested.drain(..).map(|it| (it.name.clone(), it)).collect();
            for change in changes {
                all.entry(change.name.clone()).or_insert_with(|| change.clone()).new = change.new;
            }
            nested.extend(all.into_values().filter(|change| change.old != change.new));
        })
    }

    /// The time that a file gets now. The file system's clock is coarser than the system's, and lags.
    fn file_time(&self) -> Result<FileTime> {
        let folder = &self.private.folder;
        let probe = tempfile::tempfile_in(folder).and_then(|file| file.metadata());
        Ok(modified(&probe.at(folder)?))
    }
}

fn modified(file: &Metadata) -> FileTime {
    (file.mtime(), file.mtime_nsec())
}
