//! Runs jobs, and sees that nothing of them is left.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::io;
use std::ops::ControlFlow;
use std::pin::pin;
use std::process::Command;
use std::time::{Duration, Instant};

use futures_util::future::{join3, maybe_done};
use nix::unistd::Pid;
use tokio::io::AsyncWriteExt;
use tokio::process::{Child, ChildStdin};
use tokio::sync::Notify;
use tokio::time::{sleep, timeout};

use super::capture::{Lines, Tail, read_chunks};
use super::descendants::Descendants;
use super::dialogue::{Dialogue, GRACE};
use super::launcher::Launcher;
use super::log::Log;
use super::mark::Mark;
use super::watchdog::Watchdog;
use super::{Exit, Finished, Job, ProcessError, children, confine, shutdown, table};

/// How long the pipes may stay open after the job's first process has gone: enough for a `tee`
/// behind it to pass on what it holds.
const DRAIN: Duration = Duration::from_millis(250);
/// Process ids cannot come round again within this time.
const RECENT: Duration = Duration::from_millis(200);
const REAP_EVERY: Duration = Duration::from_millis(500);
/// Enough of a stream to say what went wrong.
pub(crate) const SHORT_TAIL: usize = 64 << 10;

/// One for each running `wf`.
pub(crate) struct Supervisor {
    mark: Mark,
    launcher: Launcher,
    watchdog: Option<Watchdog>,
    jobs_started: Cell<u64>,
    /// The first process of each job that has not been cleaned up, dropped jobs included.
    leaders: RefCell<BTreeSet<Pid>>,
    /// A job ended beside another, so an orphan with no mark may have been left unclaimed.
    may_have_orphans: Cell<bool>,
}

impl Supervisor {
    /// Ends whatever an earlier `wf` left with this `tag`, which is unique to the run. `watchdog`
    /// is a command that calls [`watch`](super::watch) with the same tag.
    pub fn start(tag: &str, watchdog: Option<Command>) -> io::Result<Supervisor> {
        shutdown::sweep(tag);
        children::adopt_orphans();
        Self::without_adoption(tag, watchdog)
    }

    /// For a `wf` that starts runs in the background, which it must not take for its jobs' orphans.
    pub fn without_adoption(tag: &str, watchdog: Option<Command>) -> io::Result<Supervisor> {
        let id = uuid::Uuid::new_v4().simple().to_string();
        Ok(Supervisor {
            mark: Mark::of_run(tag).narrowed(&id),
            launcher: Launcher::choose(),
            watchdog: watchdog.map(|command| Watchdog::start(command, &id)).transpose()?,
            jobs_started: Cell::new(0),
            leaders: RefCell::default(),
            may_have_orphans: Cell::new(false),
        })
    }

    /// Runs `job` to its end, and then ends its descendants. `on_line` gets each line of standard
    /// output, without its ending. If this future is dropped, call [`Self::stop_all`].
    pub async fn run(
        &self,
        job: Job,
        on_line: &mut dyn FnMut(&[u8]),
    ) -> Result<Finished, ProcessError> {
        let mut never_stop = |line: &[u8]| {
            on_line(line);
            ControlFlow::Continue(())
        };
        let keep = job.keep;
        self.run_with_tails(job, [keep, keep], &mut never_stop).await
    }

    /// Keeps so many bytes of standard output and standard error. `on_line` can have the job ended early.
    pub async fn run_with_tails(
        &self,
        job: Job,
        tails: [usize; 2],
        on_line: &mut dyn FnMut(&[u8]) -> ControlFlow<()>,
    ) -> Result<Finished, ProcessError> {
        self.supervise(job, tails, None, on_line).await
    }

    /// For a job whose input depends on its output. It reads `dialogue` in place of its `stdin`.
    pub async fn converse(
        &self,
        job: Job,
        dialogue: Dialogue,
        on_line: &mut dyn FnMut(&[u8]) -> ControlFlow<()>,
    ) -> Result<Finished, ProcessError> {
        let job = Job { stdin: Some(Vec::new()), ..job };
        self.supervise(job, [SHORT_TAIL; 2], Some(dialogue), on_line).await
    }

