//! Ends a family of processes: TERM, a short grace, then KILL.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use super::descendants::Descendants;
use super::mark::Mark;
use super::{children, table};

const GRACE: Duration = Duration::from_secs(2);
/// A process of another user, or one stuck in the kernel, outlasts KILL.
const GIVE_UP: Duration = Duration::from_secs(4);
const POLL: Duration = Duration::from_millis(15);

/// Ends whatever a killed `wf` left running for the run with this tag.
pub(crate) fn sweep(tag: &str) {
    end_blocking(Descendants::new(Mark::of_run(tag), []));
}

pub(super) fn end_blocking(descendants: Descendants) {
    let mut shutdown = Shutdown::new(descendants);
    while shutdown.send_signals() {
        std::thread::sleep(POLL);
    }
}

pub(super) async fn end(descendants: Descendants) {
    let mut shutdown = Shutdown::new(descendants);
    while shutdown.send_signals() {
        tokio::time::sleep(POLL).await;
    }
}

struct Shutdown {
    descendants: Descendants,
    began: Instant,
    terminated: HashSet<Pid>,
}

impl Shutdown {
    fn new(descendants: Descendants) -> Self {
        Shutdown { descendants, began: Instant::now(), terminated: HashSet::new() }
    }

    /// Looks again and sends the signals that are due. False once there is nothing to wait for.
    fn send_signals(&mut self) -> bool {
        let table = table::all();
        let living = self.descendants.living(&table);
        children::lock().reap(&table);
        let waited = self.began.elapsed();
        let is_first_look = self.terminated.is_empty();
        for process in &living {
            // What a process starts after TERM is its way of cleaning up, and shares its grace.
            let is_cleanup =
                !is_first_look && living.iter().any(|other| other.pid == process.parent);
            if waited >= GRACE {
                let _ = kill(process.pid, Signal::SIGKILL);
            } else if !is_cleanup && self.terminated.insert(process.pid) {
                let _ = kill(process.pid, Signal::SIGTERM);
                let _ = kill(process.pid, Signal::SIGCONT);
            }
        }
        !living.is_empty() && waited < GIVE_UP
    }
}
