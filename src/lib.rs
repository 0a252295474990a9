//! An interpreter for coding-agent processes.
//!
//! [`validate`] checks a workflow file, and [`main`] is the `wf` command.

mod authoring;
mod engine;
mod frontends;
mod host;
mod language;
mod runtime;
mod shared;

use std::path::Path;

use language::{check, spec};

pub use frontends::cli::main;
pub use language::diagnostic::{Code, Diagnostic, Diagnostics, Related, Severity};

/// For the program `wf-temporal` of the same version, and for nothing else.
#[doc(hidden)]
pub mod remote {
    pub use crate::runtime::remote::{
        Action, Call, Checkpoint, Errand, Finished, Message, Opening, Output, Pool, Position,
        RELEASE, Reference, Replies, Report, RunMachine, RunRef, Step, StepEnd, Worker,
    };
}

/// Checks the workflow in a `.kdl` or `.yaml` file, and the files that it names.
///
/// ```
/// let found = wf::validate("no-such-workflow.kdl");
/// assert_eq!(found.iter().next().map(|diagnostic| diagnostic.code), Some(wf::Code::MissingFile));
/// ```
pub fn validate(file: impl AsRef<Path>) -> Diagnostics {
    check::check(&file.as_ref().to_string_lossy(), spec::Files::Disk(Path::new("."))).1
}
