//! What a run did to the files: a diff for each round, and the reports that it wrote.

use maud::{Markup, html};
use serde::Deserialize;

use super::run::{RunView, Tab};
use crate::engine::machine::{Action, TaskId};
use crate::frontends::web::html::{
    Page, clock, diff, empty_state, markdown, nav_link, preformatted,
};
use crate::frontends::web::link::Link;
use crate::frontends::web::problem::{Problem, Result};
use crate::runtime::store::{Report, Round, Run, Status};
use crate::runtime::timeline::title;
use crate::shared::text::{plain, pluralize};

/// On either side of the round that is shown. Choosing the last of them lists the next.
const ROUNDS_LISTED: u64 = 100;

#[derive(Deserialize)]
pub(in crate::frontends::web) struct ChangesQuery {
    round: Option<i64>,
    report: Option<String>,
}

pub(in crate::frontends::web) fn changes(view: &RunView, mut query: ChangesQuery) -> Result<Page> {
    let (run, base) = (&view.run, view.link(Tab::Changes));
    let (rounds, reports) = (run.rounds()?, run.reports()?);
    let latest = rounds.last().map(|round| round.number);
    if query.round.is_none() && query.report.is_none() {
        let report = reports.first().filter(|_| latest.is_none());
        query = ChangesQuery { round: latest, report: report.map(|report| report.path.clone()) };
    }
    let was_agent_interrupted = view.status() == Status::Interrupted
        && run.unfinished_tasks()?.iter().any(|task| matches!(task.action, Action::Agent(_)));
    let unfinished = html! {
        @if was_agent_interrupted {
            p.card.tinted.interrupted #unfinished { "If the unfinished agent step has changed files, that is shown once you resume or cancel the run." }
        }
    };
    let shown = match &query {
        ChangesQuery { report: Some(path), .. } => report(run, &reports, path)?,
        ChangesQuery { round: Some(number), .. } => round(run, &rounds, *number)?,
        _ => {
            let advice = "A diff appears here when an agent step that changed files has ended, and so does each Markdown file that the run writes.";
            let content = html! { (unfinished) (empty_state("No changes", advice)) };
            return Ok(view.page(Tab::Changes, base, content));
        }
    };
    let middle = query.round.or(latest).unwrap_or_default();
    let listed = rounds.iter().filter(|round| round.number.abs_diff(middle) <= ROUNDS_LISTED);
    let content = html! {
        (unfinished)
        div.split {
            nav.index #index aria-label="Changes" {
                @if !rounds.is_empty() { h2 { "Rounds" span.count { (rounds.len()) } } }
                @for Round { number, task, files } in listed {
                    (nav_link(&Link::round(&run.id, *number), query.round == Some(*number), html! {
                        @if let Some(step) = run.step(*task)? {
                            span { (number) ". " (title(&step.step, step.item.as_deref())) }
                            span.quiet { (step.state) " · " (pluralize((*files).into(), "file")) }
                        }
                    }))
                }
                @if !reports.is_empty() { h2 { "Reports" span.count { (reports.len()) } } }
                @for Report { path, .. } in &reports {
                    @let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
                    (nav_link(&base.clone().with("report", path), query.report.as_ref() == Some(path), html! {
                        span { (plain(name)) } span.quiet.folder title=(folder) { bdi { (plain(folder)) } }
                    }))
                }
            }
            div #shown { (shown) }
        }
    };
    // What the person is reading stays, when a later round comes.
    let live = base.with_any("round", query.round).with_any("report", query.report);
    Ok(view.page(Tab::Changes, live, content))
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
        (diff(&round_text(run, number)?, &raw))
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
                "By " a href=(Link::step(&run.id, task)) { (title(&step.step, step.item.as_deref())) }
                " in " code { (step.state) } ", at " (clock(step.ended.as_ref().unwrap_or(&step.started)))
            }
        }
    })
}
