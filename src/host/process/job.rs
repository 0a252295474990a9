//! A program to run, and what came of it.

use std::ffi::OsString;
use std::fmt;
use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;
use std::process::ExitStatus;
use std::time::Duration;

use nix::sys::signal::Signal;

use crate::host::sandbox::Sandbox;
use crate::shared::text::tail;

#[derive(Clone, Debug, Default)]
pub(crate) struct Job {
    /// Looked up on `PATH`, or from `dir` if it has a slash.
    pub program: OsString,
    pub args: Vec<OsString>,
    pub dir: PathBuf,
    /// Added to what the child inherits.
    pub env: Vec<(String, String)>,
    /// `None` is `/dev/null`.
    pub stdin: Option<Vec<u8>>,
    pub timeout: Option<Duration>,
    /// How long the child may print nothing, on either stream.
    pub idle: Option<Duration>,
    /// Gets both streams as they come, up to a cap. Made only if there is output.
    pub log: Option<PathBuf>,
    /// The lines of its standard output that start like this are left out of the log.
    pub unlogged: Option<&'static str>,
    /// How many bytes of each stream to hold.
    pub keep: usize,
    pub sandbox: Option<Sandbox>,
}

#[derive(Clone, Debug)]
pub(crate) struct Finished {
    pub exit: Exit,
    pub stdout: Captured,
    pub stderr: Captured,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Captured {
    /// Lossy UTF-8. Only the end of the stream, if `cut`.
    pub text: String,
    pub cut: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Exit {
    Code(i32),
    Signal(i32),
    TimedOut,
    /// Ended for printing nothing for too long.
    Silent,
}

impl Finished {
    /// If it failed on a path that the sandbox refuses, says so on its standard error. Gives those words.
    pub fn add_sandbox_advice(&mut self, sandbox: &Sandbox) -> String {
        let output = || [&self.stdout, &self.stderr].map(|it| tail(&it.text, 16_000)).join("\n");
        let advice = (self.exit != Exit::Code(0)).then(|| sandbox.advice(&output())).flatten();
        let advice = advice.map(|advice| format!("\n{advice}\n")).unwrap_or_default();
        self.stderr.text += &advice;
        advice
    }
}

impl From<ExitStatus> for Exit {
    fn from(status: ExitStatus) -> Self {
        status.code().map_or_else(|| Exit::Signal(status.signal().unwrap_or_default()), Exit::Code)
    }
}

/// Completes a sentence that starts with the program's name.
impl fmt::Display for Exit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Exit::Code(code) => write!(f, "exited with code {code}"),
            Exit::Signal(number) => match Signal::try_from(number) {
                Ok(signal) => write!(f, "was ended by {signal}"),
                Err(_) => write!(f, "was ended by signal {number}"),
            },
            Exit::TimedOut => f.write_str("timed out"),
            Exit::Silent => f.write_str("went silent"),
        }
    }
}
