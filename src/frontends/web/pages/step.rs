//! One step: what it was given, what it did, and what came of it.

use std::fs::File;
use std::io::Read;

use maud::{Markup, html};
use serde_json::Value;

use super::log::{LogQuery, log};
use super::run::{RunView, Tab};
use super::step_row::{duration_and_cost, on_the_forge, step_mark};
use crate::engine::machine::{Action, Reply, TaskId};
use crate::engine::spending::Tally;
use crate::frontends::web::html::{
    Page, clock, diff, inline_code, nav_link, preformatted, structured,
};
use crate::frontends::web::link::Link;
use crate::frontends::web::problem::{Problem, Result};
use crate::host::secrets::SECRETS;
use crate::language::expr;
use crate::language::spec::DONE;
use crate::runtime::StepFile;
use crate::runtime::store::Run;
use crate::runtime::timeline::{self, Step, StepStatus, Verdict};
use crate::shared::shell::quote;
use crate::shared::text::one_line;

const MAX_BYTES_SHOWN: usize = 128 << 10;
/// No log is longer.
const MAX_BYTES_SERVED: u64 = 65 << 20;

pub(in crate::frontends::web) fn step(
    view: &RunView,
    task: TaskId,
    query: LogQuery,
) -> Result<Page> {
    let (run, call) = (&view.run, query.call);
    let mut step = Step::read(run, task)?.ok_or_else(|| no_step(task))?;
    if let Some(number) = call {
        let missing = || Problem::missing(format!("task {task} has no call {number}"));
        step.record = step.record.of_call(number).ok_or_else(missing)?;
        step.verdict = Verdict::new(StepStatus::Held, "put off");
    }
    let (action, record) = (run.task(task)?.action, &step.record);
    let reply = run.reply(task)?.filter(|_| call.is_none());
    let here = Link::step(&run.id, task).with_any("call", call);
    let raw = |part: &str| here.clone().under(part);
    let open = |file| run.open_step_file(task, file);
    let log_file = match action {
        Action::Agent(_) => Some(("Transcript", "transcript", open(StepFile::Transcript(call))?)),
        Action::Command(_) => Some(("Output", "output", open(StepFile::Output)?)),
        _ => None,
    };
    let earlier = (1..)
        .take_while(|call| run.folder().step_path(task, StepFile::Prompt(Some(*call))).exists());
    let earlier: Vec<u32> = earlier.collect();

    let given = html! { section.card #given { (input(&action, open(StepFile::Prompt(call))?, &raw("prompt"))?) } };
    let content = html! {
        nav.pager #neighbours aria-label="Steps" {
            a href=(view.link(Tab::Timeline).with_any("from", run.state_entry_of(task)?)) { "In the timeline" }
            @if task > 1 { a href=(Link::step(&run.id, task - 1)) { "Previous step" } }
            @if task < run.last_task()? { a href=(Link::step(&run.id, task + 1)) { "Next step" } }
        }
        section.card.step-head #step {
            h2 { (step_mark(view, &step)) (record.title()) span.tag { (step.verdict.label.as_deref().unwrap_or(DONE)) } }
            p.figures {
                span { "task " (task) " in " code { (record.state) } }
                span { "started " (clock(&record.started)) }
                (duration_and_cost(view, record, Tally::to_string))
                @for round in &record.rounds { a href=(Link::round(&run.id, *round)) { "Its diff" } }
            }
            @if !earlier.is_empty() {
                nav.chips aria-label="Calls" {
                    @for it in earlier.iter().copied().map(Some).chain([None]) {
                        (nav_link(&Link::step(&run.id, task).with_any("call", it), it == call, html! {
                            @match it { Some(number) => { "Call " (number) }, None => "Last call" }
                        }))
                    }
                }
            }
        }
        @if call.is_some() {
            section.card #result { h2 { "Result" } p { "This call met a usage limit or an outage and gave no result. The step went on with another." } }
        }
        @for (at, check) in step.verdict.failed_checks.iter().enumerate() {
            section.card.tinted.failure id={ "check-" (at) } {
                h2 { (one_line(&check.name, 200)) " failed" }
                @if !check.output.trim().is_empty() { (head(&check.output)) }
                p { (on_the_forge(check)) }
            }
        }
        @if let Some(result) = reply.as_ref().and_then(|reply| result(&action, reply)) {
            section.card #result {
                h2 { "Result" }
                @match (result.len() <= MAX_BYTES_SHOWN).then(|| serde_json::from_str(&result)) {
                    Some(Ok(value @ (Value::Object(_) | Value::Array(_)))) => {
                        (structured(&value))
                        p.quiet { a href=(raw("result")) { "As JSON" } }
                    },
                    _ => (truncated(&result, &raw("result"))),
                }
            }
        }
        @if !record.is_agent() { (given) }
        @if let Some((title, part, file)) = log_file {
            section.card #log {
                h2 { (title) }
                @match file {
                    Some(file) => (log(&file, &query, record.is_agent(), &here, &raw(part)).map_err(Problem::broken)?),
                    None => p.quiet { "Nothing " @if record.ended.is_some() { "was" } @else { "has been" } " printed." },
                }
            }
        }
        @if record.is_agent() { (given) }
        @if let Some(file) = open(StepFile::Undone)?.filter(|_| call.is_none()) {
            section.card #undone { h2 { "Changes that were undone" } (diff(&read_masked(file, 4 << 20)?, &raw("undone"), &[])) }
        }
    };
    Ok(view.page(
        Tab::Timeline,
        here.with_any("at", query.at).with_any("from", query.from),
        content,
    ))
}

