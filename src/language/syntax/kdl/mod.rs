//! KDL text to nodes, in one pass. The `kdl` crate takes many times as long as all the rest of a
//! validation, and has no limits, so it serves only as the oracle of the tests.

mod nodes;
mod space;
mod strings;
#[cfg(test)]
mod tests;
mod words;

use super::Node;
use crate::language::diagnostic::{Code, FileId, Problem, Span};

type Fallible<T> = Result<T, Box<Problem>>;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Version {
    One,
    Two,
}

struct Reader<'a> {
    file: FileId,
    text: &'a str,
    version: Version,
    at: usize,
    words: usize,
    /// Mistakes whose meaning is plain, so that reading goes on.
    slips: Vec<Problem>,
}

pub(super) fn read(file: FileId, text: &str, problems: &mut Vec<Problem>) -> Option<Vec<Node>> {
    let (nodes, mistakes) = read_as(Version::Two, file, text);
    if let Some(first) = mistakes.first()
        && let (Some(nodes), none) = read_as(Version::One, file, text)
        && none.is_empty()
    {
        problems.push(Problem::new(Code::OldSyntax, first.span, "this file is KDL 1").help(
            "KDL 2 writes `#true`, `#false`, `#null`, `#\"raw\"#`, and `\"\"\"` around several lines",
        ));
        return Some(nodes);
    }
    problems.extend(mistakes);
    nodes
}

fn read_as(version: Version, file: FileId, text: &str) -> (Option<Vec<Node>>, Vec<Problem>) {
    let mut reader = Reader { file, text, version, at: 0, words: 0, slips: Vec::new() };
    let nodes = reader.document().map_err(|problem| reader.slips.push(*problem));
    (nodes.ok(), reader.slips)
}

impl<'a> Reader<'a> {
    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn peek(&self) -> Option<char> {
        self.rest().chars().next()
    }

    fn eat(&mut self, mark: &str) -> bool {
        let found = self.rest().starts_with(mark);
        self.at += if found { mark.len() } else { 0 };
        found
    }

    fn since(&self, start: usize) -> Span {
        Span::new(self.file, start..self.at)
    }

    /// A mistake at the character that starts at `at`.
    fn mistake(&self, at: usize, message: impl Into<String>) -> Problem {
        let end = self.text.ceil_char_boundary(at + 1);
        Problem::new(Code::Syntax, Span::new(self.file, at..end), message)
    }

    fn unclosed(&self, at: usize, what: &str) -> Problem {
        self.mistake(at, format!("this {what} is never closed"))
    }

    fn expected(&self, what: &str) -> Problem {
        self.mistake(self.at, format!("not valid KDL: expected {what}")).help(
            "a node is `name \"argument\" key=\"value\" { children }`, and ends at a line break or `;`",
        )
    }
}
