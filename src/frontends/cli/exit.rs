//! How a command ends.

use std::process::ExitCode;

use serde_json::json;

use super::view::{colour_on_stderr, print_json, say};
use crate::authoring::fork::ForkError;
use crate::language::diagnostic::Diagnostics;
use crate::runtime::RunError;
use crate::runtime::store::Status;

pub(super) const HELP: &str = "Exit codes:
  0    success
  1    the run ended in failure or was cancelled, or a check found errors
  2    wrong usage, or a spec that cannot run
  3    waiting for a person
  4    interrupted, and resumable
  130  Ctrl-C";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Exit {
    Success = 0,
    Failure = 1,
    Usage = 2,
    Waiting = 3,
    Interrupted = 4,
    CtrlC = 130,
}

/// A command that could not do its work.
#[derive(Debug)]
pub(super) struct Failure {
    pub exit: Exit,
    pub message: String,
    pub diagnostics: Diagnostics,
}

impl Exit {
    pub fn failing_if(has_failed: bool) -> Self {
        if has_failed { Exit::Failure } else { Exit::Success }
    }
}

impl Failure {
    pub fn usage(message: impl Into<String>) -> Self {
        Self { exit: Exit::Usage, message: message.into(), diagnostics: Diagnostics::default() }
    }

    /// The command was used rightly, and did not succeed.
    pub fn failed(message: impl Into<String>) -> Self {
        Self { exit: Exit::Failure, ..Self::usage(message) }
    }

    pub fn with(self, diagnostics: Diagnostics) -> Self {
        Self { diagnostics, ..self }
    }

    pub fn report(self, json: bool) -> Exit {
        let label = console::style("error:").red().bold().for_stderr();
        say(format!("{}{label} {}", self.diagnostics.render(colour_on_stderr()), self.message));
        if json {
            let diagnostics: Vec<_> = self.diagnostics.iter().collect();
            print_json(&json!({ "error": self.message, "diagnostics": diagnostics }));
        }
        self.exit
    }
}

pub(super) fn usage(error: &clap::Error, json: bool) -> Exit {
    // With its reader gone there is nobody to tell.
    let _ = error.print();
    if !error.use_stderr() {
        return Exit::Success;
    }
    if json {
        print_json(&json!({ "error": error.render().to_string(), "diagnostics": [] }));
    }
    Exit::Usage
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        ExitCode::from(exit as u8)
    }
}

impl From<Status> for Exit {
    fn from(status: Status) -> Self {
        match status {
            Status::Success => Exit::Success,
            Status::Failure | Status::Cancelled => Exit::Failure,
            Status::Waiting => Exit::Waiting,
            Status::Running | Status::Interrupted => Exit::Interrupted,
        }
    }
}

impl<E: Into<RunError>> From<E> for Failure {
    fn from(error: E) -> Self {
        let error = error.into();
        let failure = Failure::usage(error.to_string());
        match error {
            RunError::Spec(found) | RunError::Settings(found) => failure.with(found),
            RunError::Broke { .. } => Failure { exit: Exit::Interrupted, ..failure },
            _ => failure,
        }
    }
}

impl From<ForkError> for Failure {
    fn from(error: ForkError) -> Self {
        let failure = Failure::usage(error.to_string());
        match error {
            ForkError::Invalid(_, diagnostics) => failure.with(diagnostics),
            _ => failure,
        }
    }
}
