//! Has another `wf` carry out a request, which outlives this process and whatever started that.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::Path;
use std::process::Stdio;

use nix::unistd::{dup2_stderr, dup2_stdout};
use serde::{Deserialize, Serialize};

use super::store::Status;
use super::{Request, RunFolder};
use crate::host::process;

/// The hidden subcommand that starts `wf` again and leaves it to itself.
pub(crate) const LAUNCHER: &str = "__detach";
/// The hidden subcommand of that `wf`. It reads a [`Request`], and prints one line of JSON.
pub(crate) const DETACHED: &str = "__detached";

/// The run is under way, or has already stopped.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Accepted {
    pub id: String,
    pub status: Status,
}

/// What any command prints with `--json` when it fails.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Refusal {
    pub diagnostics: serde_json::Value,
    pub error: String,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum SubmitError {
    #[error("cannot start wf: {0}")]
    Start(#[from] io::Error),
    #[error("wf ended without an answer; try the same in a terminal, without --detach")]
    Silent,
    #[error("{}", serde_json::json!(.0))]
    Refused(Refusal),
}

/// Until the run is under way, its messages go to `stderr`. `flags` are those that every command has.
pub(crate) fn submit(
    request: &Request,
    cwd: &Path,
    flags: &[OsString],
    stderr: Stdio,
) -> Result<Accepted, SubmitError> {
    let mut command = process::wf()?;
    command.arg(LAUNCHER).args(flags).current_dir(cwd);
    let mut launcher =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(stderr).spawn()?;
    let (Some(stdin), Some(stdout)) = (launcher.stdin.take(), launcher.stdout.take()) else {
        return Err(SubmitError::Silent);
    };
    // If nothing reads it, the line below says why.
    _ = serde_json::to_writer(io::BufWriter::new(stdin), request);
    launcher.wait()?;
    let mut line = String::new();
    BufReader::new(stdout).read_line(&mut line)?;
    let refusal = |_| serde_json::from_str(&line).map_or(SubmitError::Silent, SubmitError::Refused);
    serde_json::from_str(&line).map_err(refusal)
}

pub(crate) fn launch(flags: &[OsString]) -> io::Result<()> {
    process::spawn_detached(process::wf()?.arg(DETACHED).args(flags).stdin(Stdio::inherit()))
}

/// Lets go of the caller's streams, so that nothing that reads them waits for the run.
pub(crate) fn release_streams(run: RunFolder<'_>) -> io::Result<()> {
    dup2_stderr(File::options().create(true).append(true).open(run.dir.join("detached.log"))?)?;
    Ok(dup2_stdout(File::options().write(true).open("/dev/null")?)?)
}
