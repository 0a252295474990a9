//! Names and values. A bare word that KDL wants written another way is reported, and then read as
//! what was meant.

use kdl::KdlEntry;

use super::{Fallible, Scanner, Version};
use crate::language::diagnostic::{Code, Problem, Span};
use crate::language::expr::MAX_PROBLEMS;
use crate::language::syntax::{CURLY_QUOTES, MAX_WORDS, curly_quotes, too_many_words};

const KEYWORDS: [&str; 6] = ["true", "false", "null", "inf", "-inf", "nan"];
/// The crate reads each part of a decimal as an `i128`.
const MAX_DIGITS: usize = 38;

#[derive(Clone, Copy)]
pub(super) struct Word<'a> {
    pub span: Span,
    text: &'a str,
    kind: WordKind,
}

#[derive(Clone, Copy, PartialEq)]
enum WordKind {
    String,
    Identifier,
    /// A number or a keyword.
    Literal,
}

impl<'a> Scanner<'a> {
    pub(super) fn word(&mut self, expected: &str) -> Fallible<Word<'a>> {
        let start = self.at;
        self.word_count += 1;
        if self.word_count > MAX_WORDS {
            return Err(too_many_words(self.span_from(start)).into());
        }
        let is_string = self.skip_string()?;
        self.at += if is_string { 0 } else { bare_length(self.rest()) };
        let (text, span) = (&self.text[start..self.at], self.span_from(start));
        let kind = if text.is_empty() {
            return Err(self.expected(expected));
        } else if is_string {
            WordKind::String
        } else if self.is_keyword(text) || is_number(text) {
            WordKind::Literal
        } else if let Some(problem) = typo(text, span) {
            self.problems.push(problem);
            self.quote(span, text.trim_matches('\''));
            WordKind::String
        } else {
            if text.starts_with(CURLY_QUOTES) && self.problems.len() < MAX_PROBLEMS {
                self.problems.push(curly_quotes(span));
            }
            WordKind::Identifier
        };
        Ok(Word { span, text, kind })
    }

    pub(super) fn check_name(&mut self, Word { span, text, kind }: Word) {
        if kind == WordKind::Literal {
            self.problems.push(needs_quotes(text, span));
            self.quote(span, text);
        }
    }

    pub(super) fn check_value(&mut self, Word { span, text, kind }: Word) {
        match (kind, self.version) {
            (WordKind::Identifier, Version::One) => self.problems.push(needs_quotes(text, span)),
            (WordKind::Literal, _) if KEYWORDS.contains(&text) || is_long_decimal(text) => {
                self.quote(span, text);
            }
            _ => {}
        }
    }

    fn is_keyword(&self, word: &str) -> bool {
        match self.version {
            Version::One => matches!(word, "true" | "false" | "null"),
            Version::Two => word.strip_prefix('#').is_some_and(|word| KEYWORDS.contains(&word)),
        }
    }

    fn quote(&mut self, span: Span, word: &str) {
        self.patches.push((span.start..span.end, format!("\"{word}\"")));
    }
}

pub(super) fn bare_length(text: &str) -> usize {
    let ends = |(at, c): &(usize, char)| match c {
        '{' | '}' | '(' | ')' | ';' | '=' | '\\' | '"' => true,
        // In `src/**` the `/*` is part of the word: an unquoted glob is far likelier than a comment.
        '/' => match text.as_bytes()[at + 1..] {
            [b'*', b'*' | b'.', ..] => false,
            [b'/' | b'*' | b'-', ..] => true,
            _ => false,
        },
        _ => c.is_whitespace(),
    };
    text.char_indices().find(ends).map_or(text.len(), |(at, _)| at)
}

fn starts_like_number(word: &str) -> bool {
    let unsigned = word.strip_prefix(['+', '-']).unwrap_or(word);
    unsigned.strip_prefix('.').unwrap_or(unsigned).starts_with(|c: char| c.is_ascii_digit())
}

fn is_number(word: &str) -> bool {
    // The crate would take `0X1F`, and would read a comment after a `/`.
    starts_like_number(word)
        && !word.contains(['X', 'O', '/'])
        && !word.trim_start_matches(['+', '-']).starts_with("0B")
        && (is_long_decimal(word) || KdlEntry::parse(word).is_ok())
}

fn is_long_decimal(word: &str) -> bool {
    word.len() > MAX_DIGITS
        && word.contains(['.', 'e', 'E'])
        && word.replace('_', "").parse::<f64>().is_ok()
}

fn typo(word: &str, span: Span) -> Option<Problem> {
    let problem = |message: String, help| Problem::new(Code::Syntax, span, message).help(help);
    if KEYWORDS.contains(&word) {
        Some(problem(format!("KDL 2 writes `{word}` with a `#`"), format!("write `#{word}`")))
    } else if word.len() > 1 && word.starts_with('\'') && word.ends_with('\'') {
        let help = format!("write `\"{}\"`", word.trim_matches('\''));
        Some(problem("KDL has no single quotes".to_owned(), help))
    } else if word == "#" {
        Some(problem("`#` starts no comment in KDL".to_owned(), "write `//`".to_owned()))
    } else {
        let is_invalid = starts_like_number(word) || word.contains(['/', '[', ']', '#']);
        is_invalid.then(|| needs_quotes(word, span))
    }
}

fn needs_quotes(word: &str, span: Span) -> Problem {
    Problem::new(Code::Syntax, span, format!("`{word}` needs quotes"))
        .help(format!("write `\"{word}\"`"))
}
