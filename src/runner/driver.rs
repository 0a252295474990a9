//! The loop between the machine, the store and the tasks.

use std::time::{Duration, Instant};

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use tracing::{Instrument, info_span};

use super::Result;
use super::command::put_back;
use super::context::{Context, Performed};
use super::patience::Progressed;
use super::recovery::{DETOUR, give_up_guard, unhide};
use super::signals::Signals;
use super::trace::{self, Spans};
use crate::brief::Flows;
use crate::check::Checked;
use crate::machine::{Action, Event, Input, Machine, Output, Phase, Task, TaskId};
use crate::secrets::SECRETS;
use crate::store::{Change, OpenQuestion, Standing, Status, StoreError};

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
    Signal { ctrl_c: bool },
    Cancel,
}

impl Driver<'_> {
    pub fn proceed(&mut self) -> Result<()> {
        let output = self.machine.transition(&self.workflow, Input::Proceed);
        self.store(output, Change::default())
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
            Change { reply: Some((task, &reply)), brief: brief.as_ref(), ..Change::default() },
        )
    }

    pub fn note(&self, message: String) -> Result<()> {
        self.context.note(message)
    }

    fn store(
        &mut self,
        Output { tasks, events, origins, .. }: Output,
        change: Change<'_>,
    ) -> Result<()> {
        let standing = match self.machine.phase() {
            Phase::Running => Standing::new(Status::Running, ""),
            Phase::Interrupted { message } => Standing::new(Status::Interrupted, message),
            Phase::Ended { success, message } => {
                Standing::new(if *success { Status::Success } else { Status::Failure }, message)
            }
        };
        self.context.run.commit(Change {
            machine: Some(&self.machine),
            standing: Some(&standing),
            worked: Some(self.context.clock.seconds()),
            tasks: &tasks,
            sights: &Flows::sights(&self.workflow, &tasks, &origins),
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
        if !matches!(cut, Ok(None)) {
            context.supervisor.stop_all().await;
            super::tampering::undo_after_stop(context.run)?.map(|it| self.note(it)).transpose()?;
            unhide(context.run, &context.repo())?;
            if let Some(patch) = context.repo().come_back(&context.run.dir.join(DETOUR), false)? {
                self.note(put_back(&patch))?;
            }
        }
        let (standing, ctrl_c) = match cut.map_err(|cause| context.broke(cause))? {
            None => return Ok(false),
            Some(Cut::Signal { ctrl_c }) => (
                Standing::new(
                    Status::Interrupted,
                    if ctrl_c {
                        "It was stopped by Ctrl-C."
                    } else {
                        "It was stopped by a signal."
                    },
                ),
                ctrl_c,
            ),
            Some(Cut::Cancel) => {
                give_up_guard(context.run, &context.repo())?;
                (Standing::new(Status::Cancelled, ""), false)
            }
        };
        let worked = Some(context.clock.seconds());
        context.run.commit(Change { standing: Some(&standing), worked, ..Change::default() })?;
        Ok(ctrl_c)
    }

    async fn work(&mut self) -> Result<Option<Cut>> {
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
                            task: Some(task.id),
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
                let parked = parked.map(|why: String| Standing::new(Status::Interrupted, why));
                if let Some(standing) = question.map(Standing::waiting).or(parked) {
                    context.run.commit(Change {
                        standing: Some(&standing),
                        worked: Some(context.clock.seconds()),
                        ..Change::default()
                    })?;
                }
                return Ok(None);
            }
            // Tasks that never wait would otherwise keep signals from being seen.
            tokio::task::yield_now().await;
            tokio::select! {
                biased;
                ctrl_c = signals.next() => return Ok(Some(Cut::Signal { ctrl_c })),
                _ = cancel_poll.tick() => {
                    if context.run.is_cancel_requested()? {
                        return Ok(Some(Cut::Cancel));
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
