//! Tells the children that `wf` started from the orphans that it adopted.
//!
//! Adoption is a property of the whole process, so this record is too.

use std::collections::BTreeSet;
use std::sync::{Mutex, MutexGuard, PoisonError};

use nix::sys::wait::{WaitPidFlag, waitpid};
use nix::unistd::{Pid, getpgrp, getpid, getsid};

use super::table::{self, Process};

pub(super) struct Children {
    /// The first process of each running job.
    pub(super) leaders: BTreeSet<Pid>,
    /// Children that belong to no job: watchdogs, and any that `wf` was born with.
    pub(super) unrelated: BTreeSet<Pid>,
}

static CHILDREN: Mutex<Children> =
    Mutex::new(Children { leaders: BTreeSet::new(), unrelated: BTreeSet::new() });

pub(super) fn lock() -> MutexGuard<'static, Children> {
    CHILDREN.lock().unwrap_or_else(PoisonError::into_inner)
}

/// From now on a descendant that loses its parent becomes a child of `wf`, and stays in sight.
pub(super) fn adopt_orphans() {
    static ONCE: std::sync::Once = std::sync::Once::new();
    ONCE.call_once(|| {
        let earlier = table::all().into_iter().filter(|process| process.parent == getpid());
        lock().unrelated.extend(earlier.map(|process| process.pid));
        // Where this is refused, marks and process groups still find all but the best hidden.
        #[cfg(target_os = "linux")]
        let _ = nix::sys::prctl::set_child_subreaper(true);
    });
}

impl Children {
    /// Other code in `wf` starts children too. Those stay in its session, and in its process
    /// group or one that they lead, so a child that is anywhere else was adopted.
    pub(super) fn is_adopted(&self, process: &Process) -> bool {
        process.parent == getpid()
            && !self.leaders.contains(&process.pid)
            && !self.unrelated.contains(&process.pid)
            && (getsid(None) != Ok(process.session)
                || (process.group != getpgrp() && process.group != process.pid))
    }

    pub(super) fn reap(&self, table: &[Process]) {
        for process in table.iter().filter(|process| process.is_zombie && self.is_adopted(process))
        {
            let _ = waitpid(process.pid, Some(WaitPidFlag::WNOHANG));
        }
    }
}

/// Until an orphan is reaped, a script that waits for it to go would wait for ever.
pub(super) fn reap_ended_orphans() {
    if any_child_has_ended() {
        let table = table::all();
        lock().reap(&table);
    }
}

#[cfg(target_os = "linux")]
fn any_child_has_ended() -> bool {
    use nix::sys::wait::{Id, waitid};
    let peek = WaitPidFlag::WEXITED | WaitPidFlag::WNOHANG | WaitPidFlag::WNOWAIT;
    waitid(Id::All, peek).is_ok_and(|status| status.pid().is_some())
}

#[cfg(not(target_os = "linux"))]
fn any_child_has_ended() -> bool {
    false
}
