//! A session at work. It starts a task only when the run's workflow calls for it, and reports a
//! reply only when the work that led to it is saved.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::time::{Duration, Instant, SystemTime};

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;

use super::link::{self, Calls, Held};
use super::message::take;
use super::protocol::LARGEST_PAYLOAD;
use super::saver::{Site, Survey};
use super::{Action, Call, Checkpoint, Finished, Output, Position, Replies, Report, StepEnd};
use crate::engine::machine::{self, Task, TaskId};
use crate::host::secrets::SECRETS;
use crate::language::spec::Builtin;
use crate::runtime::Result;
use crate::runtime::runner::{Driver, StopCause, TaskEnd};

const TICK: Duration = Duration::from_millis(250);
/// How far the saved run, which others see, may fall behind.
const LONGEST_LAG: Duration = Duration::from_secs(2);
/// A workflow that was ended by hand sends no more calls.
const LONGEST_IDLE: Duration = Duration::from_secs(60 * 60);

pub(super) struct Server<'s, 'a> {
    held: &'s Held<'a>,
    driver: Driver<'s>,
    /// The calls that wait for the run to be open, and later those that wait for it to stop.
    waiting: &'s mut Vec<u64>,
    timeout: Duration,
    id: String,
    /// The tasks that need work and have no reply.
    open: BTreeMap<TaskId, Task>,
    /// Those that are under way, with the calls that wait for each.
    started: BTreeMap<TaskId, Vec<u64>>,
    /// Where steps have been at work since the last save.
    changed: BTreeSet<Site>,
    /// The replies that the workflow may not have seen, and how many came before them.
    unseen: VecDeque<Finished>,
    seen: usize,
    /// How many replies are saved, and the bytes of the others.
    saved: usize,
    unsaved_bytes: usize,
}

impl<'s, 'a> Server<'s, 'a> {
    pub fn new(
        held: &'s Held<'a>,
        driver: Driver<'s>,
        waiting: &'s mut Vec<u64>,
        timeout: Duration,
    ) -> Self {
        let (id, (open, started, changed, unseen)) =
            (uuid::Uuid::new_v4().simple().to_string(), Default::default());
        let (seen, saved, unsaved_bytes) = (0, 0, 0);
        Self {
            held,
            driver,
            waiting,
            timeout,
            id,
            open,
            started,
            changed,
            unseen,
            seen,
            saved,
            unsaved_bytes,
        }
    }

    pub async fn serve(mut self, calls: &mut Calls) -> Result<bool> {
        let cause = self.work(calls).await;
        self.waiting.extend(self.started.into_values().flatten());
        // A worker that was replaced must not deliver.
        self.held.leave_if_replaced();
        self.driver.finish(cause).await
    }

    async fn work(&mut self, calls: &mut Calls) -> Result<StopCause> {
        let runner = self.driver.runner;
        self.take_new_tasks()?;
        self.capture(&Survey::ALL)?;
        let opening = std::mem::take(self.waiting);
        self.report_open(opening)?;
        let (mut working, mut ticks) = (FuturesUnordered::new(), tokio::time::interval(TICK));
        ticks.set_missed_tick_behavior(tokio::time::MissedTickBehavior::Delay);
        let (mut last_busy, mut last_check) = (Instant::now(), Instant::now());
        loop {
            tokio::select! {
                Some((number, call)) = calls.recv() => match self.take_call(number, call)? {
                    Next::Start(task) => working.push(async move { (runner.work_on(&task).await, task) }),
                    Next::Stop(cause) => return Ok(cause),
                    Next::Wait => {}
                },
                Some((end, task)) = working.next() => self.end_step(&task, end?)?,
                _ = ticks.tick() => {
                    if self.held.lag()?.is_some_and(|lag| lag > LONGEST_LAG) {
                        runner.save_clock()?;
                        self.save();
                    }
                    if working.is_empty() {
                        (last_busy.elapsed() > LONGEST_IDLE).then(|| link::leave());
                        continue;
                    }
                    last_busy = Instant::now();
                    if last_check.elapsed() > self.timeout / 3 {
                        self.held.leave_if_replaced();
                        last_check = Instant::now();
                    }
                }
            }
        }
    }

    fn take_call(&mut self, number: u64, call: Call) -> Result<Next> {
        let run = self.held.run;
        if let Action::Step(at, _) | Action::Tell(at, _) | Action::Stop(at) = &call.action {
            if at.session != self.id {
                link::send(&Output::Report(number, Report::Gone));
                return Ok(Next::Wait);
            }
            self.unseen.drain(..at.seen.saturating_sub(self.seen).min(self.unseen.len()));
            self.seen = self.seen.max(at.seen);
        }
        let (message, is_opening) = match call.action {
            Action::Step(_, task) => return self.begin_step(number, task),
            Action::Stop(_) => {
                self.waiting.push(number);
                let cause = self.driver.idle();
                return Ok(Next::Stop(if self.started.is_empty() {
                    cause
                } else {
                    StopCause::Ended
                }));
            }
            Action::Tell(_, message) => (Some(message), false),
            Action::Open(opening) => (opening.message, true),
        };
        message.map(|message| take(run, message, true)).transpose()?;
        if run.is_cancel_requested()? {
            self.waiting.push(number);
            return Ok(Next::Stop(StopCause::Cancel));
        }
        if is_opening {
            self.report_open(vec![number])?;
        } else {
            self.save();
            self.report(vec![number], StepEnd::Settled)?;
        }
        Ok(Next::Wait)
    }

