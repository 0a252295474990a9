//! Holds a tree against its grammar. A misspelt word is reported and then read as the word that
//! was meant, so that one slip makes one error.

use std::collections::HashMap;

use super::{Key, KeyKind, Node, Shape};
use crate::language::diagnostic::{Code, Problem, Span, Spanned};
use crate::shared::suggest::{nearest, one_of, suggestion};

pub(crate) fn conform(node: &mut Node, shape: &'static Shape, problems: &mut Vec<Problem>) {
    check_args(node, shape, problems);
    match operation_keys(node, shape, problems) {
        Some(keys) => check_keys(node, shape, &keys, problems),
        None => node.props.retain(|prop| shape.keys.iter().any(|key| key.name == prop.key.value)),
    }
    node.children.retain_mut(|child| match child_shape(child, shape, problems) {
        Some(shape) => {
            conform(child, shape, problems);
            true
        }
        None => false,
    });
}

fn check_args(node: &mut Node, shape: &Shape, problems: &mut Vec<Problem>) {
    if node.args.len() < shape.args.min {
        let message = format!("`{}` needs {}", shape.name, shape.args.what);
        problems.push(Problem::new(Code::MissingKey, node.span(), message));
    }
    if let Some(extra) = node.args.get(shape.args.max) {
        let takes = if shape.args.max == 0 {
            "no arguments".into()
        } else {
            format!("only {}", shape.args.what)
        };
        let problem =
            Problem::new(Code::UnknownKey, extra.span, format!("`{}` takes {takes}", shape.name));
        problems.push(
            problem
                .label("one too many")
                .help("text with spaces needs quotes, and a key needs a value"),
        );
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
        problems.push(Problem::unknown_name(
            &format!("{} operation", shape.name),
            name.as_str(),
            name.span,
            known,
        ));
    }
    Some([found?.keys, shape.keys].concat())
}

fn check_keys(node: &mut Node, shape: &Shape, keys: &[Key], problems: &mut Vec<Problem>) {
    let absent: Vec<&str> =
        keys.iter().map(|key| key.name).filter(|name| node.prop(name).is_none()).collect();
    let mut seen: HashMap<String, Span> = HashMap::new();
    node.props.retain_mut(|prop| {
        if let Some(first) = seen.insert(prop.key.value.clone(), prop.key.span) {
            problems.push(repeated_key(&prop.key, first));
            return false;
        }
        if !shape.open && !keys.iter().any(|key| key.name == prop.key.value) {
            problems.push(unknown_key(&prop.key, shape, keys.iter().map(|key| key.name)));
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
            problems.push(problem.help(suggestion(prop.value.as_str(), allowed)));
        }
        true
    });
    for key in keys.iter().filter(|key| key.required && node.prop(key.name).is_none()) {
        let message = format!("`{}` needs `{}`", shape.name, key.name);
        problems.push(
            Problem::new(Code::MissingKey, node.span(), message)
                .help(format!("`{}`: {}", key.name, key.doc)),
        );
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
    let mut problem = unknown_key(&child.name, parent, known());
    if parent.keys.iter().any(|key| key.name == child.kind()) {
        problem = problem.help(format!(
            "write it as `{}=…` on the line of its `{}`",
            child.kind(),
            parent.name
        ));
    }
    problems.push(problem);
    child.name.value = nearest(child.kind(), known())?.to_owned();
    find(child.kind())
}

pub(super) fn unknown_key<'a>(
    key: &Spanned<String>,
    shape: &Shape,
    known: impl Iterator<Item = &'a str>,
) -> Problem {
    Problem::new(
        Code::UnknownKey,
        key.span,
        format!("`{}` does not belong in `{}`", key.value, shape.name),
    )
    .help(suggestion(&key.value, known))
}

pub(super) fn repeated_key(key: &Spanned<String>, first: Span) -> Problem {
    Problem::new(Code::Duplicate, key.span, format!("`{}` is given twice", key.value))
        .label("again here")
        .related(first, "first here")
        .help("keep one of them")
}
