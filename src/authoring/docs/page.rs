//! A workflow's page, and the parts that say what it takes and who does what.

use indexmap::IndexMap;

use super::fork::Fork;
use super::markdown::{Block, Document, code, join, lines, prose};
use super::{cost, doc_of, folder, opening, rules, single_spaced, states};
use crate::language::bundled;
use crate::language::check::Checked;
use crate::language::expr::{Type, Value};
use crate::language::spec::{
    Choice, Count, Patterns, Role, State, Step, StepKind, Variable, Workflow,
};
use crate::shared::shell::quote;

/// `source` names the workflow's file from the root of the repository.
pub(crate) fn page(workflow: &Checked, source: &str, original: Option<&Checked>) -> String {
    let page = Document(blocks(workflow, source, original));
    format!("{}\n\n{}", folder::notice(source), page.finish())
}

/// The same, for a reader that draws the diagrams itself.
pub(crate) fn blocks(workflow: &Checked, source: &str, original: Option<&Checked>) -> Vec<Block> {
    let (mut page, fork) = (Document::default(), Fork::of(workflow, original));
    opening::write(&mut page, workflow, source, &fork);
    let details = details(workflow, &fork).0;
    let headings = details.iter().filter_map(Block::heading);
    let links = headings.map(|(title, anchor)| format!("[{title}](#{anchor})"));
    page.add(format!("The rest of this page is for look-up: {}.", join(links, ", ")));
    page.0.into_iter().chain(details).collect()
}

fn details(workflow: &Checked, fork: &Fork) -> Document {
    let mut page = Document::default();
    let purpose = single_spaced(workflow.doc.as_deref().unwrap_or_default());
    if purpose.chars().count() > opening::MAX_PURPOSE {
        page.add("## Full description");
        page.add(prose(&purpose));
    }
    fork.describe(&mut page);
    rules::waivers(&mut page, workflow);
    inputs(&mut page, workflow, fork);
    cost::write(&mut page, workflow);
    roles(&mut page, workflow, fork);
    questions(&mut page, workflow);
    callees(&mut page, workflow);
    rules::trusted(&mut page, workflow);
    rules::unconfined(&mut page, workflow);
    states::tables(&mut page, workflow, fork);
    states::patterns(&mut page, workflow);
    rules::gates(&mut page, workflow, fork);
    enums(&mut page, workflow, fork);
    rules::tables(&mut page, workflow, fork);
    rules::bounds(&mut page, workflow);
    rules::proved(&mut page, workflow);
    states::diagrams(&mut page, workflow, fork);
    page
}

fn callees(page: &mut Document, workflow: &Workflow) {
    let rows = workflow.with_callees().into_iter().skip(1).map(|callee| {
        vec![code(&callee.name.value), prose(callee.doc.as_deref().unwrap_or_default())]
    });
    let intro = "Their roles, questions, gates and limits are included on this page, but their states are not.";
    page.section("Workflows that it calls", intro, &["workflow", "purpose"], rows.collect());
}

fn enums(page: &mut Document, workflow: &Workflow, fork: &Fork) {
    let rows = workflow.tree.children_named("enum").map(|node| {
        let values = node.args.iter().skip(1).map(|value| code(value.as_str()));
        let doc = prose(&node.doc().unwrap_or_default());
        vec![fork.name("enum", node.arg_str()), join(values, ", "), doc]
    });
    page.section("Enums", "", &["enum", "values", "meaning"], rows.collect());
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
    let intro = "Set an input with `--set NAME=VALUE`. Write lists and records as JSON.";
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
        let timeout = role.timeout.iter().map(|it| format!("timeout: {}", code(it.text.as_str())));
        let timeout =
            timeout.chain(role.idle.iter().map(|it| format!("idle: {}", code(it.text.as_str()))));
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
    let tiers = if has_tiers { " `--tier TIER=AGENT` for the roles of a tier," } else { "" };
    let intro = format!(
        "A role is a job that an agent does. `--agent` chooses the agent for every role,{tiers} and `--role ROLE=AGENT` for one role. \
         If an agent changes a file that its role may not change, `wf` undoes that change."
    );
    let head = ["role", "tier", "purpose", "may change", "cannot see", "limits"];
    page.section("Roles", &intro, &head, rows);
}

pub(super) fn questions(page: &mut Document, workflow: &Workflow) {
    let asks = all_steps(workflow).into_iter().filter_map(|(owner, state, step)| {
        let StepKind::Ask(ask) = &step.kind else { return None };
        Some((qualified(workflow, owner, code(&state.name.value)), ask))
    });
    let asks: Vec<_> = asks.collect();
    let common = common_choices(asks.iter().flat_map(|(_, ask)| &ask.choices));
    let rows = asks.iter().map(|(state, ask)| {
        let choices = ask.choices.iter().map(|it| match (choice(it), common.get(&it.name.value)) {
            (words, Some(same)) if words == *same => {
                format!("{} (see below)", code(&it.name.value))
            }
            (words, _) => words,
        });
        vec![state.clone(), prose(ask.question.text.as_str()), lines(choices)]
    });
    let intro = "The run waits until a person answers, in the terminal or with `wf answer`. No question has a default answer.";
    page.section(
        "Where a person is asked",
        intro,
        &["state", "question", "choices"],
        rows.collect(),
    );
    if !common.is_empty() {
        page.add("Several questions share these choices:");
        page.list(common.values());
    }
}

fn choice(choice: &Choice) -> String {
    let need = if choice.needs_text { " (with `--text`)" } else { "" };
    let doc = choice.doc.iter().map(|doc| format!(": {}", prose(doc)));
    code(&choice.name.value) + need + &doc.collect::<String>()
}

/// By name, the descriptions that more than two questions repeat.
fn common_choices<'w>(all: impl Iterator<Item = &'w Choice>) -> IndexMap<&'w String, String> {
    let mut counts = IndexMap::<_, usize>::new();
    for it in all.filter(|it| it.doc.is_some()) {
        *counts.entry((&it.name.value, choice(it))).or_default() += 1;
    }
    // Of two with one name, the more frequent comes last and stays.
    counts.sort_by(|_, a, _, b| a.cmp(b));
    counts.into_iter().filter(|(_, count)| *count > 2).map(|(pair, _)| pair).collect()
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
