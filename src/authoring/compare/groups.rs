//! What groups give their states and variables, and how that differs.

use std::collections::BTreeSet;

use super::Strictness::{Other, Weaker};
use super::outline::{Outline, quoted, start_of};
use super::{Comparison, states};
use crate::language::spec::{Workflow, grammar};
use crate::language::syntax::Node;

/// The workflow's outline, with each group's routes in the states that take them. So it makes no
/// difference where a route is written.
pub(super) fn outline(workflow: &Workflow) -> Outline {
    let mut file = Outline::of(&workflow.tree, &grammar::FILE);
    let groups = file.children.iter().filter(|part| part.kind == "group");
    let shared: Vec<Outline> =
        groups.flat_map(|it| it.children_where(|kind| kind == "on")).cloned().collect();
    for part in file.children.iter_mut().filter(|part| part.kind == "state") {
        let own = part.children_where(|kind| kind == "on").len();
        let routes = workflow.states.get(part.name()).into_iter().flat_map(|state| &state.routes);
        for route in routes.skip(own) {
            let line = route
                .shared
                .and_then(|at| shared.iter().find(|it| it.written.span == start_of(at)));
            let args = || route.outcomes.iter().map(|outcome| outcome.value.clone()).collect();
            part.children.extend(line.map(|line| Outline { args: args(), ..line.clone() }));
        }
    }
    file
}

/// Its routes and choices are compared in its states, and its variables by themselves.
pub(super) fn keep(diff: &mut Comparison<'_>, old: Option<&Outline>, new: Option<&Outline>) {
    let [old, new] = [old, new].map(|group| {
        let blocks =
            group.into_iter().flat_map(|group| group.children_where(|kind| kind == "keep"));
        Outline {
            children: blocks.flat_map(|it| it.children.clone()).collect(),
            ..Outline::default()
        }
    });
    states::compare_children(diff, &old, &new, false);
}

/// A value or a count that starts afresh at other times may let more through, whether sooner or later.
pub(super) fn membership(diff: &mut Comparison<'_>, part: &Outline) {
    let [old, new] = [diff.before, diff.after].map(|it| enclosing(it, part.kind, part.name()));
    let starts = |groups: &[&Node]| -> BTreeSet<String> {
        groups.iter().filter_map(|group| Some(group.prop("start")?.value.clone())).collect()
    };
    let words = match [&old, &new].map(|groups| groups.first().map(|group| quoted(group.arg_str())))
    {
        [Some(old), Some(new)] if old != new => format!("is now {new} in place of {old}"),
        [None, Some(new)] => format!("is now {new}"),
        [Some(old), None] => format!("is no longer {old}"),
        _ => return,
    };
    let is_affected = part.kind == "var" || has_count(part);
    let (weight, effect) = match is_affected && starts(&old) != starts(&new) {
        true if part.kind == "var" => (Weaker, ", so it starts afresh at other times"),
        true => (Weaker, ", so the counts start afresh at other times"),
        false => (Other, ""),
    };
    match part.kind {
        "var" => diff.note(
            weight,
            format!("For the var {}, the group {words}{effect}.", quoted(part.name())),
        ),
        _ => diff.note_around(
            weight,
            None,
            ["For ".into(), format!("the group {words}{effect}")],
            String::new(),
        ),
    }
}

fn has_count(state: &Outline) -> bool {
    state.children.iter().any(|line| line.key("max").is_some() && line.key("per").is_none())
}

fn enclosing<'w>(workflow: &'w Workflow, kind: &'w str, name: &str) -> Vec<&'w Node> {
    let member = workflow.tree.children_named(kind).find(|node| node.arg_str() == name);
    member.map(|member| workflow.groups().of(member)).unwrap_or_default()
}
