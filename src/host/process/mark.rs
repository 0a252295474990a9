//! The environment mark by which a process is known to descend from a run.

use std::fmt::Write;
use std::process::Command;

/// Holds one mark for each `wf` above the process, outermost first, joined by commas.
pub(super) const VARIABLE: &str = "WF_MARKS";

/// `RUN/`, `RUN/SUPERVISOR/` or `RUN/SUPERVISOR/JOB/`. Each covers those that it begins.
#[derive(Clone, Debug)]
pub(super) struct Mark(String);

impl Mark {
    pub(super) fn of_run(tag: &str) -> Self {
        Mark(String::new()).narrowed(tag)
    }

    pub(super) fn narrowed(&self, part: &str) -> Self {
        let mut text = self.0.clone();
        for byte in part.bytes() {
            if byte.is_ascii_alphanumeric() || byte == b'-' {
                text.push(byte.into());
            } else {
                let _ = write!(text, "%{byte:02x}");
            }
        }
        Mark(text + "/")
    }

    /// Whether `marks`, a value of the variable, holds this mark or a narrower one.
    pub(super) fn covers(&self, marks: &str) -> bool {
        marks.split(',').any(|mark| mark.starts_with(&self.0))
    }

    pub(super) fn apply_to(&self, command: &mut Command) {
        match std::env::var(VARIABLE) {
            Ok(outer) => command.env(VARIABLE, format!("{outer},{}", self.0)),
            Err(_) => command.env(VARIABLE, &self.0),
        };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mark_covers_its_own_jobs_and_no_others() {
        let run = Mark::of_run("/a b,c");
        let job = run.narrowed("s").narrowed("1");
        assert!(run.covers(&format!("outer/s/4/,{},inner/s/2/", job.0)));
        assert!(!job.covers(&run.narrowed("s").narrowed("12").0));
        assert!(!run.covers(&Mark::of_run("/a b,c/d").0));
        assert!(!run.covers(""));
    }
}
