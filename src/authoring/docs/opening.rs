//! The first screen of a page: what a workflow does, how a fork differs, how to start it, and its
//! stages and questions. Whatever is cut short here stands in full further down.

use indexmap::IndexSet;

use super::fork::Fork;
use super::markdown::{Document, brief, code, join, short_code, text};
use super::stages::{Stage, stages};
use super::{page, shorten, single_spaced};
use crate::language::spec::{Ask, State, Step, StepKind, Workflow};
use crate::language::syntax::Node;
use crate::shared::text::pluralize;

pub(super) const MAX_PURPOSE: usize = 360;
const MAX_INPUTS: usize = 3;
const MAX_STAGES: usize = 12;
/// For the stages and their questions together.
const MAX_LINES: usize = 23;
const MAX_QUESTION: usize = 90;
const MAX_CHOICES: usize = 8;

pub(super) fn write(page: &mut Document, workflow: &Workflow, source: &str, fork: &Fork) {
    page.add(format!("# {}", text(&workflow.name.value)));
    page.add(brief(workflow.doc.as_deref().unwrap_or_default(), MAX_PURPOSE));
    fork.summarize(page, workflow);
    how_to_run(page, workflow, source);
    stages_and_questions(page, workflow, fork);
}

fn how_to_run(page: &mut Document, workflow: &Workflow, source: &str) {
    page.add("## How to run it");
    page.fence("sh", &page::command(workflow, source));
    let required = workflow.inputs.values().filter(|input| input.default.is_none());
    let described = required.filter_map(|input| {
        Some(format!("{}: {}", short_code(&input.name.value), brief(input.doc.as_ref()?, 100)))
    });
    page.list(described.take(MAX_INPUTS));
    let has_roles = workflow.with_callees().iter().any(|owner| !owner.roles.is_empty());
    let agent = if has_roles { "`--agent AGENT` unless your settings name one, and " } else { "" };
    page.add(format!("Run this at the repository's root. Add {agent}`--dry-run` for a preview."));
}

fn stages_and_questions(page: &mut Document, workflow: &Workflow, fork: &Fork) {
    let stages = stages(workflow, fork);
    let questions: Vec<Vec<String>> = stages.iter().map(|it| questions(workflow, it)).collect();
    let total: usize = questions.iter().map(Vec::len).sum();
    page.add("## Stages");
    page.add(if total == 0 {
        "A run may skip or repeat a stage. It never stops to ask you a question."
    } else {
        "A run may skip or repeat a stage. Under each stage are the questions that it may stop to ask you, with your choices."
    });

    let shown = stages.len().min(MAX_STAGES);
    let (mut lines, mut asked) = (Vec::new(), 0);
    for (at, (stage, questions)) in stages.iter().zip(&questions).take(shown).enumerate() {
        let number = format!("{}. ", at + 1);
        let colon = if stage.summary.is_empty() { "" } else { ": " };
        lines.push(format!("{number}{}{colon}{}", stage.title, stage.summary));
        for question in questions.iter().take(MAX_LINES - shown - asked) {
            lines.push(format!("{}- {question}", " ".repeat(number.len())));
            asked += 1;
        }
    }
    page.add(lines.join("\n"));

    let rest = [
        (stages.len() - shown, "more stage", "[States](#states)"),
        (total - asked, "more question", "[Where a person is asked](#where-a-person-is-asked)"),
    ];
    let rest = rest.into_iter().filter(|(number, ..)| *number > 0);
    let see = |(number, noun, link)| format!("See {link} for {}.", pluralize(number as u64, noun));
    page.add(join(rest.map(see), " "));
}

/// A line for each question of the stage, and one for each workflow that it calls and that asks.
fn questions(workflow: &Workflow, stage: &Stage<'_>) -> Vec<String> {
    let mut lines = IndexSet::new();
    for state in &stage.states {
        for step in state.steps.iter().flat_map(Step::with_inner) {
            match &step.kind {
                StepKind::Ask(ask) => {
                    let words = wording(workflow, state, step, ask);
                    lines.insert(format!("{words} ({})", choices(ask)));
                }
                StepKind::Call(call) => lines.extend(questions_of_callee(&call.workflow)),
                _ => {}
            }
        }
    }
    lines.into_iter().collect()
}

fn questions_of_callee(callee: &Workflow) -> Option<String> {
    let steps = page::all_steps(callee).into_iter();
    let asks = steps.filter(|(.., step)| matches!(step.kind, StepKind::Ask(_))).count();
    let (name, number) = (short_code(&callee.name.value), pluralize(asks as u64, "question"));
    (asks > 0).then(|| format!("It calls {name}, which has [{number}](#where-a-person-is-asked)."))
}

/// The step's `doc`, or else its question. One that is only placeholders has its state's `doc`.
fn wording(workflow: &Workflow, state: &State, step: &Step, ask: &Ask) -> String {
    let declaration = super::declaration(workflow, "state", &state.name.value);
    let mut own = None;
    declaration.inspect(|state| {
        state.walk(&mut |line| {
            if line.span() == step.span {
                own = line.doc();
            }
        });
    });
    let question = without_placeholders(ask.question.text.as_str());
    let question = Some(question).filter(|it| it.contains(char::is_alphanumeric));
    match own.or(question).or_else(|| declaration.and_then(Node::doc)) {
        Some(words) => brief(&words, MAX_QUESTION),
        None => format!("A question in {}", short_code(&state.name.value)),
    }
}

/// `{{id}}: is {{x}} done?` becomes `Is … done?`.
fn without_placeholders(template: &str) -> String {
    let mut parts = template.split("{{");
    let mut words = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        words.extend((!words.ends_with('…')).then_some('…'));
        words += part.split_once("}}").map_or("", |(_, after)| after.trim_start_matches('}'));
    }
    let words = single_spaced(&words);
    let Some(mut rest) = words.strip_prefix("…: ").map(str::chars) else { return words };
    rest.next().into_iter().flat_map(char::to_uppercase).chain(rest).collect()
}

fn choices(ask: &Ask) -> String {
    let names = ask.choices.iter().map(|choice| code(&shorten(&choice.name.value, 24)));
    let more = (ask.choices.len() > MAX_CHOICES).then(|| "…".to_owned());
    join(names.take(MAX_CHOICES).chain(more), ", ")
}
