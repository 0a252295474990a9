//! Reading back the steps of a run, and the files that they left.

use std::fs::File;
use std::io::ErrorKind;
use std::os::unix::fs::OpenOptionsExt;

use nix::fcntl::OFlag;
use rusqlite::OptionalExtension;
use serde::Serialize;
use serde_json::from_str;

use super::error::At;
use super::format_1::read_task;
use super::{Result, Run};
use crate::engine::machine::{Reply, Task, TaskId};
use crate::engine::spending::Tally;
use crate::runtime::StepFile;

/// One try of a step, without the parts that can be large.
#[derive(Debug, Serialize)]
pub(crate) struct StepRecord {
    pub task: TaskId,
    pub step: String,
    pub state: String,
    pub item: Option<String>,
    pub started: String,
    pub ended: Option<String>,
    /// A step that has ended has none if it was tried again, or stopped the run.
    pub outcome: Option<String>,
    pub spent: Tally,
    pub calls: Vec<CallTimes>,
    /// The rounds in which it changed files.
    pub rounds: Vec<i64>,
}

/// Of one start of an agent. One that was cut off never ends.
#[derive(Debug, Serialize)]
pub(crate) struct CallTimes {
    pub started: String,
    pub ended: Option<String>,
}

impl Run {
    pub fn step(&self, task: TaskId) -> Result<Option<StepRecord>> {
        let sql = "SELECT step, state, item, started, ended, outcome FROM tasks WHERE id = ?1";
        let read = |row: &rusqlite::Row<'_>| {
            Ok(StepRecord {
                task,
                step: row.get(0)?,
                state: row.get(1)?,
                item: row.get(2)?,
                started: row.get(3)?,
                ended: row.get(4)?,
                outcome: row.get(5)?,
                spent: Tally::default(),
                calls: Vec::new(),
                rounds: Vec::new(),
            })
        };
        let found = self.db.prepare_cached(sql)?.query_row([task], read).optional()?;
        let Some(mut record) = found else { return Ok(None) };
        let sql = "SELECT started, ended, usage FROM calls WHERE task = ?1 ORDER BY id";
        let mut select = self.db.prepare_cached(sql)?;
        let mut calls = select.query([task])?;
        while let Some(call) = calls.next()? {
            record.calls.push(CallTimes { started: call.get(0)?, ended: call.get(1)? });
            record.spent.begin();
            if let Some(usage) = call.get::<_, Option<String>>(2)? {
                record.spent.report(from_str(&usage)?);
            }
        }
        let sql = "SELECT id FROM diffs WHERE task = ?1";
        record.rounds = self.rows_with(sql, [task], |row| Ok(row.get(0)?))?;
        Ok(Some(record))
    }

    pub fn task(&self, task: TaskId) -> Result<Task> {
        read_task(&self.value::<String>("SELECT task FROM tasks WHERE id = ?1", [task])?)
    }

    pub fn reply(&self, task: TaskId) -> Result<Option<Reply>> {
        self.json("SELECT reply FROM tasks WHERE id = ?1", [task])
    }

    pub fn last_task(&self) -> Result<TaskId> {
        Ok(self.value("SELECT coalesce(max(id), 0) FROM tasks", [])?)
    }

    /// An unconfined step can write in the run's folder, so only a regular file inside the run's counts.
    pub fn open_step_file(&self, task: TaskId, file: StepFile) -> Result<Option<File>> {
        let path = self.folder().step_path(task, file);
        let real = match path.canonicalize() {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            real => real.at(&path)?,
        };
        if !real.starts_with(self.dir.canonicalize().at(&self.dir)?) {
            return Ok(None);
        }
        // Without the first flag, opening a FIFO would wait for a writer.
        let flags = (OFlag::O_NONBLOCK | OFlag::O_NOFOLLOW).bits();
        let file = File::options().read(true).custom_flags(flags).open(real).at(&path)?;
        Ok(file.metadata().at(&path)?.is_file().then_some(file))
    }
}
