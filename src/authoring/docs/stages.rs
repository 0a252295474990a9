//! What a page's opening calls the stages of a workflow: its groups, or else its states.

use indexmap::{IndexMap, IndexSet};

use super::fork::{Fork, roles_in};
use super::groups::groups;
use super::markdown::{MAX_NAME, brief, join, short_code, text};
use super::{doc_of, shorten, steps};
use crate::language::spec::{State, Step, StepKind, Workflow};

const MAX_SUMMARY: usize = 120;
/// How many steps or states stand in for a missing description.
const MAX_LISTED: usize = 4;

pub(super) struct Stage<'w> {
    pub title: String,
    pub summary: String,
    pub states: Vec<&'w State>,
}

pub(super) fn stages<'w>(workflow: &'w Workflow, fork: &Fork) -> Vec<Stage<'w>> {
    let groups = groups_in_run_order(workflow);
    if groups.len() == 1 {
        let stage = |state: &'w State| Stage {
            title: short_code(&state.name.value) + fork.mark("state", &state.name.value),
            summary: summary(workflow, state),
            states: vec![state],
        };
        let all = groups.into_values().flatten().map(stage);
        // A state that only routes, and does not say why, means nothing to a newcomer.
        return all.filter(|it| !it.summary.is_empty() || !it.states[0].steps.is_empty()).collect();
    }
    let stage = |(name, states): (&str, Vec<&'w State>)| {
        let summary = match (brief(&doc_of(workflow, "group", name), MAX_SUMMARY), &states[..]) {
            (doc, _) if !doc.is_empty() => doc,
            (_, [only]) => summary(workflow, only),
            _ => listed("Its states are", states.iter().map(|it| short_code(&it.name.value))),
        };
        let marks = states.iter().map(|state| fork.mark("state", &state.name.value));
        let roles = states.iter().flat_map(|state| roles_in(state)).map(|it| fork.mark("role", it));
        let mark = marks.chain(roles).chain([fork.mark("group", name)]).max().unwrap_or_default();
        Stage { title: format!("**{}**{mark}", text(&shorten(name, MAX_NAME))), summary, states }
    };
    groups.into_iter().map(stage).collect()
}

/// The groups, each with its states in the order in which a run comes to them.
pub(super) fn groups_in_run_order(workflow: &Workflow) -> IndexMap<&str, Vec<&State>> {
    let (mut groups, order) = (groups(workflow), run_order(workflow));
    let rank =
        |state: &&State| order.get_index_of(&workflow.states.get_index_of(&state.name.value)?);
    groups.values_mut().for_each(|states| states.sort_by_cached_key(rank));
    groups
}

fn summary(workflow: &Workflow, state: &State) -> String {
    let doc = brief(&doc_of(workflow, "state", &state.name.value), MAX_SUMMARY);
    if !doc.is_empty() {
        return doc;
    }
    listed("It", state.steps.iter().flat_map(Step::with_inner).filter_map(steps::in_words))
}

fn listed(lead: &str, parts: impl Iterator<Item = String>) -> String {
    let mut parts = Vec::from_iter(parts.collect::<IndexSet<_>>());
    if parts.len() > MAX_LISTED {
        parts.truncate(MAX_LISTED - 1);
        parts.push("more".into());
    }
    match parts.pop() {
        None => String::new(),
        Some(only) if parts.is_empty() => format!("{lead} {only}."),
        Some(last) => format!("{lead} {} and {last}.", join(parts, ", ")),
    }
}

/// The states' positions, each before those that it leads to unless a loop leads back, and with
/// the states that only end the run last. That is the reverse postorder of a search from the start.
fn run_order(workflow: &Workflow) -> IndexSet<usize> {
    let position = |name: &str| workflow.states.get_index_of(name);
    let next = |at: usize| -> Vec<usize> {
        let state = &workflow.states[at];
        let items = state.queues().map(|queue| &queue.start);
        let names = items.chain(state.routes.iter().map(|route| &route.goto));
        names.filter_map(|name| position(&name.value)).collect()
    };
    let mut seen = IndexSet::<usize>::from_iter(position(&workflow.start.value));
    let mut path = Vec::from_iter(seen.iter().map(|start| (*start, next(*start))));
    let mut order = Vec::new();
    while let Some((at, waiting)) = path.last_mut() {
        match waiting.pop() {
            Some(to) if seen.insert(to) => path.push((to, next(to))),
            Some(_) => {}
            None => {
                order.push(*at);
                path.pop();
            }
        }
    }
    order.reverse();
    order.extend((0..workflow.states.len()).filter(|at| !seen.contains(at)));
    order.sort_by_key(|at| match workflow.states[*at].steps.as_slice() {
        [Step { kind: StepKind::End(end), when: None, .. }] => Some(!end.success),
        _ => None,
    });
    order.into_iter().collect()
}
