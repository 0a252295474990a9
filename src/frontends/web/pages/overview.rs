//! Where a run stands, and all that the person can say to it.

use maud::{Markup, html};

use super::run::{RunView, Tab, wait_notice};
use super::timeline::step_row;
use super::{brief, comments, question};
use crate::frontends::web::html::{Page, verbatim};
use crate::frontends::web::link::Link;
use crate::frontends::web::problem::Result;
use crate::runtime::store::Status;
use crate::runtime::timeline::Step;
use crate::shared::text::{plain, pluralize};

pub(in crate::frontends::web) fn overview(view: &RunView) -> Result<Page> {
    let content = html! {
        div.columns {
            div {
                section.card.tinted.interrupted #unsent role="status" data-keep hidden {
                    h2 { "Not sent" }
                    p { "The run moved on before you sent this." }
                    pre.block tabindex="0" {}
                    button type="button" { "Discard" }
                }
                @let questions = &view.summary.run_status.questions;
                @for open in questions { (question::card(view, open)) }
                @if questions.is_empty() { (status_card(view)?) }
                (brief::card(view))
            }
            div { (comments::card(view)?) (spending(view)) (lessons(view)?) (setup(view)?) }
        }
    };
    Ok(view.page(Tab::Overview, view.link(Tab::Overview), content))
}

fn status_card(view: &RunView) -> Result<Markup> {
    let (status, message) = (view.status(), &view.summary.run_status.message);
    let title = match status {
        Status::Running if !view.summary.waits.is_empty() => "Waiting for an agent",
        Status::Running | Status::Waiting => "At work",
        Status::Interrupted => "Interrupted",
        Status::Success => "Ended in success",
        Status::Failure => "Ended in failure",
        Status::Cancelled => "Cancelled",
    };
    let tasks = if status == Status::Running { view.run.unfinished_tasks()? } else { Vec::new() };
    Ok(html! {
        section #standing class={ "card tinted " (status) } {
            h2 { (title) }
            @if !message.trim().is_empty() { p.lines { (verbatim(message)) } }
            @if let Some(place) = view.summary.work_location().filter(|_| status != Status::Running) {
                p { (place) " To merge it into your checkout: " code { "wf apply " (view.run.id) } }
            }
            @for wait in &view.summary.waits { p { (wait_notice(wait)) } }
            @if !tasks.is_empty() {
                ol.entries {
                    @for task in tasks { @if let Some(step) = Step::read(&view.run, task.id)? { (step_row(view, &step)) } }
                }
            }
            @if status != Status::Running { (view.history_links()) }
        }
    })
}

fn spending(view: &RunView) -> Markup {
    let (spent, caps) = (&view.summary.spending, view.summary.caps.to_string());
    html! {
        section.card #spending {
            h2 { "Spending" }
            @if spent.total.calls == 0 { p.quiet { "No agent has been called." } } @else {
                table.figures {
                    @for (role, tally) in &spent.roles {
                        tr title=[tally.is_known().then_some(tally)] { th scope="row" { (role) } td { (pluralize(tally.calls, "call")) } td { (tally.cost()) } }
                    }
                }
                @if spent.total.is_known() { p.quiet { "In all: " (spent.total) } }
            }
            @if !caps.is_empty() { p.quiet { "Caps: " (caps) } }
        }
    }
}

fn lessons(view: &RunView) -> Result<Markup> {
    let lessons = view.run.lessons()?;
    Ok(html! {
        @if !lessons.is_empty() {
            section.card #lessons {
                h2 { "Lessons" }
                ul.said {
                    @for lesson in &lessons {
                        li { a.quiet href=(Link::step(&view.run.id, lesson.task)) { (lesson.role) } p.lines { (plain(&lesson.text)) } }
                    }
                }
            }
        }
    })
}

fn setup(view: &RunView) -> Result<Markup> {
    let setup = view.run.setup()?;
    let mut by_agent = indexmap::IndexMap::<String, Vec<&str>>::new();
    for (role, agent) in &setup.agents {
        by_agent.entry(agent.to_string()).or_default().push(role);
    }
    Ok(html! {
        section.card #setup {
            h2 { "Setup" }
            dl {
                dt { "Workflow" } dd { code { (setup.file) } }
                dt { "Work tree" } dd { code { (setup.work_tree().display()) } }
                @for (agent, roles) in &by_agent { dt { (roles.join(", ")) } dd { code { (agent) } } }
            }
        }
    })
}
