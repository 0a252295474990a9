//! Finds the one line of the base that an edit means.

use indexmap::IndexSet;

use crate::language::diagnostic::{Alternatives, Code, Problem, Span, Text};
use crate::language::syntax::{Node, Prop};
use crate::shared::suggest::{nearest, one_of, suggestion};

const MAX_SHOWN: usize = 5;

/// The start of a line: its kind, its first arguments, and some of its keys.
pub(super) struct Anchor<'a> {
    kind: &'a Text,
    args: &'a [Text],
    keys: Vec<&'a Prop>,
}

/// Indexes of children, from the outside in.
pub(super) type NodePath = Vec<usize>;

impl<'a> Anchor<'a> {
    pub fn of(edit: &'a Node) -> Option<Self> {
        let (kind, args) = edit.args.split_first()?;
        let keys = match edit.kind() {
            "edit" => edit.children_named("where").flat_map(|it| &it.props).collect(),
            _ => edit.props.iter().collect(),
        };
        Some(Self { kind, args, keys })
    }

    /// If only its `doc` fits no line, that is a mistake after which the edit can still be made.
    pub fn find(
        &self,
        scope: &Node,
        problems: &mut Vec<Problem>,
    ) -> Result<NodePath, Box<Problem>> {
        self.find_exactly(scope).or_else(|problem| {
            let keys = self.keys.iter().copied().filter(|prop| prop.key.value != "doc").collect();
            let path = Self { keys, ..*self }.find_exactly(scope).map_err(|_| problem.clone())?;
            let label = "`doc` is matched like any other key; a reason goes in a comment";
            problems.push(problem.label(label).deferred());
            Ok(path)
        })
    }

    pub fn find_exactly(&self, scope: &Node) -> Result<NodePath, Box<Problem>> {
        let mut lines = Vec::new();
        descendants(scope, &mut Vec::new(), &mut lines);
        let found: Vec<_> = lines.iter().filter(|(_, node)| self.matches(node)).collect();
        let span = self.args.last().map_or(self.kind.span, |last| self.kind.span.to(last.span));
        let target = describe(self.kind.as_str(), self.args, self.keys.iter().copied());
        let scope_name = match scope.kind() {
            "workflow" => "the base".to_owned(),
            kind => format!("`{}`", describe(kind, scope.args.get(..1).unwrap_or_default(), [])),
        };
        match found.as_slice() {
            [(path, _)] => Ok(path.clone()),
            [] => {
                let lines: Vec<&Node> = lines.iter().map(|(_, node)| *node).collect();
                let message = format!("{scope_name} has no `{target}`");
                let problem = Problem::new(Code::BadAnchor, span, message);
                Err(problem.offer(self.alternatives(&lines)).help(self.suggestion(lines)).into())
            }
            several => {
                let message = format!("`{target}` matches {} lines of {scope_name}", several.len());
                let problem = Problem::new(Code::BadAnchor, span, message).help(
                    "name more of its arguments or keys (in an `edit`, under `where`), or put this \
                     inside an `edit` of the state or table that holds it",
                );
                let shown = several.iter().take(MAX_SHOWN);
                Err(shown.fold(problem, |it, (_, node)| it.related(node.span(), "this one")).into())
            }
        }
    }

    fn matches(&self, node: &Node) -> bool {
        let has = |prop: &&Prop| {
            // In `set NAME=VALUE`, the name is no key.
            let is_pair =
                self.args.is_empty() && node.arg().is_some_and(|it| it.value == prop.key.value);
            let paired =
                node.props.first().filter(|it| is_pair && it.key.span == node.args[0].span);
            let value = node.prop(&prop.key.value).or(paired.map(|it| &it.value));
            value.map_or("", Text::as_str) == prop.value.as_str()
        };
        self.starts(node) && self.keys.iter().all(has)
    }

    fn starts(&self, node: &Node) -> bool {
        node.kind() == self.kind.as_str()
            && self.args.len() <= node.args.len()
            && self.args.iter().zip(&node.args).all(|(target, arg)| target.value == arg.value)
    }

