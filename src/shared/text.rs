//! Cutting text to length, and making it safe to show.

use std::sync::LazyLock;

use regex::Regex;

/// Terminal escape sequences: control sequences, strings such as titles and links, and short ones.
static ESCAPES: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|[\]PX^_][^\x07\x1b\n]*(?:\x07|\x1b\\)|[ -/]*[0-~])")
        .expect("the pattern is valid")
});

/// The end of `text` in at most `chars` characters, without colour codes or control characters
/// other than newlines and tabs.
pub(crate) fn tail(text: &str, chars: usize) -> String {
    let plain = plain(text);
    let plain = plain.trim_end().trim_start_matches('\n');
    let count = plain.chars().count();
    if count <= chars {
        return plain.to_owned();
    }
    std::iter::once('…').chain(plain.chars().skip(count - chars + 1)).take(chars).collect()
}

/// The start of `text` as one plain line of at most `chars` characters.
pub(crate) fn one_line(text: &str, chars: usize) -> String {
    let plain = plain(text);
    let spaced = plain.split_whitespace().flat_map(|word| " ".chars().chain(word.chars())).skip(1);
    let mut line: Vec<char> = spaced.take(chars.saturating_add(1)).collect();
    if line.len() > chars {
        line.truncate(chars);
        if let Some(last) = line.last_mut() {
            *last = '…';
        }
    }
    line.into_iter().collect()
}

/// Without colour codes, or any character that moves or reorders text but newlines and tabs.
pub(crate) fn plain(text: &str) -> String {
    let text = if text.contains('\x1b') { ESCAPES.replace_all(text, "") } else { text.into() };
    text.replace("\r\n", "\n").replace('\r', "\n").replace(is_unsafe_to_show, "")
}

pub(crate) fn is_unsafe_to_show(c: char) -> bool {
    let reorders_text = matches!(c, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}');
    reorders_text || c.is_control() && !matches!(c, '\n' | '\t')
}

/// The first `chars` characters, followed by `mark` if there were more.
pub(crate) fn cut_after(text: &str, chars: usize, mark: &str) -> String {
    match text.char_indices().nth(chars) {
        Some((end, _)) => format!("{}{mark}", &text[..end]),
        None => text.to_owned(),
    }
}

pub(crate) fn pluralize(number: u64, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// With stars for the login and the query of each URL, byte for byte so that positions hold.
pub(crate) fn hide_credentials(text: &str) -> String {
    static URL: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r##"://(?:([^\s"#]*)@)?[^\s"#?]*(?:\?([^\s"#]*))?"##)
            .expect("the pattern is valid")
    });
    let mut hidden = text.to_owned();
    for url in URL.captures_iter(text) {
        for secret in url.iter().skip(1).flatten().filter(|it| it.as_str() != "git") {
            hidden.replace_range(secret.range(), &"*".repeat(secret.len()));
        }
    }
    hidden
}

/// Drops the byte order mark and the carriage returns that an editor may have added.
pub(crate) fn normalize(text: &str) -> String {
    text.strip_prefix('\u{feff}').unwrap_or(text).replace("\r\n", "\n")
}

/// File names as a Markdown list of bounded length.
pub(crate) fn file_list(files: &[String]) -> String {
    const MOST: usize = 50;
    let line = |file: &String| match file.contains(char::is_control) {
        true => format!("- {file:?}"),
        false => format!("- {}", one_line(file, 300)),
    };
    let more = (files.len() > MOST).then(|| format!("- …and {} more", files.len() - MOST));
    files.iter().take(MOST).map(line).chain(more).collect::<Vec<_>>().join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn colours_titles_and_control_characters_are_removed() {
        let noisy = "\x1b[1;31mred\x1b[0m\x1b]0;title\x07\0\u{9b}\u{202e}\r\n\tnext\x1b";
        assert_eq!(tail(noisy, 80), "red\n\tnext");
        assert_eq!(one_line(noisy, 80), "red next");
    }

    #[test]
    fn a_cut_counts_characters_and_is_shown() {
        let text = "一二三四五";
        assert_eq!([0, 1, 3, 5].map(|n| tail(text, n)), ["", "…", "…四五", text]);
        assert_eq!([0, 1, 3, 5].map(|n| one_line(text, n)), ["", "…", "一二…", text]);
    }
}
