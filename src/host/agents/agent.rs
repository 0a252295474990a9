//! The user's choice of agent.

use std::fmt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::claude::{CLAUDE, Claude};
use super::cmd::Cmd;
use super::codex::{CODEX, Codex};
use super::gemini::{GEMINI, Gemini};
use super::opencode::{OPENCODE, OpenCode};
use super::replay::Replay;
use super::vendor::VendorOptions;
use super::{AgentError, Answer, Request};
use crate::host::process::Supervisor;
use crate::shared::suggest::nearest;
use crate::shared::text::one_line;

const NAMES: [&str; 6] = ["claude", "codex", "opencode", "gemini", "cmd", "replay"];

/// Stored with a run. It is displayed as the user typed it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub(crate) enum Agent {
    Claude(Claude),
    Codex(Codex),
    #[serde(rename = "opencode")]
    OpenCode(OpenCode),
    Gemini(Gemini),
    Cmd(Cmd),
    Replay(Replay),
}

impl Agent {
    /// Relative paths in `text` are anchored to `cwd`, so that they hold wherever the run goes on.
    pub(crate) fn parse(text: &str, cwd: &Path) -> Result<Agent, AgentError> {
        let text = text.trim();
        let (name, rest) = text.split_at(text.find([':', ' ', '\t']).unwrap_or(text.len()));
        let rest = rest.strip_prefix(':');
        let incomplete = |form| Err(AgentError::Incomplete { text: text.to_owned(), form });
        match (name, rest) {
            ("claude", _) => Ok(Agent::Claude(Claude(VendorOptions::parse(text)?))),
            ("codex", _) => Ok(Agent::Codex(Codex(VendorOptions::parse(text)?))),
            ("opencode", _) => Ok(Agent::OpenCode(OpenCode(VendorOptions::parse(text)?))),
            ("gemini", _) => Ok(Agent::Gemini(Gemini(VendorOptions::parse(text)?))),
            ("cmd", line) => Cmd::parse(line.unwrap_or_default(), cwd).map(Agent::Cmd),
            ("replay", None | Some("")) => incomplete("replay:FILE"),
            ("replay", Some(file)) => Replay::new(file, cwd).map(Agent::Replay),
            _ => Err(unknown(name)),
        }
    }

    /// Finds what would stop every call, and spends nothing.
    pub(crate) async fn check(&self, supervisor: &Supervisor) -> Result<(), AgentError> {
        match self {
            Agent::Claude(_) => Claude::check(supervisor).await,
            Agent::Codex(_) => CODEX.program().map(drop),
            // Some of its models need no login.
            Agent::OpenCode(_) => OPENCODE.version(supervisor).await.map(drop),
            Agent::Gemini(_) => Gemini::check(supervisor).await,
            Agent::Cmd(cmd) => cmd.check(),
            Agent::Replay(replay) => replay.check(),
        }
    }

    /// The version of a vendor's program. Asking spends nothing.
    pub(crate) async fn version(
        &self,
        supervisor: &Supervisor,
    ) -> Result<Option<String>, AgentError> {
        let vendor = match self {
            Agent::Claude(_) => &CLAUDE,
            Agent::Codex(_) => &CODEX,
            Agent::OpenCode(_) => &OPENCODE,
            Agent::Gemini(_) => &GEMINI,
            Agent::Cmd(_) | Agent::Replay(_) => return Ok(None),
        };
        vendor.version(supervisor).await.map(Some)
    }

    /// With each file that its command line names as `map_path` has it.
    pub(crate) fn with_paths(&self, map_path: &mut dyn FnMut(&Path) -> PathBuf) -> Agent {
        match self {
            Agent::Cmd(cmd) => Agent::Cmd(cmd.with_paths(map_path)),
            other => other.clone(),
        }
    }

    pub(crate) fn is_replay(&self) -> bool {
        matches!(self, Agent::Replay(_))
    }

    /// The part of the system prompt that says how an agent reaches `wf`: by commands, if none is bound.
    pub(crate) fn tool_guide(agent: Option<&Self>, is_subtask: bool) -> String {
        super::tools::guide(
            !matches!(agent, None | Some(Agent::Cmd(_) | Agent::Replay(_))),
            is_subtask,
        )
    }

    /// `on_action` gets the agent's latest action as one line that is safe to print.
    pub(crate) async fn call(
        &self,
        request: &Request,
        supervisor: &Supervisor,
        on_action: &dyn Fn(&str),
    ) -> Answer {
        let on_action = |action: &str| match one_line(action, super::ACTION_WIDTH).as_str() {
            "" => {}
            line => on_action(line),
        };
        let answer = match self {
            Agent::Claude(claude) => claude.call(request, supervisor, &on_action).await,
            Agent::Codex(codex) => codex.call(request, supervisor, &on_action).await,
            Agent::OpenCode(opencode) => opencode.call(request, supervisor, &on_action).await,
            Agent::Gemini(gemini) => gemini.call(request, supervisor, &on_action).await,
            Agent::Cmd(cmd) => cmd.call(request, supervisor, &on_action).await.map(Answer::from),
            Agent::Replay(replay) => replay.call(request, supervisor, &on_action).await,
        };
        answer.unwrap_or_else(Answer::from)
    }
}

fn unknown(name: &str) -> AgentError {
    let hint = match nearest(name, NAMES.iter()) {
        Some(near) => format!("did you mean `{near}`?"),
        None => {
            "expected `claude`, `codex`, `opencode`, `gemini`, `cmd:PROGRAM ARG…` or `replay:FILE`"
                .to_owned()
        }
    };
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
            Agent::Claude(claude) => claude.0.fmt(f),
            Agent::Codex(codex) => codex.0.fmt(f),
            Agent::OpenCode(opencode) => opencode.0.fmt(f),
            Agent::Gemini(gemini) => gemini.0.fmt(f),
            Agent::Cmd(cmd) => cmd.fmt(f),
            Agent::Replay(replay) => replay.fmt(f),
        }
    }
}
