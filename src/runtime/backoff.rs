//! What an agent task carries from one call to the next, and how long a failing agent is left alone.

use std::fmt;
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use crate::host::agents::{Agent, Ending};
use crate::host::secrets::SECRETS;
use crate::shared::Usage;
use crate::shared::text::one_line;

const LONGEST_BACKOFF: Duration = Duration::from_secs(30 * 60);
/// No vendor's limit lasts longer than a week, so a later reset is tried before it is believed.
const LONGEST_WAIT: Duration = Duration::from_secs(8 * 24 * 60 * 60);

/// A role's agent, or its fallback.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct BoundAgent {
    pub agent: Agent,
    pub is_fallback: bool,
}

/// An agent task that is between two calls, and so can be taken up again as it is.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Pause {
    pub calls: u32,
    /// Whether those calls have left changes.
    pub changed: bool,
    /// Of the role's agent, then of its fallback.
    pub outages: [u32; 2],
    /// The last call's agent and conversation, if there is work in it to go on with.
    pub conversation: Option<(String, String)>,
    pub wait: Option<Wait>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Wait {
    pub role: String,
    pub until: String,
    pub reason: String,
}

/// Why an agent is not to be called for now.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Cooldown {
    pub until: SystemTime,
    pub reason: String,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct CallEnd {
    pub role: String,
    pub agent: String,
    pub session: String,
    pub usage: Option<Usage>,
    /// Unless it was turned away before it did anything.
    pub may_have_cost: bool,
    pub cooldown: Option<Cooldown>,
}

impl Pause {
    /// How long to leave an agent alone, if this ending is no fault of the step's. Counts an outage.
    pub fn cooldown_after(&mut self, ending: &Ending, bound: &BoundAgent) -> Option<Cooldown> {
        let now = SystemTime::now();
        let backoff =
            |tries: u32| now + Duration::from_secs(4u64.saturating_pow(tries)).min(LONGEST_BACKOFF);
        let outages = &mut self.outages[usize::from(bound.is_fallback)];
        let (until, what, reason) = match ending {
            Ending::UsageLimit { reset, reason } => {
                let reset = reset.filter(|reset| *reset > now);
                let reset = reset.map(|reset| reset.clamp(backoff(0), now + LONGEST_WAIT));
                (reset.unwrap_or(backoff(self.calls)), "is at its usage limit", reason)
            }
            Ending::Outage(reason) => {
                *outages += 1;
                (backoff(*outages - 1), "has an outage", reason)
            }
            _ => return None,
        };
        let reason = one_line(&SECRETS.mask(reason), 300);
        Some(Cooldown { until, reason: format!("{} {what}: {reason}", bound.agent) })
    }
}

impl fmt::Display for Wait {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let left = humantime::parse_rfc3339(&self.until).ok();
        let left = left.and_then(|until| until.duration_since(SystemTime::now()).ok());
        let left = Duration::from_secs(left.map_or(0, |left| left.as_secs() + 1));
        let (Self { role, until, reason }, left) = (self, humantime::format_duration(left));
        write!(f, "`{role}` waits until {until}, which is in {left}. {reason}")
    }
}
