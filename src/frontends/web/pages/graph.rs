//! The workflow's diagram, with the way that the run has taken through it.

use maud::{Markup, html};
use serde::Deserialize;

use super::run::{RunView, Tab};
use crate::authoring::docs::diagram::Diagram;
use crate::engine::machine::Event;
use crate::frontends::web::html::{Page, clock, diagram, nav_link};
use crate::frontends::web::link::Link;
use crate::frontends::web::problem::{Problem, Result};
use crate::language::check;
use crate::runtime::store::LoggedEvent;

const MAX_STATES_LISTED: u32 = 200;

#[derive(Deserialize)]
pub(in crate::frontends::web) struct GraphQuery {
    /// A workflow that the run's own calls.
    workflow: Option<String>,
    /// A group's number, or 0 for all states. By default, the group that the run is in.
    group: Option<usize>,
}

pub(in crate::frontends::web) fn graph(view: &RunView, query: GraphQuery) -> Result<Page> {
    let pinned = check::reopen(&view.run.setup()?.file, &view.run.files()?);
    let pinned = pinned.map_err(|diagnostics| Problem::broken(diagnostics.render(false)))?;
    let workflows = pinned.with_callees();
    let name = query.workflow.as_ref().unwrap_or(&pinned.name.value);
    let workflow = workflows.iter().find(|workflow| workflow.name.value == *name);
    let workflow =
        workflow.ok_or_else(|| Problem::missing(format!("the run has no workflow `{name}`")))?;

    let (mut full, latest) = (Diagram::of(workflow), view.run.latest_states(MAX_STATES_LISTED)?);
    for transition in view.run.transitions(name)? {
        full.mark_taken(&transition.from, &transition.to, transition.times);
    }
    let current = match latest.first().map(|logged| &logged.event) {
        _ if *name == pinned.name.value => Some(&view.summary.state),
        Some(Event::State { workflow, state, .. }) if workflow == name => Some(state),
        _ => None,
    };
    let current_group = current.and_then(|state| full.mark_current(state));
    let shown =
        query.group.map_or(Some(current_group.unwrap_or(0)), |number| number.checked_sub(1));
    let shown = shown.filter(|group| *group < full.groups.len());

    let base = view.link(Tab::Graph).with_any("workflow", query.workflow.as_ref());
    let content = html! {
        div.toolbar #parts {
            @if workflows.len() > 1 {
                nav.chips aria-label="Workflows" {
                    @for it in workflows.iter().map(|workflow| &workflow.name.value) {
                        (nav_link(&view.link(Tab::Graph).with("workflow", it), it == name, html! { (it) }))
                    }
                }
            }
            @if !full.groups.is_empty() {
                nav.chips #groups aria-label="Parts of the diagram" {
                    (nav_link(&base, query.group.is_none(), html! { "Follow the run" }))
                    (nav_link(&base.clone().with("group", 0), query.group == Some(0), html! { "All states" }))
                    @for (at, group) in full.groups.iter().enumerate() {
                        a href=(base.clone().with("group", at + 1)) data-group=(group)
                            aria-current=[(query.group == Some(at + 1)).then_some("page")] { (at + 1) ". " (group) }
                    }
                }
            }
        }
        div class={ "graphs " (view.status()) } #graphs {
            @if shown.is_some() {
                section.card.map #map { h2 { "Groups" } (diagram(&full.overview(), "The groups of states")) }
            }
            section.card.detail #detail {
                div.card-head {
                    h2 { @match shown { Some(group) => { (group + 1) ". " (full.groups[group]) }, None => (name) } }
                    label.quiet { input #full-size type="checkbox"; " Full size" }
                }
                (diagram(&shown.map_or_else(|| full.clone(), |group| full.group(group)), "The states"))
                (legend())
            }
            (path(view, &latest))
        }
    };
    Ok(view.page(Tab::Graph, base.with_any("group", query.group), content))
}

fn legend() -> Markup {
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
