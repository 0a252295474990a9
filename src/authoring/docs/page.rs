//! A workflow's page, and the parts that say how to run it and who does what.

use super::fork::Fork;
use super::markdown::{Block, Document, code, join, lines, prose, text};
use super::{doc_of, folder, rules, single_spaced, states};
use crate::language::bundled;
use crate::language::check::Checked;
use crate::language::expr::{Type, Value};
use crate::language::spec::{Count, Patterns, Role, State, Step, StepKind, Variable, Workflow};
use crate::shared::shell::quote;

/// `source` names the workflow's file from the root of the repository.
pub(crate) fn page(workflow: &Checked, source: &str, original: Option<&Checked>) -> String {
    let page = Document(blocks(workflow, source, original));
    format!("{}\n\n{}", folder::notice(source), page.finish())
}

/// The same, for a reader that draws the diagrams itself.
pub(crate) fn blocks(workflow: &Checked, source: &str, original: Option<&Checked>) -> Vec<Block> {
    let (mut page, fork) = (Document::default(), Fork::of(workflow, original));
    page.add(format!("# {}", text(&workflow.name.value)));
    page.add(prose(workflow.doc.as_deref().unwrap_or_default()));
    fork.describe(&mut page);
    rules::waivers(&mut page, workflow);

    page.add("## How to run it");
    page.fence("sh", &command(workflow, source));
    page.add(
        "Run this from the root of the repository. `--dry-run` shows the agents and their first prompts, and changes nothing. \
         `wf status` says where a run stands, and `wf resume` carries on one that was interrupted.",
    );
    inputs(&mut page, workflow, &fork);
    states::overview(&mut page, workflow, &fork);
    roles(&mut page, workflow, &fork);
    questions(&mut page, workflow);
    states::details(&mut page, workflow, &fork);
    rules::gates(&mut page, workflow, &fork);
    rules::tables(&mut page, workflow, &fork);
    rules::bounds(&mut page, workflow);
    rules::trusted(&mut page, workflow);
    rules::unconfined(&mut page, workflow);
    rules::proved(&mut page, workflow);
    page.0
}

/// The command that starts a run, with a place for each input that has no default.
pub(super) fn command(workflow: &Workflow, source: &str) -> String {
    let within = |folder: &str| {
        let (name, _) = source.strip_prefix(folder)?.rsplit_once('.')?;
        Some(name).filter(|name| !name.contains(['/', '.']) && !name.starts_with('-'))
    };
    let name = match (within("builtin:workflows/"), within(".wf/workflows/")) {
        (Some(name), _) => format!("{}{name}", bundled::PREFIX),
        (_, Some(name)) => name.to_owned(),
        _ if source.starts_with('-') => format!("./{source}"),
        _ => source.to_owned(),
    };
    let required = workflow.inputs.values().filter(|input| input.default.is_none());
    let settings = required.map(|input| format!(" --set {}=\"…\"", quote(&input.name.value)));
    format!("wf run {}{}", quote(&name), settings.collect::<String>())
}

pub(super) fn inputs(page: &mut Document, workflow: &Workflow, fork: &Fork) {
    let row = |input: &Variable| {
        let ty = match &input.ty {
            Type::Enum(choices) => join(choices.values.iter().map(|value| code(value)), ", "),
            other => code(&other.to_string()),
        };
        let default = match &input.default {
            None => "**required**".into(),
            Some(Value::Null) => "none".into(),
            Some(value) => code(&value.to_string()),
        };
        let doc = prose(input.doc.as_deref().unwrap_or_default());
        vec![fork.name("input", &input.name.value), ty, default, doc]
    };
    let intro = "Give one with `--set NAME=VALUE`: text as it is, lists and records as JSON.";
    let rows = workflow.inputs.values().map(row);
    page.section("Inputs", intro, &["input", "type", "default", "meaning"], rows.collect());
}

pub(super) fn roles(page: &mut Document, workflow: &Workflow, fork: &Fork) {
    let patterns = |patterns: &Patterns| -> Vec<String> {
        let globs = patterns.globs.iter().map(|glob| code(glob.text.as_str()));
        let lists = patterns.lists.iter().map(|list| code(&single_spaced(list.text.as_str())));
        globs.chain(lists.map(|list| format!("the paths in {list}"))).collect()
    };
    let row = |owner: &Workflow, role: &Role| {
        let name = &role.name.value;
        let hidden = role.hides.iter().map(|value| code(&value.value));
        let timeout = role.timeout.iter().map(|it| format!("time: {}", code(it.text.as_str())));
        let timeout = timeout
            .chain(role.idle.iter().map(|it| format!("silence: {}", code(it.text.as_str()))));
        let retries = Some(&role.retries).filter(|count| **count != Count::Fixed(0));
        vec![
            qualified(workflow, owner, fork.name("role", name)),
            role.tier.as_deref().map(code).unwrap_or_default(),
            prose(&doc_of(owner, "role", name)),
            if role.is_read_only() { "nothing".into() } else { lines(patterns(&role.writes)) },
            lines(hidden.chain(patterns(&role.hidden_files))),
            lines(timeout.chain(retries.map(|it| format!("retries: {}", rules::count(owner, it))))),
        ]
    };
    let mut rows = Vec::new();
    for owner in workflow.with_callees() {
        rows.extend(owner.roles.values().map(|role| row(owner, role)));
    }
    let has_tiers = rows.iter().any(|row| !row[1].is_empty());
    let tiers = if has_tiers { " `--tier TIER=AGENT` for those of a tier," } else { "" };
    let intro = format!(
        "`--agent` names the agent for every role,{tiers} and `--role ROLE=AGENT` for one. A change outside a role's scope is undone. \
         A pattern with `!…` takes paths away from the others."
    );
    let head = ["role", "tier", "does", "may change", "is not shown", "limits"];
    page.section("Roles", &intro, &head, rows);
}

pub(super) fn questions(page: &mut Document, workflow: &Workflow) {
    let mut rows = Vec::new();
    for (owner, state, step) in all_steps(workflow) {
        let StepKind::Ask(ask) = &step.kind else { continue };
        let choices = ask.choices.iter().map(|choice| {
            let need = if choice.needs_text { " (with `--text`)" } else { "" };
            let doc = choice.doc.iter().map(|doc| format!(": {}", prose(doc)));
            code(&choice.name.value) + need + &doc.collect::<String>()
        });
        let state = qualified(workflow, owner, code(&state.name.value));
        rows.push(vec![state, prose(ask.question.text.as_str()), lines(choices)]);
    }
    if rows.is_empty() {
        return page.add("## Where a person is asked\n\nNowhere: a run goes to its end by itself.");
    }
    let intro = "The run waits, in the terminal or for `wf answer`. It never takes a default.";
    page.section("Where a person is asked", intro, &["state", "question", "choices"], rows);
}

/// Every step of the workflow and of those that it calls.
pub(super) fn all_steps(workflow: &Workflow) -> Vec<(&Workflow, &State, &Step)> {
    let mut all = Vec::new();
    for owner in workflow.with_callees() {
        for state in owner.states.values() {
            let steps = state.steps.iter().flat_map(Step::with_inner);
            all.extend(steps.map(|step| (owner, state, step)));
        }
    }
    all
}

/// A name, and the workflow that it belongs to if that is not the page's own.
pub(super) fn qualified(workflow: &Workflow, owner: &Workflow, name: String) -> String {
    if std::ptr::eq(workflow, owner) {
        name
    } else {
        format!("{name} in {}", code(&owner.name.value))
    }
}
