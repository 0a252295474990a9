//! A workflow's tree, reduced to what can change a run.

use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::language::diagnostic::Span;
use crate::language::syntax::{KeyKind, Node, Shape};
use crate::shared::text::one_line;

const MAX_QUOTED: usize = 200;

/// Keys that only describe, or that name a file whose contents are compared instead.
const IGNORED_KEYS: [&str; 5] = ["doc", "group", "like", "schema", "format"];

static STRING_OR_SPACE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"('(?:\\.|[^'])*'|"(?:\\.|[^"])*")|\s+"#).expect("the pattern is valid")
});

#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Outline {
    pub kind: &'static str,
    pub args: Vec<String>,
    pub keys: BTreeMap<String, String>,
    pub children: Vec<Outline>,
    pub written: Written,
}

/// Where a line stands and what its `doc` says, which make no difference: any two are equal.
#[derive(Debug, Clone, Default)]
pub(super) struct Written {
    pub span: Span,
    pub doc: Option<String>,
}

impl PartialEq for Written {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for Written {}

impl PartialOrd for Written {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Written {
    fn cmp(&self, _: &Self) -> Ordering {
        Ordering::Equal
    }
}

impl Hash for Written {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}

/// What every copy of a line has in common, whatever is filled into it.
pub(super) fn start_of(line: Span) -> Span {
    Span { end: line.start, ..line }
}

/// A key whose value differs.
pub(super) struct KeyChange<'p> {
    pub key: &'p str,
    pub old: Option<&'p str>,
    pub new: Option<&'p str>,
}

impl Outline {
    pub fn of(node: &Node, shape: &'static Shape) -> Outline {
        let mut keys = BTreeMap::new();
        for prop in &node.props {
            let (name, value) = (prop.key.value.as_str(), prop.value.as_str());
            let kind = shape.all_keys().find(|key| key.name == name).map(|key| key.kind);
            let is_ignored =
                IGNORED_KEYS.contains(&name) || (shape.name, name) == ("agent", "text");
            let value = match kind {
                Some(KeyKind::TemplateFile) => continue,
                Some(_) if is_ignored => continue,
                Some(_) if (name, value) == ("record", "none") => continue,
                Some(KeyKind::Flag) if value == "false" => continue,
                Some(KeyKind::Expr(_)) => normalize_spaces(value),
                Some(KeyKind::Data) | None => serde_json::from_str::<serde_json::Value>(value)
                    .ok()
                    .filter(|json| json.is_array() || json.is_object())
                    .map_or_else(
                        || value.to_owned(),
                        |mut json| {
                            json.sort_all_objects();
                            json.to_string()
                        },
                    ),
                Some(_) => value.to_owned(),
            };
            keys.insert(name.to_owned(), value);
        }
        // YAML keeps each group of children apart, so only the order within a group means anything.
        let in_group = |shapes: &'static [&'static Shape]| {
            node.children.iter().filter_map(move |child| {
                Some(Outline::of(child, shapes.iter().find(|shape| shape.name == child.kind())?))
            })
        };
        let children = shape.groups.iter().flat_map(|group| in_group(group.shapes)).collect();
        let args = node.args.iter().filter(|_| shape.name != "call").map(|arg| arg.value.clone());
        let written = Written { span: start_of(node.name.span), doc: node.doc() };
        Outline { kind: shape.name, args: args.collect(), keys, children, written }
    }

    pub fn name(&self) -> &str {
        self.args.first().map_or("", String::as_str)
    }

    pub fn key(&self, name: &str) -> Option<&str> {
        self.keys.get(name).map(String::as_str)
    }

    pub fn children_where(&self, wanted: impl Fn(&str) -> bool) -> Vec<&Outline> {
        self.children.iter().filter(|child| wanted(child.kind)).collect()
    }

    /// Whether this part, or one inside it, is of such a kind.
    pub fn contains_kind(&self, kinds: &[&str]) -> bool {
        kinds.contains(&self.kind) || self.children.iter().any(|child| child.contains_kind(kinds))
    }

    /// Whether this part, or one inside it, has this key. Those of `env` are only data.
    pub fn contains_key(&self, name: &str) -> bool {
        (self.kind != "env" && self.keys.contains_key(name))
            || self.children.iter().any(|child| child.contains_key(name))
    }

    pub fn changes_to<'p>(&'p self, new: &'p Outline) -> Vec<KeyChange<'p>> {
        let added = new.keys.keys().filter(|key| !self.keys.contains_key(*key));
        let all = self.keys.keys().chain(added);
        all.map(|key| KeyChange { key, old: self.key(key), new: new.key(key) })
            .filter(|change| change.old != change.new)
            .collect()
    }

    /// What to add of a line that is new: when it counts, and what it is for.
    pub fn purpose(&self) -> String {
        let when = self.key("when").map(|when| format!(" when {}", quoted(when)));
        let doc = self.written.doc.as_ref().map(|doc| one_line(doc, MAX_QUOTED));
        let doc = doc.map(|doc| format!(" ({})", doc.trim_end_matches('.')));
        when.into_iter().chain(doc).collect()
    }

    /// Its keys, as a row or a requirement would have them.
    pub fn cells(&self) -> String {
        let cells: Vec<_> = self.keys.iter().map(|(key, value)| format!("{key}={value}")).collect();
        quoted(&cells.join(" "))
    }
}

/// Its kind and arguments.
impl fmt::Display for Outline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let chosen = ["role", "eval"].into_iter().filter_map(|key| self.key(key));
        let words = std::iter::once(self.kind).chain(self.args.iter().map(String::as_str));
        f.write_str(&quoted(&words.chain(chosen).collect::<Vec<_>>().join(" ")))
    }
}

impl fmt::Display for KeyChange<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let key = self.key;
        match (self.old, self.new) {
            (Some(old), Some(new)) => write!(f, "has {key} {}", describe_replacement(old, new)),
            (None, new) => write!(f, "now has {key} {}", quoted(new.unwrap_or_default())),
            (Some(old), None) => write!(f, "no longer has {key} {}", quoted(old)),
        }
    }
}

pub(super) fn quoted(text: &str) -> String {
    match one_line(text, MAX_QUOTED) {
        line if line.is_empty() => "(empty)".into(),
        line => format!("`{line}`"),
    }
}

/// Long texts are quoted from just before the place where they part.
pub(super) fn describe_replacement(old: &str, new: &str) -> String {
    let shared = old.chars().zip(new.chars()).take_while(|(old, new)| old == new).count();
    let is_long = old.chars().count().max(new.chars().count()) > MAX_QUOTED;
    let skip = if is_long { shared.saturating_sub(30) } else { 0 };
    let ellipsis = if skip > 0 { "…" } else { "" };
    let from_there =
        |text: &str| quoted(&String::from_iter(ellipsis.chars().chain(text.chars().skip(skip))));
    format!("{} in place of {}", from_there(new), from_there(old))
}

fn normalize_spaces(expression: &str) -> String {
    let kept = |found: &Captures<'_>| found.get(1).map_or(" ", |string| string.as_str()).to_owned();
    STRING_OR_SPACE.replace_all(expression.trim(), kept).into_owned()
}
