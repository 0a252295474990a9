//! Prints the tokens of a valid file again, line by line. Where lines break is the author's choice.

use crate::language::syntax::TokenKind::{
    BlockComment, Close, Continuation, Equals, LineBreak, LineComment, Open, Other, Semicolon,
    Slashdash,
};
use crate::language::syntax::{Token, TokenKind, tokens};

const INDENT: &str = "    ";
/// The nodes whose keys people line up in columns.
const TABULAR: &str = "row";

struct Printer<'a> {
    text: &'a str,
    out: String,
    /// How many blocks are open.
    depth: usize,
    /// Whether the last line ended in `\`.
    is_continued: bool,
    is_tabular: bool,
}

pub(super) fn print(text: &str) -> String {
    let tokens = tokens(text);
    let mut printer =
        Printer { text, out: String::new(), depth: 0, is_continued: false, is_tabular: false };
    let (mut has_gap, mut may_have_gap) = (false, false);
    for line in tokens.split(|token| token.kind == LineBreak) {
        let line = without_needless_semicolons(line, printer.is_continued);
        let (Some(first), Some(last)) = (line.first(), line.last()) else {
            has_gap = true;
            continue;
        };
        // After `\`, it is the empty line that ends the node.
        if has_gap && (printer.is_continued || may_have_gap && first.kind != Close) {
            printer.out.push('\n');
            printer.is_continued = false;
        }
        printer.line(&line);
        (has_gap, may_have_gap) = (false, last.kind != Open);
    }
    printer.out
}

fn is_comment(token: &Token) -> bool {
    matches!(token.kind, LineComment | BlockComment)
}

/// A line break or a `}` ends a node just as well.
fn without_needless_semicolons(line: &[Token], is_continued: bool) -> Vec<&Token> {
    let is_needless = |index: usize| {
        let next = line[index + 1..].iter().find(|token| !is_comment(token));
        line[index].kind == Semicolon
            && next.is_none_or(|token| token.kind == Close)
            && !(is_continued && index == 0)
    };
    line.iter().enumerate().filter(|(index, _)| !is_needless(*index)).map(|(_, it)| it).collect()
}

impl Printer<'_> {
    fn line(&mut self, line: &[&Token]) {
        let closes_first = line.first().is_some_and(|token| token.kind == Close);
        let level = match closes_first {
            true => self.depth.saturating_sub(1),
            false => self.depth + usize::from(self.is_continued),
        };
        if !self.is_continued {
            self.is_tabular =
                line.first().is_some_and(|it| &self.text[it.range.clone()] == TABULAR);
        }
        self.out += &INDENT.repeat(level);
        for (index, token) in line.iter().enumerate() {
            if let Some(before) = index.checked_sub(1) {
                self.out += &self.gap(line[before], token);
            }
            self.token(token);
        }
        self.out.push('\n');
        let last = line.iter().rfind(|token| !is_comment(token));
        self.is_continued = last.is_some_and(|token| token.kind == Continuation);
    }

    fn gap(&self, before: &Token, after: &Token) -> String {
        let written = self.text[before.range.end..after.range.start].chars().count();
        " ".repeat(match (before.kind, after.kind) {
            // A comment that touches its word could be read as a part of it.
            (_, LineComment) => written.max(1),
            (BlockComment, Equals | Semicolon) | (Equals, BlockComment) => 1,
            (Open, Close) | (_, Equals | Semicolon) => 0,
            (Equals, next) => usize::from(next == Continuation),
            (Slashdash | Other, _) | (_, Other) => written.min(1),
            (TokenKind::Word | TokenKind::String, TokenKind::Word | TokenKind::String)
                if self.is_tabular =>
            {
                written.max(1)
            }
            _ => 1,
        })
    }

    fn token(&mut self, token: &Token) {
        let written = &self.text[token.range.clone()];
        match token.kind {
            Open => self.depth += 1,
            Close => self.depth = self.depth.saturating_sub(1),
            LineComment => return self.out += written.trim_end(),
            TokenKind::String if let Some(moved) = indented(written, self.depth + 1) => {
                return self.out += &moved;
            }
            _ => {}
        }
        self.out += written;
    }
}

/// A string of several lines, moved sideways. KDL takes the indentation of its last line off each.
fn indented(string: &str, level: usize) -> Option<String> {
    let (first, rest) = string.split_once('\n')?;
    let last = rest.rsplit('\n').next()?;
    let old = &last[..last.len() - last.trim_start().len()];
    // After a `\`, blank space belongs to the escape, and so may not be where it seems to end.
    let has_escaped_space = |line: &str| !first.starts_with('#') && line.trim_end().ends_with('\\');
    let has_other_breaks =
        string.contains(['\r', '\u{b}', '\u{c}', '\u{85}', '\u{2028}', '\u{2029}']);
    if first.trim_start_matches('#') != "\"\"\""
        || has_other_breaks
        || rest.lines().any(has_escaped_space)
    {
        return None;
    }
    let new = INDENT.repeat(level);
    let moved = |line: &str| match line.trim().is_empty() {
        true => Some("\n".to_owned()),
        false => Some(format!("\n{new}{}", line.strip_prefix(old)?)),
    };
    Some(first.to_owned() + &rest.split('\n').map(moved).collect::<Option<String>>()?)
}
