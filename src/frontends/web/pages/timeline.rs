//! A run from state to state: its steps, its checks and its decisions.

use maud::{Markup, html};
use serde::Deserialize;

use super::run::{RunView, Tab};
use crate::engine::machine::Event;
use crate::engine::spending::Tally;
use crate::frontends::web::html::{Page, clock, empty_state, inline_code, sentence};
use crate::frontends::web::link::Link;
use crate::frontends::web::problem::Result;
use crate::language::spec::BuiltinKind;
use crate::runtime::store::{LoggedEvent, Status};
use crate::runtime::timeline::{
    self, Entry, Step, StepStatus, Visit, format_duration, reasons, same_rows, title,
};
use crate::shared::text::{cut_after, one_line, plain};

const EVENTS_PER_PAGE: i64 = 1000;
/// A step's page has the whole.
const MAX_MESSAGE_CHARS: usize = 2000;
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

#[derive(Deserialize)]
pub(in crate::frontends::web) struct TimelineQuery {
    /// The first event. By default the page ends with the latest.
    from: Option<u32>,
}

pub(in crate::frontends::web) fn timeline(view: &RunView, query: TimelineQuery) -> Result<Page> {
    let (base, last) = (view.link(Tab::Timeline), view.run.last_seq()?);
    let first = query.from.map_or(last - EVENTS_PER_PAGE + 1, i64::from).max(1);
    let next = first + EVENTS_PER_PAGE;
    let visits = timeline::visits(&view.run, view.run.events_in(first..=next - 1)?)?;
    let starting = |seq: i64| base.clone().with("from", seq.max(1));
    let pager = |id: &str| {
        html! {
            @if first > 1 || next <= last {
                nav.pager id=(id) aria-label={ "Pages, " (id) } {
                    @if first > 1 {
                        a href=(starting(1)) { "Start" }
                        a href=(starting(first - EVENTS_PER_PAGE).at("latest")) { "Earlier" }
                    }
                    span.quiet { "Events " (first.min(last)) " to " (last.min(next - 1)) " of " (last) }
                    @if next <= last {
                        a href=(starting(next)) { "Later" }
                        a href=(base.clone().at("latest")) { "Latest" }
                    }
                }
            }
        }
    };
    let content = html! {
        div.toolbar #view {
            label.quiet { input #all-steps type="checkbox"; " Also show the steps that only read, write and keep notes" }
            a href="#latest" { "To the end" }
        }
        (pager("above"))
        @if visits.is_empty() { (empty_state("Nothing here", "The run has no events from this point on.")) }
        ol.visits #visits { @for it in &visits { (visit(view, it)) } }
        (pager("below"))
        div #latest {}
    };
    Ok(view.page(Tab::Timeline, base.clone().with_any("from", query.from), content))
}

fn visit(view: &RunView, visit: &Visit) -> Markup {
    html! {
        li.visit id={ "visit-" (visit.seq) } {
            @if let Some((state, time)) = &visit.entered {
                h2 { (state) @if let Some(item) = &visit.item { " " span.tag { (item) } } (clock(time)) }
            }
            ol.entries {
                @for entry in &visit.entries {
                    @match entry {
                        Entry::Step(step) => (step_row(view, step)),
                        Entry::Event(logged) => (event_row(logged)),
                        Entry::SameRows(rows) => li.reason { (neutral("▦", "table rows")) div { (sentence(&same_rows(rows))) } },
                    }
                }
            }
        }
    }
}

pub(super) fn status_icon(view: &RunView, step: &Step) -> Markup {
    match (step.status(), view.status()) {
        (StepStatus::Unfinished, Status::Running) if !step.is_waiting() => {
            icon("working", "", "at work")
        }
        (StepStatus::Unfinished, _) => icon("open", "…", "not finished"),
        (StepStatus::Passed, _) => pass_icon(true),
        (StepStatus::Failed, _) => pass_icon(false),
        (StepStatus::Neutral, _) => neutral("•", "ended"),
    }
}

fn pass_icon(has_passed: bool) -> Markup {
    if has_passed { icon("good", "✓", "passed") } else { icon("bad", "✗", "failed") }
}

