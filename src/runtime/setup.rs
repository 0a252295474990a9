//! How a run was started, and where it works.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::RunIssue;
use super::remote::RunRef;
use crate::engine::spending::{Caps, Prices};
use crate::host::agents::{Agent, McpServer};
use crate::host::notify::Listener;
use crate::host::tracker::TrackerSetting;
use crate::host::worktree::Worktree;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Setup {
    pub workflow: String,
    /// The workflow's file, relative to `started_in`.
    pub file: String,
    pub started_in: PathBuf,
    /// The root of the person's work tree.
    pub checkout: PathBuf,
    /// The branch that it was on.
    pub started_on: Option<String>,
    /// If that is a linked worktree, git's name for it, which stays when it is moved.
    pub linked_as: Option<PathBuf>,
    /// The git folder that held the store when this was written.
    pub common_dir: PathBuf,
    /// The clone has been moved or copied since. The paths here are already those of its new place.
    #[serde(skip)]
    pub has_moved: bool,
    /// The root of the run's own workspace, while it has one.
    pub workspace: Option<PathBuf>,
    /// Set while a step has taken the run into a worktree.
    #[serde(rename = "visit")]
    pub active_worktree: Option<ActiveWorktree>,
    /// The branch that has the run's commits, if they could not be delivered.
    pub branch: Option<String>,
    pub isolation: Isolation,
    /// The checkout's ignored `.env` files, from its root.
    pub env_files: Vec<PathBuf>,
    /// By role.
    pub agents: BTreeMap<String, Agent>,
    /// By tier, for the roles that a reload adds.
    #[serde(default)]
    pub tiers: BTreeMap<String, Agent>,
    /// Who is told when it waits, stops or ends.
    pub listeners: Vec<Listener>,
    /// By role: who takes over on a usage limit or an outage.
    pub fallbacks: BTreeMap<String, Agent>,
    /// By role.
    #[serde(default)]
    pub servers: BTreeMap<String, Vec<McpServer>>,
    pub caps: Caps,
    #[serde(default)]
    pub prices: Prices,
    /// What marks the run's processes.
    pub tag: String,
    pub started: String,
    /// A line for each setting that it took from a file.
    #[serde(default)]
    pub settings: Vec<String>,
    #[serde(default)]
    pub tracker: TrackerSetting,
    pub issue: Option<RunIssue>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub remote: Option<RemoteRun>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct RemoteRun {
    pub run: RunRef,
    /// The one that has had it last.
    pub worker: Option<String>,
    /// The lines about workspaces in the settings of whoever has started or last resumed it.
    pub settings: String,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Isolation {
    pub is_unconfined: bool,
    /// Whether a resume takes the next three from the settings anew.
    pub follows_settings: bool,
    pub may_write: Vec<PathBuf>,
    pub pass_env: Vec<String>,
    /// On a worker: its own logins, which no step may read.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub closed: Vec<PathBuf>,
    /// The command that makes a new workspace ready.
    pub setup: Option<String>,
    /// The commit at which the workspace starts, if it is no copy of the checkout.
    pub base: Option<String>,
    /// Globs of the files that `write` steps also write to the checkout.
    pub mirror: Vec<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct ActiveWorktree {
    pub worktree: Worktree,
    /// The root of the workspace that it leads to. A run of format 1 has none yet.
    pub workspace: Option<PathBuf>,
}

impl Setup {
    pub fn is_watched(&self) -> bool {
        self.issue.as_ref().is_some_and(|issue| issue.is_watched)
    }

    /// Tells the run from every other, also after it has moved to another worker.
    pub fn identity(&self) -> &str {
        self.remote.as_ref().map_or(&self.tag, |remote| &remote.run.key)
    }

    /// Where the run works now, or has left its work.
    pub fn work_tree(&self) -> &Path {
        let worktree = self.active_worktree.as_ref().map(|it| &it.worktree.path);
        worktree.or(self.workspace.as_ref()).unwrap_or(&self.checkout)
    }
}
