//! Matching a person's answer to one of the open questions.

use crate::engine::machine::{Reply, TaskId};
use crate::runtime::store::{self, OpenQuestion, Run, RunStatus};
use crate::runtime::{Answer, Result, RunError};
use crate::shared::suggest::suggestion;
use crate::shared::text::normalize;

pub(in crate::runtime) fn reply_to_question(
    run: &Run,
    run_status: &RunStatus,
    answer: Answer,
) -> Result<(TaskId, Reply)> {
    let id = run.id.clone();
    if run_status.status.is_final() {
        return Err(RunError::Ended { id, status: run_status.status });
    }
    let open = addressed(id, &run_status.questions, &answer)?;
    let (question, choice, text) = (&open.question, answer.choice, normalize(&answer.text));
    let Some(offer) = question.choices.iter().find(|offer| offer.name == choice) else {
        let suggestion = suggestion(&choice, question.choices.iter().map(|offer| &offer.name));
        return Err(RunError::UnknownChoice { choice, suggestion });
    };
    if offer.needs_text && text.trim().is_empty() {
        return Err(RunError::NeedsText(choice));
    }
    let id = format!("{}/{}", run.id, open.id);
    Ok((open.task, Reply::answered(question, &choice, &text, &id, &store::now())))
}

/// The first question that fits all that the answer says of it.
fn addressed<'q>(
    id: String,
    questions: &'q [OpenQuestion],
    answer: &Answer,
) -> Result<&'q OpenQuestion> {
    let is_named = |open: &&OpenQuestion| answer.question.as_ref().is_none_or(|it| *it == open.id);
    let named: Vec<_> = questions.iter().filter(is_named).collect();
    let fits =
        |open: &&OpenQuestion| answer.about.as_ref().is_none_or(|it| *it == open.question.about);
    if let Some(open) = named.iter().copied().find(fits) {
        return Ok(open);
    }
    let [asked, about] = [&answer.question, &answer.about].map(|it| it.clone().unwrap_or_default());
    Err(match (questions, &named[..]) {
        ([], _) => RunError::NotWaiting(id),
        ([only], []) => RunError::StaleQuestion { id, asked, open: only.id.clone() },
        (_, [only]) => {
            RunError::StaleSubject { id, asked: about, open: only.question.about.clone() }
        }
        (_, []) => RunError::NoSuchQuestion { id, wanted: format!("{asked:?}") },
        (_, _) => RunError::NoSuchQuestion { id, wanted: format!("about {about:?}") },
    })
}
