//! What came back from an agent.

use std::time::SystemTime;

use super::{AgentError, OUTPUT_LIMIT};
use crate::host::process::{Exit, Finished, ProcessError};
use crate::shared::Usage;
use crate::shared::text::tail;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Answer {
    pub ending: Ending,
    /// Whether this conversation can be continued, also after a timeout.
    pub resumable: bool,
    /// The conversation's id, where it is not the one that was asked for.
    pub session: Option<String>,
    pub usage: Option<Usage>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Ending {
    /// `json` is raw and unchecked, and `None` if the agent gave none.
    Answered {
        text: String,
        json: Option<String>,
    },
    /// The reason never holds the agent's answer.
    Failed(String),
    TimedOut,
    /// The program printed nothing for as long as the request allows.
    Silent,
    /// The account may go on at `reset`, where the program tells that.
    UsageLimit {
        reset: Option<SystemTime>,
        reason: String,
    },
    /// The model's service is down or out of reach.
    Outage(String),
    /// Another try would end the same way. The reason has the remedy.
    Unusable(String),
}

impl Ending {
    /// The ending of a program that `wf` stopped for taking too long.
    pub(super) fn from_timeout(exit: Exit) -> Option<Self> {
        match exit {
            Exit::TimedOut => Some(Ending::TimedOut),
            Exit::Silent => Some(Ending::Silent),
            Exit::Code(_) | Exit::Signal(_) => None,
        }
    }

    /// `who` ended badly, with the end of its standard error as the explanation.
    pub(super) fn exited(who: &str, finished: &Finished) -> Self {
        match tail(&finished.stderr.text, 2000).as_str() {
            "" => Ending::Failed(format!("{who} {}", finished.exit)),
            stderr => Ending::Failed(format!("{who} {}: {stderr}", finished.exit)),
        }
    }

    pub(super) fn too_large(what: &str) -> Self {
        Ending::Failed(format!("{what} is past the limit of {} MiB", OUTPUT_LIMIT >> 20))
    }
}

impl From<ProcessError> for Ending {
    fn from(error: ProcessError) -> Self {
        if error.is_permanent() {
            Ending::Unusable(error.to_string())
        } else {
            Ending::Failed(error.to_string())
        }
    }
}

impl From<AgentError> for Ending {
    fn from(error: AgentError) -> Self {
        Ending::Unusable(error.to_string())
    }
}

impl From<Ending> for Answer {
    fn from(ending: Ending) -> Self {
        Answer { ending, resumable: false, session: None, usage: None }
    }
}
