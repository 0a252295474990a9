//! Giving a run up.

use std::time::{Duration, Instant};

use super::context::supervisor;
use super::places::{Place, Places};
use super::recovery::{clear_up, end_processes};
use super::stop::notify;
use super::{Progress, Result, RunError};
use crate::engine::machine::Event;
use crate::runtime::store::{Lock, Run, RunStatus, Setup, Status, Summary, WriteBatch};

/// For a live run to stop.
const WAIT: Duration = Duration::from_secs(60);

pub(crate) fn cancel(run: &Run, progress: &dyn Progress) -> Result<Summary> {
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
        return Ok(run.summary()?);
    }
    super::block_on(carry_out(run, lock, progress))
}

/// For a run that no process moves on.
pub(super) async fn carry_out(run: &Run, lock: Lock, progress: &dyn Progress) -> Result<Summary> {
    let (mut setup, run_status) = (run.setup()?, RunStatus::new(Status::Cancelled, ""));
    end_processes(run, &setup);
    match Places::of(run, &setup) {
        Ok(places) => {
            // A workspace that cannot be read must not keep the run from ending.
            let notes = tidy(&places, &mut setup).unwrap_or_else(|cause| vec![cause.to_string()]);
            notes.into_iter().for_each(|message| progress.event(&Event::Note { message }));
            places.stop(&mut setup, run_status.clone(), None)?;
        }
        Err(_) => {
            run.commit(WriteBatch { run_status: Some(&run_status), ..WriteBatch::default() })?
        }
    }
    drop(lock);
    if !setup.listeners.is_empty() {
        let (machine, supervisor) = (run.machine()?, supervisor(&setup.tag)?);
        notify(run, &setup, Some(machine.state()), &run_status, &supervisor, progress).await;
    }
    Ok(run.summary()?)
}

fn tidy(places: &Places<'_>, setup: &mut Setup) -> Result<Vec<String>> {
    places.run.learn_secrets()?;
    let mut notes = Vec::from_iter(places.migrate(setup)?);
    if let Some(workspace) = places.workspace(Place::of(setup), setup)? {
        notes.extend(clear_up(places.run, &places.occupy(workspace)?.workspace, true)?);
    }
    Ok(notes)
}