/// A part of a step's page, whole and as plain text.
pub(in crate::frontends::web) fn step_text(
    run: &Run,
    task: TaskId,
    part: &str,
    query: &LogQuery,
) -> Result<String> {
    run.step(task)?.ok_or_else(|| no_step(task))?;
    let missing = || Problem::missing(format!("task {task} has no {part:?}"));
    let file = match part {
        "result" if query.call.is_none() => {
            return Ok(timeline::result(&run.reply(task)?.ok_or_else(missing)?));
        }
        "prompt" => StepFile::Prompt(query.call),
        "transcript" => StepFile::Transcript(query.call),
        "output" => StepFile::Output,
        "undone" => StepFile::Undone,
        "committed" => StepFile::Committed,
        _ => return Err(missing()),
    };
    read_masked(run.open_step_file(task, file)?.ok_or_else(missing)?, MAX_BYTES_SERVED)
}

fn no_step(task: TaskId) -> Problem {
    Problem::missing(format!("the run has no task {task}"))
}

/// A patch must hold the exact bytes, so its secrets were not masked when it was written.
pub(super) fn read_masked(file: File, max_bytes: u64) -> Result<String> {
    let mut bytes = Vec::new();
    file.take(max_bytes).read_to_end(&mut bytes).map_err(Problem::broken)?;
    Ok(SECRETS.mask(&String::from_utf8_lossy(&bytes)))
}

fn result(action: &Action, reply: &Reply) -> Option<String> {
    let text = match (action, reply) {
        // What it printed has a card of its own.
        (Action::Command(_), Reply::Step { value, .. }) => {
            format!("exit code {}", value.field("code")?)
        }
        (Action::Ask(_), Reply::Step { outcome, message, .. }) => format!("{outcome}\n\n{message}"),
        (_, Reply::Step { value, message, .. }) if !value.is_null() && !message.is_empty() => {
            format!("{message}\n\n{}", timeline::result(reply))
        }
        _ => timeline::result(reply),
    };
    Some(text).filter(|text| !text.trim().is_empty())
}

fn input(action: &Action, prompt: Option<File>, raw: &Link) -> Result<Markup> {
    Ok(html! {
        @match action {
            Action::Agent(call) => {
                h2 { "Prompt" }
                @match prompt {
                    Some(file) => (truncated(&read_masked(file, MAX_BYTES_SHOWN as u64 + 1)?, raw)),
                    None => { p.quiet { "The agent has not been called. This is the step's own part." } (head(&call.prompt)) },
                }
            },
            Action::Command(call) => {
                h2 { "Command" }
                (head(&call.arguments.iter().map(|word| quote(word)).collect::<Vec<_>>().join(" ")))
                @if let Some(at) = &call.at { p.quiet { "In the snapshot " code { (at) } } }
            },
            Action::Ask(question) => { h2 { "Question" } p.lines { (inline_code(&question.text)) } (head(&question.details)) },
            Action::Builtin(step) => { h2 { "Given" } (head(&format!("{:#}", expr::Value::record(step.operands()).to_json()))) },
        }
    })
}

fn head(text: &str) -> Markup {
    preformatted(&text[..text.floor_char_boundary(MAX_BYTES_SHOWN)])
}

fn truncated(text: &str, raw: &Link) -> Markup {
    html! {
        (head(text))
        @if text.len() > MAX_BYTES_SHOWN { p.quiet { "This is the start. " a href=(raw) { "All of it, as plain text" } } }
    }
}
