//! What the operating system lets a step see and write.
//!
//! A step starts as `wf __confine PROGRAM…`, which restricts itself and then becomes the program.

#[cfg(target_os = "linux")]
mod landlock;
#[cfg(target_os = "linux")]
mod mounts;
mod places;
mod refusal;
#[cfg(any(test, not(target_os = "linux")))]
mod seatbelt;

use std::ffi::{OsStr, OsString};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, io};

use serde::{Deserialize, Serialize};

#[cfg(target_os = "linux")]
use self::landlock as system;
pub(crate) use self::places::{LOGIN_VARIABLES, config_home, home_or, named_or, state_folder};
#[cfg(not(target_os = "linux"))]
use self::seatbelt as system;
pub(crate) use self::system::enforcement;

/// The hidden subcommand.
pub(crate) const LAUNCHER: &str = "__confine";
/// Holds the [`Sandbox`] as JSON, until the program starts.
pub(crate) const VARIABLE: &str = "WF_SANDBOX";
/// The launcher's exit code if the program never started.
pub(crate) const NOT_STARTED: u8 = 126;
const CANNOT_START: &str = "wf cannot start the program: ";
const CANNOT_CONFINE: &str = "wf cannot confine the program: ";

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Sandbox {
    pub mounts: Option<Mounts>,
    /// Without them, the step has all the person's rights.
    pub rules: Option<Rules>,
    /// Variables to change, or with `None` to withhold.
    pub env: Vec<(String, Option<String>)>,
}

/// A mount namespace in which the workspace stands at the checkout's own path.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Mounts {
    pub workspace: PathBuf,
    pub checkout: PathBuf,
    /// Where the real checkout is to be found instead, for the git objects that are borrowed from it.
    pub alias: PathBuf,
    /// Folders, from the root, through which the checkout's files show until they are changed.
    pub overlays: Vec<PathBuf>,
    /// An empty folder that the overlays need to be writable.
    pub scratch: Option<PathBuf>,
}

/// All may be read and nothing written, except as listed. The deepest path that covers a file counts.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Rules {
    pub unreadable: Vec<PathBuf>,
    pub readable: Vec<PathBuf>,
    pub writable: Vec<PathBuf>,
    pub unwritable: Vec<PathBuf>,
    /// The checkout, if the step finds the real one at that path.
    pub checkout: Option<PathBuf>,
}

impl Sandbox {
    /// The path under which the step knows a file of the workspace.
    pub fn seen(&self, path: &Path) -> PathBuf {
        let inside = |it: &Mounts| Some(it.checkout.join(path.strip_prefix(&it.workspace).ok()?));
        let seen = self.mounts.as_ref().and_then(inside);
        seen.map_or_else(|| path.to_owned(), |seen| seen.components().collect())
    }

    pub fn to_json(&self) -> io::Result<String> {
        Ok(serde_json::to_string(self)?)
    }

    /// Whether these mounts can be made here. Some systems grant a namespace, and no mount in it.
    pub fn can_mount(mounts: Mounts) -> bool {
        let attempt = || -> io::Result<bool> {
            let sandbox = Sandbox { mounts: Some(mounts), ..Sandbox::default() };
            let mut launcher = Command::new(env::current_exe()?);
            launcher.arg(LAUNCHER).env(VARIABLE, sandbox.to_json()?).stdin(Stdio::null());
            Ok(launcher.current_dir("/").output()?.status.success())
        };
        let is_off = env::var_os("WF_NAMESPACES").is_some_and(|value| value == "off");
        cfg!(target_os = "linux") && !cfg!(test) && !is_off && attempt().unwrap_or(false)
    }

    /// Why the launcher gave up, going by all that it printed on standard error.
    pub fn launch_error(stderr: &str) -> Option<io::Error> {
        let number = || stderr.trim_end().strip_suffix(')')?.rsplit(' ').next()?.parse().ok();
        match stderr.strip_prefix(CANNOT_CONFINE) {
            Some(_) => Some(io::Error::other(stderr.trim_end())),
            None => {
                stderr.strip_prefix(CANNOT_START).and(number()).map(io::Error::from_raw_os_error)
            }
        }
    }

    fn enter(&self, words: &[OsString]) -> io::Result<Option<Command>> {
        let dir = self.seen(&env::current_dir()?);
        let launcher = system::restrict(self)?;
        let mut words = launcher.iter().chain(words);
        let Some(program) = words.next() else { return Ok(None) };
        let mut command = Command::new(program);
        command.args(words).current_dir(&dir).env("PWD", &dir).env_remove(VARIABLE);
        for (name, value) in &self.env {
            match value {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
        Ok(Some(command))
    }
}

/// The launcher's `main`. It returns only if there is no program, or with the reason why none started.
pub(crate) fn launch(words: &[OsString]) -> Result<(), String> {
    let json = env::var_os(VARIABLE).unwrap_or_default();
    let sandbox = serde_json::from_slice::<Sandbox>(OsStr::as_encoded_bytes(&json));
    match sandbox.map_err(io::Error::from).and_then(|sandbox| sandbox.enter(words)) {
        Ok(Some(mut command)) => Err(format!("{CANNOT_START}{}", command.exec())),
        Ok(None) => Ok(()),
        Err(cause) => Err(format!("{CANNOT_CONFINE}{cause}")),
    }
}

impl Rules {
    pub fn may_read(&self, path: &Path) -> bool {
        let allowed = depth(&self.readable, path).max(depth(&self.writable, path));
        allowed >= depth(&self.unreadable, path)
    }

    pub fn may_write(&self, path: &Path) -> bool {
        let refused = depth(&self.unreadable, path).max(depth(&self.unwritable, path));
        depth(&self.writable, path).is_some_and(|allowed| Some(allowed) >= refused)
    }
}

/// Of the deepest of `places` that holds `path`.
fn depth(places: &[PathBuf], path: &Path) -> Option<usize> {
    places.iter().filter(|place| path.starts_with(place)).map(|it| it.iter().count()).max()
}

/// Where a path leads, as far as it exists. The system's rules are about files, not their names.
pub(crate) fn real(path: &Path) -> PathBuf {
    let resolved =
        |part: &Path| Some(part.canonicalize().ok()?.join(path.strip_prefix(part).ok()?));
    path.ancestors()
        .find_map(resolved)
        .map_or_else(|| path.to_owned(), |it| it.components().collect())
}
