//! Which arguments and keys of a workflow hold names, and of what.

use std::sync::LazyLock;

use regex::Regex;

use super::{Index, Namespace, Use, covers};
use crate::language::diagnostic::{FileId, Text};
use crate::language::spec::grammar;
use crate::language::syntax::{KeyKind, Node, Prop, Shape};

/// In `{title: string}`, the word before the colon names no type.
static TYPE_WORD: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"([\w-]+)(\s*:)?").expect("the pattern is valid"));

#[derive(Clone, Copy)]
pub(super) struct Context<'n> {
    pub unit: FileId,
    /// Whether patterns and groups are written out. Only then are a state's outcomes known.
    is_expanded: bool,
    /// The declaration of the file that this stands in.
    top: Option<&'n Node>,
    callee: Option<FileId>,
}

impl Context<'_> {
    pub fn written(unit: FileId) -> Self {
        Self { unit, is_expanded: false, top: None, callee: None }
    }

    pub fn expanded(unit: FileId) -> Self {
        Self { is_expanded: true, ..Self::written(unit) }
    }

    pub fn inside(&self, kind: &str) -> Option<&Node> {
        self.top.filter(|top| top.kind() == kind)
    }
}

impl Index {
    /// Notes what the grammar says of each node and key.
    pub(super) fn explain(&mut self, parent: &Node, shape: &'static Shape) {
        for node in &parent.children {
            let Some((_, own)) = shape.child(node.kind()) else { continue };
            self.words.push((node.name.span, own.name.to_owned(), own.doc));
            let target = anchored(node).map_or(own, |(_, target)| target);
            let operation = target
                .operations
                .iter()
                .find(|it| node.args.iter().any(|arg| arg.value == it.name));
            if let Some((name, it)) =
                node.arg().zip(operation).filter(|(name, it)| name.value == it.name)
            {
                self.words.push((name.span, format!("{} {}", own.name, it.name), it.doc));
            }
            for Prop { key, .. } in &node.props {
                let mut keys = operation.iter().flat_map(|it| it.keys).chain(target.keys);
                let Some(known) = keys.find(|it| it.name == key.value) else { continue };
                self.words.push((
                    key.span,
                    format!("{}{}", known.name, form(known.kind)),
                    known.doc,
                ));
            }
            self.explain(node, own);
        }
    }

