//! The tokens of a text, comments included. Any text has them, however broken it is.

use std::ops::Range;

use super::space::{comment_length, is_line_break};
use super::words::bare_length;
use super::{Scanner, Version};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum TokenKind {
    Word,
    String,
    /// From a quote that opens no valid string to the end of its line.
    BrokenString,
    Equals,
    Open,
    Close,
    Semicolon,
    LineBreak,
    /// The `\` that carries a node on to the next line.
    Continuation,
    LineComment,
    BlockComment,
    Slashdash,
    /// A bracket of a type annotation.
    Other,
}

#[derive(Debug, Clone)]
pub(crate) struct Token {
    pub kind: TokenKind,
    pub range: Range<usize>,
}

pub(in crate::language::syntax::kdl) fn tokens(version: Version, text: &str) -> Vec<Token> {
    let (mut scanner, mut tokens) = (Scanner::new(version, Default::default(), text), Vec::new());
    loop {
        let rest =
            scanner.rest().trim_start_matches(|c: char| c.is_whitespace() && !is_line_break(c));
        let start = text.len() - rest.len();
        scanner.at = start;
        let Some((kind, length)) = scanner.token() else { return tokens };
        scanner.at = start + length;
        tokens.push(Token { kind, range: start..scanner.at });
    }
}

impl Scanner<'_> {
    /// The kind and the length of the token that starts here.
    fn token(&mut self) -> Option<(TokenKind, usize)> {
        let (start, rest) = (self.at, self.rest());
        let line = || rest.find(is_line_break).unwrap_or(rest.len());
        Some(match self.peek()? {
            '=' => (TokenKind::Equals, 1),
            '{' => (TokenKind::Open, 1),
            '}' => (TokenKind::Close, 1),
            ';' => (TokenKind::Semicolon, 1),
            '\\' => (TokenKind::Continuation, 1),
            '(' | ')' => (TokenKind::Other, 1),
            _ if rest.starts_with("\r\n") => (TokenKind::LineBreak, 2),
            c if is_line_break(c) => (TokenKind::LineBreak, c.len_utf8()),
            _ if rest.starts_with("//") => (TokenKind::LineComment, line()),
            _ if rest.starts_with("/-") => (TokenKind::Slashdash, 2),
            _ if rest.starts_with("/*") => {
                (TokenKind::BlockComment, comment_length(rest).unwrap_or(rest.len()))
            }
            c => match self.skip_string() {
                Ok(true) => (TokenKind::String, self.at - start),
                Ok(false) => (TokenKind::Word, bare_length(rest).max(c.len_utf8())),
                Err(_) => (TokenKind::BrokenString, line()),
            },
        })
    }
}
