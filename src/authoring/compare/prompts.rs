//! Differences in the text of prompts, templates and schemas, wherever their files lie.

use std::time::Duration;

use similar::TextDiff;

use super::Comparison;
use super::Strictness::Other;
use super::outline::start_of;
use super::pairing::{Pair, by_key};
use super::repeats::Source;
use crate::language::diagnostic::Span;
use crate::language::expr::Template;
use crate::language::spec::{Operand, Step, StepKind, Workflow};

pub(super) fn role(diff: &mut Comparison<'_>, what: &str, name: &str) {
    let [old, new] = [diff.before, diff.after].map(|workflow| {
        let prompt = workflow.roles.get(name).and_then(|role| role.prompt.as_ref());
        prompt.map(Template::with_includes).unwrap_or_default()
    });
    if let Some(detail) = changes(&old, &new) {
        diff.note_with(Other, format!("{what} has another prompt."), detail);
    }
}

pub(super) fn schema(diff: &mut Comparison<'_>, what: &str, name: &str) {
    let [old, new] = [diff.before, diff.after].map(|workflow| {
        let schema = workflow.types.get(name).and_then(|describe| describe.schema.as_ref());
        schema.map(|schema| format!("{:#}\n", schema.json())).unwrap_or_default()
    });
    if let Some(detail) = changes(&old, &new) {
        diff.note_with(Other, format!("{what} has another schema."), detail);
    }
}

pub(super) fn state(diff: &mut Comparison<'_>, name: &str) {
    let [old, new] = [diff.before, diff.after].map(|workflow| templates(workflow, name));
    // Those that stay are taken out first, so that a new step does not shift the others.
    let (mut removed, mut added) = (Vec::new(), Vec::new());
    for pair in by_key(&old, &new, |(_, template)| template.clone()) {
        match pair {
            Pair::Removed(template) => removed.push(template),
            Pair::Added(template) => added.push(template),
            _ => {}
        }
    }
    let pairs = by_key(&removed, &added, |(_, (noun, _))| noun.clone());
    for ((was, old), (is, new)) in pairs.into_iter().filter_map(Pair::both) {
        if let Some(detail) = changes(&old.1, &new.1) {
            let source = Source { lines: [Some(*was), Some(*is)], part: "its text".into() };
            let words = ["In ".into(), format!("the {} differs", new.0)];
            diff.note_around(Other, Some(source), words, detail);
        }
    }
}

/// Each of a state's texts that may lie in a file, with its step's line and what to call it.
fn templates(workflow: &Workflow, state: &str) -> Vec<(Span, (String, String))> {
    let template = |step: &Step| match &step.kind {
        StepKind::Agent(agent) => Some(("prompt".to_owned(), agent.prompt.with_includes())),
        StepKind::Ask(ask) => {
            let details = ask.details.as_ref().map(Template::with_includes);
            Some(("text shown with the question".to_owned(), details.unwrap_or_default()))
        }
        StepKind::Builtin(builtin) => builtin.operands.iter().find_map(|operand| match operand {
            ("template", Operand::Text(template)) => {
                Some((format!("template of `{}`", builtin.kind.label()), template.with_includes()))
            }
            _ => None,
        }),
        _ => None,
    };
    let steps = workflow.states.get(state).into_iter().flat_map(|state| &state.steps);
    steps
        .flat_map(Step::with_inner)
        .filter_map(|step| Some((start_of(step.span), template(step)?)))
        .collect()
}

fn changes(old: &str, new: &str) -> Option<String> {
    (old != new).then(|| {
        // Past the timeout the diff is only coarser.
        let lines = TextDiff::configure().timeout(Duration::from_secs(2)).diff_lines(old, new);
        lines.unified_diff().context_radius(1).missing_newline_hint(false).to_string()
    })
}