fn neutral(symbol: &str, label: &str) -> Markup {
    icon("neutral", symbol, label)
}

fn icon(class: &str, symbol: &str, label: &str) -> Markup {
    html! { span class={ "mark " (class) } role="img" aria-label=(label) { (symbol) } }
}

pub(super) fn duration_and_cost(
    view: &RunView,
    step: &Step,
    spent: fn(&Tally) -> String,
) -> Markup {
    let is_live = matches!(view.status(), Status::Running | Status::Waiting);
    html! {
        @let figures = spent(&step.record.spent);
        @if step.record.spent.is_known() && step.record.ended.is_some() && !figures.is_empty() {
            span title=(step.record.spent) { (figures) }
        }
        @if let Some(duration) = step.duration(is_live) { span { (format_duration(duration)) } }
    }
}

pub(super) fn step_row(view: &RunView, step: &Step) -> Markup {
    let (record, status) = (&step.record, step.status());
    let is_minor =
        status == StepStatus::Passed && MINOR_STEPS.iter().any(|it| it.label() == record.step);
    html! {
        li.step.agent[step.is_agent()].minor[is_minor] id={ "step-" (record.task) } {
            (status_icon(view, step))
            div {
                a.name href=(Link::step(&view.run.id, record.task)) { (step.title()) }
                @if step.is_agent() { " " span.tag.agent { "agent" } }
                @if matches!(status, StepStatus::Failed | StepStatus::Neutral) { " " span.tag { (step.outcome()) } }
                @if !step.subject.is_empty() { " " span.subject { (step.subject) } }
                @if let Some(check) = &step.check { " " span.quiet { "for “" (check) "”" } }
                @for round in &record.rounds { " " a.tag href=(Link::round(&view.run.id, *round)) { "diff" } }
                @if status != StepStatus::Passed { (message(&step.message)) }
            }
            span.figures { (duration_and_cost(view, step, Tally::cost)) }
        }
    }
}

fn event_row(LoggedEvent { seq, event, .. }: &LoggedEvent) -> Markup {
    let why = html! { @for reason in reasons(event) { p { (sentence(&reason)) } } };
    let row = |class: &str, icon: Markup, text: Markup| {
        html! { li class=(class) id={ "event-" (seq) } { (icon) div { (text) } } }
    };
    let note = |text| row("note", neutral("i", "note"), text);
    match event {
        Event::Route { .. } => row("route", neutral("→", "route"), why),
        Event::Row(_) => row("reason", neutral("▦", "table row"), why),
        Event::Stopped { message: text, .. } => {
            row("stopped", neutral("■", "stop"), html! { (why) (message(text)) })
        }
        Event::Converge { .. } => row("reason", neutral("↘", "convergence"), why),
        Event::Check { name, passed, why } => {
            let text = html! { (name) " " span.tag.gate { "check" } (message(why)) };
            row("check", pass_icon(*passed), text)
        }
        Event::State { workflow, state, .. } => {
            let text = html! { (workflow) ": " strong { (state) } };
            row("called", neutral("▹", "called state"), text)
        }
        Event::Ended { step, item, outcome, message: text, .. } => {
            let has_failed = StepStatus::of(outcome) == StepStatus::Failed;
            let icon = if has_failed { pass_icon(false) } else { neutral("•", "ended") };
            let title = title(step, item.as_deref());
            row("ended", icon, html! { (title) " " span.tag { (outcome) } (message(text)) })
        }
        Event::Note { message } => {
            note(html! { p.lines { (inline_code(&cut_after(message, MAX_MESSAGE_CHARS, "…"))) } })
        }
        Event::Late { task } => note(html! { "A late result for task " (task) " was ignored." }),
        Event::Started { .. }
        | Event::Retry { .. }
        | Event::CallEnded { .. }
        | Event::Item { .. } => html! {},
    }
}

fn message(text: &str) -> Markup {
    let text = plain(&cut_after(text, MAX_MESSAGE_CHARS, "…"));
    html! {
        @match text.trim().lines().count() {
            0 => {},
            1..=4 => p.message { (text.trim()) },
            _ => details { summary { (one_line(&text, 100)) } p.message { (text.trim()) } },
        }
    }
}
