//! Mappings and lists to YAML. `serde_yaml` writes the scalars. It can write neither comments nor
//! a mapping on one line, so the layout is chosen here.

use super::layout::{Item, Value};
use super::{WIDTH, comments, escape_invisible, integer, needs_escape, suits_block};
use crate::language::syntax::Language;

/// YAML 1.1 takes these for booleans, and `serde_yaml` does not quote them.
const OLD_BOOLEANS: [&str; 6] = ["y", "n", "yes", "no", "on", "off"];

pub(super) fn document(entries: &[Item]) -> String {
    let mut out = String::new();
    block(&mut out, entries, "");
    out
}

fn block(out: &mut String, items: &[Item], indent: &str) {
    let inner = format!("{indent}  ");
    let mut after_section = false;
    for (index, item) in items.iter().enumerate() {
        let head =
            format!("{indent}{}", item.key.map_or("-".into(), |key| mapping_key(key, false)));
        let fits = |line: &String| head.len() + console::measure_text_width(line) < WIDTH;
        let line = flow(&item.value).filter(|line| fits(line) || line.len() == 2);
        let is_section = !matches!(item.value, Value::Scalar(_))
            && (indent.is_empty() || (indent.len() == 2 && line.is_none()));
        if (std::mem::replace(&mut after_section, is_section) || is_section) && index > 0 {
            out.push('\n');
        }
        comments::write(out, Language::Yaml, indent, &item.comment_lines);
        out.push_str(&head);
        match (&item.value, line) {
            (Value::Scalar(text), _) => out.extend([" ", &block_scalar(text, indent)]),
            (_, Some(line)) if !is_section || line.len() == 2 => out.extend([" ", &line, "\n"]),
            (Value::List(items) | Value::Map(items), _) => {
                let mut lines = String::new();
                block(&mut lines, items, &inner);
                // The first entry of an item shares the line of its dash.
                let shares_line = item.key.is_none()
                    && items.iter().take(1).all(|it| it.comment_lines.is_empty());
                out.extend(if shares_line { [" ", lines.trim_start()] } else { ["\n", &lines] });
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
        _ if !item.comment_lines.is_empty() => None,
        (None, Value::Map(_)) => None,
        (None, value) => flow(value),
        (Some(key), value) => Some(format!("{} {}", mapping_key(key, true), flow(value)?)),
    };
    let parts: Vec<String> = items.iter().map(part).collect::<Option<_>>()?;
    Some(format!("{open}{}{close}", parts.join(", ")))
}

fn mapping_key(key: &str, in_flow: bool) -> String {
    if key == "on" { "on:".into() } else { format!("{}:", scalar(key, in_flow)) }
}

/// A scalar with its line break, as a literal block if it has several lines.
fn block_scalar(text: &str, indent: &str) -> String {
    // A block that keeps its empty last lines would also take those between sections.
    if suits_block(text) && !text.starts_with(char::is_whitespace) && !text.ends_with("\n\n") {
        textwrap::indent(&serialize(text), indent).trim_start().to_owned()
    } else {
        format!("{}\n", scalar(text, false))
    }
}

/// On one line, and quoted wherever some version of YAML would read it as other than text.
fn scalar(text: &str, in_flow: bool) -> String {
    let breaks_flow = in_flow && text.contains([',', '[', ']', '{', '}', ':', '?']);
    let is_plain = text.starts_with(|c: char| c.is_alphabetic() || c == '_')
        && !breaks_flow
        && !text.contains(needs_escape)
        && !OLD_BOOLEANS.iter().any(|word| word.eq_ignore_ascii_case(text))
        && serialize(text).trim_end() == text;
    if is_plain || integer(text).is_some() || matches!(text, "true" | "false") {
        return text.to_owned();
    }
    // `serde_yaml` has no option for quotes, but puts single ones around a leading space, and
    // double ones around a null character.
    let spares_escapes =
        text.contains(['"', '\\']) && !text.contains(|c| c == '\'' || needs_escape(c));
    let (prefix, written_prefix) = if spares_escapes { (" ", " ") } else { ("\0", "\\0") };
    let quoted = serialize(&[prefix, text].concat()).replacen(written_prefix, "", 1);
    escape_invisible(quoted.trim_end(), |c| format!("\\u{:04x}", u32::from(c)))
}

fn serialize(text: &str) -> String {
    serde_yaml::to_string(text).expect("any string can be written")
}
