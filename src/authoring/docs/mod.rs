//! What is generated from a workflow: its page, its skill and its diagrams.

mod cost;
pub(crate) mod diagram;
pub(crate) mod folder;
mod fork;
mod groups;
mod markdown;
mod opening;
mod page;
mod rules;
mod skill;
mod stages;
mod states;
mod steps;

use std::collections::HashMap;

pub(crate) use self::markdown::Block;
pub(crate) use self::page::{blocks, page};
pub(crate) use self::skill::{skill, skill_name};
use crate::language::diagnostic::Span;
use crate::language::spec::Workflow;
use crate::language::syntax::Node;

/// The node that declares a state, a role or a table.
fn declaration<'w>(workflow: &'w Workflow, kind: &str, name: &str) -> Option<&'w Node> {
    let is_named = |node: &Node| node.arg().is_some_and(|arg| arg.value == name);
    workflow.tree.children.iter().find(|node| node.kind() == kind && is_named(node))
}

fn by_name<'n>(document: &'n Node, kind: &'n str) -> HashMap<&'n str, &'n Node> {
    document.children_named(kind).map(|node| (node.arg_str(), node)).collect()
}

fn doc_of(workflow: &Workflow, kind: &str, name: &str) -> String {
    declaration(workflow, kind, name).and_then(Node::doc).unwrap_or_default()
}

/// The `doc` of each line in a state, by the span of the line and by that of its name.
struct LineDocs<'w>(HashMap<Span, &'w str>);

impl<'w> LineDocs<'w> {
    fn of(workflow: &'w Workflow) -> Self {
        let mut docs = HashMap::new();
        workflow.tree.walk(&mut |line| {
            let spans = line.arg().map(|name| name.span).into_iter().chain([line.span()]);
            docs.extend(spans.filter_map(|span| Some((span, line.prop("doc")?.as_str()))));
        });
        Self(docs)
    }

    fn at(&self, span: Span) -> Option<&'w str> {
        self.0.get(&span).copied()
    }
}

/// Text on one line, without the characters that XML forbids and terminals obey.
fn single_spaced(text: &str) -> String {
    let is_gap =
        |c: char| c.is_whitespace() || c.is_control() || matches!(c, '\u{fffe}'..='\u{ffff}');
    text.split(is_gap).filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

fn shorten(text: &str, max: usize) -> String {
    if text.chars().count() <= max {
        return text.to_owned();
    }
    text.chars().take(max - 1).collect::<String>().trim_end().to_owned() + "…"
}

/// A name that is safe in a path, made of the characters to `keep`. It may be empty.
fn slug(name: &str, keep: fn(char) -> bool, max: usize) -> String {
    let name = name.to_lowercase();
    let words: Vec<&str> = name.split(|c| !keep(c)).filter(|word| !word.is_empty()).collect();
    words.join("-").chars().take(max).collect::<String>().trim_end_matches('-').to_owned()
}

pub(crate) fn page_name(workflow: &Workflow) -> String {
    let name = slug(&workflow.name.value, char::is_alphanumeric, 60);
    if name.is_empty() { "workflow".into() } else { name }
}
