//! One commit, or work that is in none, with all that is needed to review it.

use std::collections::HashMap;

use indexmap::IndexMap;
use maud::{Markup, html};

use super::run::RunView;
use super::spending::Sum;
use super::step::read_masked;
use super::step_row::step_row;
use crate::engine::machine::TaskId;
use crate::frontends::web::html::{diff, markdown, preformatted};
use crate::frontends::web::link::Link;
use crate::frontends::web::problem::Result;
use crate::host::git::Repo;
use crate::host::secrets::SECRETS;
use crate::language::spec::BuiltinKind;
use crate::runtime::StepFile;
use crate::runtime::store::{Report, StepRecord};
use crate::runtime::timeline::{Commit, Step, StepStatus, Work, format_duration};
use crate::shared::text::plain;

/// How far back a branch is searched for a commit.
const MAX_COMMITS_SEARCHED: u32 = 500;
/// The timeline has the earlier ones.
const MAX_RESULTS: usize = 200;
const MAX_REPORTS: usize = 20;
pub(super) const MAX_DIFF_BYTES: u64 = 32 << 20;

pub(super) fn committed(
    view: &RunView,
    commit: &Commit,
    work: &Work,
    reports: &[&Report],
) -> Result<Markup> {
    let step = Link::step(&view.run.id, commit.task);
    let patch = view.run.open_step_file(commit.task, StepFile::Committed)?;
    let patch = patch.map(|file| read_masked(file, MAX_DIFF_BYTES)).transpose()?;
    let is_committed =
        |path: &&str| patch.iter().any(|it| it.contains(&format!("diff --git a/{path} b/")));
    let paths: Vec<&str> =
        reports.iter().map(|report| report.path.as_str()).filter(is_committed).collect();
    let body = commit.made.message.split_once('\n').map_or("", |(_, body)| body.trim());
    let (before, after) =
        work.steps.split_at(work.steps.partition_point(|step| step.task < commit.task));
    let checks = view.run.checks_by_task()?;
    Ok(html! {
        section.card #commit {
            h2 { (plain(commit.subject())) }
            p.figures {
                a href=(step) title=(commit.made.id) { code { (short(&commit.made.id)) } }
                @if let Some(item) = work.item() { span { (item) } }
                span { (whereabouts(view, commit)) }
                (figures(view, work))
            }
            @if !body.is_empty() { details { summary { "The whole message" } (preformatted(body)) } }
            @if !work.has_agents() { p.quiet { "No agent has worked since the commit before, so that one has the rounds and their tests." } }
        }
        (results(view, "after", "After the commit", after, &checks)?)
        @if let Some(report) = commit.report.as_deref().filter(|it| !it.trim().is_empty()) {
            article.card #report { (markdown(&SECRETS.mask(report))) }
        }
        (results(view, "before", "Commands, as each last ran before the commit", before, &checks)?)
        (folded_reports(view, &paths, commit.report.as_deref())?)
        h2 { "The diff, as it was committed" }
        @match &patch {
            Some(patch) => (diff(patch, &step.under("committed"), &paths)),
            None => p { "The run kept no copy. " code { "git show " (short(&commit.made.id)) } " may have it." },
        }
    })
}

pub(super) fn uncommitted(view: &RunView, work: &Work, reports: &[&Report]) -> Result<Markup> {
    let paths: Vec<&str> = reports.iter().map(|report| report.path.as_str()).collect();
    Ok(html! {
        section.card #uncommitted {
            h2 { (work.item().unwrap_or("The run's work")) }
            p.figures { span { "in no commit" } (figures(view, work)) }
        }
        (results(view, "before", "Commands, as each last ran", &work.steps, &view.run.checks_by_task()?)?)
        (folded_reports(view, &paths, None)?)
    })
}

pub(super) fn short(id: &str) -> &str {
    id.get(..7).unwrap_or(id)
}

fn figures(view: &RunView, work: &Work) -> Markup {
    let sum = Sum::of(view, &work.steps);
    html! { span { (format_duration(sum.time())) } @if sum.spent.calls > 0 { span { (sum.spent.cost()) } } }
}

/// Where the commit is now. On the way there, a rebase may have given it another id.
fn whereabouts(view: &RunView, commit: &Commit) -> Markup {
    let (run, repo) = (&view.summary, Repo::discover(&view.summary.checkout).ok());
    let find = |tip: &str| {
        let log = repo.as_ref()?.log(tip, MAX_COMMITS_SEARCHED).ok()?;
        log.into_iter().find(|it| it.is_version_of(&commit.made)).map(|it| it.id)
    };
    let known_as = |id: String| html! { @if id != commit.made.id { " as " code { (short(&id)) } } };
    let on_branch = |name| Some((name, find(&format!("refs/heads/{name}"))?));
    html! {
        @if let Some(id) = find("HEAD") { "in your checkout" (known_as(id)) }
        @else if let Some((name, id)) = run.branch.iter().chain(&view.home_branch).find_map(on_branch) { "on " code { (name) } (known_as(id)) }
        @else if commit.is_unlanded { strong { "not part of the run's result" } }
        @else { "not in your checkout, unless it was squashed" }
    }
}

/// The latest of each check or other command of a state, of waits for a pull request, and a commit that was refused.
fn results(
    view: &RunView,
    id: &str,
    title: &str,
    steps: &[StepRecord],
    checks: &HashMap<TaskId, String>,
) -> Result<Markup> {
    let is = |step: &StepRecord, kind: BuiltinKind| step.step == kind.label();
    let has_result = |step: &&StepRecord| {
        step.is_command() || is(step, BuiltinKind::PrWait) || is(step, BuiltinKind::GitCommit)
    };
    let mut latest = IndexMap::new();
    for record in steps.iter().rev().filter(has_result).take(MAX_RESULTS) {
        let step = Step {
            check: checks.get(&record.task).cloned(),
            ..Step::of(&view.run, record.clone())?
        };
        if !is(record, BuiltinKind::GitCommit) || step.verdict.status == StepStatus::Failed {
            let purpose = step.check.clone().unwrap_or_else(|| step.subject.clone());
            latest.entry((&record.state, &record.item, purpose)).or_insert(step);
        }
    }
    Ok(html! {
        @if !latest.is_empty() {
            section.card id=(id) { h2 { (title) } ol.entries { @for step in latest.values().rev() { (step_row(view, step)) } } }
        }
    })
}

fn folded_reports(view: &RunView, paths: &[&str], shown: Option<&str>) -> Result<Markup> {
    Ok(html! {
        @for path in paths.iter().take(MAX_REPORTS) {
            @if let Some(text) = view.run.report(path)?.filter(|text| shown != Some(text)) {
                @let heading = text.lines().next().and_then(|line| line.strip_prefix("# ")).filter(|it| !it.contains('\\'));
                details.card.report { summary title=(path) { (plain(heading.unwrap_or(path))) } (markdown(&text)) }
            }
        }
    })
}
