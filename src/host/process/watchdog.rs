//! A second process that cleans up after `wf`, however it died.
//!
//! It reads lines from a pipe that only `wf` holds: first the supervisor's id, then `+PID` and
//! `-PID` as jobs start and end. The id keeps it off the jobs of a `wf` that has already resumed
//! the run.

use std::collections::HashSet;
use std::io::{self, BufRead, PipeWriter, Write};
use std::process::{Command, Stdio};

use nix::unistd::{Pid, setsid};

use super::descendants::Descendants;
use super::mark::Mark;
use super::{children, shutdown};

pub(super) struct Watchdog(PipeWriter);

impl Watchdog {
    pub(super) fn start(mut command: Command, supervisor: &str) -> io::Result<Self> {
        let (reader, writer) = io::pipe()?;
        let mut children = children::lock();
        let child = command.stdin(reader).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
        children.unrelated.insert(Pid::from_raw(child.id().cast_signed()));
        let watchdog = Watchdog(writer);
        watchdog.send(format!("{supervisor}\n"));
        Ok(watchdog)
    }

    pub(super) fn job_started(&self, leader: Pid) {
        self.send(format!("+{leader}\n"));
    }

    pub(super) fn job_ended(&self, leader: Pid) {
        self.send(format!("-{leader}\n"));
    }

    fn send(&self, line: String) {
        // Losing the watchdog is no reason to stop work: a resume sweeps too.
        let _ = (&self.0).write_all(line.as_bytes());
    }
}

/// The watchdog's `main`.
pub(crate) fn watch(tag: &str) {
    // Out of reach of signals sent to the terminal's or `wf`'s process group.
    let _ = setsid();
    watch_pipe(tag, io::stdin().lock());
}

pub(super) fn watch_pipe(tag: &str, pipe: impl BufRead) {
    let mut lines = pipe.lines().map_while(Result::ok);
    let Some(supervisor) = lines.next() else { return };
    let mut leaders = HashSet::new();
    for change in lines.filter_map(|line| line.parse::<i32>().ok()) {
        if change > 1 {
            leaders.insert(change);
        } else {
            leaders.remove(&change.saturating_neg());
        }
    }
    let mark = Mark::of_run(tag).narrowed(&supervisor);
    shutdown::end_blocking(Descendants::new(mark, leaders.into_iter().map(Pid::from_raw)));
}