    /// For the first of its words that no line has.
    fn alternatives(&self, lines: &[&Node]) -> Alternatives {
        let kind = self.kind.as_str();
        let mut left: Vec<&Node> = lines.iter().copied().filter(|it| it.kind() == kind).collect();
        if left.is_empty() {
            let kinds: IndexSet<_> = lines.iter().map(|line| line.kind()).collect();
            return Alternatives::new("line", kind, kinds);
        }
        for (index, arg) in self.args.iter().enumerate() {
            let known: IndexSet<&str> =
                left.iter().filter_map(|line| line.args.get(index)).map(Text::as_str).collect();
            if !known.contains(arg.as_str()) {
                return Alternatives::new(kind, arg.as_str(), known);
            }
            left.retain(|line| line.args.get(index).is_some_and(|it| it.value == arg.value));
        }
        let values = |key: &str| {
            IndexSet::<_>::from_iter(left.iter().filter_map(|it| it.prop(key)).map(Text::as_str))
        };
        match self.keys.iter().find(|it| !values(&it.key.value).contains(it.value.as_str())) {
            Some(Prop { key, value }) if !values(&key.value).is_empty() => {
                Alternatives::new(&key.value, value.as_str(), values(&key.value))
            }
            wrong => {
                let keys = left.iter().flat_map(|line| &line.props).map(|prop| &prop.key.value);
                let written = wrong.map_or("", |prop| &prop.key.value);
                Alternatives::new("key", written, keys.collect::<IndexSet<_>>())
            }
        }
    }

    fn suggestion(&self, lines: Vec<&Node>) -> String {
        let kind = self.kind.as_str();
        let of_kind: Vec<&Node> = lines.iter().copied().filter(|it| it.kind() == kind).collect();
        let target = self.args.first().map(Text::as_str);
        if !of_kind.iter().any(|node| self.starts(node)) {
            let near = |nodes: &[&Node]| {
                let intended = nearest(target?, nodes.iter().map(|node| node.arg_str()))?;
                let node = nodes.iter().find(|node| node.arg_str() == intended)?;
                Some(format!("did you mean `{} {intended:?}`?", node.kind()))
            };
            let is_known = of_kind.iter().any(|node| Some(node.arg_str()) == target);
            if let Some(help) = near(&of_kind).or_else(|| near(&lines)).filter(|_| !is_known) {
                return help;
            }
        }
        if of_kind.is_empty() {
            return suggestion(kind, lines.iter().map(|node| node.kind()).collect::<IndexSet<_>>());
        }
        let any_starts = of_kind.iter().any(|node| self.starts(node));
        let close = of_kind.into_iter().filter(|node| !any_starts || self.starts(node));
        let described = close.map(|node| {
            let asked = |prop: &&Prop| self.keys.iter().any(|key| key.key.value == prop.key.value);
            let args = &node.args[..node.args.len().min(self.args.len().max(1))];
            describe(kind, args, node.props.iter().filter(asked))
        });
        format!("there is {}", one_of(described.collect::<IndexSet<_>>()))
    }
}

/// Where the declaration of this kind and name stands in a file.
pub(super) fn find_declaration(
    tree: &Node,
    kind: &str,
    target: &str,
    span: Span,
) -> Result<usize, Box<Problem>> {
    let found =
        tree.children.iter().position(|node| node.kind() == kind && node.arg_str() == target);
    found.ok_or_else(|| {
        let known = Alternatives::new(kind, target, tree.children_named(kind).map(Node::arg_str));
        let message = format!("the base has no `{kind} {target:?}`");
        Problem::new(Code::BadAnchor, span, message).suggest(known).into()
    })
}

fn descendants<'n>(parent: &'n Node, path: &mut NodePath, found: &mut Vec<(NodePath, &'n Node)>) {
    for (index, child) in parent.children.iter().enumerate() {
        path.push(index);
        found.push((path.clone(), child));
        descendants(child, path, found);
        path.pop();
    }
}

fn describe<'a>(kind: &str, args: &[Text], keys: impl IntoIterator<Item = &'a Prop>) -> String {
    let args = args.iter().map(|arg| format!(" {:?}", arg.value));
    let keys = keys.into_iter().map(|prop| format!(" {}={:?}", prop.key.value, prop.value.value));
    std::iter::once(kind.to_owned()).chain(args).chain(keys).collect()
}
