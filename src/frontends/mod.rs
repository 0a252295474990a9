//! The ways in: the command line, the web page, MCP and the language server. None knows how a step is done.

pub(crate) mod cli;
mod discovery;
#[cfg(test)]
mod generated_keys;
mod lsp;
mod mcp;
mod web;

/// In bytes. Texts go on to commands as arguments or variables, of which Linux takes at most 128 KiB.
const LONGEST_TEXT: usize = 100_000;

/// Refuses a text from a web page or a chat that a command line could not have held.
fn check_text(name: &str, text: &str) -> Result<(), String> {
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

/// A diagnostic's message, with what a report for a person would draw around it.
fn full_message(message: &str, label: Option<&str>, help: Option<&str>) -> String {
    let mut text = message.to_owned();
    text.extend(label.map(|label| format!("\nhere: {label}")));
    text.extend(help.map(|help| format!("\nhelp: {help}")));
    text
}
