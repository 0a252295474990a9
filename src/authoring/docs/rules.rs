//! The parts of a page that say what holds a run in check.

use indexmap::{IndexMap, IndexSet};

use super::fork::Fork;
use super::markdown::{Document, code, join, lines, prose, text};
use super::page::{all_steps, qualified};
use super::steps::{expression, program};
use super::{LineDocs, declaration, doc_of, shorten};
use crate::language::spec::{Bound, Cell, Check, Count, Step, StepKind, Workflow};
use crate::language::syntax::Node;

pub(super) fn waivers(page: &mut Document, workflow: &Workflow) {
    let mut rows = Vec::new();
    for owner in workflow.with_callees() {
        rows.extend(owner.waivers.iter().map(|waiver| {
            vec![qualified(workflow, owner, text(&waiver.name.value)), prose(&waiver.reason)]
        }));
    }
    let intro = "The base guarantees these requirements, and this fork does not.";
    page.section("Waived requirements", intro, &["requirement", "reason"], rows);
}

pub(super) fn gates(page: &mut Document, workflow: &Workflow, fork: &Fork) {
    let passes = |check: &Check| {
        let commands = check.steps.iter().flat_map(Step::with_inner).filter_map(|step| {
            let StepKind::Command(command) = &step.kind else { return None };
            let at = command.at.iter().map(|at| format!(" on the snapshot {}", expression(at)));
            Some(format!("runs {}{}", code(&program(&command.program)), at.collect::<String>()))
        });
        lines(commands.chain(check.that.iter().map(expression)))
    };
    let mut rows = Vec::new();
    for (owner, state, step) in all_steps(workflow) {
        let StepKind::Gate(checks) = &step.kind else { continue };
        let mut state = qualified(workflow, owner, fork.name("state", &state.name.value));
        let docs = LineDocs::of(owner);
        for check in checks {
            let when = lines(step.when.iter().chain(&check.when).map(expression));
            let name =
                lines([&check.name.value, docs.at(check.name.span).unwrap_or_default()].map(prose));
            rows.push(vec![std::mem::take(&mut state), name, passes(check), when]);
        }
    }
    let intro = "A gate is a step that runs checks, and fails if any of them fails. `wf` runs the checks itself.";
    page.section("Gates", intro, &["state", "check", "how", "only if"], rows);
}

pub(super) fn tables(page: &mut Document, workflow: &Workflow, fork: &Fork) {
    if !workflow.tables.is_empty() {
        page.add("## Decision tables");
        page.add(
            "The first row that matches gives the result, which is in the columns marked with →.",
        );
    }
    for (name, table) in &workflow.tables {
        page.add(format!("### {}", fork.name("table", name)));
        page.add(prose(&doc_of(workflow, "table", name)));
        let givens = table.givens.iter().map(|column| text(&column.name.value));
        let gives = table.gives.iter().map(|column| format!("→ {}", text(&column.name.value)));
        let head: Vec<String> = givens.chain(gives).chain(["why".into()]).collect();
        let nodes = declaration(workflow, "table", name).into_iter();
        let mut docs = nodes.flat_map(|node| node.children_named("row")).map(Node::doc);
        let rows = table.rows.iter().map(|row| {
            let results = table.gives.iter().map(|column| row.result.field(&column.name.value));
            let results = results.map(|it| it.map(|it| code(&it.to_string())).unwrap_or_default());
            let why = prose(&docs.next().flatten().unwrap_or_default());
            row.cells.iter().map(cell).chain(results).chain([why]).collect()
        });
        page.table(&head, &rows.collect::<Vec<_>>());
    }
}

fn cell(cell: &Cell) -> String {
    match cell {
        Cell::Any => "any".into(),
        Cell::OneOf(values) => join(values.iter().map(|value| code(&value.to_string())), " or "),
        Cell::Within(_) => join(cell.to_string().split('|').map(code), " or "),
    }
}

