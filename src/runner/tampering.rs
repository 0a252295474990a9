//! An agent's changes to hooks, git's configuration or `wf`'s settings.

use std::path::PathBuf;

use super::agent::list;
use super::keep_or_undo::{Answered, Decision, KeepOrUndo};
use super::{Result, RunError};
use crate::git::Controls;
use crate::store::{OpenQuestion, Run};

/// In the run's folder: those files as they were before the agents that are at work.
const NOTE: &str = "controls.json";
/// In the run's folder: what was found in their place.
const ASIDE: &str = "tampered";

pub(super) fn watch(run: &Run, controls: &Controls) -> Result<()> {
    Ok(controls.save(&run.dir.join(NOTE))?)
}

pub(super) fn stop_watching(run: &Run) -> Result<()> {
    Ok(Controls::discard(&run.dir.join(NOTE))?)
}

/// Puts back what has changed, and says what that was.
pub(super) fn undo(run: &Run, controls: &Controls) -> Result<Option<String>> {
    let aside = run.dir.join(ASIDE);
    let files = controls.restore(&aside)?;
    Ok((!files.is_empty()).then(|| {
        format!(
            "Hooks, git's configuration or wf's settings were changed while an agent worked:\n{}\n\
             They are as they were again. The changed versions are in {}",
            named(&files),
            aside.display()
        )
    }))
}

/// The same, for agents that were stopped a moment ago.
pub(super) fn undo_after_stop(run: &Run) -> Result<Option<String>> {
    let Some(controls) = Controls::load(&run.dir.join(NOTE))? else { return Ok(None) };
    let message = undo(run, &controls)?;
    stop_watching(run).map(|()| message)
}

/// Fails while a killed run has such changes that the person has not decided about.
pub(super) fn refuse_unsettled(run: &Run) -> Result<()> {
    match since_the_kill(run)?.as_slice() {
        [] => stop_watching(run),
        files => Err(RunError::Tampered { id: run.id.clone(), files: named(files) }),
    }
}

/// After a kill the changes may be the person's own, so they are asked.
pub(super) fn settle(run: &Run, answered: Answered<'_>) -> Result<Option<OpenQuestion>> {
    let files = since_the_kill(run)?;
    let question = KeepOrUndo {
        text: "An agent step was interrupted, and these files, which decide what git and wf run, have changed since it began. Are the changes yours?",
        details: &named(&files),
        if_kept: "They are, so leave them.",
        if_undone: "Set them aside, and put the files back.",
    };
    match if files.is_empty() { Decision::Keep } else { question.decide(run, answered)? } {
        Decision::Keep => stop_watching(run).map(|()| None),
        Decision::Undo => undo_after_stop(run).map(|_| None),
        Decision::Open(question) => Ok(Some(question)),
    }
}

fn since_the_kill(run: &Run) -> Result<Vec<PathBuf>> {
    let controls = Controls::load(&run.dir.join(NOTE))?;
    Ok(controls.map(|controls| controls.changed()).transpose()?.unwrap_or_default())
}

fn named(files: &[PathBuf]) -> String {
    list(&files.iter().map(|file| file.to_string_lossy().into_owned()).collect::<Vec<_>>())
}
