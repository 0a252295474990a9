//! Where a run stands, ending with the command to type next.

use console::Style;

use super::question::render_question;
use super::spending::spending;
use super::{plain, wrap};
use crate::engine::machine::AnswerOption;
use crate::runtime::store::{Status, Summary};
use crate::shared::shell::quote;

pub(in crate::frontends::cli) fn report(
    summary: &Summary,
    program: &str,
    with_question: bool,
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
        Status::Waiting | Status::Interrupted => {
            format!("{} `{apply}` merges it into your checkout as it is.", plain(&place))
        }
        _ => plain(&place),
    });
    let next = match (&run_status.question, run_status.status) {
        (Some(open), _) => {
            let command = |AnswerOption { name, needs_text, .. }: &AnswerOption| {
                let text = if *needs_text { "--text \"…\" " } else { "" };
                // A choice that starts with a dash would be read as an option.
                let (before, after) = if name.starts_with('-') {
                    (format!("--question {} {text}-- ", open.id), String::new())
                } else {
                    (String::new(), format!(" --question {} {text}", open.id).trim_end().to_owned())
                };
                format!("  {program} answer {id} {before}{}{after}", quote(name))
            };
            let lines = open.question.choices.iter().map(|offer| match &offer.doc {
                Some(doc) => {
                    format!("  # {}\n{}", plain(doc).replace('\n', " "), command(offer))
                }
                None => command(offer),
            });
            format!(
                "Answer with one of these, and add --text \"…\" to say more:\n{}",
                lines.collect::<Vec<_>>().join("\n")
            )
        }
        (None, Status::Interrupted) if !summary.raise_with.is_empty() => {
            format!(
                "To let it spend more:\n  {program} resume {id} {}",
                summary.raise_with.join(" ")
            )
        }
        (None, Status::Interrupted) => format!("To go on:\n  {program} resume {id}"),
        (None, status) if status.is_final() && work_location.is_some() => {
            format!("To merge it into your checkout:\n  {apply}")
        }
        (None, _) => format!("To see each step:\n  {program} log {id}"),
    };
    let question = run_status
        .question
        .as_ref()
        .filter(|_| with_question)
        .map(|open| render_question(open, colour))
        .unwrap_or_default();
    let waits: Vec<String> = summary.waits.iter().map(|wait| plain(&wait.to_string())).collect();
    let message = plain(run_status.message.trim_end());
    let mentions_apply = message.contains(&format!("`wf apply {id}`"));
    let parts = [
        headline,
        message,
        waits.join("\n"),
        spending(summary),
        work_location.filter(|_| !mentions_apply).unwrap_or_default(),
        question,
        next,
    ];
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n")
}
