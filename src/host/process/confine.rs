//! A confined job starts as `wf __confine PROGRAM…`, which restricts itself and then becomes the program.

use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::{env, io};

use crate::host::sandbox::{self, Mounts, Sandbox};

/// The hidden subcommand.
pub(crate) const CONFINE: &str = "__confine";
/// Holds the [`Sandbox`] as JSON, until the program starts.
pub(crate) const SANDBOX_VARIABLE: &str = "WF_SANDBOX";
/// The launcher's exit code if the program never started.
pub(crate) const NOT_STARTED: u8 = 126;
const CANNOT_START: &str = "wf cannot start the program: ";
const CANNOT_CONFINE: &str = "wf cannot confine the program: ";

/// Whether these mounts can be made here. Some systems grant a namespace, and no mount in it.
pub(crate) fn can_mount(mounts: Mounts) -> bool {
    let attempt = || -> io::Result<bool> {
        let json = serde_json::to_string(&Sandbox { mounts: Some(mounts), ..Sandbox::default() })?;
        let output =
            super::wf()?.arg(CONFINE).env(SANDBOX_VARIABLE, json).current_dir("/").output();
        Ok(output?.status.success())
    };
    let is_off = env::var_os("WF_NAMESPACES").is_some_and(|value| value == "off");
    cfg!(target_os = "linux") && !cfg!(test) && !is_off && attempt().unwrap_or(false)
}

/// Why the launcher gave up, going by all that it printed on standard error.
pub(super) fn launch_error(stderr: &str) -> Option<io::Error> {
    let number = || stderr.trim_end().strip_suffix(')')?.rsplit(' ').next()?.parse().ok();
    match stderr.strip_prefix(CANNOT_CONFINE) {
        Some(_) => Some(io::Error::other(stderr.trim_end())),
        None => stderr.strip_prefix(CANNOT_START).and(number()).map(io::Error::from_raw_os_error),
    }
}

/// The launcher's `main`. It returns only if there is no program, or with the reason why none started.
pub(crate) fn exec_confined(words: &[OsString]) -> Result<(), String> {
    match enter_sandbox(words) {
        Ok(Some(mut command)) => Err(format!("{CANNOT_START}{}", command.exec())),
        Ok(None) => Ok(()),
        Err(cause) => Err(format!("{CANNOT_CONFINE}{cause}")),
    }
}

fn enter_sandbox(words: &[OsString]) -> io::Result<Option<Command>> {
    let json = env::var_os(SANDBOX_VARIABLE).unwrap_or_default();
    let sandbox: Sandbox = serde_json::from_slice(json.as_encoded_bytes())?;
    let dir = sandbox.visible_path(&env::current_dir()?);
    let prefix = sandbox::restrict(&sandbox)?;
    let mut words = prefix.iter().chain(words);
    let Some(program) = words.next() else { return Ok(None) };
    // It takes this process's place, so a git hook keeps its input and git's variables.
    let mut command = Command::new(program);
    command.args(words).current_dir(&dir).env("PWD", &dir).env_remove(SANDBOX_VARIABLE);
    for (name, value) in &sandbox.env {
        match value {
            Some(value) => command.env(name, value),
            None => command.env_remove(name),
        };
    }
    Ok(Some(command))
}
