//! Giving a run up.

use std::time::{Duration, Instant};

use super::Stop;
use super::stop::{announce, end_processes};
use crate::runtime::executor::{Location, Workspaces};
use crate::runtime::lock::Lock;
use crate::runtime::setup::Setup;
use crate::runtime::store::{Run, RunStatus, Status, WriteBatch};
use crate::runtime::{Progress, Result, RunError};

/// For a live run to stop.
const WAIT: Duration = Duration::from_secs(60);

pub(crate) fn cancel(run: &Run, progress: &dyn Progress) -> Result<Stop> {
    let run_status = run.status()?;
    if run_status.status.is_final() {
        return Err(RunError::Ended { id: run.id.clone(), status: run_status.status });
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
    if run.status()?.status.is_final() {
        return Stop::of(run);
    }
    super::block_on(carry_out(run, lock, progress))
}

/// For a run that no process moves on.
pub(super) async fn carry_out(run: &Run, lock: Lock, progress: &dyn Progress) -> Result<Stop> {
    let (mut setup, run_status) = (run.setup()?, RunStatus::new(Status::Cancelled, ""));
    end_processes(run, &setup);
    if let Ok(workspaces) = Workspaces::of(run, &setup) {
        // A workspace that cannot be read must not keep the run from ending.
        let notes =
            recover(run, &workspaces, &mut setup).unwrap_or_else(|cause| vec![cause.to_string()]);
        notes.into_iter().for_each(|message| progress.note(message));
        workspaces.stop(run, &mut setup, run_status.clone(), None)?;
    } else {
        run.commit(WriteBatch { run_status: Some(&run_status), ..WriteBatch::default() })?;
    }
    drop(lock);
    if setup.remote.is_none() {
        announce(run, &run_status, progress).await?;
    }
    Stop::of(run)
}

fn recover(run: &Run, workspaces: &Workspaces<'_>, setup: &mut Setup) -> Result<Vec<String>> {
    run.learn_secrets()?;
    let mut notes = Vec::from_iter(workspaces.migrate(run, setup)?);
    if let Some(workspace) = workspaces.workspace(Location::of(setup), setup)? {
        notes.extend(workspaces.recover(&workspaces.lock(workspace)?.workspace, true)?);
    }
    Ok(notes)
}
