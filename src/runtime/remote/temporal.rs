//! Starting the program `wf-temporal`.

use std::io::{self, ErrorKind, Seek};
use std::os::unix::process::CommandExt;
use std::process::Command;

use super::{Errand, Pool, RELEASE};
use crate::host::process;
use crate::runtime::{Project, Result, RunError, person_only};

const PROGRAM: &str = "wf-temporal";

pub(super) fn ask(errand: &Errand) -> Result<Pool> {
    let run = || {
        let mut input = tempfile::tempfile()?;
        serde_json::to_writer(&input, errand)?;
        input.rewind()?;
        command("errand").stdin(input).output()
    };
    let output = run().map_err(not_started)?;
    let refusal = |_| RunError::Usage(String::from_utf8_lossy(&output.stderr).trim().into());
    serde_json::from_slice(&output.stdout).map_err(refusal)
}

/// Returns only if it fails.
pub(crate) fn become_worker(project: &Project, slots: u16) -> Result<()> {
    person_only("start a worker")?;
    project.require_remote_settings()?;
    let mut worker = command("worker");
    worker.args(["--slots", &slots.to_string(), "--wf"]).current_dir(project.root());
    Err(not_started(worker.arg(std::env::current_exe().map_err(RunError::System)?).exec()))
}

fn command(subcommand: &str) -> Command {
    let mut command = process::command(PROGRAM);
    command.args(["--release", RELEASE, subcommand]);
    command
}

fn not_started(error: io::Error) -> RunError {
    match error.kind() {
        ErrorKind::NotFound => RunError::Usage(format!(
            "remote runs need the program {PROGRAM}, which is not on PATH; install it from the \
             source of wf with `cargo install --locked --path temporal`"
        )),
        _ => RunError::Usage(format!("cannot start {PROGRAM}: {error}")),
    }
}
