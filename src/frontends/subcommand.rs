//! `wf`'s own commands, for a server that carries them out for someone else.

use std::ffi::OsString;
use std::path::Path;
use std::process::{Command, Stdio};
use std::{env, io};

use serde_json::{Map, Value};

/// In bytes. A text travels as one argument, of which Linux takes at most 128 KiB.
const LONGEST_TEXT: usize = 100_000;

type Object = Map<String, Value>;

#[derive(Debug, thiserror::Error)]
pub(crate) enum Failed {
    #[error("cannot start wf: {0}")]
    Start(#[from] io::Error),
    #[error("wf ended without an answer; try the same command in a terminal")]
    Silent,
    /// With the `error` and the diagnostics that the command printed.
    #[error("{0}")]
    Refused(Value),
}

/// What the command prints with `--json`.
pub(crate) fn call(cwd: &Path, args: &[&str]) -> Result<Object, Failed> {
    let mut wf = Command::new(env::current_exe()?);
    answer(&wf.arg("--json").args(args).current_dir(cwd).stdin(Stdio::null()).output()?.stdout)
}

/// The same for a command that moves a run on, which is left to do so once it is under way.
pub(crate) fn start(cwd: &Path, args: &[String]) -> Result<Object, Failed> {
    let args: Vec<OsString> = args.iter().map(Into::into).collect();
    answer(&crate::runtime::detach::start(&args, cwd, Stdio::null())?)
}

fn answer(printed: &[u8]) -> Result<Object, Failed> {
    let object: Object = serde_json::from_slice(printed).map_err(|_| Failed::Silent)?;
    if object.contains_key("error") { Err(Failed::Refused(object.into())) } else { Ok(object) }
}

/// Refuses a text that a command line could not hold.
pub(crate) fn check_text(name: &str, text: &str) -> Result<(), String> {
    if text.contains('\0') {
        Err(format!("{name} holds a NUL character; take it out"))
    } else if text.len() > LONGEST_TEXT {
        Err(format!(
            "{name} is longer than {LONGEST_TEXT} bytes; put the text in a file, and name that"
        ))
    } else {
        Ok(())
    }
}
