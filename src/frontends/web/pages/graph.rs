//! The workflow's diagram, with the way that the run has taken through it.

use maud::{Markup, html};
use serde::Deserialize;

use super::run::{RunView, Tab};
use crate::authoring::docs::diagram::Diagram;
use crate::engine::machine::Event;
use crate::frontends::web::html::{Page, choice, clock, diagram};
use crate::frontends::web::link::Link;
use crate::frontends::web::problem::{Problem, Result};
use crate::language::check;
use crate::runtime::store::LoggedEvent;

const MOST_STATES_LISTED: u32 = 200;

#[derive(Deserialize)]
pub(in crate::frontends::web) struct Part {
    /// A workflow that the run's own calls.
    workflow: Option<String>,
    /// A group's number, or 0 for all states. By default, the group that the run is in.
    group: Option<usize>,
}

pub(in crate::frontends::web) fn graph(view: &RunView, part: Part) -> Result<Page> {
    let pinned = check::reopen(&view.run.setup()?.file, &view.run.files()?);
    let pinned = pinned.map_err(|diagnostics| Problem::broken(diagnostics.render(false)))?;
    let workflows = pinned.with_callees();
    let name = part.workflow.as_ref().unwrap_or(&pinned.name.value);
    let workflow = workflows.iter().find(|workflow| workflow.name.value == *name);
    let workflow =
        workflow.ok_or_else(|| Problem::missing(format!("the run has no workflow `{name}`")))?;

    let (mut whole, latest) = (Diagram::of(workflow), view.run.latest_states(MOST_STATES_LISTED)?);
    for passage in view.run.passages(name)? {
        whole.pass(&passage.from, &passage.to, passage.times);
    }
    let current = match latest.first().map(|logged| &logged.event) {
        _ if *name == pinned.name.value => Some(&view.summary.state),
        Some(Event::State { workflow, state, .. }) if workflow == name => Some(state),
        _ => None,
    };
    let here = current.and_then(|state| whole.arrive(state));
    let shown = part.group.map_or(Some(here.unwrap_or(0)), |number| number.checked_sub(1));
    let shown = shown.filter(|group| *group < whole.groups.len());

    let home = view.link(Tab::Graph).with_any("workflow", part.workflow.as_ref());
    let content = html! {
        div.toolbar #parts {
            @if workflows.len() > 1 {
                nav.chips aria-label="Workflows" {
                    @for it in workflows.iter().map(|workflow| &workflow.name.value) {
                        (choice(&view.link(Tab::Graph).with("workflow", it), it == name, html! { (it) }))
                    }
                }
            }
            @if !whole.groups.is_empty() {
                nav.chips #groups aria-label="Parts of the diagram" {
                    (choice(&home, part.group.is_none(), html! { "Follow the run" }))
                    (choice(&home.clone().with("group", 0), part.group == Some(0), html! { "All states" }))
                    @for (at, group) in whole.groups.iter().enumerate() {
                        a href=(home.clone().with("group", at + 1)) data-group=(group)
                            aria-current=[(part.group == Some(at + 1)).then_some("page")] { (at + 1) ". " (group) }
                    }
                }
            }
        }
        div class={ "graphs " (view.status()) } #graphs {
            @if shown.is_some() {
                section.card.map #map { h2 { "Groups" } (diagram(&whole.overview(), "The groups of states")) }
            }
            section.card.detail #detail {
                div.card-head {
                    h2 { @match shown { Some(group) => { (group + 1) ". " (whole.groups[group]) }, None => (name) } }
                    label.quiet { input #full-size type="checkbox"; " Full size" }
                }
                (diagram(&shown.map_or_else(|| whole.clone(), |group| whole.group(group)), "The states"))
                (key())
            }
            (path(view, &latest))
        }
    };
    Ok(view.page(Tab::Graph, home.with_any("group", part.group), content))
}

fn key() -> Markup {
    let kinds = [
        ("current", "current"),
        ("taken", "path taken"),
        ("agent", "agent"),
        ("ask", "question"),
        ("gate", "gate"),
    ];
    html! { ul.key { @for (class, meaning) in kinds { li class=(class) { (meaning) } } } }
}

/// The same way as text, newest first.
fn path(view: &RunView, latest: &[LoggedEvent]) -> Markup {
    let link = |seq: i64| -> Link { view.link(Tab::Timeline).with("from", seq) };
    html! {
        section.card.path #path {
            h2 { "Path, latest first" }
            ol {
                @for LoggedEvent { seq, time, event } in latest {
                    @if let Event::State { state, called, .. } = event {
                        li.called[*called] id={ "path-" (seq) } { a href=(link(*seq)) title=(state) { (state) } (clock(time)) }
                    }
                }
            }
        }
    }
}
