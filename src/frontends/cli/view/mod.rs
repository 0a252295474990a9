//! What a person sees of a run.

mod differences;
mod keyboard;
mod lines;
mod progress;
mod question;
mod report;
mod spending;
mod why;

use std::fmt::Display;
use std::io::Write;

pub(super) use self::differences::differences;
pub(super) use lines::describe;
pub(super) use progress::TerminalProgress;
pub(super) use question::{Unanswered, ask, can_ask};
pub(super) use report::report;
pub(super) use why::why;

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
    let is_shown = |c: &char| !c.is_control() || matches!(c, '\n' | '\t');
    console::strip_ansi_codes(text).chars().filter(is_shown).collect()
}

/// The width of the terminal, or no limit where there is none.
fn width() -> usize {
    console::Term::stderr().size_checked().map_or(usize::MAX, |(_, columns)| columns.into())
}

/// Prose broken between words to fit the terminal, after `lead` and then lined up under its end.
fn wrap(lead: &str, text: &str) -> String {
    let lead_width = console::measure_text_width(lead);
    let (width, text) = (width(), plain(text));
    let hanging_indent = " ".repeat(if lead_width <= width / 2 { lead_width } else { 5 });
    let options =
        textwrap::Options::new(width).initial_indent(lead).subsequent_indent(&hanging_indent);
    let options = options.break_words(false).word_splitter(textwrap::WordSplitter::NoHyphenation);
    textwrap::fill(&text, options).trim_end().to_owned()
}

/// Those that are empty are left out.
fn paragraphs(parts: &[&str]) -> String {
    parts.iter().copied().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n")
}

pub(super) fn indent(text: &str, by: usize) -> String {
    textwrap::indent(plain(text).trim_end(), &" ".repeat(by))
}
