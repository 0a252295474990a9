//! Reading back the steps of a run, and the files that they left.

use std::fs::File;
use std::io::ErrorKind;
use std::os::unix::fs::OpenOptionsExt;
use std::path::PathBuf;

use nix::fcntl::OFlag;
use serde::Serialize;
use serde_json::from_str;

use super::error::At;
use super::format_1::read_task;
use super::{Result, Run};
use crate::engine::machine::{QueueItem, Reply, Task, TaskId};
use crate::engine::spending::Tally;
use crate::runtime::StepFile;
use crate::shared::Usage;

/// One try of a step, without the parts that can be large.
#[derive(Debug, Clone, Serialize)]
pub(crate) struct StepRecord {
    pub task: TaskId,
    pub step: String,
    pub state: String,
    pub item: Option<String>,
    pub started: String,
    pub ended: Option<String>,
    /// A step that has ended has none if it was tried again, or stopped the run.
    pub outcome: Option<String>,
    #[serde(skip)]
    pub queued: Option<QueueItem>,
    pub spent: Tally,
    pub calls: Vec<Call>,
    /// The rounds in which it changed files.
    pub rounds: Vec<i64>,
}

/// One start of an agent. One that was cut off never ends.
#[derive(Debug, Clone, Serialize)]
pub(crate) struct Call {
    pub started: String,
    pub ended: Option<String>,
    #[serde(skip)]
    pub usage: Option<Usage>,
    #[serde(skip)]
    round: Option<i64>,
}

impl StepRecord {
    /// The step as far as its call of this number goes. They count from 1.
    pub fn of_call(&self, number: u32) -> Option<Self> {
        let call = self.calls.get((number as usize).checked_sub(1)?)?.clone();
        let (started, ended) = (call.started.clone(), call.ended.clone());
        let (spent, calls, rounds) = Default::default();
        let mut part = Self { started, ended, outcome: None, spent, calls, rounds, ..self.clone() };
        part.add(call);
        Some(part)
    }

    fn add(&mut self, call: Call) {
        self.spent.add(call.usage);
        self.rounds.extend(call.round);
        self.calls.push(call);
    }
}

impl Run {
    pub fn step(&self, task: TaskId) -> Result<Option<StepRecord>> {
        Ok(self.steps_in([task, task])?.pop())
    }

    /// Oldest first.
    pub fn steps(&self) -> Result<Vec<StepRecord>> {
        self.steps_in([0, TaskId::MAX])
    }

    fn steps_in(&self, range: [TaskId; 2]) -> Result<Vec<StepRecord>> {
        let sql = "SELECT id, step, state, item, started, ended, outcome, task ->> '$.queued' \
                   FROM tasks WHERE id BETWEEN ?1 AND ?2 ORDER BY id";
        let mut steps = self.rows_with(sql, range, |row| {
            Ok(StepRecord {
                task: row.get(0)?,
                step: row.get(1)?,
                state: row.get(2)?,
                item: row.get(3)?,
                started: row.get(4)?,
                ended: row.get(5)?,
                outcome: row.get(6)?,
                queued: row.get::<_, Option<String>>(7)?.as_deref().map(from_str).transpose()?,
                spent: Tally::default(),
                calls: Vec::new(),
                rounds: Vec::new(),
            })
        })?;
        let sql = "SELECT calls.task, started, ended, usage, diffs.id FROM calls \
                   LEFT JOIN diffs ON diffs.call = calls.id WHERE calls.task BETWEEN ?1 AND ?2 ORDER BY calls.id";
        let calls = self.rows_with(sql, range, |row| {
            let usage = row.get::<_, Option<String>>(3)?.as_deref().map(from_str).transpose()?;
            let call = Call { started: row.get(1)?, ended: row.get(2)?, usage, round: row.get(4)? };
            Ok((row.get::<_, TaskId>(0)?, call))
        })?;
        for (task, call) in calls {
            if let Ok(at) = steps.binary_search_by_key(&task, |step| step.task) {
                steps[at].add(call);
            }
        }
        Ok(steps)
    }

    /// Of a command, without reading all that it printed.
    pub fn exit_code(&self, task: TaskId) -> Result<Option<i64>> {
        Ok(self.value("SELECT reply ->> '$.step.value.code' FROM tasks WHERE id = ?1", [task])?)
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

    /// The branch that it has pushed last, or else the one that it was started on.
    pub fn home_branch(&self) -> Result<Option<String>> {
        let sql = "SELECT reply ->> '$.step.value.branch' FROM tasks WHERE step = 'git/push' AND outcome = 'done' ORDER BY id DESC LIMIT 1";
        Ok(self.rows(sql, |row| Ok(row.get(0)?))?.pop().or(self.setup()?.started_on))
    }

    /// There is none if it is empty.
    pub fn open_whole_diff(&self) -> Result<Option<File>> {
        Ok(self
            .open_file(self.folder().whole_diff())?
            .filter(|it| it.metadata().is_ok_and(|it| it.len() > 0)))
    }

    pub fn open_step_file(&self, task: TaskId, file: StepFile) -> Result<Option<File>> {
        self.open_file(self.folder().step_path(task, file))
    }

    /// An unconfined step can write in the run's folder, so only a regular file inside the run's counts.
    fn open_file(&self, path: PathBuf) -> Result<Option<File>> {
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
