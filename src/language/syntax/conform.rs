//! Holds a tree against its grammar. A misspelt word is reported and then read as the word that
//! was meant, so that one slip makes one error.

use std::collections::HashMap;

use super::{Key, KeyKind, Node, Prop, Shape};
use crate::language::diagnostic::{Alternatives, Code, Problem, Span, Spanned, Text};
use crate::shared::suggest::{nearest, one_of};

pub(crate) fn conform(node: &mut Node, shape: &'static Shape, problems: &mut Vec<Problem>) {
    check_args(node, shape, problems);
    match operation_keys(node, shape, problems) {
        Some(keys) => check_keys(node, shape, &keys, problems),
        None => node.props.retain(|prop| shape.keys.iter().any(|key| key.name == prop.key.value)),
    }
    for mut child in std::mem::take(&mut node.children) {
        let Some(shape) = child_shape(&mut child, shape, problems) else { continue };
        for mut line in split_pairs(child, shape, problems) {
            conform(&mut line, shape, problems);
            node.children.push(line);
        }
    }
}

/// One node for each `NAME=VALUE` of a line in the short form.
fn split_pairs(node: Node, shape: &Shape, problems: &mut Vec<Problem>) -> Vec<Node> {
    let is_pair = |prop: &Prop| shape.key_kind(&prop.key.value).is_none();
    let is_short = node.args.is_empty() && node.props.iter().any(is_pair);
    let Some(key) = shape.short_key.filter(|_| is_short) else { return vec![node] };
    let (pairs, others): (Vec<Prop>, Vec<Prop>) = node.props.into_iter().partition(is_pair);
    if let Some(other) = others.first().filter(|_| pairs.len() > 1) {
        let message = format!("`{}` stands beside several names", other.key.value);
        let problem = Problem::new(Code::Misplaced, other.key.span, message);
        problems.push(problem.help("give each name a line of its own"));
    }
    let (mut others, mut children) = (others, node.children);
    let line = |(index, Prop { key: name, value }): (usize, Prop)| {
        let first = Prop { key: Spanned::new(key.to_owned(), name.span), value };
        Node {
            props: std::iter::once(first).chain(std::mem::take(&mut others)).collect(),
            children: std::mem::take(&mut children),
            args: vec![Text::decoded(name.value, "", name.span)],
            ..Node::new(&node.name.value, if index == 0 { node.name.span } else { name.span })
        }
    };
    pairs.into_iter().enumerate().map(line).collect()
}

fn check_args(node: &mut Node, shape: &Shape, problems: &mut Vec<Problem>) {
    if node.args.len() < shape.args.min {
        let message = format!("`{}` needs {}", shape.name, shape.args.what);
        problems.push(Problem::new(Code::MissingKey, node.span(), message));
    }
    if let Some(extra) = node.args.get(shape.args.max) {
        let message = match shape.args.max {
            0 => format!("`{}` takes no arguments", shape.name),
            _ => format!("`{}` takes only {}", shape.name, shape.args.what),
        };
        let problem = Problem::new(Code::UnknownKey, extra.span, message).label("one too many");
        problems.push(problem.help("text with spaces needs quotes, and a key needs a value"));
        node.args.truncate(shape.args.max);
    }
}

/// The keys that this node may have, unless it names an operation that does not exist.
fn operation_keys(node: &Node, shape: &Shape, problems: &mut Vec<Problem>) -> Option<Vec<Key>> {
    if shape.operations.is_empty() {
        return Some(shape.keys.to_vec());
    }
    let name = node.arg()?;
    let found = shape.operations.iter().find(|operation| operation.name == name.as_str());
    if found.is_none() {
        let known = shape.operations.iter().map(|operation| operation.name);
        let kind = format!("{} operation", shape.name);
        problems.push(Problem::unknown_name(&kind, name.as_str(), name.span, known));
    }
    Some([found?.keys, shape.keys].concat())
}

fn check_keys(node: &mut Node, shape: &Shape, keys: &[Key], problems: &mut Vec<Problem>) {
    let absent: Vec<&str> =
        keys.iter().map(|key| key.name).filter(|name| !node.has(name)).collect();
    let mut seen: HashMap<String, Span> = HashMap::new();
    node.props.retain_mut(|prop| {
        if let Some(first) = seen.insert(prop.key.value.clone(), prop.key.span) {
            problems.push(repeated_key(&prop.key, first));
            return false;
        }
        if !shape.open && !keys.iter().any(|key| key.name == prop.key.value) {
            problems.push(unknown_key(&prop.key, shape.name, "key", keys.iter().map(Key::entry)));
            let Some(intended) = nearest(&prop.key.value, &absent) else { return false };
            prop.key.value = (*intended).to_owned();
        }
        let allowed = match keys.iter().find(|key| key.name == prop.key.value).map(|key| key.kind) {
            Some(KeyKind::Flag) => &["true", "false"],
            Some(KeyKind::OneOf(allowed)) => allowed,
            _ => return true,
        };
        if !allowed.contains(&prop.value.as_str()) {
            let message = format!("`{}` must be {}", prop.key.value, one_of(allowed));
            let problem = Problem::new(Code::InvalidValue, prop.value.span, message);
            problems.push(problem.suggest(Alternatives::new(
                "option",
                prop.value.as_str(),
                allowed,
            )));
        }
        true
    });
    for key in keys.iter().filter(|key| key.required && !node.has(key.name)) {
        let message = format!("`{}` needs `{}`", shape.name, key.name);
        let help = format!("`{}`: {}", key.name, key.doc);
        problems.push(Problem::new(Code::MissingKey, node.span(), message).help(help));
    }
}

fn child_shape(
    child: &mut Node,
    parent: &Shape,
    problems: &mut Vec<Problem>,
) -> Option<&'static Shape> {
    let find = |name: &str| parent.child(name).map(|(_, shape)| shape);
    if let Some(shape) = find(child.kind()) {
        return Some(shape);
    }
    let known = || parent.children().map(|shape| shape.name);
    let mut problem =
        unknown_key(&child.name, parent.name, "node", parent.children().map(Shape::entry));
    if parent.keys.iter().any(|key| key.name == child.kind()) {
        let help = format!("write it as `{}=…` on the line of its `{}`", child.kind(), parent.name);
        problem = problem.help(help);
    }
    problems.push(problem);
    child.name.value = nearest(child.kind(), known())?.to_owned();
    find(child.kind())
}

/// `known` has each name with its description.
pub(super) fn unknown_key<'a>(
    key: &Spanned<String>,
    parent: &str,
    kind: &str,
    known: impl Iterator<Item = (&'a str, &'a str)>,
) -> Problem {
    let (names, docs): (Vec<&str>, Vec<&str>) = known.unzip();
    let message = format!("`{}` does not belong in `{parent}`", key.value);
    Problem::new(Code::UnknownKey, key.span, message)
        .suggest(Alternatives::new(kind, &key.value, names).details(docs))
}

pub(super) fn repeated_key(key: &Spanned<String>, first: Span) -> Problem {
    Problem::new(Code::Duplicate, key.span, format!("`{}` is given twice", key.value))
        .label("again here")
        .related(first, "first here")
        .help("keep one of them")
}
