//! What an agent is asked.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{Ending, OUTPUT_LIMIT, Tools};
use crate::host::process::Job;
use crate::host::sandbox::Sandbox;
use crate::shared::Usage;
use crate::shared::text::one_line;

#[derive(Clone, Debug)]
pub(crate) struct Request {
    pub(crate) run: String,
    pub(crate) state: String,
    pub(crate) role: String,
    pub(crate) item: Option<String>,
    /// The root of the workspace, as the agent sees it.
    pub(crate) work_tree: PathBuf,
    /// The same, as `wf` sees it.
    pub(crate) root: PathBuf,
    /// The person's checkout, of which the workspace is a copy.
    pub(crate) checkout: PathBuf,
    /// A new, empty folder outside the work tree, which this call alone can read and write.
    pub(crate) dir: PathBuf,
    /// A folder that lasts as long as the workspace. No step can reach it unless its sandbox says so.
    pub(crate) persistent_dir: PathBuf,
    /// Where the run keeps what its agents need to go on with a conversation. No step can reach it.
    pub(crate) conversations: PathBuf,
    pub(crate) transcript: PathBuf,
    pub(crate) sandbox: Option<Sandbox>,
    pub(crate) tools: Tools,
    pub(crate) system: String,
    pub(crate) prompt: String,
    pub(crate) schema: Option<serde_json::Value>,
    pub(crate) read_only: bool,
    pub(crate) timeout: Option<Duration>,
    /// How long the program may print nothing.
    pub(crate) idle: Option<Duration>,
    /// What this conversation's earlier calls spent, for programs whose totals are cumulative.
    pub(crate) earlier_usage: Option<Usage>,
    /// A UUID that names the conversation. It can be started only once.
    pub(crate) session: String,
    /// Go on with that conversation rather than start it.
    pub(crate) continues: bool,
    /// The run's finished agent calls, oldest first. Only a replay reads them.
    pub(crate) earlier: Vec<CallSite>,
}

/// Where in a run an agent was called.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct CallSite {
    pub(crate) state: String,
    pub(crate) role: String,
    pub(crate) item: Option<String>,
}

impl Request {
    pub(crate) fn call(&self) -> CallSite {
        CallSite { state: self.state.clone(), role: self.role.clone(), item: self.item.clone() }
    }

    /// What `wf mcp` needs to find the run.
    pub(super) fn mcp_env(&self) -> BTreeMap<&str, String> {
        self.tools.env().into_iter().chain([("WF_RUN", self.run.clone())]).collect()
    }

    /// What every back end's program has in common.
    pub(super) fn job(&self, program: OsString, args: Vec<OsString>, stdin: String) -> Job {
        let mut env = self.mcp_env();
        env.extend([("WF_STATE", self.state.clone()), ("WF_ROLE", self.role.clone())]);
        env.extend(self.item.clone().map(|item| ("WF_ITEM", item)));
        Job {
            program,
            args,
            dir: self.root.clone(),
            env: env.into_iter().map(|(name, value)| (name.to_owned(), value)).collect(),
            stdin: Some(stdin.into_bytes()),
            timeout: self.timeout,
            idle: self.idle,
            log: Some(self.transcript.clone()),
            keep: OUTPUT_LIMIT,
            sandbox: self.sandbox.clone(),
        }
    }

    /// Writes a file for the agent to read, and gives its path.
    pub(super) fn write_file(&self, name: &str, text: &str) -> Result<PathBuf, Ending> {
        let path = self.dir.join(name);
        match std::fs::write(&path, text) {
            Ok(()) => Ok(path),
            Err(cause) => Err(Ending::Failed(format!("cannot write {}: {cause}", path.display()))),
        }
    }
}

impl fmt::Display for CallSite {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "role `{}` in state `{}`", self.role, self.state)?;
        self.item.iter().try_for_each(|item| write!(f, " for item `{}`", one_line(item, 200)))
    }
}
