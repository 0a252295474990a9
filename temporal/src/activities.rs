//! The calls of a run's workflow, as they reach its worker.

use std::pin::pin;
use std::sync::Arc;

use temporalio_macros::activities;
use temporalio_sdk::ApplicationFailure;
use temporalio_sdk::activities::{ActivityContext, ActivityError};
use wf::remote::{Call, Report, RunRef, StepEnd};

use crate::sessions::Sessions;
use crate::slots::{Slot, Slots};

pub struct Activities {
    pub sessions: Arc<Sessions>,
    pub slots: Arc<Slots>,
}

#[activities]
impl Activities {
    /// Gives the queue of a worker that takes the run. [`crate::offers`] answers it, and not the SDK.
    #[activity(name = "offer")]
    pub async fn offer(_: ActivityContext, _run: RunRef) -> Result<String, ActivityError> {
        Err(ApplicationFailure::new("an offer has come to one worker's own queue").into())
    }

    #[activity(name = "step")]
    pub async fn step(
        self: Arc<Self>,
        ctx: ActivityContext,
        call: Call,
    ) -> Result<Report, ActivityError> {
        let (run, slot) = (call.run.clone(), async { Some(self.slots.take(&call.run.key).await) });
        self.beating(&ctx, &run, async { self.pass_on(slot.await, &call).await }).await
    }

    /// Opens or stops the run, or tells it something. None of that waits for a slot.
    #[activity(name = "control")]
    pub async fn control(
        self: Arc<Self>,
        ctx: ActivityContext,
        call: Call,
    ) -> Result<Report, ActivityError> {
        self.beating(&ctx, &call.run, self.pass_on(self.slots.held_by(&call.run.key), &call)).await
    }
}

impl Activities {
    async fn pass_on(&self, mut slot: Option<Slot>, call: &Call) -> Result<Report, String> {
        let on_wait = || {
            slot = None;
            self.slots.stop_keeping(&call.run.key);
        };
        let report = self.sessions.call(call, on_wait).await?;
        match report {
            Report::Stopped
            | Report::Ended(_)
            | Report::Declined(_)
            | Report::Went(_, StepEnd::Delayed(_)) => {
                self.slots.stop_keeping(&call.run.key);
            }
            _ => slot.into_iter().for_each(|slot| self.slots.keep(&call.run.key, slot)),
        }
        Ok(report)
    }

    /// Tells the server that this worker lives, and what holds it up. If the server has given the
    /// activity up, the session goes on, and the next attempt finds it.
    async fn beating(
        &self,
        ctx: &ActivityContext,
        run: &RunRef,
        work: impl Future<Output = Result<Report, String>>,
    ) -> Result<Report, ActivityError> {
        let mut work = pin!(work);
        loop {
            match tokio::time::timeout(run.timeout / 8, &mut work).await {
                Ok(report) => return Ok(report.map_err(ApplicationFailure::new)?),
                Err(_) => ctx.record_heartbeat(self.sessions.trouble(&run.key)).await?,
            }
        }
    }
}
