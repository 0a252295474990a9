//! Edits that a new overlay shows, in KDL, made of what its base really has.

use crate::language::diagnostic::Text;
use crate::language::syntax::Node;

pub(super) fn of(base: &Node) -> Vec<String> {
    [default, prompt, check, row, state].iter().filter_map(|example| example(base)).collect()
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

/// In the gate that has the most checks, as the likeliest to be the one that matters.
fn check(base: &Node) -> Option<String> {
    let states = base.children_named("state");
    let gates = states.flat_map(|state| state.children_named("gate").map(move |it| (state, it)));
    let (state, gate) = gates.max_by_key(|(_, gate)| gate.children.len())?;
    Some(format!(
        "// Add a check to a gate.\n\
         edit state {} {{ after check {} {{ check \"our lint passes\" {{ run make lint }} }} }}",
        name(state),
        name(gate.children.last()?)
    ))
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

fn state(base: &Node) -> Option<String> {
    let succeeds = |end: &Node| end.arg_str() == "success";
    let last = base.children_named("state").find(|it| it.children_named("end").any(succeeds))?;
    let names = (2..).map(|number| quote(&format!("remind-{number}")));
    let is_free = |own: &String| base.children_named("state").all(|state| name(state) != *own);
    let own = std::iter::once(quote("remind")).chain(names).find(is_free)?;
    Some(format!(
        "// Put a state of your own before another.\n\
         state {own} before={} {{ show \"Remember the changelog.\" }}",
        name(last)
    ))
}
