//! Nodes to a document of the `kdl` crate. Its `autoformat` drops comments and puts every string
//! on one line, so the layout is chosen here.

use kdl::{
    KdlDocument, KdlDocumentFormat, KdlEntry, KdlEntryFormat, KdlIdentifier, KdlNode,
    KdlNodeFormat, KdlValue,
};

use super::comments::{self, Comments};
use super::{WIDTH, escape_invisible, integer, needs_escape, suits_block};
use crate::language::syntax::{KeyKind, Language, Layout, Node, Prop, Shape};

const INDENT: &str = "    ";

pub(super) fn block(
    parent: &Node,
    parent_shape: &Shape,
    indent: &str,
    comments: &mut Comments,
) -> KdlDocument {
    let (mut document, inner) = (KdlDocument::new(), format!("{indent}{INDENT}"));
    let mut previous: Option<&Node> = None;
    let is_list = |node: &Node| {
        parent_shape.child(node.kind()).is_some_and(|(group, _)| group.layout == Layout::Arguments)
            && node.props.is_empty()
            && !node.args.is_empty()
    };
    for run in parent.children.chunk_by(|a, b| a.kind() == b.kind() && is_list(a) && is_list(b)) {
        let node = &run[0];
        let Some((_, shape)) = parent_shape.child(node.kind()) else { continue };
        let comment_lines: comments::Lines =
            run.iter().flat_map(|node| comments.take(node)).collect();
        let needs_blank_line = |previous: &Node| {
            let has_block = !previous.children.is_empty() || !node.children.is_empty();
            previous.kind() != node.kind() || has_block || !comment_lines.is_empty()
        };
        let mut leading = String::new();
        if indent.is_empty() && previous.replace(node).is_some_and(needs_blank_line) {
            leading.push('\n');
        }
        comments::write(&mut leading, Language::Kdl, indent, &comment_lines);

        let mut written = KdlNode::new(node.kind());
        let args = run.iter().flat_map(|node| &node.args).enumerate().map(|(index, arg)| {
            // An edit starts with the name of the node that it is about.
            let is_name = index == 0 && shape.open && has_default_spelling(arg.as_str());
            entry(arg.as_str().into(), (!is_name).then(|| string(arg.as_str(), &inner)))
        });
        written.entries_mut().extend(args);
        written.entries_mut().extend(node.props.iter().map(|it| property(it, shape, &inner)));
        wrap(&mut written, indent.len(), &inner);
        if !node.children.is_empty() {
            let mut children = block(node, shape, &inner, comments);
            let format = KdlDocumentFormat { leading: "\n".into(), trailing: indent.into() };
            children.set_format(format);
            written.set_children(children);
        }
        written.set_format(KdlNodeFormat {
            leading: leading + indent,
            before_children: " ".into(),
            terminator: "\n".into(),
            ..KdlNodeFormat::default()
        });
        document.nodes_mut().push(written);
    }
    document
}

/// Puts a space before each entry, or a line continuation where the line would be too long.
fn wrap(node: &mut KdlNode, start: usize, indent: &str) {
    let width = |line: Option<&str>| line.map_or(0, console::measure_text_width);
    let mut column = start + node.name().value().len();
    for (index, entry) in node.entries_mut().iter_mut().enumerate() {
        let breaks = index > 0 && column + width(entry.to_string().lines().next()) > WIDTH;
        if let Some(format) = entry.format_mut() {
            format.leading = if breaks { format!(" \\\n{indent}") } else { " ".into() };
        }
        let text = entry.to_string();
        column = width(text.lines().last()) + if text.contains('\n') { 0 } else { column };
    }
}

fn property(Prop { key, value }: &Prop, shape: &Shape, indent: &str) -> KdlEntry {
    let (key, text) = (key.value.as_str(), value.as_str());
    let kind = shape.key_kind(key);
    let literal =
        text.parse().ok().map(KdlValue::Bool).or(integer(text).map(i128::from).map(Into::into));
    let mut property = match literal {
        Some(value) if !matches!(kind, Some(KeyKind::Expr(_) | KeyKind::Template)) => {
            entry(value, None)
        }
        _ => entry(text.into(), Some(string(text, indent))),
    };
    let mut name = KdlIdentifier::from(key);
    if !has_default_spelling(key) {
        name.set_repr(string(key, indent));
    }
    property.set_name(Some(name));
    property
}

fn entry(value: KdlValue, spelling: Option<String>) -> KdlEntry {
    let value_repr = spelling.unwrap_or_else(|| value.to_string());
    let mut entry = KdlEntry::new(value);
    entry.set_format(KdlEntryFormat { value_repr, ..KdlEntryFormat::default() });
    entry
}

/// The crate would leave `-.5` bare, and invisible characters as they are.
fn has_default_spelling(text: &str) -> bool {
    text.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '-'))
}

/// The most readable spelling of a text in quotes.
fn string(text: &str, indent: &str) -> String {
    let hashes = if text.contains("\"\"\"") || text.contains('\\') { "#" } else { "" };
    let can_be_raw = !text.contains("\"#");
    let is_plain_line = !text.starts_with('"') && !text.contains(needs_escape);
    if suits_block(text) && (hashes.is_empty() || can_be_raw) {
        let lines = textwrap::indent(&format!("{text}\n"), indent);
        format!("{hashes}\"\"\"\n{lines}{indent}\"\"\"{hashes}")
    } else if text.contains(['"', '\\']) && can_be_raw && is_plain_line {
        format!("#\"{text}\"#")
    } else {
        let written = KdlValue::from(text).to_string();
        let quote = if written.starts_with('"') { "" } else { "\"" };
        escape_invisible(&[quote, &written, quote].concat(), |c| c.escape_unicode().to_string())
    }
}
