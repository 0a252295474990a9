//! What the service writes on an issue, as Markdown.

use super::conversation::{COMMAND, RESUME};
use super::record::{Order, Withdrawal};
use super::supervision::Recovery;
use crate::host::secrets::SECRETS;
use crate::runtime::Result;
use crate::runtime::store::{OpenQuestion, Run, RunStatus, Status};
use crate::shared::markdown::{backticks, escape, fenced};
use crate::shared::text::{cut_after, one_line, plain, pluralize};

/// In characters.
const LONGEST_MESSAGE: usize = 4000;
const LONGEST_DETAILS: usize = 40_000;

pub(super) const STARTING: &str = "**wf is starting on this issue.**";
pub(super) const NO_QUESTION: &str = "The run had no question for that command. A comment that starts with anything but `/wf` goes to its next agent.";

pub(super) fn status(
    order: &Order,
    run: &Run,
    run_status: &RunStatus,
    recovery: Option<Recovery>,
) -> Result<String> {
    let message = block(&run_status.message, LONGEST_MESSAGE);
    let mut parts = match (run_status.status, recovery) {
        (Status::Running | Status::Interrupted, None) => vec![match run.awaited()? {
            Some(why) => format!("**wf is waiting**, since {}.", escape(&why)),
            None => format!(
                "**wf is working on this issue.** {}",
                line(run.brief()?.text("current_focus"))
            ),
        }],
        (Status::Waiting, _) => {
            vec!["**wf is waiting for an answer** to its question below.".into(), message]
        }
        (Status::Success, _) => vec!["**wf is done.**".into(), message],
        (Status::Failure, _) => vec!["**wf has failed.**".into(), message, again(order)],
        (Status::Cancelled, _) => {
            let lead = order.withdrawal.map_or("**The run was cancelled.**".into(), withdrawn);
            vec![
                format!("{lead} Its work is kept, and `wf status {}` says where.", run.id),
                message,
                again(order),
            ]
        }
        (_, Some(recovery)) => {
            let next = match recovery {
                Recovery::Now | Recovery::Later => "It will be resumed.".into(),
                Recovery::ByPerson => {
                    format!("Once the cause is removed, comment `{COMMAND} {RESUME}`.")
                }
                Recovery::AtCap => at_cap(&run.id),
            };
            vec!["**The run is interrupted.**".into(), message, next]
        }
    };
    parts.extend(run.pull_request()?.map(|(_, url)| format!("Pull request: {url}")));
    let unread = run.comments()?.iter().filter(|comment| comment.is_undelivered).count() as u64;
    parts.extend((unread > 0).then(|| {
        let fate = match run_status.status.is_final() {
            true => "",
            false => {
                " The next agent will, if there is one. To stop a pull request, review or close it."
            }
        };
        format!("No agent has read the last {}.{fate}", pluralize(unread, "comment"))
    }));
    let mut facts = vec![format!("Run `{}` of {}", run.id, backticks(&run.setup()?.workflow))];
    if order.resumes > 0 {
        facts.push(format!("resumed after {}", pluralize(order.resumes.into(), "interruption")));
    }
    if run_status.status.is_final() {
        let total = run.spending()?.total;
        facts.extend([pluralize(total.calls, "agent call"), total.cost()]);
    }
    parts.push(joined(&facts, " · "));
    Ok(joined(&parts, "\n\n"))
}

pub(super) fn withdrawn(why: Withdrawal) -> String {
    let why = match why {
        Withdrawal::Unlabelled => "the label was removed",
        Withdrawal::Closed | Withdrawal::Deleted => "the issue was closed",
        Withdrawal::Taken => "a `wf watch` in another clone has the issue",
    };
    format!("**The run was cancelled**, since {why}.")
}

pub(super) fn refused(order: &Order, why: &str) -> String {
    format!("**wf has not started on this issue**: {why}.\n\n{}", again(order))
}

pub(super) fn cannot_start(why: &str) -> String {
    format!("**The run cannot start.** wf will try again.\n\n{}", block(why, LONGEST_MESSAGE))
}

pub(super) fn lost(order: &Order) -> String {
    format!("**The run was removed, or its record is damaged.**\n\n{}", again(order))
}

pub(super) fn at_cap(run: &str) -> String {
    format!("Its cap can be raised only where wf runs, and `wf status {run}` says how.")
}

pub(super) fn not_taken(why: &str) -> String {
    format!("The run could not take that command.\n\n{}", block(why, LONGEST_MESSAGE))
}

/// A command needs no question's id if `is_latest`.
pub(super) fn question(open: &OpenQuestion, is_latest: bool) -> String {
    let advice = "Someone with write access answers with a comment that starts with one of these, and may go on in their own words:";
    joined(&[asking(open), advice.into(), choices(open, !is_latest)], "\n\n")
}

pub(super) fn closed_question(open: &OpenQuestion, choice: Option<&str>) -> String {
    let end = choice.map_or("This question is no longer open.".into(), |it| {
        format!("The answer was {}.", backticks(it))
    });
    joined(&[asking(open), end], "\n\n")
}

pub(super) fn misfit(open: &OpenQuestion) -> String {
    format!("That command does not answer the question. These do:\n\n{}", choices(open, true))
}

fn asking(OpenQuestion { id, question, .. }: &OpenQuestion) -> String {
    let about = if question.names_its_subject() {
        String::new()
    } else {
        format!(" ({})", line(&question.about))
    };
    let text = cut_after(&SECRETS.mask(&plain(&question.text)), LONGEST_MESSAGE, "…");
    let heading = format!("**Question {id}**{about}: {}", escape(text.trim()));
    joined(&[heading, block(&question.details, LONGEST_DETAILS)], "\n\n")
}

fn choices(open: &OpenQuestion, with_id: bool) -> String {
    let id = if with_id { format!(" {}", open.id) } else { String::new() };
    let lines = open.question.choices.iter().map(|choice| {
        let words = if choice.needs_text { " YOUR WORDS" } else { "" };
        let command = backticks(&format!("{COMMAND}{id} {}{words}", choice.name));
        format!("- {command} {}", line(choice.doc.as_deref().unwrap_or_default()))
    });
    joined(&lines.collect::<Vec<_>>(), "\n")
}

fn again(order: &Order) -> String {
    format!("For a new run, remove the label {} and set it again.", backticks(&order.label))
}

/// These two mask first, since a secret that is cut in two would not be found.
fn line(text: &str) -> String {
    escape(&one_line(&SECRETS.mask(text), 300))
}

fn block(text: &str, longest: usize) -> String {
    let text = cut_after(plain(&SECRETS.mask(text)).trim(), longest, "…");
    if text.is_empty() { text } else { fenced(&text, "text") }
}

fn joined(parts: &[String], separator: &str) -> String {
    let parts: Vec<&str> =
        parts.iter().map(|it| it.trim_end()).filter(|it| !it.is_empty()).collect();
    parts.join(separator)
}
