//! Edits that a new overlay shows, in KDL, made of what its base really has.

use std::collections::HashSet;

use crate::language::diagnostic::Text;
use crate::language::expr::Scope;
use crate::language::spec::{State, Step, StepKind, Workflow};
use crate::language::syntax::Node;

pub(super) fn of(base: &Workflow) -> Vec<String> {
    let written = &base.written;
    let all = [default(written), prompt(written), check(base), row(written), state(base)];
    all.into_iter().flatten().collect()
}

/// Rust's escapes are KDL's too, but for that of the null character.
pub(super) fn quote(text: &str) -> String {
    format!("{text:?}")
}

fn name(node: &Node) -> String {
    quote(node.arg_str())
}

fn default(base: &Node) -> Option<String> {
    let is_number = |input: &Node| input.prop("type").is_some_and(|it| it.as_str() == "int");
    let inputs = base.children_named("input").filter_map(|it| Some((it, it.prop("default")?)));
    let (input, default) = inputs.min_by_key(|(input, _)| !is_number(input))?;
    let (input, value) = (name(input), quote(default.as_str()));
    Some(format!(
        "// Change a default. This is the base's value.\nedit input {input} default={value}"
    ))
}

fn prompt(base: &Node) -> Option<String> {
    let only_reads = |role: &&Node| role.children_named("writes").next().is_none();
    Some(format!(
        "// Add to a role's instructions.\n\
         edit role {} {{ append text=\"Follow the conventions in CONTRIBUTING.md.\" }}",
        name(base.children_named("role").min_by_key(only_reads)?)
    ))
}

/// In a gate that judges the code: it comes after the work, and its state runs the most commands.
fn check(base: &Workflow) -> Option<String> {
    let gates = after_work(base).flat_map(|state| {
        let steps = state.steps.iter().flat_map(Step::with_inner);
        let commands = steps.filter(|step| matches!(step.kind, StepKind::Command(_))).count();
        state.steps.iter().filter_map(move |step| match &step.kind {
            StepKind::Gate(checks) => Some(((commands, checks.len()), step.span)),
            _ => None,
        })
    });
    let (_, line) =
        gates.filter(|((commands, _), _)| *commands > 0).max_by_key(|(rank, _)| *rank)?;
    // A state may have it from its pattern.
    let (owner, gate) =
        base.written.children.iter().find_map(|owner| {
            Some((owner, owner.children.iter().find(|step| step.span() == line)?))
        })?;
    let tree = free_name("linted", '_', |name| base.value(name).is_some())?;
    Some(format!(
        "// Add a check to a gate. With `at`, whatever the command writes is undone.\n\
         edit {} {} {{ after check {} {{ check \"our lint passes\" {{ \
         git snapshot into={tree}; run make lint at={tree} }} }} }}",
        owner.kind(),
        name(owner),
        name(gate.children.last()?)
    ))
}

/// The states that a run can be in once an agent has changed files, or all if none ever does.
fn after_work(base: &Workflow) -> impl Iterator<Item = &State> {
    let is_work = |step: &Step| matches!(step.kind, StepKind::Agent(_)) && step.changes_tree(base);
    let works = |state: &&State| state.steps.iter().flat_map(Step::with_inner).any(is_work);
    let (mut pending, mut reached) =
        (Vec::from_iter(base.states.values().filter(works)), HashSet::new());
    while let Some(state) = pending.pop() {
        if reached.insert(&state.name.value) {
            pending.extend(state.routes.iter().filter_map(|it| base.states.get(&it.goto.value)));
        }
    }
    base.states.values().filter(move |it| reached.is_empty() || reached.contains(&it.name.value))
}

fn free_name(stem: &str, joint: char, is_taken: impl Fn(&str) -> bool) -> Option<String> {
    let numbered = (2..).map(|number| format!("{stem}{joint}{number}"));
    std::iter::once(stem.to_owned()).chain(numbered).find(|name| !is_taken(name))
}

fn row(base: &Node) -> Option<String> {
    let table = base.children_named("table").next()?;
    let row = table.children_named("row").next()?;
    let cells = |kind| {
        let cell = |column: &Node| {
            let value = column.arg().and_then(|name| row.prop(name.as_str()));
            format!("{}={}", name(column), quote(value.map_or("", Text::as_str)))
        };
        table.children_named(kind).map(cell).collect::<Vec<_>>().join(" ")
    };
    let (table, gives, given) = (name(table), cells("gives"), cells("given"));
    Some(format!(
        "// Change what a table's row gives. These are the base's values.\n\
         edit table {table} {{ edit row {gives} {{ where {given} }} }}"
    ))
}

fn state(base: &Workflow) -> Option<String> {
    let succeeds = |step: &Step| matches!(&step.kind, StepKind::End(end) if end.success);
    let last = after_work(base).filter(|state| state.steps.iter().any(succeeds)).last()?;
    let own = quote(&free_name("remind", '-', |name| base.states.contains_key(name))?);
    Some(format!(
        "// Put a state of your own before another.\n\
         state {own} before={} {{ show \"Remember the changelog.\" }}",
        quote(&last.name.value)
    ))
}
