//! `--detach`: the command that returns, and the one that goes on.

use std::ffi::OsString;
use std::process::Stdio;

use serde_json::{Value, json};

use super::view::{TerminalProgress, print, print_json, say};
use super::{Exit, Failure, Session};
use crate::engine::machine::{Event, TaskId};
use crate::runtime::detach;
use crate::runtime::runner::Progress;
use crate::runtime::store::{Run, Status};

#[derive(Debug, clap::Args)]
pub(super) struct Detach {
    /// Return once the run is under way, and leave it working in the background
    #[arg(long)]
    pub detach: bool,
}

/// Has the command with these arguments carried out by another `wf`.
pub(super) fn start(session: &Session, args: &[OsString]) -> Result<Exit, Failure> {
    let line = detach::start(args, ".".as_ref(), Stdio::inherit())
        .map_err(|error| Failure::usage(format!("cannot start wf: {error}")))?;
    let printed: Value = serde_json::from_slice(&line)
        .map_err(|_| Failure::usage("wf ended without an answer; try again without --detach"))?;
    if session.json {
        print_json(&printed);
    }
    match (printed["id"].as_str(), serde_json::from_value::<Status>(printed["status"].clone())) {
        (Some(id), Ok(Status::Running)) => {
            if !session.json {
                print(id);
            }
            let next = format!("{} log {id} --follow", session.program);
            say(format!("The run `{id}` goes on in the background. To watch it:\n  {next}"));
            Ok(Exit::Success)
        }
        // In both cases the other `wf` has said why there is nothing to leave working.
        (_, Ok(status)) => Ok(status.into()),
        (_, Err(_)) => Ok(Exit::Usage),
    }
}

/// Watches for the `wf` that was left to itself.
pub(super) struct Detached(pub TerminalProgress);

impl Progress for Detached {
    fn under_way(&self, run: &Run) {
        console::set_colors_enabled_stderr(false);
        // Standard output is kept until the caller has its answer.
        print_json(&json!({ "id": run.id, "status": Status::Running }));
        if let Err(error) = detach::let_go(&run.dir) {
            say(format!("warning: the run's messages cannot go to its folder: {error}"));
        }
    }

    fn events(&self, events: &[Event]) {
        self.0.events(events);
    }

    fn action(&self, task: TaskId, line: &str) {
        self.0.action(task, line);
    }

    fn finished(&self, task: TaskId) {
        self.0.finished(task);
    }
}
