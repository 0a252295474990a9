//! Limits and error messages, in a pass before the `kdl` crate sees the text.
//!
//! The crate cannot be given a broken file: it recovers by recursion, once for each stray
//! character, and takes the rest of a bad string for nodes. What it would refuse or choke on in a
//! file that can be read is patched: KDL 1, typos whose meaning is plain, `/* */` and `/-`.

mod punctuation;
mod space;
mod strings;
mod tokens;
mod words;

pub(super) use self::tokens::tokens;
pub(crate) use self::tokens::{Token, TokenKind};
use super::patches::Patch;
use crate::language::diagnostic::{Code, FileId, Problem, Span};
use crate::language::syntax::Fallible;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Version {
    One,
    Two,
}

struct Scanner<'a> {
    file: FileId,
    text: &'a str,
    version: Version,
    at: usize,
    word_count: usize,
    patches: Vec<Patch>,
    problems: Vec<Problem>,
}

/// The patches that make the text KDL 2, unless it is too broken, and its errors.
pub(super) fn precheck(
    version: Version,
    file: FileId,
    text: &str,
) -> (Option<Vec<Patch>>, Vec<Problem>) {
    let mut scanner = Scanner::new(version, file, text);
    let fatal = scanner.check_characters().and_then(|()| scanner.check_punctuation()).err();
    let patches = fatal.is_none().then_some(scanner.patches);
    scanner.problems.extend(fatal.map(|problem| *problem));
    (patches, scanner.problems)
}

impl<'a> Scanner<'a> {
    fn new(version: Version, file: FileId, text: &'a str) -> Self {
        let (patches, problems) = (Vec::new(), Vec::new());
        Self { file, text, version, at: 0, word_count: 0, patches, problems }
    }

    fn check_characters(&self) -> Fallible<()> {
        let is_invisible = |(_, c): &(usize, char)| {
            matches!(c, '\u{200e}' | '\u{200f}' | '\u{feff}')
                || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
        };
        let Some((at, found)) = self.text.char_indices().find(is_invisible) else { return Ok(()) };
        let escape = found.escape_unicode();
        let problem = self.error(at, format!("KDL forbids the invisible character {escape}"));
        Err(problem.help(format!("remove it, or in a string write `{escape}`")).into())
    }

    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn peek(&self) -> Option<char> {
        self.rest().chars().next()
    }

    fn eat(&mut self, token: &str) -> bool {
        let found = self.rest().starts_with(token);
        self.at += if found { token.len() } else { 0 };
        found
    }

    fn span_from(&self, start: usize) -> Span {
        Span::new(self.file, start..self.at)
    }

    fn hide_from(&mut self, start: Option<usize>) {
        self.patches.extend(start.map(|start| (start..self.at, " ".to_owned())));
    }

    fn error(&self, at: usize, message: impl Into<String>) -> Problem {
        let end = self.text.ceil_char_boundary(at + 1);
        Problem::new(Code::Syntax, Span::new(self.file, at..end), message)
    }

    fn unclosed(&self, at: usize, what: &str) -> Box<Problem> {
        self.error(at, format!("this {what} is never closed")).into()
    }

    fn expected(&self, what: &str) -> Box<Problem> {
        Box::new(self.error(self.at, format!("not valid KDL: expected {what}")).help(
            "a node is `name \"argument\" key=\"value\" { children }`, and ends at a line break or `;`",
        ))
    }
}
