//! Where a run stands, ending with the command to type next.

use console::Style;

use super::question::{heading, render_question};
use super::spending::spending;
use super::{paragraphs, plain, wrap};
use crate::engine::machine::{AnswerOption, TaskId};
use crate::runtime::Digest;
use crate::runtime::store::{OpenQuestion, Status, Summary};
use crate::shared::shell::quote;
use crate::shared::text::one_line;

/// `shown` has the questions that the person has just read.
pub(in crate::frontends::cli) fn report(
    summary: &Summary,
    program: &str,
    shown: &[TaskId],
    colour: bool,
) -> String {
    let Summary { id, state, run_status, .. } = summary;
    let phase =
        summary.phase.as_ref().map(|phase| format!(" ({})", plain(phase))).unwrap_or_default();
    let headline = match run_status.status {
        Status::Running => format!("The run `{id}` is running, in `{state}`{phase}."),
        Status::Waiting => format!("The run `{id}` is waiting for you, in `{state}`{phase}."),
        Status::Interrupted => format!("The run `{id}` is interrupted, in `{state}`{phase}."),
        Status::Success => format!("The run `{id}` ended in success."),
        Status::Failure => format!("The run `{id}` ended in failure, in `{state}`{phase}."),
        Status::Cancelled => format!("The run `{id}` was cancelled, in `{state}`{phase}."),
    };
    let style = match run_status.status {
        Status::Success => Style::new().green(),
        Status::Failure => Style::new().red(),
        Status::Waiting | Status::Interrupted => Style::new().yellow(),
        Status::Running | Status::Cancelled => Style::new(),
    };
    let headline = style.bold().force_styling(colour).apply_to(wrap("", &headline)).to_string();
    let apply = format!("{program} apply {id}");
    let work_location = summary.work_location().map(|place| match run_status.status {
        Status::Waiting | Status::Interrupted if summary.unsaved().is_none() => {
            format!("{} `{apply}` merges it into your checkout as it is.", plain(&place))
        }
        _ => plain(&place),
    });
    let next = match run_status.status {
        _ if !summary.raise_with.is_empty() => {
            let flags = summary.raise_with.join(" ");
            format!("To let it spend more:\n  {program} resume {id} {flags}")
        }
        Status::Waiting => String::new(),
        Status::Interrupted => format!("To go on:\n  {program} resume {id}"),
        status if status.is_final() && work_location.is_some() && summary.unsaved().is_none() => {
            format!("To merge it into your checkout:\n  {apply}")
        }
        _ => format!("To see each step:\n  {program} log {id}"),
    };
    let questions =
        questions(&run_status.questions, &format!("{program} answer {id}"), shown, colour);
    let waits: Vec<String> = summary.waits.iter().map(|wait| plain(&wait.to_string())).collect();
    let message = plain(run_status.message.trim_end());
    let mentions_apply = message.contains(&format!("`wf apply {id}`"));
    let place = work_location.filter(|_| !mentions_apply).unwrap_or_default();
    let (waits, spent) = (waits.join("\n"), spending(summary));
    let digest = match run_status.status {
        Status::Waiting => {
            let Digest { done, mut questions, open, .. } = Digest::new(run_status, &summary.brief);
            // They follow in full, so a list helps only where there are several.
            questions.retain(|_| run_status.questions.len() > 1);
            let lines = done.into_iter().chain(questions).chain(open);
            lines.map(|line| wrap("", &line)).collect::<Vec<_>>().join("\n")
        }
        _ => String::new(),
    };
    paragraphs(&[&headline, &message, &digest, &waits, &spent, &place, &questions, &next])
}

/// Each with the commands that answer it, which begin with `start`.
fn questions(all: &[OpenQuestion], start: &str, shown: &[TaskId], colour: bool) -> String {
    let describe = |open: &OpenQuestion| {
        let question = match shown.contains(&open.task) {
            false => render_question(open, colour),
            true if all.len() > 1 => one_line(&open.question.text, 200),
            true => String::new(),
        };
        let lead = "Answer with one of these, and add --text \"…\" to say more:";
        let commands = open.question.choices.iter().map(|it| answer_command(start, &open.id, it));
        let commands = lead.to_owned() + &commands.collect::<String>();
        paragraphs(&[&heading(open, all, colour), &question, &commands])
    };
    all.iter().map(describe).collect::<Vec<_>>().join("\n\n")
}

/// On a new line, below the choice's meaning.
fn answer_command(start: &str, question: &str, choice: &AnswerOption) -> String {
    let doc = choice.doc.as_ref().map(|doc| format!("\n  # {}", plain(doc).replace('\n', " ")));
    let (doc, name) = (doc.unwrap_or_default(), quote(&choice.name));
    let text = if choice.needs_text { " --text \"…\"" } else { "" };
    // A choice that starts with a dash would be read as an option.
    if choice.name.starts_with('-') {
        format!("{doc}\n  {start} --question {question}{text} -- {name}")
    } else {
        format!("{doc}\n  {start} {name} --question {question}{text}")
    }
}
