//! Which processes provably descend from a job, or from a whole run.

use std::collections::{HashMap, HashSet};

use nix::unistd::{Pid, getpid};

use super::children;
use super::mark::Mark;
use super::table::Process;

pub(super) struct Descendants {
    mark: Mark,
    /// Leaders of process groups or sessions. The system does not reuse such an id while the
    /// group or session has a member.
    leaders: Vec<Pid>,
    /// Whether an adopted orphan that dropped its environment can only be ours.
    includes_orphans: bool,
    /// Members stay members after the parent that proved it has gone.
    seen: HashSet<(Pid, String)>,
}

impl Descendants {
    pub(super) fn new(mark: Mark, leaders: impl IntoIterator<Item = Pid>) -> Self {
        let leaders = leaders.into_iter().collect();
        Descendants { mark, leaders, includes_orphans: false, seen: HashSet::new() }
    }

    pub(super) fn including_orphans(self, includes_orphans: bool) -> Self {
        Descendants { includes_orphans, ..self }
    }

    /// The members in `table` that are still running.
    pub(super) fn living<'t>(&mut self, table: &'t [Process]) -> Vec<&'t Process> {
        let spared = ourselves_and_ancestors(table);
        let (mut members, mut others): (Vec<_>, Vec<_>) = table
            .iter()
            .filter(|process| !spared.contains(&process.pid))
            .partition(|process| self.is_descendant(process));
        let mut next = 0;
        while let Some(parent) = members.get(next).map(|member| member.pid) {
            members.extend(others.extract_if(.., |other| {
                [other.parent, other.group, other.session].contains(&parent)
            }));
            next += 1;
        }
        self.seen.extend(members.iter().map(|member| (member.pid, member.started.clone())));
        members.retain(|member| !member.is_zombie);
        members
    }

    fn is_descendant(&self, process: &Process) -> bool {
        let ids = [process.pid, process.group, process.session];
        self.mark.covers(&process.marks)
            || ids.iter().any(|id| self.leaders.contains(id))
            || self.seen.contains(&(process.pid, process.started.clone()))
            || (self.includes_orphans && is_unmarked_orphan(process))
    }
}

fn is_unmarked_orphan(process: &Process) -> bool {
    let children = children::lock();
    process.marks.is_empty()
        && children.is_adopted(process)
        && !children.leaders.contains(&process.group)
        && !children.leaders.contains(&process.session)
}

/// A `wf` that was started from one of a run's own leftovers carries the run's mark.
fn ourselves_and_ancestors(table: &[Process]) -> HashSet<Pid> {
    let parents: HashMap<_, _> = table.iter().map(|entry| (entry.pid, entry.parent)).collect();
    let mut line = HashSet::new();
    let mut next = Some(getpid());
    while let Some(pid) = next.filter(|pid| line.insert(*pid)) {
        next = parents.get(&pid).copied();
    }
    line
}