    async fn supervise(
        &self,
        mut job: Job,
        tails: [usize; 2],
        dialogue: Option<Dialogue>,
        on_line: &mut dyn FnMut(&[u8]) -> ControlFlow<()>,
    ) -> Result<Finished, ProcessError> {
        let mark = self.mark.narrowed(&self.jobs_started.get().to_string());
        self.jobs_started.update(|count| count + 1);
        let began = Instant::now();
        let (mut child, leader) = self.spawn(&job, &mark)?;

        let stop = Notify::new();
        // A job with no log may be a credential helper, whose answer is needed as it is.
        let secrets = job.log.is_some().then(|| &**crate::host::secrets::SECRETS);
        let (log, unlogged) = (RefCell::new(Log::new(job.log.take())), job.unlogged);
        let mut on_line = |line: &[u8]| {
            if unlogged.is_some_and(|start| !line.starts_with(start.as_bytes())) {
                log.borrow_mut().write(&[line, b"\n"].concat());
            }
            if on_line(line).is_break() {
                stop.notify_one();
            }
        };
        let [mut stdout, mut stderr] = tails.map(Tail::new);
        let mut lines = Lines::new(job.keep);
        let last_output = Cell::new(began);
        let overdue = dialogue.as_ref().map(|dialogue| dialogue.overdue.clone());
        let live_input = child.stdin.take_if(|_| dialogue.is_some());
        let talking = async {
            if let Some(dialogue) = dialogue {
                dialogue.feed(live_input).await;
                stop.notify_one();
            }
        };
        let exit = {
            let mut pipes = pin!(maybe_done(join3(
                feed(child.stdin.take(), job.stdin.take()),
                read_chunks(child.stdout.take(), secrets, |chunk| {
                    if unlogged.is_none() {
                        log.borrow_mut().write(chunk);
                    }
                    last_output.set(Instant::now());
                    stdout.push(chunk);
                    lines.push(chunk, &mut on_line);
                }),
                read_chunks(child.stderr.take(), secrets, |chunk| {
                    log.borrow_mut().write(chunk);
                    last_output.set(Instant::now());
                    stderr.push(chunk);
                }),
            )));
            let quiet = idle_timeout(job.idle, &last_output);
            let waiting = async {
                let waited = wait(&mut child, job.timeout, quiet, &stop).await;
                if let (WaitResult::Overdue(_), Some(overdue)) = (&waited, overdue) {
                    overdue.notify_one();
                    let _ = timeout(GRACE, child.wait()).await;
                }
                waited
            };
            let waited = with_background(&mut pipes, with_background(talking, waiting)).await;
            if matches!(waited, WaitResult::Exited(_)) {
                let _ = timeout(DRAIN, &mut pipes).await;
            }
            let is_recent = matches!(waited, WaitResult::Exited(_)) && began.elapsed() < RECENT;
            with_background(&mut pipes, self.clean_up(mark, leader, is_recent)).await;
            let last_status = child.try_wait();
            self.forget(leader);
            let _ = timeout(DRAIN, &mut pipes).await;
            match waited {
                WaitResult::Exited(exit) => exit,
                WaitResult::Overdue(exit) => Ok(exit),
                WaitResult::Stopped => {
                    last_status.map(|status| status.map_or(Exit::Signal(9), Exit::from))
                }
            }
        };
        lines.finish(&mut on_line);
        let exit = exit.map_err(|cause| ProcessError::new(&job, cause))?;
        let mut finished = Finished { exit, stdout: stdout.finish(), stderr: stderr.finish() };
        if let Some(sandbox) = &job.sandbox {
            if exit == Exit::Code(confine::NOT_STARTED.into())
                && let Some(cause) = confine::launch_error(&finished.stderr.text)
            {
                return Err(ProcessError::new(&job, cause));
            }
            log.borrow_mut().write(finished.add_sandbox_advice(sandbox).as_bytes());
        }
        Ok(finished)
    }

