//! KDL and YAML, read into one spanned tree and held against a grammar.
//!
//! This layer knows the shape of a file and nothing of its meaning.

mod conform;
mod grammar;
mod kdl;
mod node;
mod write;
mod yaml;

pub(crate) use conform::conform;
pub(crate) use grammar::{Args, Group, Key, KeyKind, Layout, Operation, Shape};
pub(crate) use kdl::{Token, TokenKind, tokens};
pub(crate) use node::{Node, Prop};
pub(crate) use write::{Comments, first_difference, write};

use crate::language::diagnostic::{Code, FileId, Problem, Span};

/// How deep blocks may nest in KDL. YAML needs up to three levels for each, and gets as many.
const MAX_NESTING: usize = 16;
/// How many names, keys and values a file may hold.
const MAX_WORDS: usize = 100_000;

/// What word processors and chat programs make of `"` and `'`, in one language or another.
const CURLY_QUOTES: [char; 8] = ['“', '”', '„', '‘', '’', '‚', '«', '»'];

type Fallible<T> = Result<T, Box<Problem>>;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Language {
    Kdl,
    Yaml,
}

impl Language {
    pub fn of(file_name: &str) -> Option<Self> {
        match file_name.rsplit_once('.')?.1.to_ascii_lowercase().as_str() {
            "kdl" => Some(Self::Kdl),
            "yaml" | "yml" => Some(Self::Yaml),
            _ => None,
        }
    }

    pub fn extension(self) -> &'static str {
        if self == Self::Kdl { "kdl" } else { "yaml" }
    }

    pub fn comment_marker(self) -> &'static str {
        if self == Self::Kdl { "//" } else { "#" }
    }
}

/// Reads a file as the children of one `root` node, in which every node and key is one that the
/// grammar allows there. There is no tree if the text is too broken to go on.
pub(crate) fn parse(
    language: Language,
    file: FileId,
    text: &str,
    root: &'static Shape,
    problems: &mut Vec<Problem>,
) -> Option<Node> {
    let is_control = |(_, c): &(usize, char)| c.is_ascii_control() && !c.is_whitespace();
    if let Some((at, found)) = text.char_indices().find(is_control) {
        let message = format!("this file holds the control character {}", found.escape_unicode());
        let help =
            "remove it; colour codes pasted from a terminal, and UTF-16, are the usual causes";
        problems.push(Problem::new(Code::Syntax, Span::new(file, at..at + 1), message).help(help));
        return None;
    }
    let mut document = Node::new(root.name, Span::new(file, 0..0));
    document.children = match language {
        Language::Kdl => kdl::read(file, text, problems)?,
        Language::Yaml => yaml::read(file, text, root, problems)?,
    };
    conform(&mut document, root, problems);
    Some(document)
}

/// At the start of a value that has no real quotes, where they would be kept as a part of it.
fn curly_quotes(span: Span) -> Problem {
    let help =
        "write straight ones, `\"…\"`; if these belong to the text, put straight ones around them";
    Problem::new(Code::Syntax, span, "curly quotes do not quote a value").help(help).deferred()
}

fn too_many_words(span: Span) -> Problem {
    let message = format!("this file holds more than {MAX_WORDS} names and values");
    Problem::new(Code::Limit, span, message)
        .help("move a part into a workflow of its own, and `call` it")
}

fn too_deep(span: Span, max: usize) -> Problem {
    Problem::new(Code::Limit, span, format!("this is nested more than {max} deep"))
        .help("move the inner part into a workflow of its own, and `call` it")
}
