//! Why an agent cannot be used.

use std::io;
use std::path::PathBuf;

use crate::process::ProcessError;

#[derive(Debug, thiserror::Error)]
pub(crate) enum AgentError {
    #[error("unknown agent `{name}`; {hint}")]
    Unknown { name: String, hint: String },
    #[error(
        "this version of wf has no adapter for `{name}`; \
         wrap it in a script and use `cmd:SCRIPT`, or use `claude`"
    )]
    NoAdapter { name: String },
    #[error("the agent `{text}` is incomplete; write it as `{form}`")]
    Incomplete { text: String, form: &'static str },
    #[error("the agent `{text}` has an unclosed quote or ends in a backslash; quote as in a shell")]
    Quoting { text: String },
    #[error("the path {} is not UTF-8; rename it or move the agent's files", path.display())]
    NotUtf8 { path: PathBuf },
    #[error("the agent cannot run: {0}")]
    Program(#[from] ProcessError),
    #[error(
        "Claude Code was not found: there is no `claude` on PATH; install it with \
         `npm install -g @anthropic-ai/claude-code`, or set WF_CLAUDE to its path"
    )]
    ClaudeAbsent,
    #[error("WF_CLAUDE does not name Claude Code's program: {0}")]
    ClaudeMisplaced(ProcessError),
    #[error("Claude Code is not logged in; run `claude auth login`, or set ANTHROPIC_API_KEY")]
    ClaudeLoggedOut,
    #[error(
        "`claude auth status` {problem}\n\
         check that Claude Code starts, and bring it up to date with `claude update`"
    )]
    ClaudeBroken { problem: String },
    #[error("cannot read the replay file {}: {cause}; check the path after `replay:`", path.display())]
    ReplayUnreadable { path: PathBuf, cause: io::Error },
    #[error("the replay file {} needs correcting: {problem}", path.display())]
    ReplayMalformed { path: PathBuf, problem: String },
}
