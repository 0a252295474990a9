//! What follows when a run waits, stops or ends.

use futures_util::future::join_all;
use serde_json::json;

use super::{Runner, Stop, supervisor};
use crate::engine::machine::Event;
use crate::host::process::{self, Supervisor};
use crate::host::secrets::SECRETS;
use crate::runtime::lock::Lock;
use crate::runtime::setup::Setup;
use crate::runtime::store::{self, Run, RunStatus, Status, WriteBatch};
use crate::runtime::{Digest, Progress, Result, RunError};

impl Runner<'_> {
    pub(super) fn has_workspace(&self) -> bool {
        let setup = self.executor.setup.borrow();
        setup.workspace.is_some() || setup.active_worktree.is_some()
    }

    /// Says whether the workspace is ready. If not, the run has stopped.
    pub(super) async fn prepare(&self) -> Result<bool> {
        match self.executor.prepare().await? {
            Ok(()) => Ok(true),
            Err(message) => self.stop(RunStatus::new(Status::Interrupted, message)).map(|()| false),
        }
    }

    pub(super) fn stop(&self, run_status: RunStatus) -> Result<()> {
        let (executor, worked) = (&self.executor, Some(self.clock.seconds()));
        executor.workspaces.stop(self.run, &mut executor.setup.borrow_mut(), run_status, worked)
    }

    /// `driven` says whether Ctrl-C stopped the run, or what broke it.
    pub(super) async fn conclude(self, lock: Lock, driven: Result<bool>) -> Result<Stop> {
        let Runner { run, executor, allowance, .. } = self;
        drop(allowance);
        let stop = driven.and_then(|by_ctrl_c| Ok(Stop { summary: run.summary()?, by_ctrl_c }));
        let stop = stop.map_err(|cause| cause.interrupting(&run.id));
        let (state, run_status) = match &stop {
            Ok(Stop { summary, .. }) => (Some(summary.state.as_str()), summary.run_status.clone()),
            Err(error) => (None, record(run, error)),
        };
        // Whoever is told may answer at once.
        executor.unlock();
        drop(lock);
        let setup = executor.setup.take();
        // Those of a remote run are told once the stop is saved.
        if setup.remote.is_none() {
            notify(run, &setup, state, &run_status, &executor.supervisor, executor.progress).await;
        }
        stop
    }
}

pub(super) fn status_batch<'a>(setup: &'a Setup, run_status: &'a RunStatus) -> WriteBatch<'a> {
    WriteBatch { setup: Some(setup), run_status: Some(run_status), ..WriteBatch::default() }
}

/// Those that a killed run has left.
pub(super) fn end_processes(run: &Run, setup: &Setup) {
    if run.status().is_ok_and(|run_status| run_status.status == Status::Running) {
        process::sweep(&setup.tag);
    }
}

/// Keeps the cause for `wf status`, unless the store itself is what broke.
pub(in crate::runtime) fn record(run: &Run, error: &RunError) -> RunStatus {
    let run_status = RunStatus::new(Status::Interrupted, error.to_string());
    if run.status().is_ok_and(|stored| stored.status == Status::Running) {
        let _ = run.commit(WriteBatch { run_status: Some(&run_status), ..WriteBatch::default() });
    }
    run_status
}

/// The same as [`notify`], for a run that no runner has.
pub(in crate::runtime) async fn announce(
    run: &Run,
    run_status: &RunStatus,
    progress: &dyn Progress,
) -> Result<()> {
    let setup = run.setup()?;
    if !setup.listeners.is_empty() {
        let (machine, supervisor) = (run.machine()?, supervisor(&setup.tag)?);
        notify(run, &setup, Some(machine.state()), run_status, &supervisor, progress).await;
    }
    Ok(())
}

/// Tells the run's listeners. One that fails is noted, and changes nothing else.
pub(super) async fn notify(
    run: &Run,
    setup: &Setup,
    state: Option<&str>,
    run_status: &RunStatus,
    supervisor: &Supervisor,
    progress: &dyn Progress,
) {
    if setup.listeners.is_empty() {
        return;
    }
    let (event, standing) = match run_status.status {
        Status::Running => ("waits", "waits for an agent"),
        Status::Waiting => ("waits", "waits for you"),
        Status::Interrupted => ("stops", "is interrupted"),
        Status::Success => ("ends", "ended in success"),
        Status::Failure => ("ends", "ended in failure"),
        Status::Cancelled => ("ends", "was cancelled"),
    };
    // The news may be that the store has failed.
    let digest = Digest::new(run_status, &run.brief().unwrap_or_default());
    let headline = format!("The run {} {standing}.", run.id);
    let text: Vec<_> = [headline].into_iter().chain(digest.lines()).collect();
    let news = json!({
        "event": event,
        "id": run.id,
        "workflow": setup.workflow,
        "state": state,
        "status": run_status.status,
        "message": run_status.message,
        "question": run_status.question,
        "questions": run_status.questions,
        "work_tree": setup.work_tree().to_string_lossy(),
        "time": store::now(),
        "text": text.join("\n"),
    });
    let news = SECRETS.mask_json(news);
    let told = setup.listeners.iter().map(|listener| listener.notify(news.to_string(), supervisor));
    for (listener, told) in setup.listeners.iter().zip(join_all(told).await) {
        if let Err(reason) = told {
            let events = [Event::Note { message: format!("Could not tell {listener}: {reason}") }];
            progress.events(&events);
            let _ = run.commit(WriteBatch { events: &events, ..WriteBatch::default() });
        }
    }
}
