//! What an agent is asked.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::actions::Actions;
use super::{Ending, OUTPUT_LIMIT, Tools};
use crate::host::process::{Job, Supervisor};
use crate::host::sandbox::Sandbox;
use crate::shared::Usage;
use crate::shared::glob::Globs;
use crate::shared::text::one_line;

#[derive(Clone, Debug)]
pub(crate) struct Request {
    pub run: String,
    pub state: String,
    pub role: String,
    pub item: Option<String>,
    /// The root of the workspace, as the agent sees it.
    pub work_tree: PathBuf,
    /// The same, as `wf` sees it.
    pub root: PathBuf,
    /// The person's checkout, of which the workspace is a copy.
    pub checkout: PathBuf,
    /// A new, empty folder outside the work tree, which this call alone can read and write.
    pub dir: PathBuf,
    /// A folder that lasts as long as the workspace. No step can reach it unless its sandbox says so.
    pub persistent_dir: PathBuf,
    /// Where the run keeps what its agents need to go on with a conversation. No step can reach it.
    pub conversations: PathBuf,
    pub transcript: PathBuf,
    pub sandbox: Option<Sandbox>,
    pub tools: Tools,
    /// The role's further MCP servers. None is named `wf`.
    pub servers: Vec<McpServer>,
    pub system: String,
    pub prompt: String,
    pub schema: Option<serde_json::Value>,
    pub read_only: bool,
    pub writes: Globs,
    pub timeout: Option<Duration>,
    /// How long the program may print nothing.
    pub idle: Option<Duration>,
    /// What this conversation's earlier calls spent, for programs whose totals are cumulative.
    pub earlier_usage: Option<Usage>,
    /// A UUID that names the conversation. It can be started only once.
    pub session: String,
    /// Go on with that conversation rather than start it.
    pub continues: bool,
    /// The run's finished agent calls, oldest first. Only a replay reads them.
    pub earlier: Vec<CallSite>,
}

/// A program that speaks MCP on its standard streams. The agent starts it, so it is confined too.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct McpServer {
    /// Lower-case letters, digits and hyphens.
    pub name: String,
    pub command: String,
    pub args: Vec<String>,
}

/// A request that a back end is working on.
pub(super) struct Call<'a> {
    pub request: &'a Request,
    pub supervisor: &'a Supervisor,
    pub actions: Actions<'a>,
}

/// Where in a run an agent was called.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct CallSite {
    pub state: String,
    pub role: String,
    pub item: Option<String>,
}

impl Request {
    pub fn call(&self) -> CallSite {
        CallSite { state: self.state.clone(), role: self.role.clone(), item: self.item.clone() }
    }

    /// What `wf mcp` needs to find the run.
    pub(super) fn mcp_env(&self) -> BTreeMap<&str, String> {
        self.tools.env().into_iter().chain([("WF_RUN", self.run.clone())]).collect()
    }

    /// The entry for `wf mcp` in a program's list of MCP servers.
    pub(super) fn mcp_server(&self) -> serde_json::Value {
        let command = self.tools.program.to_string_lossy();
        serde_json::json!({"command": command, "args": ["mcp"], "env": self.mcp_env()})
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
