//! YAML to nodes, laid out as the grammar says.

mod tree;

use tree::{Entry, Yaml};

use super::conform::unknown_key;
use super::{Group, Key, KeyKind, Layout, Node, Prop, Shape};
use crate::language::diagnostic::{Code, FileId, Problem, Span, Spanned, Text};
use crate::shared::suggest::nearest;

pub(super) fn read(
    file: FileId,
    text: &str,
    root: &'static Shape,
    problems: &mut Vec<Problem>,
) -> Option<Vec<Node>> {
    let tree = tree::parse(file, text, problems)?;
    let mut reader = Reader { problems };
    let mut entries = reader.mapping(tree, "the file")?;
    let mut document = Node::new(root.name, Span::new(file, 0..0));
    if let Some(header) = root.groups.iter().find(|group| group.layout == Layout::Header) {
        let head: Vec<_> =
            entries.extract_if(.., |(key, _)| is_header_key(key, header, root)).collect();
        if let Some(span) = head.first().map(|(key, _)| key.span) {
            document.children.extend(reader.tagged(header, head, span));
        }
    }
    reader.body(&mut document, root, entries);
    Some(document.children)
}

/// A misspelt key goes where the key that was meant would.
fn is_header_key(key: &Text, header: &Group, root: &Shape) -> bool {
    let shape = header.shapes[0];
    let own = || shape.keys.iter().map(|key| key.name).chain([shape.name]);
    let known = own().chain(root.groups.iter().map(|group| group.key));
    nearest(key.as_str(), known).is_some_and(|intended| own().any(|name| name == intended))
}

struct Reader<'a> {
    problems: &'a mut Vec<Problem>,
}

