//! An interpreter for coding-agent processes.
//!
//! [`validate`] checks a workflow file, and [`main`] is the `wf` command.

mod agents;
mod brief;
mod bundled;
mod check;
mod cli;
mod compare;
mod config;
mod cut;
mod detach;
mod diagnostic;
mod docs;
mod expr;
mod forge;
mod fork;
mod git;
mod glob;
mod machine;
mod mcp;
mod notify;
mod process;
mod runner;
mod sandbox;
mod scenario;
mod secrets;
mod shell;
mod spec;
mod spending;
mod store;
mod subcommand;
mod syntax;
mod timeline;
mod web;

use std::path::Path;

pub use cli::main;
pub use diagnostic::{Code, Diagnostic, Diagnostics, Related, Severity};

/// Checks the workflow in a `.kdl` or `.yaml` file, and the files that it names.
///
/// ```
/// let found = wf::validate("no-such-workflow.kdl");
/// assert_eq!(found.iter().next().map(|diagnostic| diagnostic.code), Some(wf::Code::MissingFile));
/// ```
pub fn validate(file: impl AsRef<Path>) -> Diagnostics {
    check::check(&file.as_ref().to_string_lossy(), spec::Files::Disk(Path::new("."))).1
}
