//! Nodes back to text, in either syntax, laid out as the grammar says.

mod comments;
mod equivalence;
mod kdl;
mod layout;
mod yaml;

pub(crate) use comments::Comments;
pub(crate) use equivalence::first_difference;

use super::{Language, Node, Shape};

/// Lines are broken to fit this, where the syntax allows it.
const WIDTH: usize = 110;

/// The text of a document that conforms to `root`.
pub(crate) fn write(
    language: Language,
    document: &Node,
    root: &'static Shape,
    mut comments: Comments,
) -> String {
    let mut text = match language {
        Language::Kdl => kdl::block(document, root, "", &mut comments).to_string(),
        Language::Yaml => yaml::document(&layout::body(document, root, &mut comments)),
    };
    let last = comments.rest();
    if !last.is_empty() {
        text.push('\n');
        comments::write(&mut text, language, "", &last);
    }
    format!("{}\n", text.trim_matches('\n'))
}

/// The number that both syntaxes give this text back from.
fn integer(text: &str) -> Option<i64> {
    text.parse().ok().filter(|number: &i64| number.to_string() == text)
}

/// Whether a character would be refused, changed or overlooked if it were written as it is.
fn needs_escape(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
        || matches!(c, '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

/// Whether text can stand as indented lines, which keep no space at the end of one.
fn suits_block(text: &str) -> bool {
    text.trim().contains('\n')
        && !text.contains(|c| c != '\n' && needs_escape(c))
        && text.lines().all(|line| line == line.trim_end())
}

/// Escapes what a library has left as it is between double quotes.
fn escape_invisible(quoted: &str, escape: fn(char) -> String) -> String {
    quoted.chars().map(|c| if needs_escape(c) { escape(c) } else { c.into() }).collect()
}
