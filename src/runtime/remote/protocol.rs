//! What passes between a run's Temporal workflow, its worker, its session and the people's `wf`.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::engine::machine::{Machine, Reply, TaskId};
use crate::language::spec::Pinned;
use crate::runtime::Request;

/// Two machines agree on what follows from a reply only if they are of one release.
pub const RELEASE: &str = concat!("wf/", env!("CARGO_PKG_VERSION"));

/// In bytes. Temporal warns of a payload of 256 KB, and refuses one of 2 MB.
pub(super) const LARGEST_PAYLOAD: usize = 64 << 10;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct RunRef {
    pub id: String,
    /// Tells it from an earlier run with that id.
    pub key: String,
    pub queue: String,
    pub release: String,
    /// How long its worker may be silent.
    pub timeout: Duration,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Call {
    pub run: RunRef,
    pub action: Action,
}

/// Each may come twice, and is carried out once.
#[derive(Clone, Serialize, Deserialize)]
pub enum Action {
    /// Finds or rebuilds the run, and gets it ready to work unless it has stopped.
    Open(Opening),
    Step(Position, TaskId),
    Tell(Position, Message),
    /// No task can go on.
    Stop(Position),
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Opening {
    /// When the worker was given the run, by the server's clock. The later of two workers has it.
    pub epoch: u64,
    /// The steps that have finished since the run was last saved.
    pub unsaved: Vec<Finished>,
    pub message: Option<Message>,
}

/// How many of a session's replies the workflow has seen.
#[derive(Clone, Serialize, Deserialize)]
pub struct Position {
    pub(super) session: String,
    pub(super) seen: usize,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Finished {
    pub(in crate::runtime) task: TaskId,
    pub(in crate::runtime) reply: Reply,
    pub(in crate::runtime) notes: Vec<String>,
}

/// From a person. The run's store keeps a receipt under its id.
#[derive(Clone, Serialize, Deserialize)]
pub struct Message {
    pub(super) id: String,
    pub(super) order: Order,
}

#[derive(Clone, Serialize, Deserialize)]
pub(in crate::runtime) enum Order {
    Request(Box<Sent>),
    Comment(String),
    Brief(Vec<(String, String)>),
}

#[derive(Clone, Serialize, Deserialize)]
pub(in crate::runtime) struct Sent {
    pub request: Request,
    /// Of the work tree, in which it was made.
    pub folder: String,
    /// For a resume, the lines about workspaces in the person's settings.
    pub settings: Option<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub enum Report {
    Opened(Box<Checkpoint>),
    Went(Replies, StepEnd),
    /// It waits for a message.
    Stopped,
    /// With its status.
    Ended(String),
    /// The session has ended, so the run must be opened again.
    Gone,
    /// This worker cannot have the run, for this reason.
    Declined(String),
    /// One of the others, which was too large. The workflow never sees this.
    Stored(Reference),
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Checkpoint {
    pub(super) file: String,
    pub(super) files: Pinned,
    pub(super) machine: Machine,
    /// The tasks that need work, with their labels.
    pub(super) open: Vec<(TaskId, String)>,
    pub(super) position: Position,
}

/// In the order in which the session's store took them.
#[derive(Clone, Serialize, Deserialize)]
pub struct Replies {
    /// How many came before these.
    pub(super) earlier: usize,
    pub(super) finished: Vec<Finished>,
    /// How many of all are saved.
    pub(super) saved: usize,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum StepEnd {
    /// It has its reply, or is parked until the run is resumed.
    Settled,
    /// Its agent cannot be called for this long.
    Delayed(Duration),
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Reference {
    pub(super) run: String,
    pub(super) commit: String,
}

/// A line from a session to its worker, which numbers the calls.
#[derive(Serialize, Deserialize)]
pub enum Output {
    Report(u64, Report),
    /// This step only waits from now on, and needs no slot.
    Waiting(TaskId),
    /// Why the run cannot be saved for now.
    Stalled(Option<String>),
    /// The session's last words.
    Failed(String),
}

/// What `wf` asks of `wf-temporal`, which answers with a [`Pool`].
#[derive(Serialize, Deserialize)]
pub enum Errand {
    Look(RunRef),
    /// Starts the run's workflow unless it is open.
    Send(RunRef, Option<Message>),
    /// The same, but an open workflow is of another release, and is ended first.
    Replace(RunRef, Option<Message>),
    End(RunRef),
}

#[derive(Default, Serialize, Deserialize)]
pub struct Pool {
    /// The release of each worker that serves the queue.
    pub releases: Vec<String>,
    /// Whether the run has an open workflow.
    pub is_open: bool,
    /// Whether it waits for a worker to take it.
    pub is_queued: bool,
    /// What holds the run's worker up.
    pub trouble: Option<String>,
}

impl RunRef {
    pub fn workflow_id(&self) -> String {
        format!("wf/{}/{}", self.id, self.key)
    }

    pub fn task_queue(&self) -> String {
        task_queue(&self.queue, &self.release)
    }
}

pub(super) fn task_queue(queue: &str, release: &str) -> String {
    format!("{queue}@{release}")
}
