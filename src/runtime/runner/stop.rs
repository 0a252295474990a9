//! What follows when a run waits, stops or ends.

use futures_util::future::join_all;
use serde_json::json;

use super::context::Context;
use super::{Progress, Result, RunError, Stop};
use crate::engine::machine::Event;
use crate::host::process::Supervisor;
use crate::runtime::store::{self, Lock, Run, RunStatus, Setup, Status, WriteBatch};

/// `driven` says whether Ctrl-C stopped the run, or what broke it.
pub(super) async fn conclude(
    context: Context<'_>,
    lock: Lock,
    driven: Result<bool>,
) -> Result<Stop> {
    let Context { run, setup, occupied, supervisor, progress, .. } = context;
    let stop = driven.and_then(|by_ctrl_c| Ok(Stop { summary: run.summary()?, by_ctrl_c }));
    let stop = stop.map_err(|error| match error {
        RunError::Broke { .. } => error,
        cause => RunError::Broke { id: run.id.clone(), cause: cause.into() },
    });
    let (state, run_status) = match &stop {
        Ok(Stop { summary, .. }) => (Some(summary.state.as_str()), summary.run_status.clone()),
        Err(error) => (None, record(run, error)),
    };
    // Whoever is told may answer at once.
    drop((occupied, lock));
    notify(run, &setup.into_inner(), state, &run_status, &supervisor, progress).await;
    stop
}

/// Keeps the cause for `wf status`, unless the store itself is what broke.
fn record(run: &Run, error: &RunError) -> RunStatus {
    let run_status = RunStatus::new(Status::Interrupted, error.to_string());
    if run.status().is_ok_and(|stored| stored.status == Status::Running) {
        let _ = run.commit(WriteBatch { run_status: Some(&run_status), ..WriteBatch::default() });
    }
    run_status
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
    let event = match run_status.status {
        Status::Running | Status::Waiting => "waits",
        Status::Interrupted => "stops",
        Status::Success | Status::Failure | Status::Cancelled => "ends",
    };
    let news = json!({
        "event": event,
        "id": run.id,
        "workflow": setup.workflow,
        "state": state,
        "status": run_status.status,
        "message": run_status.message,
        "question": run_status.question,
        "work_tree": setup.work_tree().to_string_lossy(),
        "time": store::now(),
        "text": format!("The run {} {event} ({}).", run.id, run_status.status),
    });
    let told = setup.listeners.iter().map(|listener| listener.tell(news.to_string(), supervisor));
    for (listener, told) in setup.listeners.iter().zip(join_all(told).await) {
        if let Err(reason) = told {
            let events = [Event::Note { message: format!("Could not tell {listener}: {reason}") }];
            progress.events(&events);
            // The news may be that the store has failed.
            let _ = run.commit(WriteBatch { events: &events, ..WriteBatch::default() });
        }
    }
}
