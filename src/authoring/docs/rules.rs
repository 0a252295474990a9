//! The parts of a page that say what holds a run in check.

use indexmap::{IndexMap, IndexSet};

use super::fork::Fork;
use super::markdown::{Document, code, join, lines, prose, text};
use super::page::{all_steps, qualified};
use super::states::{self, expression, program};
use super::{LineDocs, declaration, doc_of};
use crate::language::check::Checked;
use crate::language::spec::{Bound, Cell, Check, Count, Step, StepKind, Workflow};
use crate::language::syntax::Node;

pub(super) fn waivers(page: &mut Document, workflow: &Workflow) {
    let mut rows = Vec::new();
    for owner in workflow.with_callees() {
        rows.extend(owner.waivers.iter().map(|waiver| {
            vec![qualified(workflow, owner, text(&waiver.name.value)), prose(&waiver.reason)]
        }));
    }
    let intro = "The base promises these, and this fork does not.";
    page.section("Waived requirements", intro, &["requirement", "reason"], rows);
}

pub(super) fn gates(page: &mut Document, workflow: &Workflow, fork: &Fork) {
    let passes = |check: &Check| {
        let commands = check.steps.iter().flat_map(Step::with_inner).filter_map(|step| {
            let StepKind::Command(command) = &step.kind else { return None };
            Some(format!("runs {}", code(&program(&command.program))))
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
    let intro = "`wf` makes these checks itself. A gate fails if any of its checks does.";
    page.section("Gates", intro, &["state", "check", "how", "only if"], rows);
}

pub(super) fn tables(page: &mut Document, workflow: &Workflow, fork: &Fork) {
    if !workflow.tables.is_empty() {
        page.add("## Decision tables\n\nThe first row that matches wins. Columns with → are what it gives.");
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
    let intro = "When a route is used up, the next one that matches takes over. Each call of a workflow counts afresh.";
    page.section("Loop bounds", intro, &["loop", "most times", "counted for"], rows);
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
    let intro = "The workflow marks these as trusted. They are confined like any other, unless a step says otherwise.";
    let head = ["state", "command", "why it may run"];
    page.section("Commands that come from an agent", intro, &head, rows.collect());
}

pub(super) fn unconfined(page: &mut Document, workflow: &Workflow) {
    let rows = all_steps(workflow).into_iter().filter_map(|(owner, state, step)| {
        let reason = prose(step.unconfined()?);
        Some(vec![qualified(workflow, owner, code(&state.name.value)), states::step(step)?, reason])
    });
    let intro = "These run without confinement, so they can read and change whatever you can.";
    page.section("Unconfined steps", intro, &["state", "step", "why"], rows.collect());
}

pub(super) fn proved(page: &mut Document, workflow: &Checked) {
    let proof = workflow.proof();
    page.add("## What was proved");
    page.add("`wf validate` proves this of every path, through the workflows that it calls too.");
    let mut claims = Vec::new();
    for (at, (claim, facts)) in proof.claims().into_iter().enumerate() {
        // The first claim rests on the loop bounds, which have a table of their own.
        let facts = facts.iter().filter(|_| at > 0).map(|fact| format!("\n  - {}", prose(fact)));
        claims.push(claim + &facts.collect::<String>());
    }
    claims.push(prose(&proof.cost().replace("\n  which", ", which")));
    page.list(claims);
}
