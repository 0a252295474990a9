//! The tables of states on a page, and its diagrams.

use super::diagram::Diagram;
use super::fork::Fork;
use super::groups::{self, SharedLines};
use super::markdown::{Document, code, join, lines, prose, text};
use super::stages::groups_in_run_order;
use super::steps::{self, expression};
use super::{doc_of, rules};
use crate::language::spec::{Route, State, Workflow};
use crate::language::syntax::Node;

const LEGEND: &str = "Blue boxes run an agent, yellow boxes ask a person, purple boxes hold a gate, and green and red boxes end the run. \
    A dotted arrow is a fault, such as a timeout. A fault with no arrow interrupts the run.";

pub(super) fn tables(page: &mut Document, workflow: &Workflow, fork: &Fork) {
    let groups = groups_in_run_order(workflow);
    page.add("## States");
    page.add(format!(
        "A run starts in {}. A state runs its steps in order, and then takes the first route that matches their outcome. \
         Each step is shown by the start of its line, which is how an overlay names it. `set` and `brief` steps are left out.",
        code(&workflow.start.value)
    ));
    let (declared, shared) = (workflow.groups().0, SharedLines::of_all(workflow));
    // Those that hold only other groups, or all the states.
    for (name, group) in
        declared.iter().filter(|(name, _)| groups.len() == 1 || !groups.contains_key(*name))
    {
        page.add(format!("### The group {}{}", text(name), fork.mark("group", name)));
        groups::describe(page, workflow, group);
    }
    let written = super::by_name(&workflow.written, "state");
    for (index, (group, states)) in groups.iter().enumerate() {
        if groups.len() > 1 {
            page.add(format!("### {}. {}{}", index + 1, text(group), fork.mark("group", group)));
            declared.get(group).inspect(|group| groups::describe(page, workflow, group));
        }
        let row = |state: &&State| {
            let name = &state.name.value;
            let routes = state.routes.iter().filter(|it| !shared.has_route(it));
            vec![
                fork.name("state", name),
                prose(&doc_of(workflow, "state", name)),
                written.get(name.as_str()).map(|state| steps_of(state)).unwrap_or_default(),
                lines(routes.map(|it| route(workflow, it))),
            ]
        };
        let head = ["state", "purpose", "steps", "routes"];
        page.table(&head, &Vec::from_iter(states.iter().map(row)));
    }
}

fn steps_of(state: &Node) -> String {
    let pattern = state.prop("like").map(|name| {
        let arguments = state.children_named("args").flat_map(|args| &args.props);
        let arguments = arguments.map(|it| code(&steps::pair(&it.key.value, it.value.as_str())));
        let with = Some(join(arguments, ", ")).filter(|all| !all.is_empty());
        let with = with.map(|all| format!(" with {all}")).unwrap_or_default();
        format!("the pattern {}{with}", code(name.as_str()))
    });
    lines(steps::as_written(state).into_iter().chain(pattern))
}

pub(super) fn patterns(page: &mut Document, workflow: &Workflow) {
    let rows = workflow.written.children_named("pattern").map(|pattern| {
        let doc = prose(&pattern.doc().unwrap_or_default());
        vec![code(pattern.arg_str()), doc, lines(steps::as_written(pattern))]
    });
    let intro = "A state that uses a pattern runs these steps after its own. An edit of a pattern changes all such states.";
    page.section("Patterns", intro, &["pattern", "purpose", "steps"], rows.collect());
}

pub(super) fn diagrams(page: &mut Document, workflow: &Workflow, fork: &Fork) {
    let whole = Diagram::with_changes(workflow, |state| fork.changes("state", state));
    page.add("## Diagrams");
    if fork.differs() {
        page.add("A box that this fork adds or changes has a thick border.");
    }
    if whole.groups.len() < 2 {
        page.add(LEGEND);
        return page.draw(whole);
    }
    page.add("The first diagram has a box for each stage, and leaves out faults.");
    page.draw(whole.overview());
    page.add(format!(
        "Each of the other diagrams shows the states of one stage. {LEGEND} \
         A dashed box stands for another stage, or for the states that share a route."
    ));
    for (index, group) in whole.groups.iter().enumerate() {
        page.add(format!("### Diagram {}: {}", index + 1, text(group)));
        page.draw(whole.group(index));
    }
}

pub(super) fn route(workflow: &Workflow, route: &Route) -> String {
    let mut words = join(route.outcomes.iter().map(|outcome| text(&outcome.value)), ", ");
    words.extend(route.when.iter().map(|when| format!(" if {}", expression(when))));
    let max = route.bound.as_ref().map(|bound| rules::count(workflow, &bound.max));
    words.extend(max.map(|max| format!(" (at most {max})")));
    format!("{words} → {}", code(&route.goto.value))
}
