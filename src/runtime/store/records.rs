//! The things that the store keeps beside the machine's own state.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::engine::brief::Brief;
use crate::engine::machine::{Event, Position, Question, TaskId};
use crate::engine::spending::{Caps, Spending};
use crate::language::expr::Value;
use crate::runtime::backoff::Wait;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Status {
    Running,
    Waiting,
    Interrupted,
    Success,
    Failure,
    Cancelled,
}

/// Where a run stands, in the person's terms.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct RunStatus {
    pub status: Status,
    pub message: String,
    /// The first of `questions`.
    pub question: Option<OpenQuestion>,
    /// Oldest first.
    #[serde(default)]
    pub questions: Vec<OpenQuestion>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct OpenQuestion {
    pub id: String,
    /// The `ask` step's task.
    pub task: TaskId,
    /// The workspace of the queue's item that asks.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub work_tree: Option<PathBuf>,
    #[serde(flatten)]
    pub question: Question,
}

/// What `--json` prints for a run.
#[derive(Debug, Clone, Serialize)]
pub(crate) struct Summary {
    pub id: String,
    pub workflow: String,
    pub state: String,
    pub phase: Option<String>,
    #[serde(skip)]
    pub positions: Vec<Position>,
    #[serde(flatten)]
    pub run_status: RunStatus,
    pub started: String,
    pub updated: String,
    /// That of the first question, or else the run's own.
    pub work_tree: PathBuf,
    #[serde(skip)]
    pub own_work_tree: PathBuf,
    pub checkout: PathBuf,
    /// The branch that has the work, if that is not the checkout's.
    pub branch: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub remote: Option<Placement>,
    /// The issue that the run is for, and its latest pull request.
    pub issue: Option<Reference>,
    pub pull_request: Option<Reference>,
    /// What the workflow's `end` gave, or null.
    pub value: Value,
    pub vars: BTreeMap<String, Value>,
    pub brief: Brief,
    pub spending: Spending,
    pub worked_seconds: f64,
    pub caps: Caps,
    /// The flags for `resume` that raise the caps at which the run is parked.
    pub raise_with: Vec<String>,
    pub waits: Vec<Wait>,
}

/// Where a remote run is.
#[derive(Debug, Clone, Serialize)]
pub(crate) struct Placement {
    pub queue: String,
    pub worker: Option<String>,
    /// Why some of its work is only there.
    pub unsaved: Option<String>,
}

#[derive(Debug, Clone, Serialize)]
pub(crate) struct Reference {
    pub id: String,
    pub url: String,
}

#[derive(Debug, Clone, Serialize)]
pub(crate) struct LoggedEvent {
    pub seq: i64,
    pub time: String,
    #[serde(flatten)]
    pub event: Event,
}

impl Summary {
    pub fn unsaved(&self) -> Option<&str> {
        self.remote.as_ref()?.unsaved.as_deref()
    }

    /// A sentence that says where the work is, unless that is the checkout.
    pub fn work_location(&self) -> Option<String> {
        let own = &self.own_work_tree;
        if let Some(reason) = self.unsaved() {
            return Some(format!("{reason}\nThere, it is in {}.", own.display()));
        }
        if let Some(Placement { worker, .. }) = &self.remote {
            let worker = worker.as_ref().filter(|_| !self.run_status.status.is_final());
            let worker =
                worker.map(|name| format!("on the worker {name}, and ")).unwrap_or_default();
            let saved = self
                .branch
                .as_ref()
                .map_or("saved on".into(), |it| format!("on the branch {it} of"));
            return (*own != self.checkout)
                .then(|| format!("The work is {worker}{saved} the git remote."));
        }
        let folder = (*own != self.checkout).then(|| match own.exists() {
            true => format!("in {}", own.display()),
            false => "saved as of the run's last stop, though its workspace is gone".into(),
        });
        let branch = self.branch.as_ref().map(|branch| format!("on the branch {branch}"));
        let places: Vec<String> = folder.into_iter().chain(branch).collect();
        (!places.is_empty()).then(|| format!("The work is {}.", places.join(", ")))
    }
}

impl Status {
    pub fn is_final(self) -> bool {
        matches!(self, Status::Success | Status::Failure | Status::Cancelled)
    }
}

impl RunStatus {
    pub fn new(status: Status, message: impl Into<String>) -> Self {
        Self { status, message: message.into(), question: None, questions: Vec::new() }
    }

    pub fn waiting(mut questions: Vec<OpenQuestion>, message: String) -> Self {
        questions.sort_by_key(|open| open.task);
        Self { status: Status::Waiting, message, question: questions.first().cloned(), questions }
    }

    /// Without the texts, which may hold what a role must not see.
    pub fn concealed(&self) -> Self {
        Self::new(self.status, "")
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Status::Running => "running",
            Status::Waiting => "waiting",
            Status::Interrupted => "interrupted",
            Status::Success => "success",
            Status::Failure => "failure",
            Status::Cancelled => "cancelled",
        })
    }
}
