//! What a run did to the files: its commits, and beneath each the rounds and reports that led to it.

use maud::{Markup, html};
use serde::Deserialize;

use super::change_list::{Entry, Item, index};
use super::run::{RunView, Tab};
use super::step::read_masked;
use super::{delivery, work};
use crate::engine::machine::{Action, TaskId};
use crate::frontends::web::html::{Page, clock, diff, empty_state, markdown, preformatted};
use crate::frontends::web::link::Link;
use crate::frontends::web::problem::{Problem, Result};
use crate::runtime::store::{Report, Round, Run, Status};
use crate::runtime::timeline::work_by_commit;
use crate::shared::text::plain;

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
                None => html! {
                    (work::uncommitted(view, work, reports)?)
                    @if entries.len() == 1 && all.is_some() { (all_changes(view)?) }
                },
            }
        }
    };
    let content = html! {
        (notices)
        div.split { (index(run, &entries, all.is_some(), item)) div #shown { (shown) } }
    };
    // What the person is reading stays, when more comes.
    Ok(view.page(Tab::Changes, item.link(run), content))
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
