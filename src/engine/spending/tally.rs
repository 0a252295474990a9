//! Running totals, which grow with the spec and not with the run.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::shared::Usage;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Spending {
    #[serde(flatten)]
    pub total: Tally,
    pub roles: BTreeMap<String, Tally>,
    /// By state, then by role.
    pub steps: BTreeMap<String, BTreeMap<String, Tally>>,
    /// Whether some call may have cost something, and has not said what.
    pub has_unpriced_answer: bool,
}

/// A call is unknown from its start until it reports, so one that is killed stays unknown.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Tally {
    pub calls: u64,
    pub input_tokens: u64,
    pub output_tokens: u64,
    pub calls_of_unknown_tokens: u64,
    /// Only while every call's cost is known.
    pub cost_usd: Option<f64>,
    pub known_cost_usd: f64,
    pub calls_of_unknown_cost: u64,
}

impl Spending {
    pub fn count(&mut self, state: &str, role: &str, change: impl Fn(&mut Tally)) {
        let step = self.steps.entry(state.into()).or_default().entry(role.into()).or_default();
        [&mut self.total, self.roles.entry(role.into()).or_default(), step]
            .into_iter()
            .for_each(change);
    }
}

impl Tally {
    pub fn of_call(usage: Option<Usage>) -> Self {
        let mut tally = Self::default();
        tally.add(usage);
        tally
    }

    /// Counts one more call.
    pub fn add(&mut self, usage: Option<Usage>) {
        self.begin();
        usage.into_iter().for_each(|usage| self.report(usage));
    }

    /// Whether some call has reported what it spent.
    pub fn is_known(&self) -> bool {
        self.calls_of_unknown_tokens < self.calls
    }

    /// Empty if no call's cost is known.
    pub fn cost(&self) -> String {
        let cost = dollars(self.known_cost_usd);
        match self.calls_of_unknown_cost {
            0 => cost,
            all if all == self.calls => String::new(),
            some => format!("{cost} and {some} of unknown cost"),
        }
    }

    pub fn begin(&mut self) {
        self.calls += 1;
        self.calls_of_unknown_tokens += 1;
        self.calls_of_unknown_cost += 1;
        self.cost_usd = None;
    }

    pub fn report(&mut self, usage: Usage) {
        self.input_tokens = self.input_tokens.saturating_add(usage.input_tokens);
        self.output_tokens = self.output_tokens.saturating_add(usage.output_tokens);
        self.calls_of_unknown_tokens = self.calls_of_unknown_tokens.saturating_sub(1);
        let sum = usage.cost_usd.filter(|cost| *cost >= 0.0).map(|cost| cost + self.known_cost_usd);
        // Rounded, so that ten calls of ten cents reach a cap of one dollar.
        if let Some(sum) = sum.map(|sum| (sum * 1e9).round() / 1e9).filter(|sum| sum.is_finite()) {
            self.known_cost_usd = sum;
            self.calls_of_unknown_cost = self.calls_of_unknown_cost.saturating_sub(1);
        }
        self.cost_usd = (self.calls_of_unknown_cost == 0).then_some(self.known_cost_usd);
    }
}

/// The tokens and the cost, as far as they are known.
impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let tokens = format!("{} tokens in, {} out", self.input_tokens, self.output_tokens);
        match self.calls_of_unknown_tokens {
            0 => f.write_str(&tokens),
            all if all == self.calls => return Ok(()),
            _ => write!(f, "at least {tokens}"),
        }?;
        let cost = self.cost();
        if cost.is_empty() { Ok(()) } else { write!(f, ", {cost}") }
    }
}

pub(crate) fn dollars(amount: f64) -> String {
    if amount > 0.0 && amount < 0.01 { format!("${amount:.4}") } else { format!("${amount:.2}") }
}
