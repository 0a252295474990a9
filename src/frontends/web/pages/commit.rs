//! One commit, with all that its reviewer needs.

use indexmap::IndexMap;
use maud::{Markup, html};

use super::run::RunView;
use super::spending::Sum;
use super::step::read_masked;
use super::step_row::step_row;
use crate::frontends::web::html::{diff, markdown, preformatted};
use crate::frontends::web::link::Link;
use crate::frontends::web::problem::Result;
use crate::host::git::Repo;
use crate::host::secrets::SECRETS;
use crate::runtime::StepFile;
use crate::runtime::store::Report;
use crate::runtime::timeline::{Commit, Step, Work, format_duration};
use crate::shared::text::plain;

/// How far back a branch is searched for a commit.
const MAX_COMMITS_SEARCHED: u32 = 500;
/// The timeline has the earlier ones.
const MAX_COMMANDS: usize = 200;
const MAX_REPORTS: usize = 20;
const MAX_DIFF_BYTES: u64 = 32 << 20;

pub(super) fn review(
    view: &RunView,
    commit: &Commit,
    work: &Work,
    reports: &[&Report],
) -> Result<Markup> {
    let (run, step) = (&view.run, Link::step(&view.run.id, commit.task));
    let patch = run.open_step_file(commit.task, StepFile::Committed)?;
    let patch = patch.map(|file| read_masked(file, MAX_DIFF_BYTES)).transpose()?;
    let is_committed =
        |path: &str| patch.iter().any(|it| it.contains(&format!("diff --git a/{path} b/")));
    let (sum, commands) = (Sum::of(view, &work.steps), latest_commands(view, commit, work)?);
    let body = commit.made.message.split_once('\n').map_or("", |(_, body)| body.trim());
    Ok(html! {
        section.card #commit {
            h2 { (plain(commit.subject())) }
            p.figures {
                a href=(step) title=(commit.made.id) { code { (short(&commit.made.id)) } }
                @if let Some(item) = work.item() { span { (item) } }
                span { (whereabouts(view, commit)) }
                span { (format_duration(sum.time())) }
                @if sum.spent.calls > 0 { span { (sum.spent.cost()) } }
            }
            @if !body.is_empty() { details { summary { "The whole message" } (preformatted(body)) } }
        }
        @if let Some(report) = commit.report.as_deref().filter(|it| !it.trim().is_empty()) {
            article.card #report { (markdown(&SECRETS.mask(report))) }
        }
        @if !commands.is_empty() {
            section.card #commands {
                h2 { "Commands, as each last ran" }
                ol.entries { @for command in &commands { (step_row(view, command)) } }
            }
        }
        @for Report { path, .. } in reports.iter().filter(|it| is_committed(&it.path)).take(MAX_REPORTS) {
            @if let Some(text) = run.report(path)?.filter(|text| commit.report.as_ref() != Some(text)) {
                details.card { summary { (plain(path)) } (markdown(&text)) }
            }
        }
        h2 { "The diff, as it was committed" }
        @match &patch {
            Some(patch) => (diff(patch, &step.under("committed"))),
            None => p { "The run kept no copy. " code { "git show " (short(&commit.made.id)) } " may have it." },
        }
    })
}

pub(super) fn short(id: &str) -> &str {
    id.get(..7).unwrap_or(id)
}

/// Where the commit is now. On the way there, a rebase may have given it another id.
fn whereabouts(view: &RunView, commit: &Commit) -> Markup {
    let repo = Repo::discover(&view.summary.checkout).ok();
    let find = |tip: &str| {
        let log = repo.as_ref()?.log(tip, MAX_COMMITS_SEARCHED).ok()?;
        log.into_iter().find(|it| it.is_version_of(&commit.made)).map(|it| it.id)
    };
    let known_as = |id: String| html! { @if id != commit.made.id { " as " code { (short(&id)) } } };
    let on_branch = |name| Some((name, find(&format!("refs/heads/{name}"))?));
    html! {
        @if let Some(id) = find("HEAD") { "in your checkout" (known_as(id)) }
        @else if let Some((name, id)) = view.summary.branch.as_ref().and_then(on_branch) { "on " code { (name) } (known_as(id)) }
        @else if commit.is_unlanded { strong { "not part of the run's result" } }
    }
}

/// One for each check or other command of a state, in the order in which they last ran before the commit.
fn latest_commands(view: &RunView, commit: &Commit, work: &Work) -> Result<Vec<Step>> {
    let (mut latest, mut checks) = (IndexMap::new(), view.run.checks_by_task()?);
    let before =
        work.steps.iter().rev().filter(|step| step.is_command() && step.task < commit.task);
    for record in before.take(MAX_COMMANDS) {
        let step =
            Step { check: checks.remove(&record.task), ..Step::of(&view.run, record.clone())? };
        let purpose = step.check.clone().unwrap_or_else(|| step.subject.clone());
        latest.entry((&record.state, &record.item, purpose)).or_insert(step);
    }
    Ok(latest.into_values().rev().collect())
}
