//! Starts `wf` again, so that it outlives this process and whatever started that.

use std::env;
use std::ffi::OsString;
use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};

use nix::unistd::{dup2_stderr, dup2_stdout, setsid};

/// The hidden subcommand that starts `wf` again and leaves it to itself.
pub(crate) const LAUNCHER: &str = "__detach";
/// Stands before the arguments of the `wf` that is left to itself.
pub(crate) const DETACHED: &str = "__detached";

/// Returns the one line of JSON that the command prints when its run is under way, or is refused.
/// Until then its messages go to `stderr`.
pub(crate) fn start(args: &[OsString], cwd: &Path, stderr: Stdio) -> io::Result<Vec<u8>> {
    let mut command = Command::new(env::current_exe()?);
    command.arg(LAUNCHER).args(args).current_dir(cwd);
    let mut launcher =
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(stderr).spawn()?;
    let stdout = launcher.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?;
    launcher.wait()?;
    let mut line = Vec::new();
    BufReader::new(stdout).read_until(b'\n', &mut line)?;
    Ok(line)
}

/// The new process is in a session of its own, and has no parent once this one has gone. So neither
/// a closed terminal nor a client that ends all its descendants reaches it.
pub(crate) fn launch(args: &[OsString]) -> io::Result<()> {
    setsid()?;
    Command::new(env::current_exe()?).arg(DETACHED).args(args).spawn().map(drop)
}

/// Lets go of the caller's streams, so that nothing that reads them waits for the run.
pub(crate) fn let_go(run_dir: &Path) -> io::Result<()> {
    dup2_stderr(File::options().create(true).append(true).open(run_dir.join("detached.log"))?)?;
    Ok(dup2_stdout(File::options().write(true).open("/dev/null")?)?)
}
