//! Every run of the repository.

use maud::{Markup, html};

use super::run::{branch, goal, state_and_phase, wait_notice};
use super::tracker;
use crate::frontends::web::AppState;
use crate::frontends::web::html::{
    Page, Section, ago, badge, capitalized, empty_state, inline_code,
};
use crate::frontends::web::link::Link;
use crate::frontends::web::problem::Result;
use crate::runtime::store::{Status, Summary};
use crate::runtime::watch::Overview;
use crate::shared::text::{one_line, pluralize};

const GROUPS: [(&str, &[Status]); 4] = [
    ("Waiting for you", &[Status::Waiting]),
    ("Interrupted", &[Status::Interrupted]),
    ("Running", &[Status::Running]),
    ("Ended", &[Status::Success, Status::Failure, Status::Cancelled]),
];

pub(in crate::frontends::web) fn runs(app: &AppState) -> Result<Page> {
    let (store, mut runs, mut unreadable) = (app.store(), Vec::new(), Vec::new());
    for id in store.ids()? {
        match store.open(Some(&id)).and_then(|run| Ok((run.summary()?, run.home_branch()?))) {
            Ok((summary, home_branch)) => {
                runs.push((summary.run_status.status, row(&summary, home_branch.as_deref())))
            }
            Err(error) => unreadable.push((id, error.to_string())),
        }
    }
    let overview = Overview::find(app.repo.common_dir())
        .unwrap_or_else(|error| Overview::of_problem(error.to_string()));
    let body = html! {
        h1 { "Runs" }
        @if runs.is_empty() && unreadable.is_empty() && overview.queue.is_empty() {
            (empty_state("No runs yet", "Start one in this repository with `wf run`, and it appears here. Workflows lists what you can run."))
        }
        @for (at, (title, statuses)) in GROUPS.into_iter().enumerate() {
            @if statuses.contains(&Status::Success) { (tracker::queue(&overview)) }
            @let members: Vec<_> = runs.iter().filter(|(status, _)| statuses.contains(status)).collect();
            @if !members.is_empty() {
                section.group id={ "group-" (at) } {
                    h2 { (title) span.count { (members.len()) } }
                    ul.runs { @for (_, row) in members { (row) } }
                }
            }
        }
        @if !unreadable.is_empty() {
            section.group #unreadable {
                h2 { "Cannot be read" span.count { (unreadable.len()) } }
                ul.runs { @for (id, why) in &unreadable { li.plain { strong { (id) } p { (inline_code(&capitalized(why))) } } } }
            }
        }
    };
    let title = match runs.iter().filter(|(status, _)| *status == Status::Waiting).count() {
        0 => "Runs".to_owned(),
        waiting => format!("({waiting}) Runs"),
    };
    Ok(Page { title, section: Section::Runs, live: Some(Link::runs()), body })
}

fn row(run: &Summary, home_branch: Option<&str>) -> Markup {
    let question = run.run_status.question.as_ref().map(|open| &open.question.text);
    let message = match question.unwrap_or(&run.run_status.message).trim() {
        "" if !run.run_status.status.is_final() => one_line(run.brief.text("current_focus"), 200),
        message => one_line(message, 200),
    };
    let others = run.run_status.questions.len().saturating_sub(1);
    html! {
        li id={ "run-" (run.id) } {
            a.run href=(Link::run(&run.id)) {
                span.status { (badge(run.run_status.status)) }
                span.what {
                    strong { (inline_code(&goal(run))) }
                    span.quiet { (run.workflow) " · " (run.id) @if let Some(branch) = branch(run, home_branch) { " · " (branch) } }
                    @if !message.is_empty() { span.news { (inline_code(&message)) } }
                    @if others > 0 { span.news { "And " (pluralize(others as u64, "more question")) "." } }
                    @if let Some(wait) = run.waits.first() { span.news { (wait_notice(wait)) } }
                }
                span.where { (state_and_phase(run)) }
                span.age { (ago(&run.started)) }
                span.cost { (run.spending.total.cost()) }
            }
            @let links = tracker::links(run);
            @if !links.is_empty() { p.references { @for link in links { (link) " " } } }
        }
    }
}
