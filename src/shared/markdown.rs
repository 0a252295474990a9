//! Putting text into Markdown so that it is read as it was written.

use std::sync::LazyLock;

use regex::{Captures, Regex};

/// What would begin a heading, a list, a quotation, a rule or a table's second line.
static BLOCK: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(?:([#>+=:-])|([0-9]+)([.)](?:\s|$)))").expect("the pattern is valid")
});
/// Underscores within a word are matched first, since those are no markup.
static INLINE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"([\pL\pN]+(?:_+[\pL\pN]+)+)|[\\`*_\[\]<~|$]|&#?[0-9A-Za-z]+;|\s#+\s*$")
        .expect("the pattern is valid")
});

pub(crate) enum Span<'a> {
    Text(&'a str),
    Code(&'a str),
}

/// What stands between two backticks is code. If they do not pair up one by one, all of it is text.
pub(crate) fn spans(text: &str) -> Vec<Span<'_>> {
    if text.matches('`').count() % 2 == 1 || text.contains("``") {
        return vec![Span::Text(text)];
    }
    let span = |(at, part)| if at % 2 == 0 { Span::Text(part) } else { Span::Code(part) };
    text.split('`').enumerate().map(span).collect()
}

/// Words between backticks stay code, and nothing else is markup.
pub(crate) fn escape(text: &str) -> String {
    let text = text.replace("\r\n", "\n");
    text.split(['\n', '\r']).map(escape_line).collect::<Vec<_>>().join("\n")
}

fn escape_line(line: &str) -> String {
    let written = |span| match span {
        Span::Text(text) => escape_inline(text),
        Span::Code(code) => format!("`{code}`"),
    };
    let line: String = spans(line).into_iter().map(written).collect();
    match line.chars().next() {
        // Indented text would be a code block, in which the backslashes show.
        Some(blank @ (' ' | '\t')) if !line.trim().is_empty() => {
            format!("&#{};{}", u32::from(blank), &line[1..])
        }
        _ => BLOCK.replace(&line, r"${2}\${1}${3}").into_owned(),
    }
}

fn escape_inline(text: &str) -> String {
    let escaped = |found: &Captures<'_>| {
        let (all, mark) = (&found[0], found[0].trim_start());
        let blank = &all[..all.len() - mark.len()];
        if found.get(1).is_some() { all.to_owned() } else { format!("{blank}\\{mark}") }
    };
    INLINE.replace_all(text, escaped).into_owned()
}

/// Code on one line, which no backticks in the text can close.
pub(crate) fn backticks(text: &str) -> String {
    let text = text.replace(['\r', '\n'], " ");
    let longest = most_backticks(&text);
    let (marks, space) = ("`".repeat(longest + 1), if longest > 0 { " " } else { "" });
    if text.is_empty() { text } else { format!("{marks}{space}{text}{space}{marks}") }
}

/// A code block that nothing in `text` or `language` can close.
pub(crate) fn fenced(text: &str, language: &str) -> String {
    let fence = "`".repeat(most_backticks(text).max(2) + 1);
    let language = language.split(['`', '\r', '\n']).next().unwrap_or_default();
    let newline = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
    format!("{fence}{language}\n{text}{newline}{fence}")
}

/// The length of the longest row of them.
fn most_backticks(text: &str) -> usize {
    text.split(|c| c != '`').map(str::len).max().unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use pulldown_cmark::{Event, Options, Parser, Tag};

    use super::*;

    const PIECES: [&str; 28] = [
        "__init__", "a_b", "2*3*4", "<T>", "[a](b)", "[c]: d", "![e]", "&amp;", "&#65;", "\\", "`",
        "```", "\n", "\n\n", "\r", "    ", "\t", " ", "# ", "- ", "1. ", "---", "===", "|", ":-:",
        "~~", "> ", "認_",
    ];

    /// The text that a reader gets. There is none if anything but the template's own is markup.
    fn read(markdown: &str) -> Option<String> {
        let (mut text, mut blocks) = (String::new(), 0);
        for event in Parser::new_ext(markdown, Options::all() - Options::ENABLE_SMART_PUNCTUATION) {
            match event {
                Event::Text(more) => text += &more,
                Event::Code(code) => text += &format!("`{code}`"),
                Event::Start(Tag::Item | Tag::Heading { .. }) => blocks += 1,
                Event::Start(Tag::Paragraph | Tag::List(None)) | Event::End(_) => {}
                Event::SoftBreak | Event::HardBreak => {}
                _ => return None,
            }
        }
        (blocks == 1).then(|| text.split_whitespace().collect())
    }

    #[test]
    fn ordinary_text_is_left_as_it_is() {
        let text = "Use `a*b` in src/my_file.rs (line 3): x > 1 & y, see #4.\n1.2 is next!";
        assert_eq!(escape(text), text);
        assert_eq!(escape("1. src/__init__.py"), r"1\. src/\_\_init\_\_.py");
        assert_eq!([backticks("a\nb"), backticks("`a`")], ["`a b`", "`` `a` ``"]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), failure_persistence: None, cases: 2000, ..Default::default() })]

        #[test]
        fn any_text_is_read_as_it_was_written(pieces in prop::collection::vec(prop::sample::select(&PIECES[..]), 0..8)) {
            let text = pieces.concat();
            for lead in ["- ", "# "] {
                let markdown = format!("{lead}{}\n", escape(&text));
                prop_assert_eq!(read(&markdown), Some(text.split_whitespace().collect()), "{}", markdown);
            }
        }
    }
}
