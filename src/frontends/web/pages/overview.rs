//! Where a run stands, and all that the person can say to it.

use maud::{Markup, html};

use super::run::{RunView, Tab, wait_notice};
use super::step_row::unfinished_steps;
use super::{brief, comments, delivery, question};
use crate::frontends::web::html::{Page, verbatim};
use crate::frontends::web::link::Link;
use crate::frontends::web::problem::Result;
use crate::runtime::store::Status;
use crate::shared::text::{plain, pluralize};

pub(in crate::frontends::web) fn overview(view: &RunView) -> Result<Page> {
    let content = html! {
        div.columns {
            div {
                section.card.tinted.interrupted #unsent role="status" data-keep hidden {
                    h2 { "Not sent" }
                    p { "The run moved on before you sent this." }
                    pre.block {}
                    button type="button" { "Discard" }
                }
                @let questions = &view.summary.run_status.questions;
                @for open in questions { (question::card(view, open)) }
                @if questions.is_empty() { (status_card(view)?) }
                (delivery::card(view)?)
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
    Ok(html! {
        section #standing class={ "card tinted " (status) } tabindex="-1" {
            h2 { (title) }
            @if !message.trim().is_empty() { p.lines { (verbatim(message)) } }
            @for wait in &view.summary.waits { p { (wait_notice(wait)) } }
            @if status == Status::Running { (unfinished_steps(view)?) } @else { (view.history_links()) }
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
                p.links { a href=(view.link(Tab::Spending)) { "Where time and money went" } }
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
