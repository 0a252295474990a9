//! Copies of what steps did to the work tree, which outlast the tree and its worktrees.

use rusqlite::{OptionalExtension, params};

use super::{Result, Run};
use crate::engine::machine::TaskId;
use crate::host::scope::{Edit, LONGEST_REPORT};
use crate::host::secrets::SECRETS;
use crate::shared::text::normalize;

/// One call of an agent that changed files.
pub(crate) struct Round {
    /// Counts from 1 within the run.
    pub number: i64,
    pub task: TaskId,
    pub files: u32,
}

pub(crate) struct Report {
    pub path: String,
    /// The step that wrote it last.
    pub task: TaskId,
}

impl Run {
    /// The round of the task's latest call, and its reports.
    pub fn save_edits(&self, task: TaskId, edits: &[Edit]) -> Result<()> {
        if edits.is_empty() {
            return Ok(());
        }
        self.atomically(|| {
            for Edit { file, report, .. } in edits {
                report.iter().try_for_each(|text| self.save_report(task, file, text))?;
            }
            self.save_round(task, edits)
        })
    }

    /// It takes the place of what an earlier look at the same call found.
    pub fn save_round(&self, task: TaskId, edits: &[Edit]) -> Result<()> {
        let call: Option<i64> = self.value("SELECT max(id) FROM calls WHERE task = ?1", [task])?;
        self.execute("DELETE FROM diffs WHERE call = ?1", [call])?;
        if call.is_some() && !edits.is_empty() {
            let patch: String = edits.iter().map(|edit| edit.diff.as_str()).collect();
            let files = u32::try_from(edits.len()).unwrap_or(u32::MAX);
            let sql = "INSERT INTO diffs (task, call, files, patch) VALUES (?1, ?2, ?3, ?4)";
            self.execute(sql, params![task, call, files, SECRETS.mask(&patch)])?;
        }
        Ok(())
    }

    pub fn save_report(&self, task: TaskId, path: &str, text: &str) -> Result<()> {
        let is_cut = text.len() > LONGEST_REPORT;
        let mut text = SECRETS.mask(&normalize(text));
        if is_cut {
            text.truncate(text.floor_char_boundary(LONGEST_REPORT));
            text += "\n\n…[truncated]";
        }
        let sql = "INSERT OR REPLACE INTO reports (path, task, text) VALUES (?1, ?2, ?3)";
        self.execute(sql, params![SECRETS.mask(path), task, text])
    }

    /// Oldest first.
    pub fn rounds(&self) -> Result<Vec<Round>> {
        self.rows("SELECT id, task, files FROM diffs ORDER BY id", |row| {
            Ok(Round { number: row.get(0)?, task: row.get(1)?, files: row.get(2)? })
        })
    }

    pub fn diff(&self, round: i64) -> Result<Option<String>> {
        Ok(self.value("SELECT patch FROM diffs WHERE id = ?1", [round]).optional()?)
    }

    /// The one that was written last comes first.
    pub fn reports(&self) -> Result<Vec<Report>> {
        self.rows("SELECT path, task FROM reports ORDER BY task DESC, path", |row| {
            Ok(Report { path: row.get(0)?, task: row.get(1)? })
        })
    }

    pub fn report(&self, path: &str) -> Result<Option<String>> {
        Ok(self.value("SELECT text FROM reports WHERE path = ?1", [path]).optional()?)
    }
}
