//! Finds a piece of text in any script, also where JSON has escaped it.

use std::io::{self, Read};
use std::sync::LazyLock;

use regex::{Captures, Regex, RegexBuilder};
use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfkc_quick};

use crate::shared::text::one_line;

/// In characters.
const LONGEST_QUERY: usize = 200;
/// The characters of an excerpt on each side of the match.
const CONTEXT: usize = 200;
/// How many bytes of a transcript are held at once.
const WINDOW: usize = 1 << 20;
/// The bytes that two windows share: more than the longest query takes when it is escaped twice.
const OVERLAP: usize = 16 << 10;

static JSON_ESCAPE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?:\\u[0-9a-fA-F]{4})+|\\["\\/bfnrt]"#).expect("the pattern is valid")
});

pub(crate) struct Query(Regex);

impl Query {
    /// Case, the kind of white space, full or half width and the way an accent is composed make no
    /// difference.
    pub fn new(text: &str) -> Result<Self, String> {
        if !(1..=LONGEST_QUERY).contains(&text.trim().chars().count()) {
            return Err(format!(
                "a query has 1 to {LONGEST_QUERY} characters; give a word or a phrase"
            ));
        }
        let pattern = |form: String| {
            form.split_whitespace().map(regex::escape).collect::<Vec<_>>().join(r"\s+")
        };
        let forms = [text.to_owned(), text.nfkc().collect()].map(pattern);
        let regex = RegexBuilder::new(&forms.join("|")).case_insensitive(true).build();
        regex.map(Self).map_err(|error| format!("the query cannot be used: {error}"))
    }

    /// The text around the first match, as one line.
    pub fn excerpt(&self, mut source: impl Read) -> io::Result<Option<String>> {
        let mut window = Vec::new();
        loop {
            window.drain(..window.len().saturating_sub(OVERLAP));
            if source.by_ref().take(WINDOW as u64).read_to_end(&mut window)? == 0 {
                return Ok(None);
            }
            // A JSON transcript may hold a tool's JSON in a string, and plain text may hold backslashes.
            let raw = String::from_utf8_lossy(&window);
            let once = unescaped(&raw);
            let found = self.around(&once).or_else(|| self.around(&raw));
            if let Some(excerpt) = found.or_else(|| self.around(&unescaped(&once))) {
                return Ok(Some(excerpt));
            }
        }
    }

    /// The text is shown as it was written, unless only its normal form matches.
    fn around(&self, text: &str) -> Option<String> {
        self.around_exactly(text).or_else(|| {
            let is_normal = text.is_ascii() || is_nfkc_quick(text.chars()) == IsNormalized::Yes;
            if is_normal { None } else { self.around_exactly(&text.nfkc().collect::<String>()) }
        })
    }

    fn around_exactly(&self, text: &str) -> Option<String> {
        let found = self.0.find(text)?;
        let before = text[..found.start()].char_indices().nth_back(CONTEXT - 1);
        let after = text[found.end()..].char_indices().nth(CONTEXT);
        let start = before.map_or(0, |(offset, _)| offset);
        let end = after.map_or(text.len(), |(offset, _)| found.end() + offset);
        let dots = |is_cut: bool| if is_cut { "…" } else { "" };
        let line = one_line(&text[start..end], 2 * (CONTEXT + LONGEST_QUERY));
        Some(format!("{}{line}{}", dots(start > 0), dots(end < text.len())))
    }
}

fn unescaped(text: &str) -> String {
    let decoded = |escape: &Captures<'_>| {
        serde_json::from_str(&format!("\"{}\"", &escape[0]))
            .unwrap_or_else(|_| escape[0].to_owned())
    };
    JSON_ESCAPE.replace_all(text, decoded).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn finds(query: &str, text: &str) -> bool {
        Query::new(query).unwrap().excerpt(text.as_bytes()).unwrap().is_some()
    }

    #[test]
    fn a_word_is_found_however_it_is_written() {
        for (query, text) in [
            ("認証", r#"{"text": "\u8a8d\u8a3c"}"#),
            ("認証", r#"{"text": "{\"a\": \"\\u8a8d\\u8a3c\"}"}"#),
            ("𠮷野", r"\ud842\udfb7\u91ce"),
            (r"C:\new", r"in C:\new"),
            ("api", "ＡＰＩの設計"),
            ("ＡＰＩ", "APIの設計"),
            ("ガイド", "ｶﾞｲﾄﾞ"),
            ("e\u{301}te\u{301}", "été"),
            ("ÉTÉ chaud", "e\u{301}te\u{301}\r\n chaud"),
        ] {
            assert!(finds(query, text), "{query} in {text}");
        }
    }

    #[test]
    fn a_query_is_no_pattern() {
        assert!(!finds("a.c", "abc") && !finds("%", "abc") && finds("(a|", "x (a| y"));
    }

    #[test]
    fn a_word_that_two_windows_share_is_found() {
        assert!(finds("認証", &format!("{}認証", "x".repeat(WINDOW - 4))));
    }
}
