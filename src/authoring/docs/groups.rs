//! The groups that a workflow's states fall into.

use std::collections::HashMap;

use indexmap::IndexMap;

use crate::language::spec::{State, Workflow};

/// The group of the states that come before the first `group=`.
const FIRST_GROUP: &str = "Start";

/// The states of each group. A workflow that names no group has just one.
pub(super) fn groups(workflow: &Workflow) -> IndexMap<&str, Vec<&State>> {
    let membership = membership(workflow);
    let mut groups: IndexMap<&str, Vec<&State>> = IndexMap::new();
    for (name, state) in &workflow.states {
        let group = membership.get(name.as_str()).copied().unwrap_or(FIRST_GROUP);
        groups.entry(group).or_default().push(state);
    }
    groups
}

/// Where a fork's states stand in the merged file says little, so the base's keep their groups, and a
/// new one joins a state that leads to it.
fn membership(workflow: &Workflow) -> HashMap<&str, &str> {
    let mut known = workflow.parent.as_deref().map(membership).unwrap_or_default();
    let carries_over = known.is_empty();
    let mut current = None;
    for node in workflow.tree.children_named("state") {
        let own = node.prop("group").map(|group| group.as_str());
        current = own.filter(|group| !group.trim().is_empty()).or(current.filter(|_| carries_over));
        known.extend(node.arg().map(|name| name.as_str()).zip(current));
    }
    if !carries_over {
        let mut placed: Vec<&State> = workflow.states.values().rev().collect();
        while let Some(state) = placed.pop() {
            let Some(group) = known.get(state.name.value.as_str()).copied() else { continue };
            for target in state.routes.iter().map(|route| route.goto.value.as_str()) {
                if !known.contains_key(target) {
                    known.insert(target, group);
                    placed.extend(workflow.states.get(target));
                }
            }
        }
    }
    known
}
