//! Nodes back to text, in either syntax, laid out as the grammar says.

mod comments;
mod kdl;
mod layout;
mod meaning;
mod yaml;

pub(crate) use comments::Comments;
pub(crate) use meaning::first_difference;

use super::{Group, Language, Node, Shape};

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
        Language::Kdl => kdl::document(document, root, &mut comments),
        Language::Yaml => yaml::document(&layout::body(document, root, &mut comments)),
    };
    let last = comments.rest();
    if !last.is_empty() {
        text.push('\n');
        comments::write(&mut text, language, "", &last);
    }
    format!("{}\n", text.trim_matches('\n'))
}

/// Where the grammar has a child of this parent.
fn place(parent: &Shape, child: &Node) -> Option<(&'static Group, &'static Shape)> {
    parent.groups.iter().find_map(|group| {
        Some((group, *group.shapes.iter().find(|shape| shape.name == child.kind())?))
    })
}

/// Whether both syntaxes give this text back from a number that is written so.
fn is_integer(text: &str) -> bool {
    text.parse::<i64>().is_ok_and(|number| number.to_string() == text)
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

/// Text in double quotes. Only the escape for a code point differs between the syntaxes.
fn quoted(text: &str, code_point: fn(char) -> String) -> String {
    let escape = |c: char| match c {
        '"' | '\\' | '\n' | '\r' | '\t' => c.escape_default().to_string(),
        c if needs_escape(c) => code_point(c),
        c => c.to_string(),
    };
    format!("\"{}\"", text.chars().map(escape).collect::<String>())
}
