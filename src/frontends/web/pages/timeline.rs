//! A run from state to state: its steps, its checks and its decisions.

use maud::{Markup, html};
use serde::Deserialize;

use super::run::{RunView, Tab};
use crate::engine::machine::Event;
use crate::engine::spending::Tally;
use crate::frontends::web::html::{Page, clock, empty, sentence, words};
use crate::frontends::web::link::Link;
use crate::frontends::web::problem::Result;
use crate::runtime::store::{LoggedEvent, Status};
use crate::runtime::timeline::{
    self, CheckResult, Entry, Step, Visit, length, reasons, same_rows, title,
};
use crate::shared::text::{cut_after, one_line, plain};

const EVENTS_PER_PAGE: i64 = 1000;
/// In characters. A step's page has the whole.
const LONGEST_MESSAGE: usize = 2000;
/// Steps that are folded away when they go well.
const CLERICAL: [&str; 9] =
    ["read", "write", "files", "brief", "nonce", "show", "git/snapshot", "git/status", "git/diff"];

#[derive(Deserialize)]
pub(in crate::frontends::web) struct Stretch {
    /// The first event. By default the page ends with the latest.
    from: Option<u32>,
}

pub(in crate::frontends::web) fn timeline(
    view: &RunView,
    Stretch { from }: Stretch,
) -> Result<Page> {
    let (home, last) = (view.link(Tab::Timeline), view.run.last_seq()?);
    let first = from.map_or(last - EVENTS_PER_PAGE + 1, i64::from).max(1);
    let next = first + EVENTS_PER_PAGE;
    let visits = timeline::visits(&view.run, view.run.events_in(first..=next - 1)?)?;
    let starting = |seq: i64| home.clone().with("from", seq.max(1));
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
                        a href=(home.clone().at("latest")) { "Latest" }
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
        @if visits.is_empty() { (empty("Nothing here", "The run has no events from this point on.")) }
        ol.visits #visits { @for it in &visits { (visit(view, it)) } }
        (pager("below"))
        div #latest {}
    };
    Ok(view.page(Tab::Timeline, home.clone().with_any("from", from), content))
}

fn visit(view: &RunView, visit: &Visit) -> Markup {
    html! {
        li.visit id={ "visit-" (visit.seq) } {
            @if let Some((state, time)) = &visit.entered { h2 { (state) (clock(time)) } }
            ol.entries {
                @for entry in &visit.entries {
                    @match entry {
                        Entry::Step(step) => (step_row(view, step)),
                        Entry::Event(logged) => (event_row(logged)),
                        Entry::SameRows(rows) => li.reason { (sign("neutral", "▦", "table rows")) div { (sentence(&same_rows(rows))) } },
                    }
                }
            }
        }
    }
}

pub(super) fn mark(view: &RunView, step: &Step) -> Markup {
    match (step.verdict(), view.status()) {
        (CheckResult::Open, Status::Running) if !step.is_held() => sign("working", "", "at work"),
        (CheckResult::Open, _) => sign("open", "…", "not finished"),
        (CheckResult::Good, _) => passed(true),
        (CheckResult::Bad, _) => passed(false),
        (CheckResult::Neutral, _) => sign("neutral", "•", "ended"),
    }
}

fn passed(is_good: bool) -> Markup {
    if is_good { sign("good", "✓", "passed") } else { sign("bad", "✗", "failed") }
}

fn sign(class: &str, symbol: &str, label: &str) -> Markup {
    html! { span class={ "mark " (class) } role="img" aria-label=(label) { (symbol) } }
}

/// Its duration and its cost.
pub(super) fn figures(view: &RunView, step: &Step, spent: fn(&Tally) -> String) -> Markup {
    let is_going = matches!(view.status(), Status::Running | Status::Waiting);
    html! {
        @if step.record.spent.calls > 0 && step.record.ended.is_some() {
            span title=(step.record.spent) { (spent(&step.record.spent)) }
        }
        @if let Some(duration) = step.duration(is_going) { span { (length(duration)) } }
    }
}

pub(super) fn step_row(view: &RunView, step: &Step) -> Markup {
    let (record, verdict) = (&step.record, step.verdict());
    let is_minor = verdict == CheckResult::Good && CLERICAL.contains(&record.step.as_str());
    html! {
        li.step.agent[step.is_agent()].minor[is_minor] id={ "step-" (record.task) } {
            (mark(view, step))
            div {
                a.name href=(Link::step(&view.run.id, record.task)) { (step.title()) }
                @if step.is_agent() { " " span.tag.agent { "agent" } }
                @if matches!(verdict, CheckResult::Bad | CheckResult::Neutral) { " " span.tag { (step.outcome()) } }
                @if !step.subject.is_empty() { " " span.subject { (step.subject) } }
                @if let Some(check) = &step.check { " " span.quiet { "for “" (check) "”" } }
                @for round in &record.rounds { " " a.tag href=(Link::round(&view.run.id, *round)) { "diff" } }
                @if verdict != CheckResult::Good { (message(&step.message)) }
            }
            span.figures { (figures(view, step, Tally::cost)) }
        }
    }
}

fn event_row(LoggedEvent { seq, event, .. }: &LoggedEvent) -> Markup {
    let why = html! { @for reason in reasons(event) { p { (sentence(&reason)) } } };
    let (class, sign, text) = match event {
        Event::Route { .. } => ("route", sign("neutral", "→", "route"), why),
        Event::Row(_) => ("reason", sign("neutral", "▦", "table row"), why),
        Event::Stopped { message: text, .. } => {
            ("stopped", sign("neutral", "■", "stop"), html! { (why) (message(text)) })
        }
        Event::Converge { .. } => ("reason", sign("neutral", "↘", "convergence"), why),
        Event::Check { name, passed: is_good, why } => (
            "check",
            passed(*is_good),
            html! { (name) " " span.tag.gate { "check" } (message(why)) },
        ),
        Event::State { workflow, state, .. } => (
            "called",
            sign("neutral", "▹", "called state"),
            html! { (workflow) ": " strong { (state) } },
        ),
        Event::Ended { step, item, outcome, message: text, .. } => {
            let sign = match CheckResult::of(outcome) {
                CheckResult::Bad => passed(false),
                _ => sign("neutral", "•", "ended"),
            };
            (
                "ended",
                sign,
                html! { (title(step, item.as_deref())) " " span.tag { (outcome) } (message(text)) },
            )
        }
        Event::Note { message } => (
            "note",
            sign("neutral", "i", "note"),
            html! { p.lines { (words(&cut_after(message, LONGEST_MESSAGE, "…"))) } },
        ),
        Event::Late { task } => (
            "note",
            sign("neutral", "i", "note"),
            html! { "A late result for task " (task) " was ignored." },
        ),
        Event::Started { .. } | Event::Retry { .. } | Event::Spent { .. } => return html! {},
    };
    html! { li class=(class) id={ "event-" (seq) } { (sign) div { (text) } } }
}

fn message(text: &str) -> Markup {
    let text = plain(&cut_after(text, LONGEST_MESSAGE, "…"));
    html! {
        @match text.trim().lines().count() {
            0 => {},
            1..=4 => p.message { (text.trim()) },
            _ => details { summary { (one_line(&text, 100)) } p.message { (text.trim()) } },
        }
    }
}
