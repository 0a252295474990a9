//! The groups that a workflow's states fall into, and what a page says of each.

use std::collections::HashSet;

use indexmap::{IndexMap, IndexSet};

use super::markdown::{Document, code, join, prose, text};
use super::states;
use crate::language::diagnostic::Span;
use crate::language::spec::{Route, State, Workflow};
use crate::language::syntax::Node;

/// The states of each group, the one in which a run starts first. A workflow that names no group has just one.
pub(super) fn groups(workflow: &Workflow) -> IndexMap<&str, Vec<&State>> {
    let nodes = || workflow.tree.children_named("state");
    let is_start = |node: &Node| node.arg_str() == workflow.start.value;
    let rest = if nodes().any(|it| is_start(it) && group_of(it).is_none()) {
        "Start"
    } else {
        "Other states"
    };
    let mut groups: IndexMap<&str, Vec<&State>> = IndexMap::new();
    for (node, state) in nodes().zip(workflow.states.values()) {
        groups.entry(group_of(node).unwrap_or(rest)).or_default().push(state);
    }
    let has_start =
        |states: &Vec<&State>| states.iter().any(|it| it.name.value == workflow.start.value);
    if let Some(first) = groups.values().position(has_start) {
        groups.move_index(first, 0);
    }
    groups
}

fn group_of(state: &Node) -> Option<&str> {
    state.prop("group").map(|name| name.as_str()).filter(|name| !name.trim().is_empty())
}

/// The lines that groups give their states. A page tells of each once, with its group.
pub(super) struct SharedLines(HashSet<Span>);

impl SharedLines {
    pub fn of<'n>(groups: impl Iterator<Item = &'n Node>) -> Self {
        let mut lines = HashSet::new();
        for group in groups {
            group.walk(&mut |line| lines.extend([line.name.span, line.span()]));
        }
        Self(lines)
    }

    pub fn of_all(workflow: &Workflow) -> Self {
        Self::of(workflow.tree.children_named("group"))
    }

    fn has(&self, line: Span) -> bool {
        self.0.contains(&line)
    }

    pub fn has_route(&self, route: &Route) -> bool {
        route.shared.is_some_and(|line| self.has(line))
    }
}

/// What a declared group is for, and what its states share.
pub(super) fn describe(page: &mut Document, workflow: &Workflow, group: &Node) {
    let (declared, lines) = (workflow.groups(), SharedLines::of([group].into_iter()));
    let mut facts = Vec::from_iter(
        group
            .prop("within")
            .map(|outer| format!("This group is part of the group {}.", text(outer.as_str()))),
    );
    let starts = declared.enclosing(group.arg()).into_iter().filter_map(|it| it.prop("start"));
    let starts = join(starts.map(|start| code(start.as_str())), " or ");
    if !starts.is_empty() {
        facts.push(format!("Each route to {starts} resets its loop counts and its variables."));
    }
    let steps = group.children_named("keep").flat_map(|keep| &keep.children);
    let kept = steps.map(|step| match step.kind() {
        "brief" => "the Mission Brief".to_owned(),
        _ => code(step.arg_str()),
    });
    let kept = join(kept.collect::<IndexSet<_>>(), ", ");
    facts.extend((!kept.is_empty()).then(|| format!("It keeps these up to date: {kept}.")));

    let mut shared: IndexMap<String, IndexSet<String>> = IndexMap::new();
    for (name, state) in &workflow.states {
        for route in state.routes.iter().filter(|route| lines.has_route(route)) {
            shared.entry(states::route(workflow, route)).or_default().insert(code(name));
        }
    }
    let route = |(route, from)| format!("Shared route: {route}, from {}.", join(from, ", "));
    facts.extend(shared.into_iter().map(route));
    page.add(prose(&group.doc().unwrap_or_default()));
    page.list(facts);
}
