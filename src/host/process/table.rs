//! The system's list of processes.

use std::fs;

use nix::unistd::{Pid, getsid};

use super::mark;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Process {
    pub(super) pid: Pid,
    pub(super) parent: Pid,
    pub(super) group: Pid,
    pub(super) session: Pid,
    /// Tells a process from a later one with the same id.
    pub(super) started: String,
    pub(super) is_zombie: bool,
    /// Empty if it has none, or if its environment cannot be read.
    pub(super) marks: String,
}

pub(super) fn all() -> Vec<Process> {
    if cfg!(target_os = "linux") { from_proc() } else { from_ps() }
}

/// The processes that were given an id after `pid`, where that is quick to tell. This holds only
/// for a recent `pid`, since ids come round again.
pub(super) fn started_after(pid: Pid) -> Option<Vec<Process>> {
    const FEW: i32 = 64;
    let load = fs::read_to_string("/proc/loadavg").ok()?;
    let newest: i32 = load.split_whitespace().last()?.parse().ok()?;
    let count = newest.checked_sub(pid.as_raw()).filter(|count| (0..=FEW).contains(count))?;
    Some((1..=count).filter_map(|step| read(pid.as_raw() + step)).collect())
}

fn from_proc() -> Vec<Process> {
    let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
    entries.filter_map(|entry| read(entry.file_name().to_str()?.parse().ok()?)).collect()
}

fn read(pid: i32) -> Option<Process> {
    let stat = fs::read(format!("/proc/{pid}/stat")).ok()?;
    let stat = String::from_utf8_lossy(&stat);
    // The name comes first, in brackets, and may itself hold any character.
    let fields: Vec<&str> = stat.rsplit_once(") ")?.1.split(' ').collect();
    let id = |index: usize| fields.get(index)?.parse().ok().map(Pid::from_raw);
    let environment = fs::read(format!("/proc/{pid}/environ")).unwrap_or_default();
    Some(Process {
        pid: Pid::from_raw(pid),
        parent: id(1)?,
        group: id(2)?,
        session: id(3)?,
        started: fields.get(19)?.to_string(),
        // A process whose first thread has ended shows as a zombie while the others work on.
        is_zombie: matches!(*fields.first()?, "Z" | "X") && matches!(*fields.get(17)?, "0" | "1"),
        marks: marks_among(String::from_utf8_lossy(&environment).split('\0')),
    })
}

fn from_ps() -> Vec<Process> {
    let listing = super::command("/bin/ps")
        .args(["-axwwE", "-o", "pid=,ppid=,pgid=,stat=,lstart=,command="])
        .env("LC_ALL", "C")
        .env_remove(mark::VARIABLE)
        .output()
        .map(|output| output.stdout)
        .unwrap_or_default();
    String::from_utf8_lossy(&listing).lines().filter_map(parse_ps_line).collect()
}

fn parse_ps_line(line: &str) -> Option<Process> {
    let mut words = line.split_whitespace();
    let mut id = || words.next()?.parse().ok().map(Pid::from_raw);
    let (pid, parent, group) = (id()?, id()?, id()?);
    Some(Process {
        pid,
        parent,
        group,
        session: getsid(Some(pid)).unwrap_or(group),
        is_zombie: words.next()?.starts_with('Z'),
        started: words.by_ref().take(5).collect(),
        marks: marks_among(words),
    })
}

fn marks_among<'a>(mut variables: impl Iterator<Item = &'a str>) -> String {
    let value = variables.find_map(|pair| pair.strip_prefix(mark::VARIABLE)?.strip_prefix('='));
    value.unwrap_or_default().to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_of_ps_gives_the_ids_and_the_marks() {
        let line =
            "  412   400   410 S+   Mon Mar  2 09:15:01 2026 sleep 9 A=b WF_MARKS=r/s/1/ C=d";
        let process = parse_ps_line(line).unwrap();
        assert_eq!([process.pid, process.parent, process.group].map(Pid::as_raw), [412, 400, 410]);
        assert_eq!((process.marks.as_str(), process.is_zombie), ("r/s/1/", false));
    }
}
