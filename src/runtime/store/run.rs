//! Writing one run.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::types::FromSql;
use rusqlite::{
    Connection, OpenFlags, OptionalExtension, Params, Row, Transaction, TransactionBehavior, params,
};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::to_string;

use super::brief::Author;
use super::error::{At, is_damage};
use super::{Lock, Result, RunStatus, Setup, Status, StoreError, now};
use crate::engine::brief::{Update, Visibility};
use crate::engine::machine::{Event, Machine, Reply, Task, TaskId};
use crate::host::secrets::SECRETS;
use crate::language::spec::{DONE, Pinned};
use crate::runtime::RunFolder;

pub(super) const FORMAT: i64 = 2;
pub(super) const DATABASE: &str = "run.db";

#[derive(Debug)]
pub(crate) struct Run {
    pub id: String,
    /// The run's own folder, for patches, transcripts and what a step puts aside.
    pub dir: PathBuf,
    pub(super) db: Connection,
}

/// What is stored together, or not at all.
#[derive(Default)]
pub(crate) struct WriteBatch<'a> {
    pub setup: Option<&'a Setup>,
    pub files: Option<&'a Pinned>,
    /// With a `reply`, it must be the stored machine after that reply and no other input.
    pub machine: Option<&'a Machine>,
    pub run_status: Option<&'a RunStatus>,
    pub reply: Option<(TaskId, &'a Reply)>,
    /// In seconds, since the run began.
    pub worked: Option<f64>,
    /// The workflow's own.
    pub brief: Option<&'a Update>,
    pub tasks: &'a [Task],
    pub visibilities: &'a [(TaskId, Visibility)],
    pub events: &'a [Event],
}

impl Run {
    pub(super) fn create(id: &str, dir: &Path) -> Result<Self> {
        // A start that was killed may have left half a database.
        for leftover in ["", "-wal", "-shm"].map(|suffix| dir.join(format!("{DATABASE}{suffix}"))) {
            if leftover.exists() {
                fs::remove_file(&leftover).at(&leftover)?;
            }
        }
        let run = Self::connect(id, dir, OpenFlags::SQLITE_OPEN_CREATE)?;
        run.db.pragma_update(None, "journal_mode", "WAL")?;
        let schema = include_str!("schema.sql");
        let script = format!("BEGIN; {schema} PRAGMA user_version = {FORMAT}; COMMIT;");
        run.db.execute_batch(&script)?;
        Ok(run)
    }

    pub(super) fn open(id: &str, dir: &Path) -> Result<Self> {
        let damaged = |cause: String| StoreError::Damaged { id: id.to_owned(), cause };
        if !dir.join(DATABASE).exists() {
            return Err(damaged(format!("its {DATABASE} is gone")));
        }
        let opened = match Self::connect(id, dir, OpenFlags::empty()) {
            Err(error) if error.is_unwritable() => Self::connect_read_only(id, dir),
            opened => opened,
        };
        let run = opened.map_err(|error| match error {
            StoreError::Database(cause) if is_damage(&cause) => damaged(cause.to_string()),
            error => error,
        })?;
        match run.db.pragma_query_value(None, "user_version", |row| row.get(0))? {
            0 => Err(damaged(format!("its {DATABASE} is empty"))),
            found if found > FORMAT => Err(StoreError::Format { id: id.to_owned(), found }),
            _ => Ok(run),
        }
    }

    /// Even a reader needs room for the file that connections share, unless it shuts the others out.
    fn connect_read_only(id: &str, dir: &Path) -> Result<Self> {
        let db = Connection::open(dir.join(DATABASE))?;
        db.execute_batch("PRAGMA locking_mode = EXCLUSIVE; PRAGMA query_only = ON;")?;
        Ok(Self { id: id.to_owned(), dir: dir.to_owned(), db })
    }

    fn connect(id: &str, dir: &Path, flags: OpenFlags) -> Result<Self> {
        let flags = flags | OpenFlags::SQLITE_OPEN_READ_WRITE;
        let db = Connection::open_with_flags(dir.join(DATABASE), flags)?;
        // More than there are statements, so that none is prepared twice.
        db.set_prepared_statement_cache_capacity(100);
        db.busy_timeout(Duration::from_secs(30))?;
        db.pragma_update(None, "synchronous", "FULL")?;
        // A short log is soon written over, and that syncs in half the time of a file that grows.
        db.pragma_update(None, "wal_autocheckpoint", 256)?;
        Ok(Self { id: id.to_owned(), dir: dir.to_owned(), db })
    }

    /// Whoever holds this is the one process that may move the run on.
    pub fn lock(&self) -> Result<Option<Lock>> {
        Lock::try_take(&self.dir.join("lock")).at(&self.dir)
    }

    pub fn is_live(&self) -> bool {
        match self.folder().is_mirror() {
            true => self.status().is_ok_and(|it| it.status == Status::Running),
            false => Lock::is_held(&self.dir.join("lock")),
        }
    }

    pub fn commit(&self, batch: WriteBatch<'_>) -> Result<()> {
        let has_ended = batch.run_status.is_some_and(|run_status| run_status.status.is_final());
        self.atomically(|| self.write(batch))?;
        if has_ended {
            _ = fs::remove_dir_all(self.folder().conversations());
        }
        Ok(())
    }

