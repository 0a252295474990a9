//! What a person sees of a run.

mod lines;
mod question;
mod report;
mod watcher;

use std::fmt::Display;
use std::io::Write;

pub(super) use lines::describe;
pub(super) use question::{Left, ask, can_ask};
pub(super) use report::report;
pub(super) use watcher::Watcher;

/// Data, on standard output. A reader that has gone away is no error.
pub(super) fn print(text: impl Display) {
    let _ = writeln!(std::io::stdout().lock(), "{text}");
}

pub(super) fn print_json(value: &impl serde::Serialize) {
    match serde_json::to_string(value) {
        Ok(json) => print(json),
        Err(error) => print(serde_json::json!({ "error": error.to_string() })),
    }
}

/// Progress and messages, on standard error.
pub(super) fn say(text: impl Display) {
    let _ = std::io::stderr().lock().write_all(format!("{text}\n").as_bytes());
}

pub(super) fn colour_on_stderr() -> bool {
    console::colors_enabled_stderr()
}

/// Text from an agent or a command, with nothing left in it that a terminal would obey.
pub(super) fn plain(text: &str) -> String {
    console::strip_ansi_codes(text)
        .chars()
        .filter(|c| !c.is_control() || matches!(c, '\n' | '\t'))
        .collect()
}

fn indent(text: &str, by: usize) -> String {
    textwrap::indent(plain(text).trim_end(), &" ".repeat(by))
}
