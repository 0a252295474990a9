//! `wf worker`: it runs workflows from the shared queue, and the steps of its own runs.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use temporalio_sdk::runtime::worker_tuner::{FixedSizeSlotSupplier, TunerHolder};
use temporalio_sdk::{Runtime, Worker, WorkerOptions};
use wf::remote::RELEASE;

use crate::activities::Activities;
use crate::sessions::Sessions;
use crate::slots::Slots;
use crate::{Result, codec, connection, offers, workflow};

/// So many that no call waits in the queue, where it would count as the worker's silence.
const MOST_CALLS: usize = 100_000;
/// A workflow's next task waits this long for the worker that has the workflow in memory.
const STICKY_TIMEOUT: Duration = Duration::from_secs(2);
const SWEEP: Duration = Duration::from_secs(10 * 60);

/// Until the process is ended. That needs no care, since every run is as safe as after a crash.
pub async fn serve(count: usize, wf: PathBuf) -> Result<()> {
    let mut clone = wf::remote::Worker::here()?;
    let (name, clone) = (clone.take_office()?, Arc::new(clone));
    let (mut server, mut options) = connection::options()?;
    server.identity = format!("{RELEASE} {name}");
    options.data_converter = codec::converter(Arc::clone(&clone));
    let client = connection::connect((server, options)).await?;
    let (queue, shared) = (clone.queue().to_owned(), clone.task_queue());
    let own = format!("{shared}@{name}");
    let heartbeat = clone.timeout() / 4;
    crate::errand::pollers(&client, &queue).await?;

    let (slots, sweeper) = (Arc::new(Slots::new(count)), Arc::clone(&clone));
    let (logins, worker) = (connection::logins(), name.clone());
    let sessions = Sessions::new(move || clone.session(&wf, &worker, &logins)).into();
    let many = || FixedSizeSlotSupplier::new(MOST_CALLS);
    let tuner = TunerHolder::builder()
        .activity_task_slot_supplier(many())
        .workflow_task_slot_supplier(many())
        .local_activity_task_slot_supplier(many())
        .nexus_task_slot_supplier(many());
    let steps = WorkerOptions::new(own.clone())
        .register_activities(Activities { sessions, slots: Arc::clone(&slots) })
        .tuner(tuner.build())
        .max_heartbeat_throttle_interval(heartbeat);
    let runs = WorkerOptions::new(shared.clone())
        .register_workflow::<workflow::Run>()?
        .sticky_queue_schedule_to_start_timeout(STICKY_TIMEOUT);
    let runtime = Runtime::from_current_tokio(Default::default())?;
    let mut steps = Worker::new(&runtime, client.clone(), steps.build())?;
    let mut runs = Worker::new(&runtime, client.clone(), runs.build())?;
    eprintln!("The worker {name} serves the task queue `{queue}`. Slots: {count}.");
    let ended = tokio::select! {
        ended = steps.run() => ended,
        ended = runs.run() => ended,
        () = offers::take(&client, &shared, &own, &slots) => Ok(()),
        () = offers::be_seen(&client, &queue) => Ok(()),
        () = sweep(sweeper) => Ok(()),
    };
    Ok(ended.map_err(|error| connection::causes(&error))?)
}

async fn sweep(clone: Arc<wf::remote::Worker>) {
    loop {
        let clone = Arc::clone(&clone);
        if let Ok(Err(reason)) = tokio::task::spawn_blocking(move || clone.sweep()).await {
            eprintln!("warning: the copies of old runs could not be removed: {reason}");
        }
        tokio::time::sleep(SWEEP).await;
    }
}