    pub(super) fn walk<'n>(&mut self, parent: &'n Node, shape: &'static Shape, outer: Context<'n>) {
        for node in &parent.children {
            let Some((_, own)) = shape.child(node.kind()) else { continue };
            let called = node.arg().filter(|_| node.kind() == "call");
            let link = called
                .and_then(|file| self.links.iter().find(|(span, _)| covers(*span, file.span)));
            let context =
                Context { top: outer.top.or(Some(node)), callee: link.map(|it| it.1), ..outer };
            match anchored(node) {
                Some((line, shape)) => self.line(&line, shape, Use::Reads, context),
                None => {
                    self.line(node, own, Use::Declares, Context { callee: outer.callee, ..context })
                }
            }
            self.walk(node, own, context);
        }
    }

    /// `naming` is what the line does to the name that a line of its kind declares.
    fn line(&mut self, node: &Node, shape: &'static Shape, naming: Use, context: Context<'_>) {
        let unit = context.unit;
        let state = context.inside("state").filter(|_| context.is_expanded).map(Node::arg_str);
        let pattern = context.inside("pattern").map(Node::arg_str);
        let table = context.inside("table").map(Node::arg_str);
        let (key, how, count) = match (node.kind(), state, pattern, context.callee) {
            ("agent", ..) => (Some((unit, Namespace::Role, "")), Use::Reads, 1),
            ("set", ..) => (Some((unit, Namespace::Value, "")), Use::Reads, 1),
            ("queue", ..) => (Some((unit, Namespace::Value, "")), naming.min(Use::Implies), 1),
            ("hides", ..) => (Some((unit, Namespace::Value, "")), Use::Reads, usize::MAX),
            ("waive", ..) => (Some((unit, Namespace::Requirement, "")), Use::Reads, 1),
            ("with", _, _, Some(callee)) => (Some((callee, Namespace::Value, "")), Use::Reads, 1),
            ("on", Some(state), ..) => {
                (Some((unit, Namespace::Outcome, state)), Use::Reads, usize::MAX)
            }
            ("choice", Some(state), ..) => (Some((unit, Namespace::Outcome, state)), naming, 1),
            ("param", _, Some(pattern), _) => {
                (Some((unit, Namespace::Parameter, pattern)), naming, 1)
            }
            ("given" | "gives", ..) if let Some(table) = table => {
                (Some((unit, Namespace::Column, table)), naming, 1)
            }
            (kind, ..) => {
                (Namespace::named(kind).map(|namespace| (unit, namespace, "")), naming, 1)
            }
        };
        for (name, key) in node.args.iter().take(count).zip(key.into_iter().cycle()) {
            if let Some(symbol) =
                self.add(key, name, name.as_str(), how).filter(|_| how == Use::Declares)
            {
                let (name, props) = (node.name.clone(), node.props.clone());
                symbol.declaration = Some(Node { name, props, ..Node::default() });
            }
        }
        for Prop { key, value } in &node.props {
            match (shape.key_kind(&key.value), table) {
                (Some(kind), _) => self.key(node.kind(), (&key.value, kind), value, unit),
                (None, Some(table)) => {
                    let column = Text::implied(&key.value, key.span);
                    self.add(
                        (unit, Namespace::Column, table),
                        &column,
                        column.as_str(),
                        Use::Reads,
                    );
                }
                (None, None) => {}
            }
        }
        // The loader never compiles what an anchor spells, nor a pattern or a command that is unused.
        let is_shared = pattern.is_some() || context.inside("command").is_some();
        self.texts(node, shape, unit, is_shared || naming == Use::Reads);
        self.parameters(node, context);
    }

    fn key(&mut self, node: &str, (key, kind): (&str, KeyKind), value: &Text, unit: FileId) {
        let (namespace, how) = match (node, key, kind) {
            (_, "goto" | "start", KeyKind::Text) | ("state", "before", _) => {
                (Namespace::State, Use::Reads)
            }
            ("state", "after", _) | ("require", "from" | "to" | "through", _) => {
                return self.places(value, unit);
            }
            ("state", "like", _) => (Namespace::Pattern, Use::Reads),
            ("role", "like", _) | ("agent", "fallback", _) => (Namespace::Role, Use::Reads),
            (_, "like", _) => (Namespace::Command, Use::Reads),
            (_, "group", KeyKind::Text) => (Namespace::Group, Use::Implies),
            ("group", "within", _) => (Namespace::Group, Use::Reads),
            (_, "into" | "session", KeyKind::Text) => (Namespace::Value, Use::Implies),
            ("workflow", "phase", _) => (Namespace::Value, Use::Reads),
            (_, _, KeyKind::Count) if value.value.parse::<u32>().is_err() => {
                (Namespace::Value, Use::Reads)
            }
            (_, "type" | "is" | "output", KeyKind::Text) => {
                let words =
                    TYPE_WORD.captures_iter(value.as_str()).filter(|it| it.get(2).is_none());
                for word in words.filter_map(|it| it.get(1)) {
                    self.add((unit, Namespace::Type, ""), value, word.as_str(), Use::Reads);
                }
                return;
            }
            _ => return,
        };
        self.add((unit, namespace, ""), value, value.as_str(), how);
    }

    /// As in `a|b:done` and `agent/author`.
    pub(super) fn places(&mut self, text: &Text, unit: FileId) {
        for place in text.as_str().split('|') {
            let (name, outcome) =
                place.split_once(':').map_or((place, None), |(a, b)| (a, Some(b)));
            match name.trim().split_once('/') {
                Some(("agent", role)) => self.add_wherever(unit, Namespace::Role, text, role),
                Some(_) => {}
                None => _ = self.add((unit, Namespace::State, ""), text, name.trim(), Use::Reads),
            }
            outcome.map(|it| {
                self.add((unit, Namespace::Outcome, name.trim()), text, it.trim(), Use::Reads)
            });
        }
    }
}

/// The line of the base that an edit spells out, and its shape.
fn anchored(edit: &Node) -> Option<(Node, &'static Shape)> {
    grammar::EDITS.iter().find(|shape| shape.name == edit.kind())?;
    let (kind, args) = edit.args.split_first()?;
    let wanted = edit.children_named("where").flat_map(|it| &it.props);
    let props = edit.props.iter().chain(wanted).cloned().collect();
    let line = Node { args: args.to_vec(), props, ..Node::new(kind.as_str(), kind.span) };
    let levels = std::iter::successors(Some(vec![&grammar::FILE]), |shapes: &Vec<&Shape>| {
        Some(shapes.iter().flat_map(|shape| shape.children()).collect())
    });
    Some((line, levels.skip(1).take(3).flatten().find(|shape| shape.name == kind.as_str())?))
}

fn form(kind: KeyKind) -> String {
    match kind {
        KeyKind::Text | KeyKind::Data => String::new(),
        KeyKind::Expr("") => ": an expression".to_owned(),
        KeyKind::Expr(ty) => format!(": an expression of type {ty}"),
        KeyKind::Template => ": a template".to_owned(),
        KeyKind::TemplateFile => ": the file of a template".to_owned(),
        KeyKind::Path => ": a path".to_owned(),
        KeyKind::Glob => ": a glob".to_owned(),
        KeyKind::Duration => ": a duration".to_owned(),
        KeyKind::Count => ": a number, or an input's name".to_owned(),
        KeyKind::Flag => ": true | false".to_owned(),
        KeyKind::OneOf(all) => format!(": {}", all.join(" | ")),
    }
}
