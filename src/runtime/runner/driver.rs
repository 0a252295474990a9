//! The loop between the machine, the store and the tasks.

use std::time::{Duration, Instant, SystemTime};

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use tracing::{Instrument, info_span};

use super::signals::Signals;
use super::trace::{self, Spans};
use super::{BY_CTRL_C, Result, Runner, TaskEnd};
use crate::engine::brief::{DataFlow, Update};
use crate::engine::machine::{Event, Input, Machine, Output, Phase, Reply, Task};
use crate::host::secrets::SECRETS;
use crate::language::check::Checked;
use crate::runtime::store::{OpenQuestion, RunStatus, Status, WriteBatch};

const CANCEL_POLL: Duration = Duration::from_millis(100);
/// The most working time that a `kill -9` leaves uncounted.
const CLOCK_SAVE: Duration = Duration::from_secs(15);
/// Timers stand still while a laptop sleeps, so the wall clock is read this often.
const LONGEST_SLEEP: Duration = Duration::from_secs(10);

pub(in crate::runtime) struct Driver<'a> {
    pub runner: &'a Runner<'a>,
    pub workflow: Checked,
    pub machine: Machine,
    /// Stored, and not yet started.
    pub queue: Vec<Task>,
    asked: Vec<OpenQuestion>,
    /// Why the latest task that was parked cannot go on.
    parked: Option<String>,
}

pub(in crate::runtime) enum StopCause {
    /// No task is at work. Some may wait for a person, or be parked.
    Idle(Option<Box<RunStatus>>),
    /// The machine has ended while tasks were at work.
    Ended,
    Signal {
        ctrl_c: bool,
    },
    Cancel,
}

impl<'a> Driver<'a> {
    pub(super) fn new(runner: &'a Runner<'a>, workflow: Checked, machine: Machine) -> Self {
        Self { runner, workflow, machine, queue: Vec::new(), asked: Vec::new(), parked: None }
    }

    pub fn end_task(&mut self, task: &Task, end: TaskEnd) -> Result<()> {
        let executor = &self.runner.executor;
        match end {
            TaskEnd::Done(reply, notes) => self.deliver(task, reply, notes)?,
            TaskEnd::Parked(why) => {
                executor.progress.finished(task.id);
                self.parked = Some(why);
            }
            TaskEnd::Asked(question) => {
                let (id, work_tree) = (format!("q{}", task.id), executor.root_of_item(task));
                self.asked.push(OpenQuestion { id, task: task.id, work_tree, question });
            }
            // Whoever started it starts it again.
            TaskEnd::Delayed(_) => {}
        }
        Ok(())
    }

    /// For when no task is at work.
    pub fn idle(&mut self) -> StopCause {
        let (mut asked, parked) = (std::mem::take(&mut self.asked), self.parked.take());
        asked.retain(|open| !self.machine.has_withdrawn(open.task));
        let run_status = match asked.is_empty() {
            true => parked.map(|why| RunStatus::new(Status::Interrupted, why)),
            false => Some(RunStatus::waiting(asked, parked.unwrap_or_default())),
        };
        StopCause::Idle(run_status.map(Box::new))
    }

    pub fn proceed(&mut self) -> Result<()> {
        let output = self.machine.transition(&self.workflow, Input::Proceed);
        self.store(output, WriteBatch::default())
    }

    pub fn deliver(&mut self, task: &Task, reply: Reply, notes: Vec<String>) -> Result<()> {
        self.runner.executor.progress.finished(task.id);
        let reply = SECRETS.mask_within(reply)?;
        let brief = Update::of_reply(task, &reply);
        let input = Input::Reply(task.id, reply.clone());
        let mut output = self.machine.transition(&self.workflow, input);
        output.events.splice(0..0, notes.into_iter().map(|message| Event::Note { message }));
        let (reply, brief) = (Some((task.id, &reply)), brief.as_ref());
        self.store(output, WriteBatch { reply, brief, ..WriteBatch::default() })
    }

    fn store(&mut self, output: Output, change: WriteBatch<'_>) -> Result<()> {
        let Output { tasks, events, origins, .. } = output;
        // With a workspace, the run stops only once its work is saved or delivered.
        let stop = self.stop_in_phase().filter(|_| !self.runner.has_workspace());
        let run_status = stop.unwrap_or_else(|| RunStatus::new(Status::Running, ""));
        self.runner.run.commit(WriteBatch {
            machine: Some(&self.machine),
            run_status: Some(&run_status),
            worked: Some(self.runner.clock.seconds()),
            tasks: &tasks,
            visibilities: &DataFlow::visibilities(&self.workflow, &tasks, &origins),
            events: &events,
            ..change
        })?;
        trace::stored(&events);
        self.runner.executor.progress.events(&events);
        self.queue.extend(tasks);
        Ok(())
    }

