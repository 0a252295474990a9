//! What a run did to the files: its commits, and beneath each the rounds and reports that led to it.

use maud::{Markup, html};
use serde::Deserialize;

use super::run::{RunView, Tab};
use super::step::read_masked;
use super::{delivery, work};
use crate::engine::machine::{Action, TaskId};
use crate::frontends::web::html::{
    Page, clock, diff, empty_state, markdown, nav_link, preformatted,
};
use crate::frontends::web::link::Link;
use crate::frontends::web::problem::{Problem, Result};
use crate::runtime::store::{Report, Round, Run, Status};
use crate::runtime::timeline::{Work, work_by_commit};
use crate::shared::text::{one_line, plain, pluralize};

/// On either side of the round that is shown. Choosing the last of them lists the next.
const ROUNDS_LISTED: u64 = 100;

#[derive(Deserialize)]
pub(in crate::frontends::web) struct ChangesQuery {
    #[serde(default)]
    all: bool,
    /// The task that made it.
    commit: Option<TaskId>,
    /// One of the tasks of some work that is in no commit.
    work: Option<TaskId>,
    round: Option<i64>,
    report: Option<String>,
}

#[derive(PartialEq)]
enum Item {
    All,
    Commit(TaskId),
    Work(TaskId),
    Round(i64),
    Report(String),
}

/// One commit, or work that is in none.
struct Entry<'a> {
    work: &'a Work,
    rounds: Vec<&'a Round>,
    reports: Vec<&'a Report>,
    /// What is shown of it first.
    first: Item,
}

pub(in crate::frontends::web) fn changes(view: &RunView, query: ChangesQuery) -> Result<Page> {
    let run = &view.run;
    let (rounds, reports, work) = (run.rounds()?, run.reports()?, work_by_commit(run)?);
    let entries: Vec<Entry> =
        work.iter().filter_map(|it| Entry::of(it, &rounds, &reports)).collect();
    let was_agent_interrupted = view.status() == Status::Interrupted
        && run.unfinished_tasks()?.iter().any(|task| matches!(task.action, Action::Agent(_)));
    let notices = html! {
        @if was_agent_interrupted {
            p.card.tinted.interrupted #unfinished { "If the unfinished agent step has changed files, that is shown once you resume or cancel the run." }
        }
        (delivery::card(view)?)
    };
    let asked = [
        query.report.map(Item::Report),
        query.round.map(Item::Round),
        query.commit.map(Item::Commit),
        query.work.map(Item::Work),
    ];
    let asked = asked.into_iter().flatten().next().or(query.all.then_some(Item::All));
    let all = run.open_whole_diff()?.map(|_| &Item::All);
    let Some(item) = asked.as_ref().or(entries.first().map(|entry| &entry.first)).or(all) else {
        let advice = "Each commit appears here, and so does each agent step that has changed files and each Markdown file that the run writes.";
        let content = html! { (notices) (empty_state("No changes", advice)) };
        return Ok(view.page(Tab::Changes, view.link(Tab::Changes), content));
    };
    let shown = match item {
        Item::Report(path) => report(run, &reports, path)?,
        Item::Round(number) => round(run, &rounds, *number)?,
        Item::All => all_changes(view)?,
        // Work that was in no commit when it was opened may be in one now.
        Item::Commit(task) | Item::Work(task) => {
            let found = entries.iter().find(|entry| entry.work.has(*task));
            let Entry { work, reports, .. } = found
                .ok_or_else(|| Problem::missing(format!("task {task} has led to no change")))?;
            match &work.commit {
                Some(commit) => work::committed(view, commit, work, reports)?,
                None => {
                    html! { (work::uncommitted(view, work, reports)?) @if entries.len() == 1 && all.is_some() { (all_changes(view)?) } }
                }
            }
        }
    };
    let commits = work.iter().filter(|work| work.commit.is_some()).count();
    let content = html! {
        (notices)
        div.split {
            nav.index #index aria-label="Changes" {
                @if let Some(all) = all {
                    (nav_link(&all.link(run).at("shown"), item == all, html! { span.commit { "All changes" } }))
                }
                @if commits > 0 { h2 { "Commits" span.count { (commits) } } }
                @for (at, entry) in entries.iter().enumerate() {
                    @if at == commits { h2 { "In no commit" } }
                    (entry.links(run, item)?)
                }
            }
            div #shown { (shown) }
        }
    };
    // What the person is reading stays, when more comes.
    Ok(view.page(Tab::Changes, item.link(run), content))
}

impl Item {
    fn link(&self, run: &Run) -> Link {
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
    fn of(work: &'a Work, rounds: &'a [Round], reports: &'a [Report]) -> Option<Self> {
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
    fn links(&self, run: &Run, shown: &Item) -> Result<Markup> {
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
        Ok(html! {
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
                        @if let Some(step) = run.step(*task)? {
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
        })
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

pub(in crate::frontends::web) fn whole_diff(run: &Run) -> Result<String> {
    run.open_whole_diff()?.map_or(Ok(String::new()), |file| read_masked(file, work::MAX_DIFF_BYTES))
}

fn all_changes(view: &RunView) -> Result<Markup> {
    Ok(html! {
        h2 { "All changes" }
        p.quiet { "All that the run had changed when it last stopped, by agents and commands, committed or not." }
        (diff(&whole_diff(&view.run)?, &Link::run(&view.run.id).under("diff"), &[]))
    })
}

pub(in crate::frontends::web) fn round_text(run: &Run, number: i64) -> Result<String> {
    run.diff(number)?.ok_or_else(|| no_round(number))
}

fn no_round(number: i64) -> Problem {
    Problem::missing(format!("the run has no round {number}"))
}

fn round(run: &Run, rounds: &[Round], number: i64) -> Result<Markup> {
    let round =
        rounds.iter().find(|round| round.number == number).ok_or_else(|| no_round(number))?;
    let raw = Link::run(&run.id).under("rounds").under(number);
    Ok(html! {
        h2 { "Round " (number) }
        (author(run, round.task)?)
        (diff(&round_text(run, number)?, &raw, &[]))
    })
}

fn report(run: &Run, reports: &[Report], path: &str) -> Result<Markup> {
    let found = reports.iter().find(|report| report.path == path).zip(run.report(path)?);
    let (report, text) =
        found.ok_or_else(|| Problem::missing(format!("the run wrote no {path:?}")))?;
    Ok(html! {
        h2 { (plain(path)) }
        (author(run, report.task)?)
        article.card { (markdown(&text)) }
        details { summary { "As plain text" } (preformatted(&text)) }
    })
}

fn author(run: &Run, task: TaskId) -> Result<Markup> {
    Ok(html! {
        @if let Some(step) = run.step(task)? {
            p.quiet {
                "By " a href=(Link::step(&run.id, task)) { (step.title()) }
                " in " code { (step.state) } ", at " (clock(step.ended.as_ref().unwrap_or(&step.started)))
            }
        }
    })
}
