//! Nodes to KDL 2.

use super::comments::{self, Comments};
use super::{WIDTH, is_integer, needs_escape, place, quoted, suits_block};
use crate::language::syntax::{Kind, Language, Layout, Node, Prop, Shape};

const STEP: &str = "    ";

pub(super) fn document(document: &Node, root: &'static Shape, comments: &mut Comments) -> String {
    let mut out = String::new();
    children(&mut out, document, root, "", comments);
    out
}

fn children(out: &mut String, parent: &Node, of: &Shape, indent: &str, comments: &mut Comments) {
    let mut previous: Option<&Node> = None;
    let is_list = |node: &Node| {
        place(of, node).is_some_and(|(group, _)| group.layout == Layout::Arguments)
            && node.props.is_empty()
            && !node.args.is_empty()
    };
    for run in parent.children.chunk_by(|a, b| a.kind() == b.kind() && is_list(a) && is_list(b)) {
        let node = &run[0];
        let Some((_, shape)) = place(of, node) else { continue };
        let above: comments::Lines = run.iter().flat_map(|node| comments.take(node)).collect();
        let stands_apart = |previous: &Node| {
            previous.kind() != node.kind()
                || !(above.is_empty() && previous.children.is_empty() && node.children.is_empty())
        };
        if indent.is_empty() && previous.replace(node).is_some_and(stands_apart) {
            out.push('\n');
        }
        comments::write(out, Language::Kdl, indent, &above);
        let inner = format!("{indent}{STEP}");
        let args = run.iter().flat_map(|node| &node.args).enumerate().map(|(index, arg)| {
            // An edit starts with the name of the node that it is about.
            if index == 0 && shape.open {
                name(arg.as_str(), &inner)
            } else {
                string(arg.as_str(), &inner)
            }
        });
        let props = node.props.iter().map(|prop| entry(prop, shape, &inner));
        out.extend([indent, node.kind()]);
        for (index, word) in args.chain(props).enumerate() {
            let lines = [out.rsplit('\n').next(), word.lines().next()];
            let width: usize = lines.into_iter().flatten().map(console::measure_text_width).sum();
            let breaks = index > 0 && width > WIDTH;
            out.extend(if breaks { [" \\\n", &inner, &word] } else { [" ", "", &word] });
        }
        if !node.children.is_empty() {
            out.push_str(" {\n");
            children(out, node, shape, &inner, comments);
            out.extend([indent, "}"]);
        }
        out.push('\n');
    }
}

fn entry(Prop { key, value }: &Prop, shape: &Shape, indent: &str) -> String {
    let (key, value) = (key.value.as_str(), value.as_str());
    let kind = shape.all_keys().find(|known| known.name == key).map(|known| known.kind);
    let value = match value {
        _ if matches!(kind, Some(Kind::Expr(_) | Kind::Template)) => string(value, indent),
        "true" | "false" => format!("#{value}"),
        _ if is_integer(value) => value.to_owned(),
        _ => string(value, indent),
    };
    format!("{}={value}", name(key, indent))
}

fn name(text: &str, indent: &str) -> String {
    let is_bare = text.starts_with(|c: char| c.is_alphabetic() || c == '_')
        && text.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '-'))
        && !["true", "false", "null", "inf", "nan"].contains(&text);
    if is_bare { text.to_owned() } else { string(text, indent) }
}

fn string(text: &str, indent: &str) -> String {
    let hashes = if text.contains("\"\"\"") || text.contains('\\') { "#" } else { "" };
    let can_be_raw = !text.contains("\"#");
    if suits_block(text) && (hashes.is_empty() || can_be_raw) {
        let lines = textwrap::indent(&format!("{text}\n"), indent);
        format!("{hashes}\"\"\"\n{lines}{indent}\"\"\"{hashes}")
    } else if text.contains(['"', '\\'])
        && can_be_raw
        && !text.starts_with('"')
        && !text.contains(needs_escape)
    {
        format!("#\"{text}\"#")
    } else {
        quoted(text, |c| c.escape_unicode().to_string())
    }
}
