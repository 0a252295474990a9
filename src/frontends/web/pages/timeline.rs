//! A run from state to state: its steps, its checks and its decisions.

use maud::{Markup, html};
use serde::Deserialize;

use super::run::{RunView, Tab};
use super::step_row::{MAX_MESSAGE_CHARS, mark, message, neutral, step_row};
use crate::engine::machine::Event;
use crate::frontends::web::html::{Page, clock, empty_state, inline_code, sentence};
use crate::frontends::web::link::Link;
use crate::frontends::web::problem::Result;
use crate::runtime::store::LoggedEvent;
use crate::runtime::timeline::{
    self, Entry, StepStatus, Visit, brief_change, reasons, same_rows, title,
};
use crate::shared::text::cut_after;

const EVENTS_PER_PAGE: i64 = 1000;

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
                        Entry::Event(logged) => (event_row(logged, None)),
                        Entry::Check(logged, task) => (event_row(logged, task.map(|task| Link::step(&view.run.id, task).at("log")))),
                        Entry::SameRows(rows) => li.reason { (neutral("▦", "table rows")) div { (sentence(&same_rows(rows))) } },
                    }
                }
            }
        }
    }
}

/// `output` is what a check has judged.
fn event_row(LoggedEvent { seq, event, .. }: &LoggedEvent, output: Option<Link>) -> Markup {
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
            let text = html! {
                (name) " " span.tag.gate { "check" }
                @if let Some(output) = output.filter(|_| !passed) { " " a.tag href=(output) { "output" } }
                (message(why))
            };
            row("check", mark(if *passed { StepStatus::Passed } else { StepStatus::Failed }), text)
        }
        Event::State { workflow, state, .. } => {
            let text = html! { (workflow) ": " strong { (state) } };
            row("called", neutral("▹", "called state"), text)
        }
        Event::Ended { step, item, outcome, message: text, .. } => {
            let icon = mark(StepStatus::of(step, outcome));
            let title = title(step, item.as_deref());
            row("ended", icon, html! { (title) " " span.tag { (outcome) } (message(text)) })
        }
        Event::Note { message } => {
            note(html! { p.lines { (inline_code(&cut_after(message, MAX_MESSAGE_CHARS, "…"))) } })
        }
        Event::Brief { by, field, text, append } => {
            let change = inline_code(&brief_change(by.as_deref(), field, text, *append));
            let class = if by.is_some() { "note" } else { "note minor" };
            row(class, neutral("✎", "brief"), html! { (change) (message(text)) })
        }
        Event::Late { task } => note(html! { "A late result for task " (task) " was ignored." }),
        Event::Started { .. }
        | Event::Retry { .. }
        | Event::CallEnded { .. }
        | Event::Item { .. } => html! {},
    }
}
