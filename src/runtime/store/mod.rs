//! What is known about each run, in the repository's git directory.
//!
//! Each run has a folder and a SQLite database of its own, so that runs never wait for each other
//! and damage to one harms no other.

mod brief;
mod caller;
mod calls;
mod changes;
mod checkpoint;
mod comments;
mod crash_point;
mod error;
mod format_1;
mod history;
mod lessons;
mod records;
mod remote;
mod run;
mod search;
mod setup;
mod steps;
mod views;
mod visibility;
mod watch;
mod watched;

use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

pub(crate) use self::caller::{Caller, STEP_HAS_ENDED, is_inside_step};
pub(crate) use self::changes::{Report, Round};
pub(crate) use self::comments::LONGEST_COMMENT;
use self::error::At;
pub(crate) use self::error::StoreError;
pub(crate) use self::records::*;
pub(crate) use self::remote::replace_database;
pub(crate) use self::run::{Run, WriteBatch};
pub(crate) use self::search::SearchResults;
pub(crate) use self::steps::StepRecord;
pub(crate) use self::watch::{DaySpending, WatchStore, today};
use super::RunFolder;
use super::lock::Lock;
use super::setup::{Isolation, Setup};
use crate::shared::suggest::nearest;

type Result<T> = std::result::Result<T, StoreError>;

/// Holds the time at which the run began. It is written last, so a run without it never existed.
pub(crate) const STARTED: &str = "started";

#[derive(Debug, Clone)]
pub(crate) struct Store {
    dir: PathBuf,
}

impl Store {
    /// The store of the repository whose work trees share this git directory.
    pub fn new(common_dir: &Path) -> Self {
        Self { dir: common_dir.join("wf/runs") }
    }

    /// Makes a run, which others see once `fill` has given it its first state.
    pub fn create(&self, id: &str, fill: impl FnOnce(&Run) -> Result<()>) -> Result<(Run, Lock)> {
        check_id(id)?;
        let dir = self.dir.join(id);
        fs::create_dir_all(dir.join("tasks")).at(&dir)?;
        let lock =
            Lock::try_take(&dir.join("lock")).at(&dir)?.filter(|_| !dir.join(STARTED).exists());
        let lock = lock.ok_or_else(|| StoreError::IdInUse(id.to_owned()))?;
        let run = Run::create(id, &dir)?;
        fill(&run)?;
        let started = humantime::format_rfc3339_nanos(SystemTime::now()).to_string();
        // A full disk would leave it empty.
        let draft = dir.join(STARTED).with_extension("new");
        fs::write(&draft, started).and_then(|()| fs::rename(&draft, dir.join(STARTED))).at(&dir)?;
        Ok((run, lock))
    }

    /// The run with this id, or the latest.
    pub fn open(&self, id: Option<&str>) -> Result<Run> {
        let id = id.map_or_else(|| self.latest(), |id| Ok(id.to_owned()))?;
        Run::open(&id, &self.folder(&id)?)
    }

    /// Of those that were started in this clone, so that nobody cancels another's run by chance.
    pub fn latest(&self) -> Result<String> {
        let is_own = |id: &&String| {
            let folder = RunFolder { id, dir: &self.place(id) };
            !folder.is_mirror() || folder.started_here_file().exists()
        };
        let ids = self.ids()?;
        let none = "no run was started in this clone; name one of those that `wf list` shows";
        let none =
            if ids.is_empty() { StoreError::Empty } else { StoreError::Refused(none.into()) };
        ids.iter().find(is_own).cloned().ok_or(none)
    }

    /// Whether there is such a run, and it is a copy of a remote one.
    pub fn is_mirror(&self, id: &str) -> bool {
        self.folder(id).is_ok_and(|dir| RunFolder { id, dir: &dir }.is_mirror())
    }

    /// Where the run with this id is, or would be.
    pub fn place(&self, id: &str) -> PathBuf {
        self.dir.join(id)
    }

    /// The folder of a run that exists, damaged or not.
    pub fn folder(&self, id: &str) -> Result<PathBuf> {
        let dir = self.dir.join(id);
        if check_id(id).is_ok() && dir.join(STARTED).exists() {
            return Ok(dir);
        }
        Err(StoreError::Unknown { id: id.to_owned(), near: nearest(id, self.ids()?) })
    }

    /// The caller holds the run's lock.
    pub fn remove(&self, id: &str) -> Result<()> {
        let dir = self.folder(id)?;
        fs::remove_file(dir.join(STARTED)).and_then(|()| fs::remove_dir_all(&dir)).at(&dir)
    }

    /// Newest first.
    pub fn ids(&self) -> Result<Vec<String>> {
        if !self.dir.exists() {
            return Ok(Vec::new());
        }
        let dated = |entry: fs::DirEntry| {
            let started = fs::read(entry.path().join(STARTED)).ok()?;
            Some((started, entry.file_name().into_string().ok()?))
        };
        let mut runs: Vec<_> =
            self.dir.read_dir().at(&self.dir)?.flatten().filter_map(dated).collect();
        runs.sort();
        Ok(runs.into_iter().rev().map(|(_, id)| id).collect())
    }
}

/// An id names a folder and a git ref, and is typed in commands without quotes.
pub(crate) fn check_id(id: &str) -> Result<()> {
    let plain = id.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c));
    let odd_for_git = id.contains("..") || id.ends_with('.') || id.ends_with(".lock");
    let starts_well = id.starts_with(|c: char| c.is_ascii_alphanumeric());
    let fits = plain && !odd_for_git && id.len() <= 64 && starts_well;
    if fits { Ok(()) } else { Err(StoreError::BadId(id.to_owned())) }
}

pub(crate) fn now() -> String {
    humantime::format_rfc3339_millis(SystemTime::now()).to_string()
}
