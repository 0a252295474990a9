//! A run as a Temporal workflow. Its machine says which steps are due, and each is an activity.

use std::cell::Cell;
use std::collections::VecDeque;
use std::future::poll_fn;
use std::task::Poll;
use std::time::{Duration, UNIX_EPOCH};

use futures::FutureExt;
use futures::future::LocalBoxFuture;
use serde::{Deserialize, Serialize};
use temporalio_common::RetryPolicy;
use temporalio_macros::{workflow, workflow_methods};
use temporalio_sdk::{
    ActivityOptions, ApplicationFailure, ContinueAsNewOptions, SyncWorkflowContext,
    WorkflowContext, WorkflowResult, WorkflowTermination,
};
use wf::remote::{
    Action, Call, Checkpoint, Finished, Message, Opening, Report, RunMachine, RunRef, Step, StepEnd,
};

use crate::activities::Activities;

/// A step's own limit is in its workflow's file.
const FOREVER: Duration = Duration::from_secs(10 * 365 * 86_400);
/// On one worker. After that, the run is opened again, and perhaps elsewhere.
const ATTEMPTS: u32 = 7;

/// All that one Temporal workflow hands to the next. The machine is in the run's store.
#[derive(Serialize, Deserialize)]
pub struct Input {
    run: RunRef,
    host: Option<Host>,
    unsaved: Vec<Finished>,
    inbox: VecDeque<Message>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Host {
    /// The task queue that only this worker serves.
    queue: String,
    epoch: u64,
}

#[workflow]
#[derive(Default)]
pub struct Run {
    inbox: VecDeque<Message>,
}

#[workflow_methods]
impl Run {
    /// Gives the run's last status.
    #[run(name = "wf")]
    pub async fn run(ctx: &mut WorkflowContext<Self>, input: Input) -> WorkflowResult<String> {
        let Input { run, host, unsaved, mut inbox } = input;
        ctx.state_mut(|state| {
            inbox.append(&mut state.inbox);
            state.inbox = inbox;
        });
        Conductor { ctx, run, host, unsaved, calls: Cell::new(0) }.conduct().await
    }

    #[signal]
    pub fn tell(&mut self, _: &mut SyncWorkflowContext<Self>, message: Message) {
        self.inbox.push_back(message);
    }
}

impl From<RunRef> for Input {
    fn from(run: RunRef) -> Self {
        Input { run, host: None, unsaved: Vec::new(), inbox: VecDeque::new() }
    }
}

struct Conductor<'a> {
    ctx: &'a WorkflowContext<Run>,
    run: RunRef,
    host: Option<Host>,
    unsaved: Vec<Finished>,
    calls: Cell<u32>,
}

enum Event {
    Step(Step, Option<Report>),
    Due(Step),
    Message,
    Told(Option<Report>),
    Cancelled,
}

