//! Taking from a text whatever a forge, or a bot on it, would act on.

use std::sync::LazyLock;

use regex::{Captures, Regex};

/// It does not show, and no forge reads past it.
const BREAK: &str = "\u{200b}";

/// The start of a mention, of a command, or of a character's code, which could spell either.
static MARKS: LazyLock<Regex> = LazyLock::new(|| {
    let marks = [
        r"(?:^|[^0-9A-Za-z])@+",
        r"(?m:^)[ \t]*/",
        r"&(?:commat|num|excl|sol|colon);",
        r"&#[xX]?[0-9A-Fa-f]+;",
    ];
    Regex::new(&marks.join("|")).expect("the pattern is valid")
});

/// A word that closes or reopens, then only markup, then the name or the address of an issue.
static CLOSING: LazyLock<Regex> = LazyLock::new(|| {
    let word = r"(?:^|[^\pL\pN])(?i:clos(?:e[sd]?|ing)|fix(?:e[sd]|ing)?|resolv(?:e[sd]?|ing)|reopen(?:s|ed)?)";
    let issue = r"(?:[#!]|(?:(?i:gh)|[A-Z]{2,})\\?-|/(?:issues|pulls?)/)[0-9]";
    let (gap, place) = (r"(?:<[^>]*>|[^\pL\pN])+", "[0-9A-Za-z_./:-]{0,200}?");
    Regex::new(&format!(r"({word})(?:({gap})({place}{issue})|({issue}))"))
        .expect("the pattern is valid")
});

/// The result mentions nobody, closes no issue, and has no line that starts a command.
pub(crate) fn defuse(text: &str) -> String {
    let broken = |found: &Captures<'_>| {
        let (mark, all) = (&found[0], found.get_match());
        let rest = &text[all.end()..];
        let is_live = !rest.is_empty() && !rest.starts_with([' ', '\n', '/', '\u{200b}']);
        match (mark.chars().last(), mark) {
            // These keep an escaped line's indentation.
            (_, "&#32;" | "&#9;") => mark.to_owned(),
            (Some(';'), _) => format!("&{BREAK}{}", &mark[1..]),
            _ if !is_live => mark.to_owned(),
            (Some('/'), _) => mark.replace('/', &format!("{BREAK}/")),
            _ => format!("{mark}{BREAK}"),
        }
    };
    let mut text = MARKS.replace_all(text, broken).into_owned();
    // One match may hold the start of the next.
    while CLOSING.is_match(&text) {
        let parted = |found: &Captures<'_>| match found.get(4) {
            Some(issue) => format!("{} issue {}", &found[1], issue.as_str()),
            None => format!("{}{}issue {}", &found[1], &found[2], &found[3]),
        };
        text = CLOSING.replace_all(&text, parted).into_owned();
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ordinary_text_is_left_as_it_is() {
        let text =
            "fix: read utf-8 in a@example.com, as #3 asks\n// Fix 2 prefixes #4 @ 5\n&#32;a/b";
        assert_eq!(defuse(text), text);
    }

    #[test]
    fn nothing_is_left_to_act_on() {
        for (text, safe) in [
            ("@all, (@team/ops) é@me @@x", "@~all, (@~team/ops) é@~me @@~x"),
            ("&#64;me &commat;me fix&#x65;s #3", "&~#64;me &~commat;me fix&~#x65;s #3"),
            ("/wf retry\n  /approve", "~/wf retry\n  ~/approve"),
            ("Fixes #3, closes: a/b#4", "Fixes issue #3, closes: issue a/b#4"),
            ("**resolved** <b>GH-3</b>, fix#5", "**resolved** <b>issue GH-3</b>, fix issue #5"),
            ("close\nhttps://h/a/b/issues/3", "close\nissue https://h/a/b/issues/3"),
            ("fix fix/a#3", "fix issue fix/issue a#3"),
        ] {
            let safe = safe.replace('~', BREAK);
            assert_eq!(defuse(text), safe);
            assert_eq!(defuse(&safe), safe);
        }
    }
}
