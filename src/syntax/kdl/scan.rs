//! A pass over KDL text ahead of the parser. It refuses what would overflow the parser's stack or
//! take it exponential time, and names the common slips better than the parser does.

use crate::diagnostic::{Code, FileId, Problem, Span};
use crate::syntax::{MOST_NESTING, too_deep};

/// Each level of `/-` around a block doubles the parser's work.
const MOST_SLASHDASHES: usize = 3;

pub(super) struct Scanned {
    /// The text with its block comments blanked, on which the parser would recurse.
    pub text: String,
    /// Bare words that KDL 2 wants written another way.
    pub slips: Vec<Problem>,
}

pub(super) fn scan(file: FileId, text: &str) -> Result<Scanned, Box<Problem>> {
    let mut scanned = Scanned { text: String::with_capacity(text.len()), slips: Vec::new() };
    // Each open block, and how many slashdashes are in force inside it.
    let mut open: Vec<(Span, usize)> = Vec::new();
    let mut dashes = 0;
    let mut at = 0;
    while let Some(first) = text[at..].chars().next() {
        let rest = &text[at..];
        let span = |length: usize| Span::new(file, at..at + length);
        let unclosed = |what: &str| {
            Box::new(Problem::new(Code::Syntax, span(1), format!("this {what} is never closed")))
        };
        let inherited = open.last().map_or(0, |(_, dashes)| *dashes);
        if rest.starts_with("/*") {
            let length = block_comment(rest).ok_or_else(|| unclosed("comment"))?;
            scanned.text.extend(std::iter::repeat_n(' ', length));
            at += length;
            continue;
        }
        let length = if rest.starts_with("//") {
            rest.find(is_line_break).unwrap_or(rest.len())
        } else if let Some(after) = rest.strip_prefix("/-").map(str::trim_start) {
            if after.starts_with("/-") {
                return Err(Box::new(Problem::new(
                    Code::Syntax,
                    span(2),
                    "one `/-` cannot follow another",
                )));
            }
            dashes = 1;
            rest.len() - after.len()
        } else if let Some(string) = string(rest) {
            string.ok_or_else(|| unclosed("string"))?
        } else if ends_word(first) {
            match first {
                '{' if open.len() == MOST_NESTING => {
                    return Err(Box::new(too_deep(span(1), MOST_NESTING)));
                }
                '{' if inherited + dashes > MOST_SLASHDASHES => {
                    let message =
                        format!("blocks under `/-` are nested more than {MOST_SLASHDASHES} deep");
                    return Err(Box::new(
                        Problem::new(Code::Limit, span(1), message).help("use `/* … */`"),
                    ));
                }
                '{' => open.push((span(1), inherited + std::mem::take(&mut dashes))),
                '}' if open.pop().is_none() => {
                    return Err(Box::new(Problem::new(
                        Code::Syntax,
                        span(1),
                        "this `}` closes nothing",
                    )));
                }
                '\n' | ';' => dashes = 0,
                _ => {}
            }
            first.len_utf8()
        } else {
            let length = word(rest);
            scanned.slips.extend(slip(&rest[..length], span(length)));
            length
        };
        scanned.text.push_str(&rest[..length]);
        at += length;
    }
    match open.pop() {
        Some((span, _)) => {
            Err(Box::new(Problem::new(Code::Syntax, span, "this `{` is never closed")))
        }
        None => Ok(scanned),
    }
}

fn is_line_break(c: char) -> bool {
    matches!(c, '\n' | '\r' | '\u{b}' | '\u{c}' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

fn ends_word(c: char) -> bool {
    c.is_whitespace() || "{}();=\\\"".contains(c)
}

fn block_comment(text: &str) -> Option<usize> {
    let (mut depth, mut at) = (0_usize, 0);
    loop {
        match text.as_bytes().get(at..at + 2)? {
            b"/*" => (depth, at) = (depth + 1, at + 2),
            b"*/" if depth == 1 => return Some(at + 2),
            b"*/" => (depth, at) = (depth - 1, at + 2),
            _ => at += 1,
        }
    }
}

/// If a string starts here, its length, or `Some(None)` when it does not end.
fn string(text: &str) -> Option<Option<usize>> {
    let unprefixed = text.strip_prefix('r').unwrap_or(text);
    let quoted = unprefixed.trim_start_matches('#');
    if !quoted.starts_with('"') {
        return None;
    }
    let quotes = if quoted.starts_with("\"\"\"") { "\"\"\"" } else { "\"" };
    let body_start = text.len() - quoted.len() + quotes.len();
    let body = &text[body_start..];
    if quoted.len() < text.len() {
        let closing = format!("{quotes}{}", &unprefixed[..unprefixed.len() - quoted.len()]);
        return Some(body.find(&closing).map(|offset| body_start + offset + closing.len()));
    }
    let mut at = 0;
    while let Some(rest) = body.as_bytes().get(at..).filter(|rest| !rest.is_empty()) {
        if rest.starts_with(quotes.as_bytes()) {
            return Some(Some(body_start + at + quotes.len()));
        }
        at += if rest[0] == b'\\' { 2 } else { 1 };
    }
    Some(None)
}

fn word(text: &str) -> usize {
    let comment_at =
        |offset: usize| ["//", "/*", "/-"].iter().any(|mark| text[offset..].starts_with(mark));
    // In `src/**` the `/*` is part of the word: an unquoted glob is far likelier than a comment.
    let glob_at =
        |offset: usize| text[offset..].starts_with("/**") || text[offset..].starts_with("/*.");
    let mut ends = text
        .char_indices()
        .skip(1)
        .filter(|(offset, c)| ends_word(*c) || comment_at(*offset) && !glob_at(*offset));
    ends.next().map_or(text.len(), |(offset, _)| offset)
}

fn slip(word: &str, span: Span) -> Option<Problem> {
    let unsigned = word.trim_start_matches(['+', '-']);
    let digits = word.replace('_', "");
    let radix = ["0x", "0o", "0b"].iter().any(|prefix| unsigned.starts_with(prefix));
    let bad_number = unsigned.starts_with(|c: char| c.is_ascii_digit())
        && !radix
        && digits.parse::<f64>().is_err();
    let (message, help) = if matches!(word, "true" | "false" | "null") {
        (format!("KDL 2 writes `{word}` with a `#`"), format!("write `#{word}`"))
    } else if word.len() > 1 && word.starts_with('\'') && word.ends_with('\'') {
        ("KDL has no single quotes".to_owned(), format!("write `\"{}\"`", word.trim_matches('\'')))
    } else if bad_number || word.contains(['/', '[', ']']) {
        (format!("`{word}` needs quotes"), format!("write `\"{word}\"`"))
    } else {
        return None;
    };
    Some(Problem::new(Code::Syntax, span, message).help(help))
}
