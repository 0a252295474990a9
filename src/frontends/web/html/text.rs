//! Text, times and numbers.

use std::time::SystemTime;

use maud::{Markup, html};

use crate::runtime::timeline::Sentence;
use crate::shared::markdown::{Span, spans};
use crate::shared::text::plain;

/// A message, in which words between backticks are code and nothing else is markup.
pub(in crate::frontends::web) fn inline_code(text: &str) -> Markup {
    let text = plain(text);
    html! {
        @for span in spans(&text) {
            @match span {
                Span::Text(text) => (text),
                Span::Code(text) => code { (text) },
            }
        }
    }
}

/// A message as a sentence of its own. A name or a path at its start stays as it is.
pub(in crate::frontends::web) fn capitalized(message: &str) -> String {
    let first = message.split(' ').next().unwrap_or_default();
    let is_word = first.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b',');
    let mut sentence = message.to_owned();
    if is_word && !["", "wf", "git", "gh"].contains(&first) {
        sentence[..1].make_ascii_uppercase();
    }
    sentence
}

/// Text as it is, line for line.
pub(in crate::frontends::web) fn preformatted(text: &str) -> Markup {
    html! { pre.block { (plain(text).trim_matches('\n')) } }
}

/// Every character of a text that is to be approved. Markdown would take the stars out of a command.
pub(in crate::frontends::web) fn verbatim(text: &str) -> Markup {
    html! {
        @for line in plain(text).trim_matches('\n').split_inclusive('\n') {
            @if line.starts_with('#') { strong { (line) } } @else { (line) }
        }
    }
}

pub(in crate::frontends::web) fn sentence(sentence: &Sentence) -> Markup {
    html! { @for (text, code) in &sentence.0 { (text) @if !code.is_empty() { code { (code) } } } }
}

pub(in crate::frontends::web) fn ago(time: &str) -> Markup {
    let then = humantime::parse_rfc3339(time).ok();
    let age = then.and_then(|then| SystemTime::now().duration_since(then).ok()).unwrap_or_default();
    let age = match age.as_secs() / 60 {
        0 => "just now".to_owned(),
        minutes @ 1..60 => format!("{minutes} min ago"),
        minutes @ 60..2880 => format!("{} h ago", minutes / 60),
        minutes => format!("{} days ago", minutes / 1440),
    };
    html! { time datetime=(time) title=(time) { (age) } }
}

/// In UTC, until a script has put it in the reader's zone.
pub(in crate::frontends::web) fn clock(time: &str) -> Markup {
    html! { time.clock datetime=(time) title=(time) { (time.get(11..19).unwrap_or_default()) } }
}
