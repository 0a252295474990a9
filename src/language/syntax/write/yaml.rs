//! Mappings and lists to YAML, quoted so that other tools read the same text too.

use super::layout::{Item, Value};
use super::{WIDTH, comments, is_integer, needs_escape, quoted, suits_block};
use crate::language::syntax::Language;

/// Words that some version of YAML takes for something other than text.
const RESERVED: [&str; 9] = ["y", "n", "yes", "no", "on", "off", "true", "false", "null"];

pub(super) fn document(entries: &[Item]) -> String {
    let mut out = String::new();
    block(&mut out, entries, "");
    out
}

fn block(out: &mut String, items: &[Item], indent: &str) {
    let inner = format!("{indent}  ");
    let mut after_section = false;
    for (index, item) in items.iter().enumerate() {
        let head = format!("{indent}{}", item.key.map_or("-".into(), |key| label(key, false)));
        let fits = |line: &String| head.len() + console::measure_text_width(line) < WIDTH;
        let line = flow(&item.value).filter(|line| fits(line) || line.len() == 2);
        let is_section = !matches!(item.value, Value::Scalar(_))
            && (indent.is_empty() || (indent.len() == 2 && line.is_none()));
        if (std::mem::replace(&mut after_section, is_section) || is_section) && index > 0 {
            out.push('\n');
        }
        comments::write(out, Language::Yaml, indent, &item.above);
        out.push_str(&head);
        match (&item.value, line) {
            (Value::Scalar(text), _) => out.extend([" ", &long_scalar(text, &inner)]),
            (_, Some(line)) if !is_section || line.len() == 2 => out.extend([" ", &line, "\n"]),
            (Value::List(items) | Value::Map(items), _) => {
                let mut lines = String::new();
                block(&mut lines, items, &inner);
                // The first entry of an item shares the line of its dash.
                let shares =
                    item.key.is_none() && items.iter().take(1).all(|it| it.above.is_empty());
                out.extend(if shares { [" ", lines.trim_start()] } else { ["\n", &lines] });
            }
        }
    }
}

/// A value on one line, unless it holds comments, several lines, or mappings in a list.
fn flow(value: &Value) -> Option<String> {
    let (items, open, close) = match value {
        Value::Scalar(text) => return (!suits_block(text)).then(|| scalar(text, true)),
        Value::List(items) => (items, "[", "]"),
        Value::Map(items) => (items, "{", "}"),
    };
    let part = |item: &Item| match (item.key, &item.value) {
        _ if !item.above.is_empty() => None,
        (None, Value::Map(_)) => None,
        (None, value) => flow(value),
        (Some(key), value) => Some(format!("{} {}", label(key, true), flow(value)?)),
    };
    let parts: Vec<String> = items.iter().map(part).collect::<Option<_>>()?;
    Some(format!("{open}{}{close}", parts.join(", ")))
}

fn label(key: &str, in_flow: bool) -> String {
    if key == "on" { "on:".into() } else { format!("{}:", scalar(key, in_flow)) }
}

/// A scalar with its line break, as a literal block if it has several lines.
fn long_scalar(text: &str, indent: &str) -> String {
    if !suits_block(text) || text.starts_with(char::is_whitespace) || text.ends_with("\n\n") {
        return format!("{}\n", scalar(text, false));
    }
    let (mark, lines) = text.strip_suffix('\n').map_or(("|-", text), |lines| ("|", lines));
    format!("{mark}\n{}\n", textwrap::indent(lines, indent))
}

fn scalar(text: &str, in_flow: bool) -> String {
    let breaks_flow = in_flow && text.contains([',', '[', ']', '{', '}', ':', '?']);
    let is_plain = text.starts_with(|c: char| c.is_alphabetic() || c == '_')
        && !text.ends_with(|c: char| c.is_whitespace() || c == ':')
        && !text.contains(needs_escape)
        && !text.contains(": ")
        && !text.contains(" #")
        && !breaks_flow
        && !RESERVED.iter().any(|word| word.eq_ignore_ascii_case(text));
    if is_plain || is_integer(text) || matches!(text, "true" | "false") {
        text.to_owned()
    } else if text.contains(['"', '\\']) && !text.contains(|c| c == '\'' || needs_escape(c)) {
        format!("'{text}'")
    } else {
        quoted(text, |c| format!("\\u{:04x}", u32::from(c)))
    }
}
