use std::fmt;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::Spending;
use super::tally::dollars;

const DEFAULT_OUTAGES: u32 = 6;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Measure {
    Cost,
    Calls,
    Time,
    Outages,
}

/// A new value for one cap. `None` lifts it.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Cap {
    Cost(Option<f64>),
    Calls(Option<u64>),
    Time(Option<Duration>),
    Outages(u32),
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Caps {
    pub cost_usd: Option<f64>,
    pub calls: Option<u64>,
    pub seconds: Option<f64>,
    /// How often one step tries an agent again after an outage.
    pub outages: u32,
}

/// A cap that allows no further call.
pub(crate) struct CapReached {
    pub reason: String,
    /// Lets the run spend as much again.
    pub flag: String,
}

impl Measure {
    pub const ALL: [Self; 4] = [Self::Cost, Self::Calls, Self::Time, Self::Outages];

    /// Of the setting, and of the flag.
    pub fn name(self) -> &'static str {
        match self {
            Self::Cost => "max-cost",
            Self::Calls => "max-calls",
            Self::Time => "max-time",
            Self::Outages => "max-outages",
        }
    }

    pub fn read(self, text: &str) -> Result<Cap, String> {
        let text = text.trim();
        let (cap, form) = match self {
            Self::Cost => {
                let amount = text.strip_prefix('$').unwrap_or(text).parse().ok();
                let amount = amount.filter(|amount: &f64| amount.is_finite() && *amount >= 0.0);
                (or_none(text, amount).map(Cap::Cost), "US dollars such as `2.50`, or `none`")
            }
            Self::Calls => {
                (or_none(text, text.parse().ok()).map(Cap::Calls), "a whole number, or `none`")
            }
            Self::Time => (
                or_none(text, humantime::parse_duration(text).ok()).map(Cap::Time),
                "a time such as `8h` or `90m`, or `none`",
            ),
            Self::Outages => (text.parse().ok().map(Cap::Outages), "a whole number"),
        };
        cap.ok_or_else(|| format!("`{}` takes {form}", self.name()))
    }
}

fn or_none<T>(text: &str, value: Option<T>) -> Option<Option<T>> {
    if text == "none" { Some(None) } else { value.map(Some) }
}

impl Default for Caps {
    fn default() -> Self {
        Self { cost_usd: None, calls: None, seconds: None, outages: DEFAULT_OUTAGES }
    }
}

impl Caps {
    pub fn with(mut self, changes: &[Cap]) -> Self {
        for change in changes {
            match *change {
                Cap::Cost(most) => self.cost_usd = most,
                Cap::Calls(most) => self.calls = most,
                Cap::Time(most) => self.seconds = most.map(|time| time.as_secs_f64()),
                Cap::Outages(most) => self.outages = most,
            }
        }
        self
    }

    pub fn reached(&self, spending: &Spending, worked_seconds: f64) -> Vec<CapReached> {
        let (cost, calls) = (spending.total.known_cost_usd, spending.total.calls);
        let more_calls = format!("--max-calls {}", (calls * 2).max(10));
        let mut reached = Vec::new();
        let mut add = |reason: String, flag: String| reached.push(CapReached { reason, flag });
        if let Some(most) = self.cost_usd.filter(|most| cost >= *most) {
            let flag = format!("--max-cost {}", (cost * 2.0).ceil().max(1.0));
            add(format!("It has spent {}, and its cap is {}.", dollars(cost), dollars(most)), flag);
        }
        if self.calls.is_some_and(|most| calls >= most) {
            add(format!("It has reached its cap on agent calls, with {calls}."), more_calls);
        } else if spending.has_unpriced_answer
            && matches!((self.cost_usd, self.calls, self.seconds), (Some(_), None, None))
        {
            let reason = "A call has ended at an unknown cost, so the cap on cost cannot hold the run. \
                          Add a cap on calls or on time. For later runs, the setting `price` turns tokens into a cost.";
            add(reason.into(), more_calls);
        }
        if let Some(most) = self.seconds.filter(|most| worked_seconds >= *most) {
            let (worked, most) = (time(worked_seconds), time(most));
            let flag = format!("--max-time {}m", (worked_seconds / 30.0).ceil().max(1.0));
            add(format!("It has worked for {worked}, and its cap is {most}."), flag);
        }
        reached
    }
}

fn time(seconds: f64) -> humantime::FormattedDuration {
    humantime::format_duration(Duration::from_secs(seconds.ceil() as u64))
}

/// Those that are set, which may be none.
impl fmt::Display for Caps {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let set = [
            self.cost_usd.map(|most| format!("cost {}", dollars(most))),
            self.calls.map(|most| format!("calls {most}")),
            self.seconds.map(|most| format!("time {}", time(most))),
        ];
        f.write_str(&set.into_iter().flatten().collect::<Vec<_>>().join(", "))
    }
}