    /// Works until the run ends or must wait, and says whether Ctrl-C cut that short.
    pub async fn drive(mut self) -> Result<bool> {
        let span = info_span!("run", id = self.runner.run.id);
        let cause = self.work().instrument(span).await;
        self.finish(cause).await
    }

    /// Ends the tasks that are still at work, and stops the run.
    pub async fn finish(self, cause: Result<StopCause>) -> Result<bool> {
        let runner = self.runner;
        if !matches!(cause, Ok(StopCause::Idle(_))) {
            runner.executor.stop_tasks().await?;
        }
        let cause = cause?;
        let by_ctrl_c = matches!(cause, StopCause::Signal { ctrl_c: true });
        let interrupted = |message: &str| Some(RunStatus::new(Status::Interrupted, message));
        let run_status = match cause {
            StopCause::Idle(run_status) if *self.machine.phase() == Phase::Running => {
                run_status.map(|it| *it)
            }
            // That outranks the tasks that are still open. Without a workspace, it is stored already.
            StopCause::Idle(_) | StopCause::Ended => {
                self.stop_in_phase().filter(|_| runner.has_workspace())
            }
            StopCause::Signal { ctrl_c: true } => interrupted(BY_CTRL_C),
            StopCause::Signal { .. } => interrupted("It was stopped by a signal."),
            StopCause::Cancel => Some(RunStatus::new(Status::Cancelled, "")),
        };
        run_status.map_or(Ok(()), |run_status| runner.stop(run_status)).map(|()| by_ctrl_c)
    }

    /// How the run stands if the machine has stopped.
    fn stop_in_phase(&self) -> Option<RunStatus> {
        let (status, message) = match self.machine.phase() {
            Phase::Running => return None,
            Phase::Interrupted { message } => (Status::Interrupted, message),
            Phase::Ended { success: true, message, .. } => (Status::Success, message),
            Phase::Ended { success: false, message, .. } => (Status::Failure, message),
        };
        Some(RunStatus::new(status, message))
    }

    async fn work(&mut self) -> Result<StopCause> {
        let runner = self.runner;
        let mut signals = Signals::listen()?;
        let mut cancel_poll = tokio::time::interval(CANCEL_POLL);
        cancel_poll.set_missed_tick_behavior(tokio::time::MissedTickBehavior::Delay);
        let mut working = FuturesUnordered::new();
        let mut clock_saved = Instant::now();
        let mut spans = Spans::default();
        loop {
            if matches!(self.machine.phase(), Phase::Ended { .. }) {
                return Ok(if working.is_empty() {
                    StopCause::Idle(None)
                } else {
                    StopCause::Ended
                });
            }
            for task in self.queue.drain(..) {
                let span = spans.step(&task);
                let work = async move { (work_through_delays(runner, &task).await, task) };
                working.push(work.instrument(span));
            }
            if working.is_empty() {
                return Ok(self.idle());
            }
            // Tasks that never wait would otherwise keep signals from being seen.
            tokio::task::yield_now().await;
            tokio::select! {
                biased;
                ctrl_c = signals.next() => return Ok(StopCause::Signal { ctrl_c }),
                _ = cancel_poll.tick() => {
                    if runner.run.is_cancel_requested()? {
                        return Ok(StopCause::Cancel);
                    }
                    runner.free_slot_if_waiting()?;
                    if clock_saved.elapsed() > CLOCK_SAVE {
                        runner.save_clock()?;
                        clock_saved = Instant::now();
                    }
                }
                Some((end, task)) = working.next() => self.end_task(&task, end?)?,
            }
        }
    }
}

async fn work_through_delays(runner: &Runner<'_>, task: &Task) -> Result<TaskEnd> {
    loop {
        let end = runner.work_on(task).await?;
        let TaskEnd::Delayed(until) = end else { return Ok(end) };
        while let Ok(left) = until.duration_since(SystemTime::now()) {
            tokio::time::sleep(left.min(LONGEST_SLEEP)).await;
        }
    }
}
