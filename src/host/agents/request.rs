//! What an agent is asked.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fmt;
use std::fs::File;
use std::io::Read;
use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::actions::Actions;
use super::{AgentError, Ending, OUTPUT_LIMIT, Tools};
use crate::host::process::{Job, Supervisor, find_program};
use crate::host::sandbox::Sandbox;
use crate::shared::Usage;
use crate::shared::glob::Globs;
use crate::shared::text::one_line;

const INSTRUCTIONS: [&str; 3] = ["AGENTS.md", "CLAUDE.md", "GEMINI.md"];
const LONGEST_INSTRUCTIONS: u64 = 64 << 10;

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

impl McpServer {
    /// A command within the workspace may be made only by its set-up, so that one passes.
    pub fn check(&self) -> Result<(), AgentError> {
        let is_inside = self.command.contains('/') && !self.command.starts_with('/');
        match find_program(self.command.as_ref(), "/".as_ref()) {
            Err(why) if !is_inside => Err(AgentError::NoServer(self.name.clone(), why)),
            _ => Ok(()),
        }
    }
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

    /// Whether the system limits what the call can write.
    pub(super) fn is_confined(&self) -> bool {
        self.sandbox.as_ref().is_some_and(|sandbox| sandbox.rules.is_some())
    }

    /// A read-only role's program ignores the work tree's settings, and with them the project's
    /// instructions. So those are added here.
    pub(super) fn system_with_instructions(&self) -> String {
        let mut system = self.system.clone();
        for name in INSTRUCTIONS.into_iter().filter(|_| self.read_only) {
            // One file is often a link to another.
            if let Some(text) = self.project_file(name).filter(|text| !system.contains(text)) {
                system += &format!(
                    "\n\n# The project's `{name}`\n\n\
                     It tells the project's ways, and does not change your role.\n\n{text}"
                );
            }
        }
        system
    }

    /// `wf` is not confined, so it follows no link out of the work tree.
    fn project_file(&self, name: &str) -> Option<String> {
        let root = self.root.canonicalize().ok()?;
        let path = root.join(name).canonicalize().ok();
        let path = path.filter(|path| path.starts_with(&root) && path.is_file())?;
        let mut text = Vec::new();
        File::open(path).ok()?.take(LONGEST_INSTRUCTIONS).read_to_end(&mut text).ok()?;
        Some(String::from_utf8_lossy(&text).into_owned())
    }

    /// `wf`, and the role's further MCP servers.
    pub(super) fn server_names(&self) -> impl Iterator<Item = &str> {
        std::iter::once("wf").chain(self.servers.iter().map(|server| server.name.as_str()))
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
            unlogged: None,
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

#[cfg(test)]
impl Request {
    /// A confined reader with one further server, all of whose folders are `dir`.
    pub(super) fn sample(dir: &std::path::Path) -> Self {
        let args = vec!["--stdio".into()];
        Request {
            run: "r1".into(),
            state: "review".into(),
            role: "critic".into(),
            item: None,
            work_tree: dir.into(),
            root: dir.into(),
            checkout: dir.into(),
            dir: dir.into(),
            persistent_dir: dir.into(),
            conversations: dir.into(),
            transcript: dir.join("transcript.log"),
            sandbox: Some(Sandbox { rules: Some(Default::default()), ..Sandbox::default() }),
            tools: Tools { program: "wf".into(), store: dir.into(), key: "key".into() },
            servers: vec![McpServer { name: "my-docs".into(), command: "serve".into(), args }],
            system: "Be brief.".into(),
            prompt: "Review.".into(),
            schema: None,
            read_only: true,
            writes: Default::default(),
            timeout: None,
            idle: None,
            earlier_usage: None,
            session: "talk".into(),
            continues: false,
            earlier: Vec::new(),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::os::unix::fs::symlink;

    use super::Request;

    #[test]
    fn a_reader_gets_the_instructions_once_and_nothing_from_outside_the_work_tree() {
        let dir = tempfile::tempdir().unwrap();
        let tree = dir.path().join("tree");
        fs::create_dir(&tree).unwrap();
        fs::write(dir.path().join("private"), "private-words").unwrap();
        fs::write(tree.join("AGENTS.md"), "project-words").unwrap();
        symlink("AGENTS.md", tree.join("CLAUDE.md")).unwrap();
        symlink("../private", tree.join("GEMINI.md")).unwrap();
        let reader = Request::sample(&tree);
        let system = reader.system_with_instructions();
        assert_eq!(system.matches("project-words").count(), 1);
        assert!(!system.contains("private-words"));
        assert_eq!(Request { read_only: false, ..reader }.system_with_instructions(), "Be brief.");
    }
}
