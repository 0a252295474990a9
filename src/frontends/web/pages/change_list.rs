//! The list from which something on the Changes tab is chosen.

use maud::{Markup, html};

use super::work;
use crate::engine::machine::TaskId;
use crate::frontends::web::html::nav_link;
use crate::frontends::web::link::Link;
use crate::runtime::store::{Report, Round, Run};
use crate::runtime::timeline::Work;
use crate::shared::text::{one_line, plain, pluralize};

/// On either side of the round that is shown. Choosing the last of them lists the next.
const ROUNDS_LISTED: u64 = 100;

#[derive(PartialEq)]
pub(super) enum Item {
    All,
    Commit(TaskId),
    Work(TaskId),
    Round(i64),
    Report(String),
}

/// One commit, or work that is in none.
pub(super) struct Entry<'a> {
    pub work: &'a Work,
    rounds: Vec<&'a Round>,
    pub reports: Vec<&'a Report>,
    /// What is shown of it first.
    pub first: Item,
}

/// The `entries` with a commit come first.
pub(super) fn index(run: &Run, entries: &[Entry<'_>], has_all: bool, shown: &Item) -> Markup {
    let commits = entries.iter().filter(|entry| entry.work.commit.is_some()).count();
    html! {
        nav.index #index aria-label="Changes" {
            @if has_all {
                (nav_link(&Item::All.link(run).at("shown"), *shown == Item::All, html! { span.commit { "All changes" } }))
            }
            @if commits > 0 { h2 { "Commits" span.count { (commits) } } }
            @for (at, entry) in entries.iter().enumerate() {
                @if at == commits { h2 { "In no commit" } }
                (entry.links(run, shown))
            }
        }
    }
}

impl Item {
    pub fn link(&self, run: &Run) -> Link {
        let page = Link::run(&run.id).under("changes");
        match self {
            Item::All => page.with("all", true),
            Item::Work(task) => page.with("work", task),
            Item::Commit(task) => Link::commit(&run.id, *task),
            Item::Round(number) => Link::round(&run.id, *number),
            Item::Report(path) => page.with("report", path),
        }
    }
}

impl<'a> Entry<'a> {
    /// There is none for steps that changed nothing.
    pub fn of(work: &'a Work, rounds: &'a [Round], reports: &'a [Report]) -> Option<Self> {
        let rounds: Vec<_> = rounds.iter().filter(|round| work.has(round.task)).collect();
        let reports: Vec<_> = reports.iter().filter(|report| work.has(report.task)).collect();
        let first = match &work.commit {
            Some(commit) => Item::Commit(commit.task),
            None if rounds.is_empty() && reports.is_empty() => return None,
            None => Item::Work(work.steps.first()?.task),
        };
        Some(Self { work, rounds, reports, first })
    }

    /// Its rounds and reports are listed only while something of it is `shown`.
    fn links(&self, run: &Run, shown: &Item) -> Markup {
        let link = |item: &Item, label| nav_link(&item.link(run).at("shown"), item == shown, label);
        let (is_open, middle) = match shown {
            Item::All => (false, None),
            Item::Commit(task) | Item::Work(task) => (self.work.has(*task), None),
            Item::Round(number) => {
                (self.rounds.iter().any(|it| it.number == *number), Some(*number))
            }
            Item::Report(path) => (self.reports.iter().any(|it| it.path == *path), None),
        };
        let middle = middle.or(self.rounds.last().map(|round| round.number)).unwrap_or_default();
        let counts = pluralize(self.rounds.len() as u64, "round");
        html! {
            @match &self.work.commit {
                Some(commit) => (link(&self.first, html! {
                    span.commit { (one_line(commit.subject(), 200)) }
                    span.quiet { code { (work::short(&commit.made.id)) } " · " (counts) }
                })),
                None => (link(&self.first, html! {
                    span.commit { (self.work.item().unwrap_or("The run's work")) } span.quiet { (counts) }
                })),
            }
            @if is_open {
                div.beneath {
                    @if !self.rounds.is_empty() { h3 { "Rounds" span.count { (self.rounds.len()) } } }
                    @for Round { number, task, files } in self.rounds.iter().filter(|it| it.number.abs_diff(middle) <= ROUNDS_LISTED) {
                        @if let Some(step) = self.work.step(*task) {
                            (link(&Item::Round(*number), html! {
                                span { (number) ". " (step.title()) }
                                span.quiet { (step.state) " · " (pluralize((*files).into(), "file")) }
                            }))
                        }
                    }
                    @if !self.reports.is_empty() {
                        details open[matches!(shown, Item::Report(_))] {
                            summary { "Reports" span.count { (self.reports.len()) } }
                            @for Report { path, .. } in &self.reports {
                                @let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
                                (link(&Item::Report(path.clone()), html! {
                                    span title=(name) { (without_middle(name)) } span.quiet.folder title=(folder) { bdi { (plain(folder)) } }
                                }))
                            }
                        }
                    }
                }
            }
        }
    }
}

/// Long names tend to differ at their ends.
fn without_middle(name: &str) -> String {
    let name: Vec<char> = plain(name).chars().collect();
    match name.len().checked_sub(20).filter(|end| *end > 10) {
        Some(end) => name[..9].iter().chain(&['…']).chain(&name[end..]).collect(),
        None => name.into_iter().collect(),
    }
}
