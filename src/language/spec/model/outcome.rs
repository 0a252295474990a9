use serde::{Deserialize, Serialize};

pub(crate) const DONE: &str = "done";
pub(crate) const FAIL: &str = "fail";
pub(crate) const CONVERGED: &str = "converged";
pub(crate) const DIVERGED: &str = "diverged";
pub(crate) const EXHAUSTED: &str = "exhausted";
pub(crate) const CONTINUE: &str = "continue";

/// An outcome that needs no route: without one, the run is interrupted.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Fault {
    Error,
    Timeout,
    Interrupted,
    Violation,
}

impl Fault {
    pub const ALL: [Fault; 4] =
        [Fault::Error, Fault::Timeout, Fault::Interrupted, Fault::Violation];

    pub fn name(self) -> &'static str {
        match self {
            Fault::Error => "error",
            Fault::Timeout => "timeout",
            Fault::Interrupted => "interrupted",
            Fault::Violation => "violation",
        }
    }

    pub fn named(outcome: &str) -> Option<Fault> {
        Self::ALL.into_iter().find(|fault| fault.name() == outcome)
    }
}
