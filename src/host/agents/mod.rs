//! The programs that play a role, behind one interface.
//!
//! A back end passes a request on and reports what came back. Checking the answer, retrying and
//! enforcing write scopes are the runner's work.

mod acp;
mod actions;
mod agent;
mod answer;
mod claude;
mod cmd;
mod codex;
mod empty_project;
mod error;
mod gemini;
mod home;
mod opencode;
mod prompted_json;
mod replay;
mod request;
pub(crate) mod tools;
mod transcript;
mod vendor;

pub(crate) use agent::Agent;
pub(crate) use answer::{Answer, Ending};
pub(crate) use error::AgentError;
use request::Call;
pub(crate) use request::{CallSite, McpServer, Request};
pub(crate) use tools::Tools;
pub(crate) use transcript::{TranscriptEntry, parse_transcript};

/// The most that an agent's answer may hold, in bytes.
const OUTPUT_LIMIT: usize = 32 << 20;
/// The most characters in the line that shows an agent's latest action.
const ACTION_WIDTH: usize = 200;

#[cfg(test)]
mod tests;
