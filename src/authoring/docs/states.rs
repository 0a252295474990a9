//! The diagrams and the tables of states on a page.

use indexmap::IndexSet;

use super::diagram::Diagram;
use super::fork::Fork;
use super::groups::{self, SharedLines, groups};
use super::markdown::{Document, code, join, lines, prose, text};
use super::{LineDocs, doc_of, rules, shorten, single_spaced};
use crate::language::expr::Expr;
use crate::language::spec::{BuiltinKind, Program, Route, State, Step, StepKind, Workflow};

const LEGEND: &str = "Blue boxes run an agent, yellow ones ask a person, purple ones hold a gate, and green and red ones end the run. \
    A dotted arrow is a fault, such as a timeout. A fault with no arrow interrupts the run.";

pub(super) fn overview(page: &mut Document, workflow: &Workflow, fork: &Fork) {
    let whole = Diagram::with_changes(workflow, |state| fork.changes("state", state));
    page.add("## How it goes");
    if whole.groups.len() > 1 {
        page.add("Each box is a group of states, with a diagram of its own under [States](#states). Faults are left out here.");
        page.draw(whole.overview());
    } else {
        page.add(LEGEND);
        page.draw(whole);
    }
    let callees = workflow.with_callees();
    if callees.len() > 1 {
        page.add("It calls other workflows:");
        page.list(callees[1..].iter().map(|callee| {
            let doc = callee.doc.iter().map(|doc| format!(": {}", prose(doc)));
            code(&callee.name.value) + &doc.collect::<String>()
        }));
    }
}

pub(super) fn details(page: &mut Document, workflow: &Workflow, fork: &Fork) {
    let whole = Diagram::with_changes(workflow, |state| fork.changes("state", state));
    let groups = groups(workflow);
    page.add("## States");
    let start = code(&workflow.start.value);
    page.add(format!(
        "A run starts in {start}. Of the routes out of a state, it takes the first that matches."
    ));
    if groups.len() > 1 {
        page.add(format!(
            "{LEGEND} Dashed boxes stand for other groups, or for the states that share a route."
        ));
    }
    let (declared, shared, docs) =
        (workflow.groups().0, SharedLines::of_all(workflow), LineDocs::of(workflow));
    // Those that hold only other groups, or all the states.
    for (name, group) in
        declared.iter().filter(|(name, _)| groups.len() == 1 || !groups.contains_key(*name))
    {
        page.add(format!("### The group {}{}", text(name), fork.mark("group", name)));
        groups::describe(page, workflow, group);
    }
    for (index, (group, states)) in groups.iter().enumerate() {
        if groups.len() > 1 {
            page.add(format!("### {}. {}{}", index + 1, text(group), fork.mark("group", group)));
            declared.get(group).inspect(|group| groups::describe(page, workflow, group));
            page.draw(whole.group(index));
        }
        let row = |state: &&State| {
            let name = &state.name.value;
            let own = state.steps.iter().filter(|it| !shared.has(it.span));
            let work: IndexSet<String> = own.filter_map(|it| qualified_step(it, &docs)).collect();
            let work = (!work.is_empty()).then(|| format!("Steps: {}", join(work, ", ")));
            vec![
                fork.name("state", name),
                lines([prose(&doc_of(workflow, "state", name)), work.unwrap_or_default()]),
                lines(
                    state
                        .routes
                        .iter()
                        .filter(|it| !shared.has_route(it))
                        .map(|it| route(workflow, it)),
                ),
            ]
        };
        page.table(&["state", "what happens", "routes"], &Vec::from_iter(states.iter().map(row)));
    }
}

/// With its condition and what it is for.
fn qualified_step(it: &Step, docs: &LineDocs<'_>) -> Option<String> {
    let mut words = match &it.kind {
        StepKind::Each(each) => {
            let inner: IndexSet<String> =
                each.steps.iter().filter_map(|it| qualified_step(it, docs)).collect();
            let list = (!inner.is_empty()).then(|| expression(&each.list))?;
            format!("for each of {list} ({})", join(inner, ", "))
        }
        _ => step(it)?,
    };
    words.extend(it.when.iter().map(|when| format!(" if {}", expression(when))));
    words.extend(docs.at(it.span).map(|doc| format!(" ({})", prose(doc.trim_end_matches('.')))));
    Some(words)
}

/// Steps that only keep the run's own notes are left out.
pub(super) fn step(it: &Step) -> Option<String> {
    Some(match &it.kind {
        StepKind::Set(_) => return None,
        _ if it.is(BuiltinKind::Brief) || it.is(BuiltinKind::Nonce) => return None,
        StepKind::Agent(agent) => {
            format!("agent {}", join(agent.roles.iter().map(|role| code(role)), " or "))
        }
        StepKind::Command(command) => {
            format!("run {}", code(&shorten(&program(&command.program), 60)))
        }
        StepKind::Queue(queue) => {
            format!(
                "take each of {} from {} until it comes back",
                expression(&queue.list),
                code(&queue.start.value)
            )
        }
        StepKind::Call(call) => format!("call {}", code(&call.workflow.name.value)),
        StepKind::End(end) => format!("end in {}", if end.success { "success" } else { "failure" }),
        _ => it.label().replace('/', " "),
    })
}

pub(super) fn program(program: &Program) -> String {
    single_spaced(&match program {
        Program::Arguments(words) => join(words.iter().map(|word| word.text.value.clone()), " "),
        Program::Script(script) => script.value.clone(),
        Program::Eval(script) => script.text.value.clone(),
    })
}

pub(super) fn expression(expr: &Expr) -> String {
    code(&join(expr.text.value.lines().map(|line| line.trim().to_owned()), " "))
}

pub(super) fn route(workflow: &Workflow, route: &Route) -> String {
    let mut words = join(route.outcomes.iter().map(|outcome| text(&outcome.value)), ", ");
    words.extend(route.when.iter().map(|when| format!(" if {}", expression(when))));
    let max = route.bound.as_ref().map(|bound| rules::count(workflow, &bound.max));
    words.extend(max.map(|max| format!(" (at most {max})")));
    format!("{words} → {}", code(&route.goto.value))
}
