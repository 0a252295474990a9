//! Markdown in which a workflow's own words stay text.

use std::fmt::Display;

use super::diagram::Diagram;
use super::{shorten, single_spaced};
use crate::shared::markdown::{Span, fenced, spans};

/// Mermaid refuses a diagram with more edges, or more text.
const MAX_EDGES: usize = 500;
const MAX_TEXT: usize = 50_000;

/// The most characters of a name in the opening of a page.
pub(super) const MAX_NAME: usize = 40;

/// Blocks, with a blank line between them.
#[derive(Default)]
pub(super) struct Document(pub Vec<Block>);

pub(crate) enum Block {
    Markdown(String),
    Diagram(Diagram),
    /// Markdown that is hidden until the reader asks for it.
    Folded {
        summary: &'static str,
        text: String,
    },
}

impl Block {
    /// The title of a section, and its anchor. These are the page's own words, never the workflow's.
    pub fn heading(&self) -> Option<(&str, String)> {
        let Block::Markdown(text) = self else { return None };
        let title = text.strip_prefix("## ")?;
        Some((title, title.to_lowercase().replace(' ', "-")))
    }

    fn into_markdown(self) -> String {
        match self {
            Block::Markdown(text) => text,
            Block::Folded { summary, text } => {
                format!("<details>\n<summary>{summary}</summary>\n\n{text}\n\n</details>")
            }
            Block::Diagram(diagram) => match diagram.mermaid() {
                mermaid if diagram.edges.len() > MAX_EDGES || mermaid.len() > MAX_TEXT => {
                    "This is too large for Mermaid to draw. `group=` on some states splits it."
                        .into()
                }
                mermaid => fenced(&mermaid, "mermaid"),
            },
        }
    }
}

impl Document {
    pub fn add(&mut self, block: impl Into<String>) {
        self.0.extend(Some(block.into()).filter(|block| !block.is_empty()).map(Block::Markdown));
    }

    pub fn fence(&mut self, language: &str, body: &str) {
        self.add(fenced(body, language));
    }

    pub fn fold(&mut self, summary: &'static str, text: String) {
        self.0.push(Block::Folded { summary, text });
    }

    pub fn draw(&mut self, diagram: Diagram) {
        self.0.push(Block::Diagram(diagram));
    }

    pub fn list(&mut self, items: impl IntoIterator<Item = impl Display>) {
        self.add(join(items.into_iter().map(|item| format!("- {item}")), "\n"));
    }

    /// A column in which every cell is empty is left out.
    pub fn table(&mut self, head: &[impl AsRef<str>], rows: &[Vec<String>]) {
        let used: Vec<usize> =
            (0..head.len()).filter(|at| rows.iter().any(|row| !row[*at].is_empty())).collect();
        if used.is_empty() {
            return;
        }
        let line = |cells: &[String]| {
            format!("| {} |", join(used.iter().map(|at| cells[*at].replace('|', "\\|")), " | "))
        };
        let head: Vec<String> = head.iter().map(|cell| cell.as_ref().to_owned()).collect();
        let body = join(rows.iter().map(|row| line(row)), "\n");
        self.add(format!("{}\n|{}\n{body}", line(&head), "---|".repeat(used.len())));
    }

    /// A heading, a word of introduction and a table, or nothing if there are no rows.
    pub fn section(&mut self, title: &str, intro: &str, head: &[&str], rows: Vec<Vec<String>>) {
        if !rows.is_empty() {
            self.add(format!("## {title}"));
            self.add(intro);
            self.table(head, &rows);
        }
    }

    pub fn finish(self) -> String {
        join(self.0.into_iter().map(Block::into_markdown), "\n\n") + "\n"
    }
}

pub(super) fn join(parts: impl IntoIterator<Item = String>, between: &str) -> String {
    parts.into_iter().collect::<Vec<_>>().join(between)
}

/// The lines of one cell.
pub(super) fn lines(parts: impl IntoIterator<Item = String>) -> String {
    join(parts.into_iter().filter(|part| !part.is_empty()), "<br>")
}

/// Text in which nothing is markup.
pub(super) fn text(raw: &str) -> String {
    escape(&single_spaced(raw))
}

/// A description, in which words between backticks are code and nothing else is markup.
pub(super) fn prose(raw: &str) -> String {
    let written = |span| match span {
        Span::Text(raw) => escape(raw),
        Span::Code(raw) => code(raw),
    };
    spans(&single_spaced(raw)).into_iter().map(written).collect()
}

/// A description in at most `max` characters: its first sentences, or else its first words.
pub(super) fn brief(raw: &str, max: usize) -> String {
    let whole = single_spaced(raw);
    let cut = shorten(&whole, max);
    let ends = [". ", "? "].into_iter().filter_map(|end| cut.rfind(end));
    match ends.max().filter(|end| cut != whole && *end > max / 4) {
        Some(end) => prose(&cut[..=end]),
        None => prose(&cut),
    }
}

pub(super) fn short_code(raw: &str) -> String {
    code(&shorten(raw, MAX_NAME))
}

pub(super) fn code(raw: &str) -> String {
    // Spaces within a line are kept, since they matter in a command or a default.
    let raw: String = raw.chars().map(|c| if c.is_control() { ' ' } else { c }).collect();
    if raw.is_empty() {
        "`\"\"`".into()
    } else if raw.contains('`') || raw.contains("\\|") || raw.ends_with('!') {
        format!("<code>{}</code>", escape(&raw))
    } else {
        format!("`{raw}`")
    }
}

fn escape(raw: &str) -> String {
    let mut escaped = String::new();
    for (at, c) in raw.char_indices() {
        let (before, after) = (&raw[..at], &raw[at + c.len_utf8()..]);
        let is_number = || at > 0 && before.bytes().all(|byte| byte.is_ascii_digit());
        let in_word =
            before.ends_with(char::is_alphanumeric) && after.starts_with(char::is_alphanumeric);
        let is_markup = match c {
            '\\' | '`' | '*' | '[' | ']' | '<' | '>' | '&' | '~' | '#' | '$' | '@' => true,
            '_' => !in_word,
            '-' | '+' => at == 0,
            '.' => is_number() || before.ends_with("www"),
            ')' => is_number(),
            ':' => after.starts_with("//"),
            _ => false,
        };
        // In a skill, `!` before a code span is a command that the agent's program runs.
        if c == '!' && after.is_empty() {
            escaped += "&#33;";
        } else {
            escaped.extend(is_markup.then_some('\\').into_iter().chain([c]));
        }
    }
    escaped
}
