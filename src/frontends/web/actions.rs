//! What the person can do to a run. Whatever moves it is done by the command of the same name.

use axum::http::StatusCode;
use serde::Deserialize;

use super::AppState;
use super::problem::{Problem, Result};
use crate::engine::brief::Update;
use crate::frontends::subcommand::{self, check_text};
use crate::host::git::digest;
use crate::runtime::store::Run;
use crate::shared::text::normalize;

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

pub(super) fn edit_brief(
    _: &AppState,
    run: &Run,
    Edit { field, text, replaces }: Edit,
) -> Result<()> {
    let update = Update::checked(vec![(field.clone(), text)]).map_err(Problem::refused)?;
    let is_same = |(name, text): (&str, &str)| name == field && version(text) == replaces;
    if run.edit_brief(&update, |brief| brief.fields().any(is_same))? {
        return Ok(());
    }
    let message = "nothing was saved, since the field has changed".into();
    Err(Problem { status: StatusCode::CONFLICT, message })
}

pub(super) fn comment(_: &AppState, run: &Run, Comment { text }: Comment) -> Result<()> {
    Ok(run.add_comment(&normalize(&text)).map(drop)?)
}

pub(super) fn answer(site: &AppState, run: &Run, answer: Answer) -> Result<()> {
    let Answer { question, choice, text } = answer;
    for (name, text) in [("the question", &question), ("the choice", &choice), ("the text", &text)]
    {
        check_text(name, text).map_err(Problem::refused)?;
    }
    let options = [format!("--question={question}"), format!("--text={text}")];
    let args = [&["answer".into()][..], &options, &["--".into(), run.id.clone(), choice]].concat();
    Ok(subcommand::start(site.repo.root(), &args).map(drop)?)
}

pub(super) fn resume(site: &AppState, run: &Run, Resume { raise }: Resume) -> Result<()> {
    // The flags are the store's own. The request only shows that the person has seen them.
    let flags = run.summary()?.raise_with.join(" ");
    if raise != flags {
        return Err(Problem::refused("the run's caps have changed; look at them again"));
    }
    let words = ["resume", &run.id].into_iter().chain(flags.split_whitespace());
    Ok(subcommand::start(site.repo.root(), &words.map(Into::into).collect::<Vec<_>>()).map(drop)?)
}

pub(super) fn cancel(site: &AppState, run: &Run) -> Result<()> {
    Ok(subcommand::call(site.repo.root(), &["cancel", &run.id]).map(drop)?)
}
