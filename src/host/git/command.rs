use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::{ErrorKind, Seek, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use super::{At, GitError, Result};
use crate::host::process::{self, Job};

/// Set when `wf` runs from a hook or an alias. They would change what git finds.
const INHERITED: &[&str] = &[
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_NAMESPACE",
    "GIT_DIFF_OPTS",
    "GIT_LITERAL_PATHSPECS",
    "GIT_GLOB_PATHSPECS",
    "GIT_NOGLOB_PATHSPECS",
    "GIT_ICASE_PATHSPECS",
];

/// Nobody sees a prompt, so whatever would ask must fail. Credential helpers and agents still answer.
pub(crate) const NO_PROMPTS: &[(&str, &str)] = &[
    ("GIT_TERMINAL_PROMPT", "0"),
    ("GIT_ASKPASS", ""),
    ("SSH_ASKPASS", "false"),
    ("SSH_ASKPASS_REQUIRE", "never"),
    ("GCM_INTERACTIVE", "never"),
    ("GIT_EDITOR", "true"),
];

/// One call of the `git` program.
pub(crate) struct Git {
    command: Command,
    dir: PathBuf,
    verb: String,
}

impl Git {
    /// Git as the user would get it in `dir`.
    pub fn new(dir: &Path) -> Git {
        let mut command = process::command("git");
        command.current_dir(dir);
        for variable in INHERITED {
            command.env_remove(variable);
        }
        #[cfg(test)]
        command
            .env("GIT_CONFIG_GLOBAL", "/dev/null")
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .env("XDG_CONFIG_HOME", "/dev/null");
        Git { command, dir: dir.to_owned(), verb: String::new() }
    }

    /// Overrides settings, each given as `key=value`. Comes before [`Git::args`].
    pub fn with(mut self, settings: &[&str]) -> Git {
        for setting in settings {
            self.command.args(["-c", setting]);
        }
        self
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Git {
        self.command.env(name, value);
        self
    }

    pub fn args(mut self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Git {
        for arg in args {
            if self.verb.is_empty() {
                self.verb = arg.as_ref().to_string_lossy().into_owned();
            }
            self.command.arg(arg);
        }
        self
    }

    /// Feeds `bytes` from a file, so that no size can fill a pipe.
    pub fn input(self, bytes: &[u8]) -> Result<Git> {
        let fill = |mut file: File| file.write_all(bytes).and(file.rewind()).map(|()| file);
        Ok(self.stdin(tempfile::tempfile().and_then(fill).at(&std::env::temp_dir())?))
    }

    pub fn stdin(mut self, file: File) -> Git {
        self.command.stdin(file);
        self
    }

    pub fn stdout(mut self, file: File) -> Git {
        self.command.stdout(file);
        self
    }

    /// The same call, for a supervisor to run. A job cannot unset a variable, so `env` does.
    pub fn job(self) -> Job {
        let (mut unset, mut set) = (Vec::<OsString>::new(), Vec::new());
        for (name, value) in self.command.get_envs() {
            match value {
                Some(value) => set.push([name, value].join(OsStr::new("="))),
                None => unset.extend(["-u".into(), name.into()]),
            }
        }
        let git = ["git".into()].into_iter().chain(self.command.get_args().map(Into::into));
        Job {
            program: "env".into(),
            args: unset.into_iter().chain(set).chain(git).collect(),
            dir: self.dir,
            keep: 1 << 20,
            ..Job::default()
        }
    }

    /// Runs it, whatever its exit code.
    pub fn output(&mut self) -> Result<Output> {
        match self.command.output() {
            Err(cause) if cause.kind() == ErrorKind::NotFound && self.dir.is_dir() => {
                Err(GitError::NotInstalled)
            }
            result => result.at(&self.dir),
        }
    }

    pub fn run(self) -> Result<Vec<u8>> {
        self.run_accepting(&[0])
    }

    /// Runs a query, for which exit code 1 means that there is no answer.
    pub fn query(self) -> Result<Vec<u8>> {
        self.run_accepting(&[0, 1])
    }

    pub fn line(self) -> Result<String> {
        Ok(line(&self.run()?))
    }

    pub fn path(self) -> Result<PathBuf> {
        let output = self.run()?;
        Ok(OsStr::from_bytes(output.strip_suffix(b"\n").unwrap_or(&output)).into())
    }

    pub fn run_accepting(mut self, codes: &[i32]) -> Result<Vec<u8>> {
        let output = self.output()?;
        if output.status.code().is_some_and(|code| codes.contains(&code)) {
            return Ok(output.stdout);
        }
        let output = format!("{} ({})", line(&output.stderr), output.status);
        Err(GitError::Failed { command: self.verb, output })
    }
}

pub(crate) fn line(output: &[u8]) -> String {
    String::from_utf8_lossy(output).trim().to_owned()
}

/// A git command in `dir`, which no inherited variable aims at another repository.
pub(crate) fn git_job(dir: &Path, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Job {
    Git::new(dir).args(args).job()
}