    fn begin_step(&mut self, number: u64, id: TaskId) -> Result<Next> {
        let Some(task) = self.open.get(&id).cloned() else {
            return self.report(vec![number], StepEnd::Settled).map(|()| Next::Wait);
        };
        let callers = self.started.entry(id).or_default();
        callers.push(number);
        let is_under_way = callers.len() > 1;
        let is_awaiting = is_under_way && self.held.run.awaited()?.is_some();
        if is_awaiting || matches!(task.action, machine::Action::Builtin(Builtin::Wait(_))) {
            link::send(&Output::Waiting(id));
        }
        if is_under_way {
            return Ok(Next::Wait);
        }
        // Only the worker that has the run can save it.
        task.reaches_outside().then(|| self.save());
        Ok(Next::Start(task.into()))
    }

    fn end_step(&mut self, task: &Task, end: TaskEnd) -> Result<()> {
        let callers = self.started.remove(&task.id).unwrap_or_default();
        // Nothing but the store knows what an agent has spent and told.
        let mut must_save = matches!(task.action, machine::Action::Agent(_));
        let mut step_end = StepEnd::Settled;
        match &end {
            TaskEnd::Done(reply, notes) => {
                let finished =
                    Finished { task: task.id, reply: reply.clone(), notes: notes.clone() };
                let finished = SECRETS.mask_within(finished)?;
                self.unsaved_bytes += serde_json::to_vec(&finished)?.len();
                self.unseen.push_back(finished);
                self.open.remove(&task.id);
            }
            TaskEnd::Delayed(until) => {
                let left = until.duration_since(SystemTime::now()).unwrap_or_default();
                step_end = StepEnd::Delayed(left + Duration::from_millis(10));
            }
            TaskEnd::Parked(_) | TaskEnd::Asked(_) => {}
        }
        if let Err(error) = self.driver.end_task(task, end).and_then(|()| self.take_new_tasks()) {
            self.waiting.extend(callers);
            return Err(error);
        }
        self.changed.extend(sites_changed_by(task));
        // Steps that share a workspace only read it, and one of them may have hidden files.
        let busy = self.started.keys().filter_map(|id| self.open.get(id)).map(site_of);
        let quiet = &self.changed - &busy.collect();
        self.changed = &self.changed - &quiet;
        if !quiet.is_empty() {
            let after_builtin = matches!(task.action, machine::Action::Builtin(_));
            let covers = &|site| quiet.contains(&site);
            must_save |= self.capture(&Survey { covers, after_agent: must_save, after_builtin })?;
        }
        if must_save || task.reaches_outside() || self.unsaved_bytes > LARGEST_PAYLOAD {
            self.save();
        }
        self.report(callers, step_end)
    }

    fn take_new_tasks(&mut self) -> Result<()> {
        for task in std::mem::take(&mut self.driver.queue) {
            match &task.action {
                machine::Action::Ask(it) => {
                    self.driver.end_task(&task, TaskEnd::Asked(it.clone()))?
                }
                _ => _ = self.open.insert(task.id, task),
            }
        }
        Ok(())
    }

    fn capture(&self, survey: &Survey<'_>) -> Result<bool> {
        self.held.saver.borrow_mut().capture(&self.driver.runner.setup(), survey)
    }

    fn save(&mut self) {
        self.held.save();
        (self.saved, self.unsaved_bytes) = (self.seen + self.unseen.len(), 0);
    }

    fn report(&self, numbers: Vec<u64>, end: StepEnd) -> Result<()> {
        let finished = self.unseen.iter().cloned().collect();
        let replies = Replies { earlier: self.seen, finished, saved: self.saved };
        self.held.answer(numbers, Report::Went(replies, end))
    }

    fn report_open(&mut self, numbers: Vec<u64>) -> Result<()> {
        self.save();
        let checkpoint = Checkpoint {
            file: self.driver.workflow.file.clone(),
            files: (*self.driver.workflow.files).clone(),
            machine: self.driver.machine.clone(),
            open: self.open.values().map(|task| (task.id, task.step.clone())).collect(),
            position: Position { session: self.id.clone(), seen: self.saved },
        };
        self.held.answer(numbers, Report::Opened(checkpoint.into()))
    }
}

enum Next {
    Start(Box<Task>),
    Stop(StopCause),
    Wait,
}

fn site_of(task: &Task) -> Site {
    task.queued.as_ref().map(|item| item.id)
}

fn sites_changed_by(task: &Task) -> Vec<Site> {
    use Builtin::*;
    match &task.action {
        machine::Action::Builtin(
            Brief(_) | Nonce(_) | Show(_) | Wait(_) | ListFiles(_) | ReadFile(_) | GitStatus(_),
        ) => Vec::new(),
        machine::Action::Builtin(CloseItem(_) | GitLand(_)) => vec![None, site_of(task)],
        _ => vec![site_of(task)],
    }
}
