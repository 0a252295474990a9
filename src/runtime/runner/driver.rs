//! The loop between the machine, the store and the tasks.

use std::time::{Duration, Instant};

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use tracing::{Instrument, info_span};

use super::Result;
use super::backoff::Progressed;
use super::context::{Context, Performed};
use super::recovery::clear_up;
use super::signals::Signals;
use super::trace::{self, Spans};
use crate::engine::brief::DataFlow;
use crate::engine::machine::{Action, Event, Input, Machine, Output, Phase, Task, TaskId};
use crate::host::secrets::SECRETS;
use crate::language::check::Checked;
use crate::runtime::store::{OpenQuestion, RunStatus, Status, StoreError, WriteBatch};

const CANCEL_POLL: Duration = Duration::from_millis(100);
/// The most working time that a `kill -9` leaves uncounted.
const CLOCK_SAVE: Duration = Duration::from_secs(15);

pub(super) struct Driver<'a> {
    pub context: &'a Context<'a>,
    pub workflow: Checked,
    pub machine: Machine,
    /// Stored, and not yet started.
    pub queue: Vec<Task>,
}

enum Cut {
    /// No task is at work. Some may wait for a person, or be parked.
    Idle(Option<RunStatus>),
    Signal {
        ctrl_c: bool,
    },
    Cancel,
}

impl Driver<'_> {
    pub fn proceed(&mut self) -> Result<()> {
        let output = self.machine.transition(&self.workflow, Input::Proceed);
        self.store(output, WriteBatch::default())
    }

    pub fn deliver(
        &mut self,
        task: TaskId,
        Performed { reply, brief, notes }: Performed,
    ) -> Result<()> {
        self.context.progress.finished(task);
        let reply = SECRETS.mask_within(reply).map_err(StoreError::from)?;
        let mut output = self.machine.transition(&self.workflow, Input::Reply(task, reply.clone()));
        output.events.splice(0..0, notes.into_iter().map(|message| Event::Note { message }));
        self.store(
            output,
            WriteBatch {
                reply: Some((task, &reply)),
                brief: brief.as_ref(),
                ..WriteBatch::default()
            },
        )
    }

    pub fn note(&self, message: String) -> Result<()> {
        self.context.note(message)
    }

    fn store(
        &mut self,
        Output { tasks, events, origins, .. }: Output,
        change: WriteBatch<'_>,
    ) -> Result<()> {
        // With a workspace, the run stops only once its work is saved or delivered.
        let stop = self.stop_in_phase().filter(|_| !self.context.has_workspace());
        let run_status = stop.unwrap_or_else(|| RunStatus::new(Status::Running, ""));
        self.context.run.commit(WriteBatch {
            machine: Some(&self.machine),
            run_status: Some(&run_status),
            worked: Some(self.context.clock.seconds()),
            tasks: &tasks,
            visibilities: &DataFlow::visibilities(&self.workflow, &tasks, &origins),
            events: &events,
            ..change
        })?;
        trace::stored(&events);
        self.context.progress.events(&events);
        self.queue.extend(tasks);
        Ok(())
    }

    /// Works until the run ends or must wait, and says whether Ctrl-C cut that short.
    pub async fn drive(mut self) -> Result<bool> {
        let context = self.context;
        let cut = self.work().instrument(info_span!("run", id = context.run.id)).await;
        if !matches!(cut, Ok(Cut::Idle(_))) {
            context.supervisor.stop_all().await;
            let notes =
                context.workspace().map(|it| clear_up(context.run, &it, false)).transpose()?;
            notes.into_iter().flatten().try_for_each(|note| self.note(note))?;
        }
        let cut = cut.map_err(|cause| context.broke(cause))?;
        let by_ctrl_c = matches!(cut, Cut::Signal { ctrl_c: true });
        let run_status = match cut {
            Cut::Idle(Some(run_status)) => run_status,
            Cut::Idle(None) => match self.stop_in_phase().filter(|_| context.has_workspace()) {
                Some(run_status) => run_status,
                None => return Ok(false),
            },
            Cut::Signal { ctrl_c: true } => {
                RunStatus::new(Status::Interrupted, "It was stopped by Ctrl-C.")
            }
            Cut::Signal { .. } => {
                RunStatus::new(Status::Interrupted, "It was stopped by a signal.")
            }
            Cut::Cancel => RunStatus::new(Status::Cancelled, ""),
        };
        context.stop(run_status).map(|()| by_ctrl_c)
    }

    /// How the run stands if the machine has stopped.
    fn stop_in_phase(&self) -> Option<RunStatus> {
        let (status, message) = match self.machine.phase() {
            Phase::Running => return None,
            Phase::Interrupted { message } => (Status::Interrupted, message),
            Phase::Ended { success: true, message } => (Status::Success, message),
            Phase::Ended { success: false, message } => (Status::Failure, message),
        };
        Some(RunStatus::new(status, message))
    }

    async fn work(&mut self) -> Result<Cut> {
        let context = self.context;
        let mut signals = Signals::listen()?;
        let mut cancel_poll = tokio::time::interval(CANCEL_POLL);
        cancel_poll.set_missed_tick_behavior(tokio::time::MissedTickBehavior::Delay);
        let mut working = FuturesUnordered::new();
        let (mut question, mut parked) = (None, None);
        let mut clock_saved = Instant::now();
        let mut spans = Spans::default();
        loop {
            for task in self.queue.drain(..) {
                match task.action {
                    Action::Ask(asked) => {
                        question.get_or_insert(OpenQuestion {
                            id: format!("q{}", task.id),
                            task: task.id,
                            question: asked,
                        });
                    }
                    _ => {
                        let span = spans.step(&task);
                        let work = async move {
                            (task.id, context.clock.working(context.perform(&task)).await)
                        };
                        working.push(work.instrument(span));
                    }
                }
            }
            if working.is_empty() {
                let parked = parked.map(|why: String| RunStatus::new(Status::Interrupted, why));
                return Ok(Cut::Idle(question.map(RunStatus::waiting).or(parked)));
            }
            // Tasks that never wait would otherwise keep signals from being seen.
            tokio::task::yield_now().await;
            tokio::select! {
                biased;
                ctrl_c = signals.next() => return Ok(Cut::Signal { ctrl_c }),
                _ = cancel_poll.tick() => {
                    if context.run.is_cancel_requested()? {
                        return Ok(Cut::Cancel);
                    }
                    if clock_saved.elapsed() > CLOCK_SAVE {
                        context.run.save_worked(context.clock.seconds())?;
                        clock_saved = Instant::now();
                    }
                }
                Some((task, performed)) = working.next() => match performed? {
                    Progressed::Done(performed) => self.deliver(task, *performed)?,
                    Progressed::Parked(why) => {
                        context.progress.finished(task);
                        parked = Some(why);
                    }
                },
            }
        }
    }
}
