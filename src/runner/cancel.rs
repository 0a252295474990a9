//! Giving a run up.

use std::time::{Duration, Instant};

use super::context::supervisor;
use super::recovery::{give_up_guard, put_tree_back};
use super::resume::work_tree;
use super::stop::notify;
use super::{Progress, Result, RunError};
use crate::machine::Event;
use crate::store::{Change, Lock, Run, Standing, Status, Summary};

/// For a live run to stop.
const WAIT: Duration = Duration::from_secs(60);

pub(crate) fn cancel(run: &Run, progress: &dyn Progress) -> Result<Summary> {
    let standing = run.standing()?;
    if standing.status.is_final() {
        return Err(RunError::Ended { id: run.id.clone(), status: standing.status });
    }
    run.request_cancel()?;
    let begun = Instant::now();
    let lock = loop {
        match run.lock()? {
            Some(lock) => break lock,
            None if begun.elapsed() > WAIT => return Err(RunError::Busy(run.id.clone())),
            None => {}
        }
    };
    if run.standing()?.status.is_final() {
        return Ok(run.summary()?);
    }
    super::block_on(carry_out(run, lock, progress)).map_err(|error| match error {
        RunError::Tampered { id, files } => RunError::CancelWaits { id, files },
        other => other,
    })
}

/// For a run that no process moves on.
pub(super) async fn carry_out(run: &Run, lock: Lock, progress: &dyn Progress) -> Result<Summary> {
    let setup = run.setup()?;
    if let Ok(repo) = work_tree(&setup) {
        if let Some(message) = put_tree_back(run, &setup, &repo)? {
            progress.event(&Event::Note { message });
        }
        give_up_guard(run, &repo)?;
    }
    let standing = Standing::new(Status::Cancelled, "");
    run.commit(Change { standing: Some(&standing), ..Change::default() })?;
    drop(lock);
    if !setup.listeners.is_empty() {
        let (machine, supervisor) = (run.machine()?, supervisor(&setup.tag)?);
        notify(run, &setup, Some(machine.state()), &standing, &supervisor, progress).await;
    }
    Ok(run.summary()?)
}