impl Reader<'_> {
    /// Sorts the entries of a mapping into the node's keys and its children.
    fn body(&mut self, node: &mut Node, shape: &'static Shape, entries: Vec<Entry>) {
        let described =
            || shape.all_keys().map(Key::entry).chain(shape.groups.iter().map(Group::entry));
        let known = || described().map(|(name, _)| name);
        let absent: Vec<&str> =
            known().filter(|name| entries.iter().all(|(key, _)| key.as_str() != *name)).collect();
        for (key, value) in entries {
            let mut key = Spanned::new(key.value, key.span);
            if key.value == "values" && shape.args.max > 1 && !shape.open {
                self.fill(node, shape, value);
                continue;
            }
            let takes_pairs = shape.short_key.is_some() && node.args.is_empty();
            if !shape.open && !takes_pairs && !known().any(|name| name == key.value) {
                let header = shape.groups.iter().filter(|group| group.layout == Layout::Header);
                let header_keys = header.flat_map(|it| it.shapes[0].all_keys()).map(Key::entry);
                let offered = described().chain(header_keys);
                self.problems.push(unknown_key(&key, shape.name, "key", offered));
                let Some(intended) = nearest(&key.value, &absent) else { continue };
                key.value = (*intended).to_owned();
            }
            if let Some(group) = shape.groups.iter().find(|group| group.key == key.value) {
                node.children.extend(self.group(group, key.span, value));
                continue;
            }
            let kind = shape.key_kind(&key.value).or_else(|| shape.key_kind(shape.short_key?));
            let kind = kind.unwrap_or(KeyKind::Data);
            let value = match value {
                Yaml::List(_, span) | Yaml::Map(_, span) if kind == KeyKind::Data => {
                    Some(Text::decoded(value.to_json().to_string(), "", span))
                }
                _ => self.scalar(value, &key.value),
            };
            node.props.extend(value.map(|value| Prop { key, value }));
        }
    }

    fn group(&mut self, group: &'static Group, key_span: Span, value: Yaml) -> Vec<Node> {
        let shape = group.shapes[0];
        let what = format!("`{}`", group.key);
        let filled = |reader: &mut Self, span: Span, args: Vec<Text>, value: Yaml| {
            let mut node = Node { args, ..Node::new(shape.name, span) };
            reader.fill(&mut node, shape, value);
            node
        };
        match group.layout {
            Layout::Header => Vec::new(),
            Layout::Body => vec![filled(self, key_span, Vec::new(), value)],
            Layout::Named => {
                let entries = self.mapping(value, &what).unwrap_or_default().into_iter();
                entries.map(|(name, body)| filled(self, name.span, vec![name], body)).collect()
            }
            Layout::Bodies | Layout::Arguments => {
                let is_list = group.layout == Layout::Bodies;
                let items = if is_list { self.list(value, &what) } else { one_or_many(value) };
                let node = |item| filled(self, first_span(&item), Vec::new(), item);
                items.into_iter().map(node).collect()
            }
            Layout::Tagged => {
                let mut nodes = Vec::new();
                for item in self.list(value, &what) {
                    let span = first_span(&item);
                    let entries = self.mapping(item, &format!("an item of {what}"));
                    nodes.extend(entries.and_then(|entries| self.tagged(group, entries, span)));
                }
                nodes
            }
        }
    }

    /// A mapping in which one key says what kind of node it is.
    fn tagged(&mut self, group: &Group, mut entries: Vec<Entry>, span: Span) -> Option<Node> {
        let kinds = || group.shapes.iter().map(|shape| shape.name);
        let exact = entries.iter().position(|(key, _)| kinds().any(|kind| kind == key.as_str()));
        let near = || entries.iter().position(|(key, _)| nearest(key.as_str(), kinds()).is_some());
        let found = exact.or_else(near);
        if exact.is_none() {
            let key = entries.get(found.unwrap_or(0)).map(|(key, _)| key);
            let (name, span) = key.map_or(("", span), |key| (key.as_str(), key.span));
            let (name, known) = (Spanned::new(name.into(), span), group.shapes.iter());
            self.problems.push(unknown_key(&name, group.key, "key", known.map(|it| it.entry())));
        }
        let (key, value) = entries.remove(found?);
        let kind = nearest(key.as_str(), kinds())?;
        let shape = group.shapes.iter().find(|shape| shape.name == kind)?;
        let mut node = Node::new(kind, key.span);
        self.fill(&mut node, shape, value);
        self.body(&mut node, shape, entries);
        Some(node)
    }

    /// What stands after a node's own key: its arguments, its keys, or its only children.
    fn fill(&mut self, node: &mut Node, shape: &'static Shape, value: Yaml) {
        match (value, shape.groups) {
            (value, _) if value.is_empty() => {}
            (Yaml::Map(entries, _), _) => self.body(node, shape, entries),
            (Yaml::Scalar { text, .. }, _)
                if let (Some(key), [name]) = (shape.short_key, &*node.args) =>
            {
                node.props.push(Prop { key: Spanned::new(key.into(), name.span), value: text });
            }
            (list @ Yaml::List(..), [only]) if shape.args.max == 0 => {
                node.children.extend(self.group(only, node.name.span, list));
            }
            (value, _) => {
                let items = one_or_many(value).into_iter();
                node.args.extend(items.filter_map(|item| self.scalar(item, shape.name)));
            }
        }
    }

    fn scalar(&mut self, value: Yaml, key: &str) -> Option<Text> {
        let Yaml::Scalar { text, .. } = value else {
            let message = format!("`{key}` takes text, not a list or mapping");
            let help = "put quotes around text that starts with `[` or `{`";
            self.problems.push(Problem::new(Code::Syntax, value.span(), message).help(help));
            return None;
        };
        Some(text)
    }

    fn mapping(&mut self, value: Yaml, what: &str) -> Option<Vec<Entry>> {
        match value {
            Yaml::Map(entries, _) => Some(entries),
            value if value.is_empty() => Some(Vec::new()),
            value => {
                let message = format!("{what} must be a mapping");
                let problem = Problem::new(Code::Syntax, first_span(&value), message);
                self.problems.push(problem.help("write it as `name: …`"));
                None
            }
        }
    }

    fn list(&mut self, value: Yaml, what: &str) -> Vec<Yaml> {
        if !value.is_empty() && !matches!(value, Yaml::List(..)) {
            let problem =
                Problem::new(Code::Syntax, first_span(&value), format!("{what} must be a list"));
            self.problems.push(problem.help("start each item with `- `"));
        }
        one_or_many(value)
    }
}

fn one_or_many(value: Yaml) -> Vec<Yaml> {
    match value {
        Yaml::List(items, _) => items,
        value if value.is_empty() => Vec::new(),
        value => vec![value],
    }
}

/// A block mapping has no token of its own to point at, so its first key stands for it.
fn first_span(value: &Yaml) -> Span {
    match value {
        Yaml::Map(entries, span) => entries.first().map_or(*span, |(key, _)| key.span),
        other => other.span(),
    }
}
