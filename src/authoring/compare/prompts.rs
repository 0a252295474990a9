//! Differences in the text of prompts, templates and schemas, wherever their files lie.

use std::time::Duration;

use similar::TextDiff;

use super::Findings;
use super::Weight::Other;
use super::outline::quoted;
use super::pairing::{Pair, by_key};
use crate::language::expr::Template;
use crate::language::spec::{Operand, Step, StepKind, Workflow};

pub(super) fn role(findings: &mut Findings<'_>, what: &str, name: &str) {
    let [old, new] = [findings.before, findings.after].map(|workflow| {
        workflow.roles.get(name).and_then(|role| role.prompt.as_ref()).map(Template::with_includes)
    });
    text(
        findings,
        format!("{what} has another prompt."),
        &old.unwrap_or_default(),
        &new.unwrap_or_default(),
    );
}

pub(super) fn schema(findings: &mut Findings<'_>, what: &str, name: &str) {
    let [old, new] = [findings.before, findings.after].map(|workflow| {
        let schema = workflow.types.get(name).and_then(|named| named.schema.as_ref());
        schema.map(|schema| format!("{:#}\n", schema.json())).unwrap_or_default()
    });
    text(findings, format!("{what} has another schema."), &old, &new);
}

pub(super) fn state(findings: &mut Findings<'_>, name: &str) {
    let [old, new] = [findings.before, findings.after].map(|workflow| templates(workflow, name));
    // Those that stay are taken out first, so that a new step does not shift the others.
    let (mut gone, mut come) = (Vec::new(), Vec::new());
    for pair in by_key(&old, &new, Clone::clone) {
        match pair {
            Pair::Removed(template) => gone.push(template),
            Pair::Added(template) => come.push(template),
            _ => {}
        }
    }
    for (old, new) in
        by_key(&gone, &come, |(noun, _)| noun.clone()).into_iter().filter_map(Pair::both)
    {
        text(findings, format!("In {}, the {} differs.", quoted(name), new.0), &old.1, &new.1);
    }
}

/// Each of a state's texts that may lie in a file, with what to call it.
fn templates(workflow: &Workflow, state: &str) -> Vec<(String, String)> {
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
    steps.flat_map(Step::with_inner).filter_map(template).collect()
}

fn text(findings: &mut Findings<'_>, sentence: String, old: &str, new: &str) {
    if old != new {
        // Past the timeout the diff is only coarser.
        let diff = TextDiff::configure().timeout(Duration::from_secs(2)).diff_lines(old, new);
        let detail = diff.unified_diff().context_radius(1).missing_newline_hint(false).to_string();
        findings.note_with(Other, sentence, detail);
    }
}
