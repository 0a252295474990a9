//! Names and values. A bare word that KDL wants written another way is reported, and then read as
//! what was meant.

use super::{Fallible, Reader, Version};
use crate::language::diagnostic::{Code, Problem, Span, Spanned, Text};
use crate::language::syntax::{MOST_WORDS, too_many_words};

const KEYWORDS: [&str; 6] = ["true", "false", "null", "inf", "-inf", "nan"];

pub(super) struct Word {
    value: String,
    span: Span,
    form: Form,
}

#[derive(PartialEq)]
enum Form {
    Quoted,
    Identifier,
    /// A number or a keyword.
    Literal,
    Slip,
}

impl Reader<'_> {
    pub(super) fn word(&mut self, wanted: &str) -> Fallible<Word> {
        let start = self.at;
        self.words += 1;
        if self.words > MOST_WORDS {
            return Err(too_many_words(self.since(start)).into());
        }
        if let Some(value) = self.string()? {
            return Ok(Word { value, span: self.since(start), form: Form::Quoted });
        }
        let written = bare(self.rest());
        if written.is_empty() {
            return Err(self.expected(wanted).into());
        }
        self.at += written.len();
        let span = self.since(start);
        let (value, form) = if let Some(value) = self.literal(written) {
            (value, Form::Literal)
        } else if let Some(slip) = slip(written, span) {
            self.slips.push(slip);
            (written.trim_matches('\'').to_owned(), Form::Slip)
        } else {
            (written.to_owned(), Form::Identifier)
        };
        Ok(Word { value, span, form })
    }

    pub(super) fn name(&mut self, word: Word) -> Spanned<String> {
        if word.form == Form::Literal {
            self.slips.push(needs_quotes(&self.text[word.span.start..word.span.end], word.span));
        }
        Spanned::new(word.value, word.span)
    }

    pub(super) fn value(&mut self, word: Word) -> Text {
        let written = &self.text[word.span.start..word.span.end];
        if word.form == Form::Identifier && self.version == Version::One {
            self.slips.push(needs_quotes(written, word.span));
        }
        Text::decoded(word.value, written, word.span)
    }

    fn literal(&self, word: &str) -> Option<String> {
        match (self.version, word) {
            (Version::One, "true" | "false" | "null") => Some(word.to_owned()),
            (Version::Two, "#true" | "#false" | "#null") => Some(word[1..].to_owned()),
            (Version::Two, "#inf" | "#-inf" | "#nan") => Some(word.to_owned()),
            _ => number(word),
        }
    }
}

/// The bare word that `text` starts with.
fn bare(text: &str) -> &str {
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
    &text[..text.char_indices().find(ends).map_or(text.len(), |(at, _)| at)]
}

fn unsigned(word: &str) -> &str {
    word.strip_prefix(['+', '-']).unwrap_or(word)
}

/// A whole number in decimal, and any other as it was typed.
fn number(word: &str) -> Option<String> {
    let are_digits = |text: &str, radix| {
        text.starts_with(|c: char| c.is_digit(radix))
            && text.chars().all(|c| c == '_' || c.is_digit(radix))
    };
    let size = unsigned(word);
    let (digits, radix) = match size.split_at_checked(2) {
        Some(("0x", digits)) => (digits, 16),
        Some(("0o", digits)) => (digits, 8),
        Some(("0b", digits)) => (digits, 2),
        _ => (size, 10),
    };
    if are_digits(digits, radix) {
        let size = i128::from_str_radix(&digits.replace('_', ""), radix).ok()?;
        return Some(if word.starts_with('-') { -size } else { size }.to_string());
    }
    let (mantissa, exponent) = size.split_once(['e', 'E']).unwrap_or((size, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, "0"));
    let parts = [whole, fraction, unsigned(exponent)];
    parts.iter().all(|part| are_digits(part, 10)).then(|| word.to_owned())
}

fn slip(word: &str, span: Span) -> Option<Problem> {
    let problem = |message: String, help| Problem::new(Code::Syntax, span, message).help(help);
    let size = unsigned(word);
    let numeric = size.strip_prefix('.').unwrap_or(size).starts_with(|c: char| c.is_ascii_digit());
    if KEYWORDS.contains(&word) {
        Some(problem(format!("KDL 2 writes `{word}` with a `#`"), format!("write `#{word}`")))
    } else if word.len() > 1 && word.starts_with('\'') && word.ends_with('\'') {
        let help = format!("write `\"{}\"`", word.trim_matches('\''));
        Some(problem("KDL has no single quotes".to_owned(), help))
    } else if word == "#" {
        Some(problem("`#` starts no comment in KDL".to_owned(), "write `//`".to_owned()))
    } else {
        (numeric || word.contains(['/', '[', ']', '#'])).then(|| needs_quotes(word, span))
    }
}

fn needs_quotes(word: &str, span: Span) -> Problem {
    Problem::new(Code::Syntax, span, format!("`{word}` needs quotes"))
        .help(format!("write `\"{word}\"`"))
}
