//! The user's choice of agent.

use std::fmt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::actions::Actions;
use super::cmd::Cmd;
use super::replay::Replay;
use super::vendor::VendorOptions;
use super::{AgentError, Answer, Call, Request, acp, claude, codex, gemini, opencode, tools};
use crate::host::process::Supervisor;
use crate::shared::suggest::nearest;
use crate::shared::text::one_line;

const NAMES: [&str; 7] = ["claude", "codex", "opencode", "gemini", "acp", "cmd", "replay"];

/// Stored with a run. It is displayed as the user typed it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub(crate) enum Agent {
    Claude(VendorOptions),
    Codex(VendorOptions),
    #[serde(rename = "opencode")]
    OpenCode(VendorOptions),
    Gemini(VendorOptions),
    Acp(Cmd),
    Cmd(Cmd),
    Replay(Replay),
}

impl Agent {
    /// Relative paths in `text` are anchored to `cwd`, so that they hold wherever the run goes on.
    pub fn parse(text: &str, cwd: &Path) -> Result<Agent, AgentError> {
        let text = text.trim();
        let (name, rest) = text.split_at(text.find([':', ' ', '\t']).unwrap_or(text.len()));
        let rest = rest.strip_prefix(':');
        let incomplete = |form| Err(AgentError::Incomplete { text: text.to_owned(), form });
        match (name, rest) {
            ("claude", _) => VendorOptions::parse(text).map(Agent::Claude),
            ("codex", _) => VendorOptions::parse(text).map(Agent::Codex),
            ("opencode", _) => VendorOptions::parse(text).map(Agent::OpenCode),
            ("gemini", _) => VendorOptions::parse(text).map(Agent::Gemini),
            ("acp", line) => acp::parse(line.unwrap_or_default(), cwd).map(Agent::Acp),
            ("cmd", line) => Cmd::parse(line.unwrap_or_default(), cwd).map(Agent::Cmd),
            ("replay", None | Some("")) => incomplete("replay:FILE"),
            ("replay", Some(file)) => Replay::new(file, cwd).map(Agent::Replay),
            _ => Err(unknown(name)),
        }
    }

    /// Finds what would stop every call, and spends nothing.
    pub async fn check(&self, supervisor: &Supervisor) -> Result<(), AgentError> {
        match self {
            Agent::Claude(_) => claude::check(supervisor).await,
            Agent::Codex(_) => codex::CODEX.program().map(drop),
            // Some of its models need no login.
            Agent::OpenCode(_) => opencode::OPENCODE.version(supervisor).await.map(drop),
            Agent::Gemini(_) => gemini::check(supervisor).await,
            Agent::Acp(cmd) | Agent::Cmd(cmd) => cmd.check(),
            Agent::Replay(replay) => replay.check(),
        }
    }

    /// The version of a vendor's program. Asking spends nothing.
    pub async fn version(&self, supervisor: &Supervisor) -> Result<Option<String>, AgentError> {
        let vendor = match self {
            Agent::Claude(_) => &claude::CLAUDE,
            Agent::Codex(_) => &codex::CODEX,
            Agent::OpenCode(_) => &opencode::OPENCODE,
            Agent::Gemini(_) => &gemini::GEMINI,
            Agent::Acp(_) | Agent::Cmd(_) | Agent::Replay(_) => return Ok(None),
        };
        vendor.version(supervisor).await.map(Some)
    }

    /// With each file that its command line names as `map_path` has it.
    pub fn with_paths(&self, map_path: &mut dyn FnMut(&Path) -> PathBuf) -> Agent {
        match self {
            Agent::Acp(cmd) => Agent::Acp(cmd.with_paths(map_path)),
            Agent::Cmd(cmd) => Agent::Cmd(cmd.with_paths(map_path)),
            other => other.clone(),
        }
    }

    pub fn is_replay(&self) -> bool {
        matches!(self, Agent::Replay(_))
    }

    /// The part of the system prompt that says how an agent reaches `wf`: by commands, if none is bound.
    pub fn tool_guide(agent: Option<&Self>, is_subtask: bool) -> String {
        let has_mcp = !matches!(agent, None | Some(Agent::Cmd(_) | Agent::Replay(_)));
        tools::guide(has_mcp, is_subtask)
    }

    /// `on_action` gets the agent's latest action as one line that is safe to print.
    pub async fn call(
        &self,
        request: &Request,
        supervisor: &Supervisor,
        on_action: &dyn Fn(&str),
    ) -> Answer {
        let on_action = |action: &str| match one_line(action, super::ACTION_WIDTH).as_str() {
            "" => {}
            line => on_action(line),
        };
        let actions = Actions { work_tree: &request.work_tree, show: &on_action };
        let call = &Call { request, supervisor, actions };
        let answer = match self {
            Agent::Claude(options) => claude::call(options, call).await,
            Agent::Codex(options) => codex::call(options, call).await,
            Agent::OpenCode(options) => opencode::call(options, call).await,
            Agent::Gemini(options) => gemini::call(options, call).await,
            Agent::Acp(cmd) => acp::call(cmd, call).await,
            Agent::Cmd(cmd) => cmd.call(call).await,
            Agent::Replay(replay) => replay.call(call).await,
        };
        answer.unwrap_or_else(Answer::from)
    }
}

fn unknown(name: &str) -> AgentError {
    let all = "expected `claude`, `codex`, `opencode`, `gemini`, `acp:PROGRAM ARG…`, \
               `cmd:PROGRAM ARG…` or `replay:FILE`";
    let hint =
        nearest(name, NAMES.iter()).map_or(all.into(), |near| format!("did you mean `{near}`?"));
    AgentError::Unknown { name: one_line(name, 100), hint }
}

/// `path` as seen from `cwd`, as text that can be stored.
pub(super) fn anchor(path: &str, cwd: &Path) -> Result<String, AgentError> {
    let joined = cwd.join(path);
    let whole = std::path::absolute(&joined).unwrap_or(joined);
    whole.into_os_string().into_string().map_err(|path| AgentError::NotUtf8 { path: path.into() })
}

impl fmt::Display for Agent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Agent::Claude(options) | Agent::Codex(options) => f.write_str(&options.typed),
            Agent::OpenCode(options) | Agent::Gemini(options) => f.write_str(&options.typed),
            Agent::Acp(cmd) => write!(f, "acp:{}", cmd.typed),
            Agent::Cmd(cmd) => write!(f, "cmd:{}", cmd.typed),
            Agent::Replay(replay) => write!(f, "replay:{}", replay.typed),
        }
    }
}