    /// Ends every descendant of every job.
    pub async fn stop_all(&self) {
        let leaders = self.leaders.borrow().clone();
        let descendants = Descendants::new(self.mark.clone(), leaders.iter().copied());
        shutdown::end(descendants.including_orphans(true)).await;
        leaders.into_iter().for_each(|leader| self.forget(leader));
    }

    fn spawn(&self, job: &Job, mark: &Mark) -> Result<(Child, Pid), ProcessError> {
        let mut command = tokio::process::Command::from(self.launcher.command(job, mark)?);
        // Held from before the child exists, so that it is never taken for an orphan.
        let mut children = children::lock();
        let child = command.spawn().map_err(|cause| ProcessError::new(job, cause))?;
        let id = child.id().expect("a child has an id until it is waited for");
        let leader = Pid::from_raw(id.cast_signed());
        children.leaders.insert(leader);
        self.leaders.borrow_mut().insert(leader);
        if let Some(watchdog) = &self.watchdog {
            watchdog.job_started(leader);
        }
        Ok((child, leader))
    }

    async fn clean_up(&self, mark: Mark, leader: Pid, is_recent: bool) {
        let is_alone = children::lock().leaders.len() == 1;
        let had_siblings = self.may_have_orphans.replace(!is_alone);
        let mut descendants = Descendants::new(mark, [leader]).including_orphans(is_alone);
        // Reading the whole process table would cost more than a quick job itself.
        let newer = (is_recent && !had_siblings).then(|| table::started_after(leader)).flatten();
        match newer {
            Some(newer) if descendants.living(&newer).is_empty() => children::lock().reap(&newer),
            _ => shutdown::end(descendants).await,
        }
    }

    fn forget(&self, leader: Pid) {
        children::lock().leaders.remove(&leader);
        self.leaders.borrow_mut().remove(&leader);
        if let Some(watchdog) = &self.watchdog {
            watchdog.job_ended(leader);
        }
    }
}

enum WaitResult {
    Exited(io::Result<Exit>),
    Overdue(Exit),
    Stopped,
}

async fn wait(
    child: &mut Child,
    limit: Option<Duration>,
    idle_timeout: impl Future<Output = ()>,
    stop: &Notify,
) -> WaitResult {
    let mut idle_timeout = pin!(idle_timeout);
    let mut deadline = pin!(sleep(limit.unwrap_or(Duration::MAX)));
    loop {
        tokio::select! {
            biased;
            status = child.wait() => return WaitResult::Exited(status.map(Exit::from)),
            () = stop.notified() => return WaitResult::Stopped,
            () = &mut deadline => return WaitResult::Overdue(Exit::TimedOut),
            () = &mut idle_timeout => return WaitResult::Overdue(Exit::Silent),
            () = sleep(REAP_EVERY) => children::reap_ended_orphans(),
        }
    }
}

/// Ends once `idle` has passed since `last_output`.
async fn idle_timeout(idle: Option<Duration>, last_output: &Cell<Instant>) {
    while let Some(left) = idle.unwrap_or(Duration::MAX).checked_sub(last_output.get().elapsed()) {
        sleep(left).await;
    }
}

/// Awaits `main`, and keeps `background` going meanwhile.
async fn with_background<T>(background: impl Future, main: impl Future<Output = T>) -> T {
    let mut main = pin!(main);
    tokio::select! {
        biased;
        result = &mut main => result,
        _ = background => main.await,
    }
}

async fn feed(pipe: Option<ChildStdin>, input: Option<Vec<u8>>) {
    if let (Some(mut pipe), Some(input)) = (pipe, input) {
        // A child is free to exit without reading.
        let _ = pipe.write_all(&input).await;
    }
}