    pub fn folder(&self) -> RunFolder<'_> {
        RunFolder { id: &self.id, dir: &self.dir }
    }

    /// No other process writes between what `work` reads and what it writes.
    pub(super) fn atomically<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let transaction = Transaction::new_unchecked(&self.db, TransactionBehavior::Immediate)?;
        let result = work()?;
        self.at_crash_point(|| Ok(transaction.commit()?))?;
        Ok(result)
    }

    pub(super) fn write(&self, batch: WriteBatch<'_>) -> Result<()> {
        let (time, stop) = (now(), self.stop_event(&batch));
        self.put("setup", batch.setup)?;
        self.put("files", batch.files)?;
        self.write_machine(&batch)?;
        self.put("standing", batch.run_status)?;
        self.put("worked", batch.worked.as_ref())?;
        self.put("updated", Some(&time))?;
        if let Some((task, reply)) = batch.reply {
            self.update_comments(task, reply, batch.events)?;
            let outcome = batch.events.iter().find_map(|event| match event {
                Event::Ended { task: Some(_), outcome, .. } => Some(outcome),
                _ => None,
            });
            if matches!(reply, Reply::Agent(_)) && outcome.is_some_and(|it| it == DONE) {
                self.with_brief(|kept, _| kept.release(task))?;
            }
            let sql = "UPDATE tasks SET ended = ?2, reply = ?3, outcome = ?4 WHERE id = ?1 AND ended IS NULL";
            self.execute(sql, params![task, time, to_string(reply)?, outcome])?;
        }
        for task in batch.tasks {
            let sql = "INSERT INTO tasks (id, step, state, item, started, task) VALUES (?1, ?2, ?3, ?4, ?5, ?6)";
            let json = to_string(task)?;
            self.execute(sql, params![task.id, task.step, task.state, task.item, time, json])?;
        }
        for (task, visibility) in batch.visibilities {
            self.put_visibility(*task, visibility)?;
        }
        let edits = batch.brief.map(|update| self.change_brief(Author::Workflow, update));
        for event in edits.transpose()?.iter().flatten().chain(batch.events).chain(&stop) {
            let json = to_string(&SECRETS.mask_within(event.clone())?)?;
            self.execute("INSERT INTO events (time, event) VALUES (?1, ?2)", [&time, &json])?;
        }
        self.note_undelivered_comments(batch.run_status)
    }

    /// What an earlier try of this task noted before it acted.
    pub fn memo(&self, task: TaskId) -> Result<Option<serde_json::Value>> {
        self.json("SELECT memo FROM tasks WHERE id = ?1", [task])
    }

    pub fn save_memo(&self, task: TaskId, memo: &serde_json::Value) -> Result<()> {
        let sql = "UPDATE tasks SET memo = ?2 WHERE id = ?1";
        self.atomically(|| self.execute(sql, params![task, memo.to_string()]))
    }

    /// Asks whoever holds the lock to cancel the run.
    pub fn request_cancel(&self) -> Result<()> {
        self.put("cancel", Some(&true))
    }

    pub fn is_cancel_requested(&self) -> Result<bool> {
        Ok(self.text("cancel").optional()?.is_some())
    }

    pub(super) fn put<T: Serialize>(&self, key: &str, value: Option<&T>) -> Result<()> {
        if let Some(value) = value {
            let sql = "INSERT INTO run VALUES (?1, ?2) ON CONFLICT (key) DO UPDATE SET value = excluded.value";
            self.execute(sql, [key, &to_string(value)?])?;
        }
        Ok(())
    }

    fn text(&self, key: &str) -> rusqlite::Result<String> {
        self.value("SELECT value FROM run WHERE key = ?1", [key])
    }

    pub(super) fn get_or_default<T: DeserializeOwned + Default>(&self, key: &str) -> Result<T> {
        let text = self.text(key).optional()?;
        Ok(text.map(|text| serde_json::from_str(&text)).transpose()?.unwrap_or_default())
    }

    pub(super) fn get<T: DeserializeOwned>(&self, key: &str) -> Result<T> {
        Ok(serde_json::from_str(&self.text(key)?)?)
    }

    pub(super) fn execute(&self, sql: &str, params: impl Params) -> Result<()> {
        Ok(self.db.prepare_cached(sql)?.execute(params).map(drop)?)
    }

    /// The first column of the first row.
    pub(super) fn value<T: FromSql>(&self, sql: &str, params: impl Params) -> rusqlite::Result<T> {
        self.db.prepare_cached(sql)?.query_row(params, |row| row.get(0))
    }

    /// The same for a column that holds JSON or null.
    pub(super) fn json<T: DeserializeOwned>(
        &self,
        sql: &str,
        params: impl Params,
    ) -> Result<Option<T>> {
        let text: Option<String> = self.value(sql, params)?;
        Ok(text.map(|text| serde_json::from_str(&text)).transpose()?)
    }

    pub(super) fn rows<T>(&self, sql: &str, read: fn(&Row<'_>) -> Result<T>) -> Result<Vec<T>> {
        self.rows_with(sql, [], read)
    }

    pub(super) fn rows_with<T>(
        &self,
        sql: &str,
        params: impl Params,
        read: fn(&Row<'_>) -> Result<T>,
    ) -> Result<Vec<T>> {
        self.db.prepare_cached(sql)?.query_and_then(params, read)?.collect()
    }
}
