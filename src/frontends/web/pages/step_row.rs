//! A step in one line, with the mark that says how it went.

use maud::{Markup, html};

use super::run::RunView;
use crate::engine::spending::Tally;
use crate::frontends::web::link::Link;
use crate::frontends::web::problem::Result;
use crate::language::spec::BuiltinKind;
use crate::runtime::store::{Status, StepRecord};
use crate::runtime::timeline::{FailedCheck, Step, StepStatus, format_duration};
use crate::shared::text::{cut_after, one_line, plain};

/// A step's page has the whole.
pub(super) const MAX_MESSAGE_CHARS: usize = 2000;
/// Steps that are folded away when they go well.
const MINOR_STEPS: [BuiltinKind; 13] = {
    use BuiltinKind::*;
    [
        ReadFile,
        WriteFile,
        DeleteFile,
        ListFiles,
        Brief,
        Nonce,
        Show,
        GitSnapshot,
        GitStatus,
        GitDiff,
        GitUncommittable,
        OpenItem,
        CloseItem,
    ]
};

pub(super) fn step_row(view: &RunView, step: &Step) -> Markup {
    let (record, verdict) = (&step.record, &step.verdict);
    let page = match view.summary.run_status.questions.iter().find(|open| open.task == record.task)
    {
        Some(open) => Link::run(&view.run.id).at(format!("question-{}", open.id)),
        None => Link::step(&view.run.id, record.task),
    };
    let is_well = matches!(verdict.status, StepStatus::Passed | StepStatus::Done);
    let is_minor = is_well && MINOR_STEPS.iter().any(|it| it.label() == record.step);
    let has_output = record.is_command() && verdict.status == StepStatus::Failed;
    html! {
        li.step.agent[record.is_agent()].minor[is_minor] id={ "step-" (record.task) } data-state=(record.state) {
            (step_mark(view, step))
            div {
                a.name href=(page) { (record.title()) }
                @if record.is_agent() { " " span.tag.agent { "agent" } }
                @if let Some(label) = verdict.label.as_ref().filter(|_| record.ended.is_some()) { " " span.tag { (label) } }
                @if let Some(item) = record.queued.as_ref().filter(|_| record.ended.is_none()) { " " span.tag { (item.name) } }
                @if !step.subject.is_empty() { " " span.subject { (step.subject) } }
                @if let Some(check) = &step.check { " " span.quiet { "for “" (check) "”" } }
                @for round in &record.rounds { " " a.tag href=(Link::round(&view.run.id, *round)) { "diff" } }
                @if has_output { " " a.tag href=(page.clone().at("log")) { "output" } }
                @if !is_well { (message(&step.message)) }
                @for (at, check) in verdict.failed_checks.iter().enumerate() {
                    p { a href=(page.clone().at(format!("check-{at}"))) { (one_line(&check.name, 200)) } " failed. " (on_the_forge(check)) }
                }
            }
            span.figures { (duration_and_cost(view, record, Tally::cost)) }
        }
    }
}

pub(super) fn unfinished_steps(view: &RunView) -> Result<Markup> {
    Ok(html! {
        ol.entries {
            @for task in view.run.unfinished_tasks()? {
                @if let Some(step) = Step::read(&view.run, task.id)? { (step_row(view, &step)) }
            }
        }
    })
}

/// Whoever reports a check chooses its address, so any other scheme could be a script.
pub(super) fn on_the_forge(FailedCheck { url, .. }: &FailedCheck) -> Markup {
    let is_web = url.starts_with("https://") || url.starts_with("http://");
    html! { @if is_web { a href=(url) rel="noreferrer" target="_blank" title=(url) { "Open it on the forge" } } }
}

pub(super) fn step_mark(view: &RunView, step: &Step) -> Markup {
    match (step.verdict.status, view.status()) {
        (StepStatus::Unfinished, Status::Running) if !step.record.is_waiting() => {
            icon("working", "", "at work")
        }
        (status, _) => mark(status),
    }
}

pub(super) fn mark(status: StepStatus) -> Markup {
    match status {
        StepStatus::Unfinished => icon("open", "…", "not finished"),
        StepStatus::Passed => icon("good", "✓", "passed"),
        StepStatus::Done => neutral("✓", "done"),
        StepStatus::Failed => icon("bad", "✗", "failed"),
        StepStatus::Held => icon("open", "!", "held up"),
        StepStatus::Neutral => neutral("•", "ended"),
    }
}

pub(super) fn neutral(symbol: &str, label: &str) -> Markup {
    icon("neutral", symbol, label)
}

fn icon(class: &str, symbol: &str, label: &str) -> Markup {
    html! { span class={ "mark " (class) } role="img" aria-label=(label) { (symbol) } }
}

pub(super) fn duration_and_cost(
    view: &RunView,
    step: &StepRecord,
    spent: fn(&Tally) -> String,
) -> Markup {
    html! {
        @let figures = spent(&step.spent);
        @if step.spent.is_known() && step.ended.is_some() && !figures.is_empty() { span title=(step.spent) { (figures) } }
        @if let Some(duration) = step.duration(view.is_live()) { span { (format_duration(duration)) } }
    }
}

pub(super) fn message(text: &str) -> Markup {
    let text = plain(&cut_after(text, MAX_MESSAGE_CHARS, "…"));
    html! {
        @match text.trim().lines().count() {
            0 => {},
            1..=4 => p.message { (text.trim()) },
            _ => details { summary { (one_line(&text, 100)) } p.message { (text.trim()) } },
        }
    }
}
