//! Turns a job into a command: what it inherits, and how it is kept off the terminal.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, io};

use nix::unistd::{AccessFlags, access};

use super::mark::Mark;
use super::{CONFINE, Job, ProcessError, SANDBOX_VARIABLE, command};
use crate::shared::text::one_line;

/// Variables that describe whatever started `wf`, and would mislead a child.
const WITHHELD: &[&str] = &[
    "WF_RUN",
    "WF_STATE",
    "WF_ROLE",
    "WF_ITEM",
    "WF_SCHEMA",
    "WF_OUTPUT",
    "WF_STORE",
    "WF_KEY",
    "WF_CRASH_AT",
    "CLAUDECODE",
    "CLAUDE_PID",
    "CLAUDE_CODE_CHILD_NOTES_DIR",
    "CLAUDE_CODE_CHILD_SESSION",
    "CLAUDE_CODE_ENTRYPOINT",
    "CLAUDE_CODE_MESSAGING_SOCKET",
    "CLAUDE_CODE_MESSAGING_TOKEN",
    "CLAUDE_CODE_SESSION_ATTENDED",
    "CLAUDE_CODE_SESSION_ID",
    "CLAUDE_CODE_SSE_PORT",
];

/// A child in a background process group would be stopped for good if it read the terminal. The
/// standard library cannot start a session, so where there is a terminal a launcher does.
pub(super) enum Launcher {
    /// There is no terminal, and a process group is enough.
    Direct,
    /// The `setsid` program.
    Session(PathBuf),
    /// With the stop signals ignored, reading the terminal fails instead.
    IgnoreStopSignals,
}

impl Launcher {
    pub(super) fn choose() -> Self {
        if File::open("/dev/tty").is_err() {
            return Self::Direct;
        }
        find_program("setsid".as_ref(), Path::new("/"))
            .map_or(Self::IgnoreStopSignals, Self::Session)
    }

    /// The child leads a process group of its own, whichever way it is launched.
    pub(super) fn command(&self, job: &Job, mark: &Mark) -> Result<Command, ProcessError> {
        let wf = || match env::current_exe() {
            // After an upgrade, Linux gives the old file's name with " (deleted)" added.
            Ok(path) if !path.exists() => Err(ProcessError::Replaced),
            found => found.map_err(|cause| ProcessError::new(job, cause)),
        };
        let program = || if job.sandbox.is_some() { wf() } else { locate(job) };
        let mut command = match self {
            Self::Direct if job.sandbox.is_none() => command(anchored(&job.program, &job.dir)),
            Self::Direct => command(wf()?),
            Self::Session(setsid) => command(setsid),
            Self::IgnoreStopSignals => command("/bin/sh"),
        };
        match self {
            Self::Direct => command.process_group(0),
            Self::Session(_) => command.arg(program()?),
            Self::IgnoreStopSignals => {
                let script = r#"trap '' TTIN TTOU; exec "$@""#;
                command.args(["-c", script, "sh"]).arg(program()?).process_group(0)
            }
        };
        if let Some(sandbox) = &job.sandbox {
            let mut sandbox = sandbox.clone();
            sandbox.env.retain(|(name, _)| job.env.iter().all(|(own, _)| own != name));
            let json = serde_json::to_string(&sandbox)
                .map_err(|cause| ProcessError::new(job, cause.into()))?;
            command.arg(CONFINE).arg(&job.program).env(SANDBOX_VARIABLE, json);
        }
        for name in WITHHELD {
            command.env_remove(name);
        }
        if job.dir.is_absolute() {
            command.env("PWD", &job.dir);
        }
        command
            .args(&job.args)
            .current_dir(&job.dir)
            .envs(job.env.iter().map(|(name, value)| (name, value)))
            .stdin(if job.stdin.is_some() { Stdio::piped() } else { Stdio::null() })
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        mark.apply_to(&mut command);
        Ok(command)
    }
}

/// A launcher would report a missing program as an exit code, so it is looked up first.
fn locate(job: &Job) -> Result<PathBuf, ProcessError> {
    let own = job.env.iter().rfind(|(name, _)| name == "PATH").map(|(_, value)| value.into());
    search(&job.program, &job.dir, own.or_else(|| env::var_os("PATH")))
        .map_err(|cause| ProcessError::new(job, cause))
}

/// The file that would run as `program` in `dir`.
pub(crate) fn find_program(program: &OsStr, dir: &Path) -> Result<PathBuf, ProcessError> {
    search(program, dir, env::var_os("PATH")).map_err(|cause| {
        let program = one_line(&program.to_string_lossy(), 300);
        match cause.kind() {
            io::ErrorKind::PermissionDenied => ProcessError::NotExecutable { program },
            _ => ProcessError::NotFound { program },
        }
    })
}

fn search(program: &OsStr, dir: &Path, path: Option<OsString>) -> io::Result<PathBuf> {
    let candidates = if has_slash(program) {
        vec![dir.join(program)]
    } else {
        let path = path.unwrap_or_else(|| "/usr/bin:/bin".into());
        env::split_paths(&path).map(|folder| dir.join(folder).join(program)).collect()
    };
    let mut problem = io::ErrorKind::NotFound;
    for file in candidates.into_iter().filter(|file| file.is_file()) {
        if access(&file, AccessFlags::X_OK).is_ok() {
            return std::path::absolute(file);
        }
        problem = io::ErrorKind::PermissionDenied;
    }
    Err(problem.into())
}

/// Platforms disagree on whether a relative program is found before or after changing folder.
fn anchored(program: &OsStr, dir: &Path) -> PathBuf {
    if has_slash(program) && dir.is_absolute() { dir.join(program) } else { program.into() }
}

fn has_slash(program: &OsStr) -> bool {
    program.as_encoded_bytes().contains(&b'/')
}
