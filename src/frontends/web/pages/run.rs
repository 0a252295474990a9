//! The head and the tabs that the pages of one run share.

use std::time::Duration;

use maud::{Markup, html};

use super::headline::headline;
use crate::frontends::web::AppState;
use crate::frontends::web::html::{
    Page, Section, ago, badge, clock, form_error, inline_code, nav_link,
};
use crate::frontends::web::link::Link;
use crate::frontends::web::problem::Result;
use crate::runtime::backoff::Wait;
use crate::runtime::store::{Run, Status, Summary};
use crate::runtime::timeline::format_duration;
use crate::shared::text::one_line;

pub(in crate::frontends::web) struct RunView {
    pub run: Run,
    pub summary: Summary,
    pub(super) home_branch: Option<String>,
    /// If it is interrupted, the times at which it has stopped in this state, newest first.
    stops: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Tab {
    Overview,
    Graph,
    Timeline,
    Changes,
    Spending,
}

impl Tab {
    const ALL: [Tab; 5] = [Tab::Overview, Tab::Graph, Tab::Timeline, Tab::Changes, Tab::Spending];

    fn name(self) -> &'static str {
        match self {
            Tab::Overview => "Overview",
            Tab::Graph => "Graph",
            Tab::Timeline => "Timeline",
            Tab::Changes => "Changes",
            Tab::Spending => "Spending",
        }
    }
}

impl RunView {
    pub fn open(app: &AppState, id: &str) -> Result<Self> {
        let run = app.store().open(Some(id))?;
        let summary = run.summary()?;
        let is_interrupted = summary.run_status.status == Status::Interrupted;
        Ok(Self {
            stops: if is_interrupted { run.stops_in_state()? } else { Vec::new() },
            home_branch: run.home_branch()?,
            summary,
            run,
        })
    }

    pub(super) fn status(&self) -> Status {
        self.summary.run_status.status
    }

    /// Whether the time of its unfinished steps is still passing.
    pub(super) fn is_live(&self) -> bool {
        matches!(self.status(), Status::Running | Status::Waiting)
    }

    pub(super) fn link(&self, tab: Tab) -> Link {
        match tab {
            Tab::Overview => Link::run(&self.run.id),
            _ => Link::run(&self.run.id).under(tab.name().to_lowercase()),
        }
    }

    /// Where a form is sent.
    pub(super) fn action(&self, name: &str) -> Link {
        Link::run(&self.run.id).under(name)
    }

    /// Links to what has led up to a stop.
    pub(super) fn history_links(&self) -> Markup {
        html! {
            p.links {
                a href=(self.link(Tab::Changes)) { "What it changed" }
                a href=(self.link(Tab::Timeline).at("latest")) { "How it got here" }
            }
        }
    }

    /// `live` is the address of the same content, as the run goes on.
    pub(super) fn page(&self, tab: Tab, live: Link, content: Markup) -> Page {
        let run = &self.summary;
        let body = html! {
            header.run-head #run-head {
                div {
                    p.quiet { a href=(Link::runs()) { "Runs" } " / " (run.id) }
                    h1 { (inline_code(&goal(run))) }
                    ul.facts {
                        li { (badge(self.status())) }
                        li { (run.workflow) }
                        li { "state " (state_and_phase(run)) }
                        @if let Some(branch) = branch(run, self.home_branch.as_deref()) { li { (branch) } }
                        @for link in super::tracker::links(run) { li { (link) } }
                        li { "started " (ago(&run.started)) }
                        li { (format_duration(Duration::try_from_secs_f64(run.worked_seconds).unwrap_or_default())) " of work" }
                        @let cost = run.spending.total.cost();
                        @if !cost.is_empty() { li { (cost) } }
                    }
                }
                div.actions #actions { (self.actions()) }
            }
            nav.tabs #tabs aria-label="This run" {
                @for it in Tab::ALL {
                    (nav_link(&self.link(it), it == tab, html! {
                        (it.name())
                        @if it == Tab::Overview && self.status() == Status::Waiting { span.dot role="img" aria-label="has a question" {} }
                    }))
                }
            }
            div #content { (content) }
        };
        let title = format!("{} · {} ({})", tab.name(), run.id, self.status());
        Page { title, section: Section::Runs, live: Some(live), body }
    }

    fn actions(&self) -> Markup {
        let raise = self.summary.raise_with.join(" ");
        html! {
            @if self.status() == Status::Interrupted {
                form #resume action=(self.action("resume")) {
                    input type="hidden" name="raise" value=(raise);
                    button.primary { "Resume" @if !raise.is_empty() { " with " code { (raise) } } }
                    @if let [latest, _, ..] = &self.stops[..] {
                        p #again role="status" { "It stopped again at " (clock(latest)) ". That is " (self.stops.len()) " times in this state." }
                    }
                    (form_error())
                }
            }
            @if !self.status().is_final() {
                form #cancel action=(self.action("cancel"))
                    data-confirm="Cancel this run for good? Its changes stay in the work tree." {
                    button.danger { "Cancel run" }
                    (form_error())
                }
            }
        }
    }
}

/// What a run is called.
pub(super) fn goal(run: &Summary) -> String {
    headline(run.brief.text("goal")).unwrap_or_else(|| run.workflow.clone())
}

pub(super) fn branch(run: &Summary, home_branch: Option<&str>) -> Option<Markup> {
    let name = run.branch.as_deref().or(home_branch)?;
    Some(html! { "on " code { (one_line(name, 100)) } })
}

pub(super) fn wait_notice(Wait { role, until, reason }: &Wait) -> Markup {
    html! { code { (role) } " waits until " (clock(until)) ". " (inline_code(&one_line(reason, 200))) }
}

pub(super) fn state_and_phase(run: &Summary) -> Markup {
    let is_going = !run.run_status.status.is_final();
    html! {
        code { (run.state) }
        @if let Some(phase) = run.phase.as_ref().filter(|it| is_going && !it.eq_ignore_ascii_case(&run.state)) {
            " " span.phase { "phase " (one_line(phase, 60)) }
        }
    }
}
