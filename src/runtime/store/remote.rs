//! What the store does for a run that moves between machines.

use std::collections::VecDeque;
use std::fs;
use std::path::Path;

use rusqlite::{Connection, MAIN_DB, params};

use super::error::At;
use super::run::DATABASE;
use super::{Result, Run, WriteBatch};
use crate::engine::machine::Action;

/// A sender waits for a receipt for a short time only.
const MOST_RECEIPTS: usize = 100;

/// What became of a person's message: an answer, or the reason for a refusal.
pub(crate) type Receipt = std::result::Result<String, String>;

impl Run {
    /// For a new run that is to be a remote one.
    pub fn mark_as_sent(&self) -> Result<()> {
        let marks = [self.folder().started_here_file(), self.folder().mirror_file()];
        marks.iter().try_for_each(|path| fs::write(path, "").at(path))
    }

    pub fn database(&self) -> Result<Vec<u8>> {
        Ok(Connection::open(self.dir.join(DATABASE))?.serialize(MAIN_DB)?.to_vec())
    }

    /// Why some of its work is only on its worker.
    pub fn unsaved(&self) -> Result<Option<String>> {
        self.get_or_default("unsaved")
    }

    pub fn set_unsaved(&self, reason: Option<String>) -> Result<()> {
        self.put("unsaved", (self.unsaved()? != reason).then_some(&reason))
    }

    pub fn receipt(&self, id: &str) -> Result<Option<Receipt>> {
        Ok(self.receipts()?.into_iter().find(|(known, _)| known == id).map(|(_, it)| it))
    }

    pub fn put_receipt(&self, id: &str, receipt: Receipt) -> Result<()> {
        self.atomically(|| {
            let mut receipts = self.receipts()?;
            receipts.push_front((id.into(), receipt));
            receipts.truncate(MOST_RECEIPTS);
            self.put("receipts", Some(&receipts))?;
            self.write(WriteBatch::default())
        })
    }

    fn receipts(&self) -> Result<VecDeque<(String, Receipt)>> {
        self.get_or_default("receipts")
    }

    /// Another worker has neither what the open steps had done, nor the agents' conversations.
    pub fn forget_last_worker(&self) -> Result<()> {
        for task in self.unfinished_tasks()?.iter().filter(|task| !task.outlasts_workspace()) {
            self.execute("UPDATE tasks SET memo = NULL WHERE id = ?1", [task.id])?;
            // Its prompt may mean nothing by itself, so it counts as cut off.
            if matches!(&task.action, Action::Agent(call) if call.continues.is_some()) {
                self.execute("UPDATE tasks SET pause = NULL WHERE id = ?1", [task.id])?;
            }
        }
        let last_call: i64 = self.value("SELECT coalesce(max(id), 0) FROM calls", [])?;
        self.put("lost_calls", Some(&last_call))
    }

    /// Whether the conversation was left behind on another worker.
    pub fn has_lost(&self, session: &str) -> Result<bool> {
        let sql = "SELECT count(*) FROM calls WHERE session = ?1 AND id <= ?2";
        Ok(self.value(sql, params![session, self.get_or_default::<i64>("lost_calls")?])?)
    }

    /// The number of the event with which it last stopped, or 0.
    pub fn last_stop(&self) -> Result<i64> {
        let sql = "SELECT coalesce(max(seq), 0) FROM events WHERE event ->> 'kind' = 'stopped'";
        Ok(self.value(sql, [])?)
    }
}

/// Of the run in `dir`, in one transaction, since others may be reading it.
pub(crate) fn replace_database(dir: &Path, bytes: &[u8]) -> Result<()> {
    let scratch = tempfile::tempdir_in(dir).at(dir)?;
    let source = scratch.path().join(DATABASE);
    fs::write(&source, bytes).at(&source)?;
    let mut db = Connection::open(dir.join(DATABASE))?;
    db.busy_timeout(std::time::Duration::from_secs(30))?;
    db.pragma_update(None, "journal_mode", "WAL")?;
    Ok(db.restore(MAIN_DB, source, None::<fn(rusqlite::backup::Progress)>)?)
}
