//! Why a remote run does not get on.

use super::reference;
use crate::runtime::Result;
use crate::runtime::remote::temporal::ask;
use crate::runtime::remote::{Errand, Pool, RunRef};
use crate::runtime::store::Run;

/// What a person who looks at a remote run should know besides.
pub(crate) fn trouble(run: &Run) -> Result<Option<String>> {
    if !run.folder().is_mirror() || !run.is_live() {
        return Ok(None);
    }
    let wanted = reference(run)?;
    Ok(match ask(&Errand::Look(wanted.clone())) {
        Ok(pool) => why_held_up(&pool, &wanted),
        Err(error) => Some(error.to_string()),
    })
}

pub(super) fn why_held_up(pool: &Pool, run: &RunRef) -> Option<String> {
    let RunRef { id, queue, release, .. } = run;
    let kept = "The run and what you have sent it wait for one";
    Some(match pool.releases.first() {
        _ if !pool.is_open => {
            format!("Temporal has no open workflow for the run. To start one: wf resume {id}")
        }
        None => {
            format!("No worker serves the task queue `{queue}`. {kept}. Start it with `wf worker`.")
        }
        Some(other) if !is_served(pool, release) => format!(
            "The workers of the task queue `{queue}` are of another version, {other}, and the run needs a worker of {release}. {kept}."
        ),
        Some(_) if pool.is_queued => "The run waits for a worker with a free slot.".into(),
        Some(_) => format!("The run's worker is held up: {}", pool.trouble.as_ref()?),
    })
}

pub(super) fn is_served(pool: &Pool, release: &str) -> bool {
    pool.releases.iter().any(|it| it == release)
}