pub(super) fn count(workflow: &Workflow, count: &Count) -> String {
    let Count::Input(name) = count else { return count.to_string() };
    let default = workflow.inputs.get(&name.value).and_then(|input| input.default.as_ref());
    code(&name.value) + &default.map(|value| format!(" = {value}")).unwrap_or_default()
}

pub(super) fn bounds(page: &mut Document, workflow: &Workflow) {
    let row = |owner: &Workflow, what: String, bound: &Bound| {
        let per = match (bound.group(), &bound.per) {
            (Some(group), _) => format!("each start of {}", text(group)),
            (None, Some(per)) => format!("each {}", expression(per)),
            (None, None) => "the run".into(),
        };
        vec![qualified(workflow, owner, what), count(owner, &bound.max), per]
    };
    let mut rows = Vec::new();
    for owner in workflow.with_callees() {
        for (name, state) in &owner.states {
            for step in &state.steps {
                if let StepKind::Converge(converge) = &step.kind {
                    rows.push(row(owner, format!("{} continues", code(name)), &converge.bound));
                }
            }
            rows.extend(state.routes.iter().filter_map(|route| {
                let what = format!("{} → {}", code(name), code(&route.goto.value));
                Some(row(owner, what, route.bound.as_ref()?))
            }));
        }
    }
    let intro = "When a route reaches its limit, the run takes the next route that matches. Each call of a workflow has its own counts.";
    page.section("Loop bounds", intro, &["loop", "limit", "counted for"], rows);
}

pub(super) fn trusted(page: &mut Document, workflow: &Workflow) {
    let mut commands: IndexMap<[String; 2], IndexSet<String>> = IndexMap::new();
    for (owner, state, step) in all_steps(workflow) {
        let StepKind::Command(command) = &step.kind else { continue };
        let Some(reason) = &command.trust else { continue };
        let states = commands.entry([code(&program(&command.program)), prose(&reason.value)]);
        states.or_default().insert(qualified(workflow, owner, code(&state.name.value)));
    }
    let rows =
        commands.into_iter().map(|([command, why], states)| vec![join(states, ", "), command, why]);
    let intro = "An agent may supply the text of these commands, and the workflow allows that. They are still confined, unless they are listed as unconfined.";
    let head = ["state", "command", "why it may run"];
    page.section("Commands that come from an agent", intro, &head, rows.collect());
}

pub(super) fn unconfined(page: &mut Document, workflow: &Workflow) {
    let rows = all_steps(workflow).into_iter().filter_map(|(owner, state, step)| {
        let reason = prose(step.unconfined()?);
        let what = match &step.kind {
            StepKind::Agent(agent) => {
                format!("agent {}", join(agent.roles.iter().map(|role| code(role)), " or "))
            }
            StepKind::Command(it) => format!("run {}", code(&shorten(&program(&it.program), 60))),
            _ => return None,
        };
        Some(vec![qualified(workflow, owner, code(&state.name.value)), what, reason])
    });
    let intro =
        "These steps run without confinement, so they can read and change whatever you can.";
    page.section("Unconfined steps", intro, &["state", "step", "why"], rows.collect());
}

pub(super) fn proved(page: &mut Document, workflow: &Workflow) {
    page.add("## What was proved");
    page.add("`wf validate` has proved the following for every path, including paths through called workflows:");
    page.list([
        "Every loop has a limit, waits for a person, or only polls.",
        "Every outcome but a fault has a route, and every state can reach an end.",
        "Every decision table has a row for every case.",
        "Every variable is set before it is read, and no prompt reads a value that its role cannot see.",
        "No text from an agent is run as a command, unless this page lists that command.",
    ]);
    let mut rows = Vec::new();
    for owner in workflow.with_callees() {
        rows.extend(owner.requirements.iter().map(|rule| {
            vec![qualified(workflow, owner, text(&rule.name.value)), prose(&rule.to_string())]
        }));
    }
    if !rows.is_empty() {
        page.add(
            "These requirements hold too. A fork must keep each of them, or waive it by name.",
        );
        page.table(&["requirement", "every path"], &rows);
    }
}
