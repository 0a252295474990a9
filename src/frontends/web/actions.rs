//! What the person can do to a run.

use std::process::Stdio;

use axum::http::StatusCode;
use serde::Deserialize;

use super::AppState;
use super::problem::{Problem, Result};
use crate::engine::brief::{Brief, Update};
use crate::frontends::check_text;
use crate::host::git::digest;
use crate::runtime::store::Run;
use crate::runtime::{self, CapChoices, Project, Request, Silent, background, runner};
use crate::shared::text::normalize;

/// What an action has to say that the page would not show.
pub(super) type Notice = Option<String>;

#[derive(Deserialize)]
pub(super) struct Edit {
    field: String,
    text: String,
    /// The [`version`] of the text that it replaces.
    replaces: String,
}

#[derive(Deserialize)]
pub(super) struct Comment {
    text: String,
}

#[derive(Deserialize)]
pub(super) struct Answer {
    question: String,
    choice: String,
    #[serde(default)]
    text: String,
}

#[derive(Deserialize)]
pub(super) struct Resume {
    /// The flags that the page offered for raising the run's caps.
    #[serde(default)]
    raise: String,
}

/// Stands for a field's text, which a page would not give back byte for byte.
pub(super) fn version(text: &str) -> String {
    digest(text.as_bytes())
}

pub(super) fn edit_brief(app: &AppState, run: &Run, edit: Edit) -> Result<Notice> {
    let Edit { field, text, replaces } = edit;
    let update = Update::checked(vec![(field.clone(), text)]).map_err(Problem::refused)?;
    let is_same = |(name, text): (&str, &str)| name == field && version(text) == replaces;
    let expects = |brief: &Brief| brief.fields().any(is_same);
    if Project::at(app.repo.root())?.edit_brief(run, &update, expects, &Silent)? {
        return Ok(None);
    }
    let message = "nothing was saved, since the field has changed".into();
    Err(Problem { status: StatusCode::CONFLICT, message })
}

pub(super) fn comment(app: &AppState, run: &Run, Comment { text }: Comment) -> Result<Notice> {
    let number = Project::at(app.repo.root())?.comment(run, &normalize(&text), &Silent)?;
    Ok(number.is_none().then(|| "The comment waits for a worker.".into()))
}

pub(super) fn answer(app: &AppState, run: &Run, answer: Answer) -> Result<Notice> {
    let Answer { question, choice, text } = answer;
    let texts = [("the question", &question), ("the choice", &choice), ("the text", &text)];
    texts.iter().try_for_each(|(name, text)| check_text(name, text)).map_err(Problem::refused)?;
    let answer = runtime::Answer { choice, text, question: Some(question), about: None };
    submit(app, Request::Answer { id: run.id.clone(), answer, caps: CapChoices::default() })
}

pub(super) fn resume(app: &AppState, run: &Run, Resume { raise }: Resume) -> Result<Notice> {
    // The flags are the store's own. The request only shows that the person has seen them.
    let flags = run.summary()?.raise_with;
    if raise != flags.join(" ") {
        return Err(Problem::refused("the run's caps have changed; look at them again"));
    }
    let (id, caps) = (Some(run.id.clone()), CapChoices::of_flags(&flags));
    submit(app, Request::Resume(runtime::Resume { id, caps, ..Default::default() }))
}

pub(super) fn cancel(app: &AppState, run: &Run) -> Result<Notice> {
    submit(app, Request::Cancel { id: Some(run.id.clone()) })
}

pub(super) fn apply(run: &Run) -> Result<Notice> {
    let applied =
        runner::apply(run, None, false).map_err(|error| Problem::refused(error.to_string()))?;
    let message = applied.describe(&run.id, "wf");
    if applied.is_delivered() { Ok(Some(message)) } else { Err(Problem::refused(message)) }
}

/// In a process of its own, so that the run outlives the server.
fn submit(app: &AppState, request: Request) -> Result<Notice> {
    Ok(background::submit(&request, app.repo.root(), &[], Stdio::null()).map(|_| None)?)
}