impl Conductor<'_> {
    async fn conduct(mut self) -> WorkflowResult<String> {
        loop {
            if self.ctx.continue_as_new_suggested() {
                let Conductor { ctx, run, host, unsaved, .. } = self;
                let inbox = ctx.state(|state| state.inbox.clone());
                ctx.continue_as_new(
                    Input { run, host, unsaved, inbox },
                    ContinueAsNewOptions::default(),
                )?;
                return Ok(String::new());
            }
            let host = match self.host.take() {
                Some(host) => host,
                None => self.find_worker().await?,
            };
            let message = self.next_message();
            let has_message = message.is_some();
            let opening = Opening { epoch: host.epoch, unsaved: self.unsaved.clone(), message };
            let mut report = self.call(&host, "open", Action::Open(opening)).await;
            if has_message && matches!(report, Some(Report::Opened(_) | Report::Stopped)) {
                self.ctx.state_mut(|state| state.inbox.pop_front());
            }
            if let Some(Report::Opened(checkpoint)) = report {
                // A worker that falls silent is asked once more, since the server may be to blame.
                report = Some(self.work(&host, *checkpoint).await?.unwrap_or(Report::Gone));
            }
            match report {
                Some(Report::Ended(status)) => return Ok(status),
                Some(Report::Stopped) => self.ctx.wait_condition(|it| !it.inbox.is_empty()).await?,
                Some(Report::Declined(_)) | None => {
                    let pause = if report.is_some() {
                        self.run.timeout
                    } else {
                        Duration::from_millis(100)
                    };
                    self.ctx.timer(pause).await;
                    continue;
                }
                Some(_) => {}
            }
            self.host = Some(host);
        }
    }

    /// Waits in the shared queue, for a worker with a free slot.
    async fn find_worker(&self) -> WorkflowResult<Host> {
        let retries = RetryPolicy::builder().backoff_coefficient(1.0).build();
        let options = ActivityOptions::with_start_to_close_timeout(self.run.timeout)
            .retry_policy(retries)
            .do_not_eagerly_execute(true);
        let offer = self.ctx.execute_activity(Activities::offer, self.run.clone(), options.build());
        let queue = offer.await?;
        let now = self.ctx.workflow_time().and_then(|it| it.duration_since(UNIX_EPOCH).ok());
        Ok(Host { queue, epoch: now.and_then(|it| it.as_millis().try_into().ok()).unwrap_or(0) })
    }

    /// Runs the machine until the run stops, or has to be opened again.
    async fn work(
        &mut self,
        host: &Host,
        checkpoint: Checkpoint,
    ) -> WorkflowResult<Option<Report>> {
        let (mut machine, steps) =
            RunMachine::new(checkpoint).map_err(ApplicationFailure::non_retryable)?;
        let report = self.drive(host, &mut machine, steps).await;
        self.unsaved = machine.into_unsaved();
        report
    }

    async fn drive(
        &self,
        host: &Host,
        machine: &mut RunMachine,
        mut due: Vec<Step>,
    ) -> WorkflowResult<Option<Report>> {
        let (mut pending, mut has_replies) = (vec![self.listen()], false);
        // How many of those are not the one that waits for a message.
        let mut at_work = 0;
        while !machine.has_ended() && at_work + due.len() > 0 {
            if has_replies && self.ctx.continue_as_new_suggested() {
                return Ok(Some(Report::Gone));
            }
            for step in due.drain(..) {
                let call =
                    self.call(host, &step.label, Action::Step(machine.position(), step.task));
                pending.push(call.map(|report| Event::Step(step, report)).boxed_local());
                at_work += 1;
            }
            let replies = match first_of(&mut pending).await {
                Event::Step(step, Some(Report::Went(replies, StepEnd::Delayed(time)))) => {
                    pending.push(self.ctx.timer(time).map(|_| Event::Due(step)).boxed_local());
                    replies
                }
                Event::Step(_, Some(Report::Went(replies, _))) => {
                    at_work -= 1;
                    replies
                }
                Event::Due(step) => {
                    due.push(step);
                    at_work -= 1;
                    continue;
                }
                Event::Message => {
                    let Some(message) = self.next_message() else { continue };
                    let call = self.call(host, "tell", Action::Tell(machine.position(), message));
                    pending.push(call.map(Event::Told).boxed_local());
                    at_work += 1;
                    continue;
                }
                Event::Told(Some(Report::Went(replies, _))) => {
                    self.ctx.state_mut(|state| state.inbox.pop_front());
                    pending.push(self.listen());
                    at_work -= 1;
                    replies
                }
                Event::Step(_, report) | Event::Told(report) => return Ok(report),
                Event::Cancelled => return Err(WorkflowTermination::cancelled()),
            };
            due.extend(machine.advance(replies));
            has_replies = true;
        }
        Ok(self.call(host, "stop", Action::Stop(machine.position())).await)
    }

    fn listen(&self) -> LocalBoxFuture<'_, Event> {
        let arrived = self.ctx.wait_condition(|state| !state.inbox.is_empty());
        arrived.map(|it| it.map_or(Event::Cancelled, |()| Event::Message)).boxed_local()
    }

    /// It stays in the inbox until a worker has taken it.
    fn next_message(&self) -> Option<Message> {
        self.ctx.state(|state| state.inbox.front().cloned())
    }

    /// Gives nothing if the worker is silent, or fails each time.
    fn call(&self, host: &Host, name: &str, action: Action) -> LocalBoxFuture<'_, Option<Report>> {
        let (timeout, number) = (self.run.timeout, self.calls.replace(self.calls.get() + 1));
        let retries = RetryPolicy::builder().maximum_attempts(ATTEMPTS).build();
        let options = ActivityOptions::with_start_to_close_timeout(FOREVER)
            .activity_id(format!("{number} {name:.100}"))
            .task_queue(host.queue.clone())
            .schedule_to_start_timeout(timeout)
            .heartbeat_timeout(timeout)
            .retry_policy(retries)
            .build();
        let call = Call { run: self.run.clone(), action };
        match call.action {
            Action::Step(..) => self
                .ctx
                .execute_activity(Activities::step, call, options)
                .map(Result::ok)
                .boxed_local(),
            _ => self
                .ctx
                .execute_activity(Activities::control, call, options)
                .map(Result::ok)
                .boxed_local(),
        }
    }
}

/// Polls them in order, so that a replay takes the same one.
async fn first_of(pending: &mut Vec<LocalBoxFuture<'_, Event>>) -> Event {
    poll_fn(|context| {
        for index in 0..pending.len() {
            if let Poll::Ready(event) = pending[index].poll_unpin(context) {
                drop(pending.remove(index));
                return Poll::Ready(event);
            }
        }
        Poll::Pending
    })
    .await
}
