//! The workflow's diagram, with the way that the run has taken through it.

use maud::{Markup, html};
use serde::Deserialize;

use super::run::{RunView, Tab};
use super::step_row::unfinished_steps;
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
    /// The run's own, or one that it calls. By default, the one that the run is in.
    workflow: Option<String>,
    /// A group's number, or 0 for all states. By default, the group that the run is in.
    group: Option<usize>,
}

pub(in crate::frontends::web) fn graph(view: &RunView, query: GraphQuery) -> Result<Page> {
    let pinned = check::reopen(&view.run.setup()?.file, &view.run.files()?);
    let pinned = pinned.map_err(|diagnostics| Problem::broken(diagnostics.render(false)))?;
    let workflows = pinned.with_callees();
    let (own, positions) = (&pinned.name.value, &view.summary.positions);
    let mut entered = positions.iter().rev().map(|position| &position.workflow);
    let innermost = entered.find(|name| workflows.iter().any(|it| it.name.value == **name));
    let follows = query.workflow.is_none() && query.group.is_none();
    let name = query.workflow.as_ref().or(innermost.filter(|_| follows)).unwrap_or(own);
    let workflow = workflows.iter().find(|workflow| workflow.name.value == *name);
    let workflow =
        workflow.ok_or_else(|| Problem::missing(format!("the run has no workflow `{name}`")))?;

    let (mut full, latest) = (Diagram::of(workflow), view.run.latest_states(MAX_STATES_LISTED)?);
    for transition in view.run.transitions(name)? {
        full.mark_taken(&transition.from, &transition.to, transition.times);
    }
    for LoggedEvent { event, .. } in &latest {
        if let Event::State { workflow, state, .. } = event
            && workflow == name
        {
            full.mark_entered(state);
        }
    }
    let mut current_group = None;
    for position in positions.iter().filter(|position| position.workflow == *name) {
        current_group = full.mark_current(&position.state).or(current_group);
    }
    let shown =
        query.group.map_or(Some(current_group.unwrap_or(0)), |number| number.checked_sub(1));
    let shown = shown.filter(|group| *group < full.groups.len());

    let (tab, base) = (view.link(Tab::Graph), view.link(Tab::Graph).with("workflow", name));
    let content = html! {
        div.toolbar #parts {
            @if workflows.len() > 1 || !full.groups.is_empty() {
                nav.chips aria-label="Workflows" {
                    (nav_link(&tab, follows, html! { "Follow the run" }))
                    @for it in workflows.iter().map(|workflow| &workflow.name.value).filter(|_| workflows.len() > 1) {
                        (nav_link(&tab.clone().with("workflow", it), it == name && !follows, html! { (it) }))
                    }
                }
            }
            @if !full.groups.is_empty() {
                nav.chips #groups aria-label="Parts of the diagram" {
                    (nav_link(&base.clone().with("group", 0), query.group == Some(0), html! { "All states" }))
                    @for (at, group) in full.groups.iter().enumerate() {
                        a href=(base.clone().with("group", at + 1)) data-group=(group)
                            aria-current=[(query.group == Some(at + 1)).then_some("page")] { (at + 1) ". " (group) }
                    }
                }
            }
        }
        @if view.is_live() { section.card #now aria-label="At work" { (unfinished_steps(view)?) } }
        div class={ "graphs " (view.status()) } #graphs {
            @if shown.is_some() {
                section.card.map #map { h2 { "Groups" } (diagram(&full.overview(), "The groups of states")) }
            }
            section.card.detail #detail {
                div.card-head {
                    h2 { (name) @if let Some(group) = shown { ": " (group + 1) ". " (full.groups[group]) } }
                    label.quiet { input #full-size type="checkbox"; " Full size" }
                }
                (diagram(&shown.map_or_else(|| full.clone(), |group| full.group(group)), "The states"))
                (legend())
            }
            (path(view, &latest))
        }
    };
    Ok(view.page(
        Tab::Graph,
        tab.with_any("workflow", query.workflow).with_any("group", query.group),
        content,
    ))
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
