//! What `wf watch` remembers, and shares with the runs that it has started.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::{Connection, OptionalExtension, params};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{from_str, to_string};

use super::{At, Lock, Result, now};

/// Only an issue with work to do is active, so that a poll need not read the others.
const SCHEMA: &str = "
    CREATE TABLE IF NOT EXISTS service (key TEXT PRIMARY KEY, value TEXT NOT NULL);
    CREATE TABLE IF NOT EXISTS issues (tracker TEXT, id TEXT, active INTEGER, value TEXT, PRIMARY KEY (tracker, id));
    CREATE INDEX IF NOT EXISTS active_issues ON issues (active, tracker);
    CREATE TABLE IF NOT EXISTS spending (day TEXT, run TEXT, calls INTEGER, cost REAL, unpriced INTEGER, PRIMARY KEY (day, run));
";

#[derive(Debug, Clone, Copy)]
pub(crate) struct DaySpending {
    pub calls: u64,
    pub cost_usd: f64,
    /// Whether a call may have cost something, and has not said what.
    pub is_unpriced: bool,
}

pub(crate) struct WatchStore {
    dir: PathBuf,
    db: Connection,
}

/// In UTC.
pub(crate) fn today() -> String {
    now()[..10].to_owned()
}

impl WatchStore {
    pub fn open(common_dir: &Path) -> Result<Self> {
        let dir = common_dir.join("wf/watch");
        fs::create_dir_all(&dir).at(&dir)?;
        let db = Connection::open(dir.join("watch.db"))?;
        db.busy_timeout(Duration::from_secs(30))?;
        db.execute_batch(SCHEMA)?;
        Ok(Self { dir, db })
    }

    /// There is none until `wf watch` has been run in this clone.
    pub fn find(common_dir: &Path) -> Result<Option<Self>> {
        common_dir.join("wf/watch/watch.db").exists().then(|| Self::open(common_dir)).transpose()
    }

    /// A copy in memory, whose changes go with it.
    pub fn scratch_copy(common_dir: &Path) -> Result<Self> {
        let db = Connection::open_in_memory()?;
        db.execute_batch(SCHEMA)?;
        if let Some(real) = Self::find(common_dir)? {
            db.execute("ATTACH ?1 AS real", [real.db.path()])?;
            for table in ["service", "issues", "spending"] {
                db.execute_batch(&format!("INSERT INTO {table} SELECT * FROM real.{table}"))?;
            }
        }
        Ok(Self { dir: common_dir.join("wf/watch"), db })
    }

    /// Whoever holds this is the clone's one service.
    pub fn lock(&self) -> Result<Option<Lock>> {
        Lock::try_take(&self.dir.join("lock")).at(&self.dir)
    }

    /// One of the first `count` slots, if any is free.
    pub fn slot(&self, count: usize) -> Result<Option<Lock>> {
        let slots =
            (0..count).map(|slot| Lock::take_if_free(&self.dir.join(format!("slot-{slot}"))));
        slots.filter_map(std::io::Result::transpose).next().transpose().at(&self.dir)
    }

    pub fn get<T: DeserializeOwned>(&self, key: &str) -> Result<Option<T>> {
        self.json("SELECT value FROM service WHERE key = ?1", &[key])
    }

    pub fn put(&self, key: &str, value: &impl Serialize) -> Result<()> {
        let sql = "INSERT INTO service VALUES (?1, ?2) ON CONFLICT DO UPDATE SET value = ?2 WHERE value != ?2";
        Ok(self.db.execute(sql, [key, &to_string(value)?]).map(drop)?)
    }

    pub fn issue<T: DeserializeOwned>(&self, tracker: &str, id: &str) -> Result<Option<T>> {
        self.json("SELECT value FROM issues WHERE tracker = ?1 AND id = ?2", &[tracker, id])
    }

    pub fn active_issues<T: DeserializeOwned>(&self, tracker: &str) -> Result<Vec<T>> {
        let mut query =
            self.db.prepare("SELECT value FROM issues WHERE active = 1 AND tracker = ?1")?;
        query.query_and_then([tracker], |row| Ok(from_str(&row.get::<_, String>(0)?)?))?.collect()
    }

    pub fn put_issue(
        &self,
        tracker: &str,
        id: &str,
        is_active: bool,
        value: &impl Serialize,
    ) -> Result<()> {
        let sql = "INSERT INTO issues VALUES (?1, ?2, ?3, ?4) \
                   ON CONFLICT DO UPDATE SET active = ?3, value = ?4 WHERE value != ?4";
        Ok(self.db.execute(sql, params![tracker, id, is_active, to_string(value)?]).map(drop)?)
    }

    /// Of all runs together.
    pub fn spending(&self, day: &str) -> Result<DaySpending> {
        let sql =
            "SELECT total(calls), total(cost), total(unpriced) > 0 FROM spending WHERE day = ?1";
        Ok(self.db.query_row(sql, [day], |row| {
            let calls = row.get::<_, f64>(0)? as u64;
            Ok(DaySpending { calls, cost_usd: row.get(1)?, is_unpriced: row.get(2)? })
        })?)
    }

    pub fn put_spending(&self, day: &str, run: &str, spent: DaySpending) -> Result<()> {
        let values =
            params![day, run, spent.calls.cast_signed(), spent.cost_usd, spent.is_unpriced];
        Ok(self
            .db
            .execute("INSERT OR REPLACE INTO spending VALUES (?1, ?2, ?3, ?4, ?5)", values)
            .map(drop)?)
    }

    fn json<T: DeserializeOwned>(&self, sql: &str, keys: &[&str]) -> Result<Option<T>> {
        let keys = rusqlite::params_from_iter(keys);
        let text: Option<String> = self.db.query_row(sql, keys, |row| row.get(0)).optional()?;
        Ok(text.map(|text| from_str(&text)).transpose()?)
    }
}
