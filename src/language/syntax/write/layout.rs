//! Nodes to the mappings and lists that the YAML reader takes for them.

use indexmap::IndexMap;

use super::comments::{Comments, Lines};
use crate::language::diagnostic::Text;
use crate::language::syntax::{Group, Layout, Node, Shape};

pub(super) enum Value<'a> {
    Scalar(&'a str),
    List(Vec<Item<'a>>),
    Map(Vec<Item<'a>>),
}

/// An entry of a mapping, or with no key, an item of a list.
pub(super) struct Item<'a> {
    pub comment_lines: Lines,
    pub key: Option<&'a str>,
    pub value: Value<'a>,
}

type Members<'a> = Vec<(&'a Node, &'static Shape)>;

fn item<'a>(key: Option<&'a str>, value: Value<'a>) -> Item<'a> {
    Item { comment_lines: Vec::new(), key, value }
}

/// A node's keys, and then its groups in the order of their first members.
pub(super) fn body<'a>(node: &'a Node, shape: &Shape, comments: &mut Comments) -> Vec<Item<'a>> {
    let mut groups: IndexMap<&str, (&Group, Members)> = IndexMap::new();
    for child in &node.children {
        if let Some((group, shape)) = shape.child(child.kind()) {
            groups.entry(group.key).or_insert((group, Vec::new())).1.push((child, shape));
        }
    }
    let props = node.props.iter();
    let mut entries: Vec<Item> =
        props.map(|it| item(Some(&it.key.value), Value::Scalar(it.value.as_str()))).collect();
    for (key_group, members) in groups.into_values() {
        entries.extend(group(key_group, members, comments));
    }
    entries
}

fn group<'a>(group: &Group, members: Members<'a>, comments: &mut Comments) -> Vec<Item<'a>> {
    let mut items: Vec<Item> = Vec::new();
    for (node, shape) in members {
        let (first, comment_lines) = (items.len(), comments.take(node));
        let mut entries = body(node, shape, comments);
        match (group.layout, node.args.as_slice()) {
            (Layout::Header, args) => {
                items.push(item(Some(node.kind()), arguments(args)));
                items.extend(entries);
            }
            (Layout::Named, [name, args @ ..]) => {
                items.push(item(Some(name.as_str()), node_value(args, entries)));
            }
            (Layout::Tagged, []) => {
                let tag = item(Some(node.kind()), Value::Map(entries));
                items.push(item(None, Value::Map(vec![tag])));
            }
            (Layout::Tagged, args) => {
                entries.insert(0, item(Some(node.kind()), arguments(args)));
                items.push(item(None, Value::Map(entries)));
            }
            (Layout::Arguments, args @ [_, ..]) if entries.is_empty() => items.extend(list(args)),
            (Layout::Body, args) => match items.first_mut() {
                Some(Item { value: Value::Map(earlier), comment_lines: lines, .. })
                    if shape.open =>
                {
                    earlier.retain(|old| entries.iter().all(|new| new.key != old.key));
                    earlier.extend(entries);
                    lines.extend(comment_lines);
                    continue;
                }
                _ => items.push(item(Some(group.key), node_value(args, entries))),
            },
            (_, args) => items.push(item(None, node_value(args, entries))),
        }
        items[first].comment_lines = comment_lines;
    }
    match group.layout {
        Layout::Header | Layout::Body => items,
        Layout::Named => vec![item(Some(group.key), Value::Map(items))],
        _ => vec![item(Some(group.key), Value::List(items))],
    }
}

/// What stands for a node whose kind is known from where it is.
fn node_value<'a>(args: &'a [Text], mut entries: Vec<Item<'a>>) -> Value<'a> {
    if !args.is_empty() {
        if entries.is_empty() {
            return arguments(args);
        }
        entries.insert(0, item(Some("values"), Value::List(list(args))));
    }
    Value::Map(entries)
}

fn arguments(args: &[Text]) -> Value<'_> {
    match args {
        [only] => Value::Scalar(only.as_str()),
        _ => Value::List(list(args)),
    }
}

fn list(args: &[Text]) -> Vec<Item<'_>> {
    args.iter().map(|arg| item(None, Value::Scalar(arg.as_str()))).collect()
}
