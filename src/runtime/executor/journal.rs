//! The executor's only link to its run.

use serde::{Deserialize, Serialize};

use crate::engine::machine::{Task, TaskId};
use crate::host::scope::Edit;
use crate::runtime::backoff::CallEnd;
use crate::runtime::setup::Setup;
use crate::runtime::{Result, RunFolder};

pub(in crate::runtime) trait Journal {
    fn folder(&self) -> RunFolder<'_>;
    fn history(&self) -> Result<History>;
    /// Returns once the entry is durable.
    fn record(&self, entry: JournalEntry) -> Result<()>;
}

#[derive(Debug, Serialize, Deserialize)]
pub(in crate::runtime) enum JournalEntry {
    /// For the person, in the run's log.
    Note(String),
    /// For the next try of a task, should this one be cut off.
    Memo(TaskId, serde_json::Value),
    /// What a task waits for, for as long as only a person can bring that about.
    Awaits(TaskId, Option<String>),
    /// The run has entered or left a workspace.
    Setup(Box<Setup>),
    CallEnded(TaskId, CallEnd),
    /// What an agent's latest call changed within its scope.
    Edits(TaskId, Vec<Edit>),
    /// A Markdown file that a step wrote.
    Report {
        task: TaskId,
        path: String,
        text: String,
    },
}

/// What making, saving and recovering a workspace must know of the run so far.
#[derive(Debug, Serialize, Deserialize)]
pub(in crate::runtime) struct History {
    pub last_task: TaskId,
    /// The tasks that have no reply, oldest first.
    pub unfinished: Vec<Task>,
    /// The paths that `write` steps have been given.
    pub written_files: Vec<String>,
    /// Also after a kill, since nothing then says that it has stopped.
    pub is_running: bool,
}
