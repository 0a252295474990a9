//! Why an agent cannot be used.

use std::io;
use std::path::PathBuf;

use super::vendor::Vendor;
use crate::host::process::ProcessError;

#[derive(Debug, thiserror::Error)]
pub(crate) enum AgentError {
    #[error("unknown agent `{name}`; {hint}")]
    Unknown { name: String, hint: String },
    #[error("the agent `{text}` is incomplete; write it as `{form}`")]
    Incomplete { text: String, form: &'static str },
    #[error("the agent `{text}` has an unclosed quote or ends in a backslash; quote as in a shell")]
    Quoting { text: String },
    #[error("the path {} is not UTF-8; rename it or move the agent's files", path.display())]
    NotUtf8 { path: PathBuf },
    #[error("the agent cannot run: {0}")]
    Program(#[from] ProcessError),
    #[error(
        "{} was not found: there is no `{}` on PATH; install it with `npm install -g {}`, \
         or set {} to its path",
        .0.title, .0.name, .0.npm_package, .0.variable
    )]
    Absent(&'static Vendor),
    #[error("{} does not name {}'s program: {}", .0.variable, .0.title, .1)]
    Misplaced(&'static Vendor, ProcessError),
    #[error("{} is not logged in; {}", .0.title, .0.login)]
    LoggedOut(&'static Vendor),
    #[error(
        "`{} {command}` {problem}\ncheck that {} starts, and bring it up to date",
        vendor.name, vendor.title
    )]
    Broken { vendor: &'static Vendor, command: &'static str, problem: String },
    #[error("the MCP server `{0}` cannot start: {1}")]
    NoServer(String, ProcessError),
    #[error("cannot prepare the files for {}: {}", .0.title, .1)]
    Unprepared(&'static Vendor, io::Error),
    #[error("cannot read the replay file {}: {cause}; check the path after `replay:`", path.display())]
    ReplayUnreadable { path: PathBuf, cause: io::Error },
    #[error("the replay file {} needs correcting: {problem}", path.display())]
    ReplayMalformed { path: PathBuf, problem: String },
}
