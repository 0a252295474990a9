//! What the person says that tokens cost, for calls that report no cost.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::shared::Usage;

/// By agent, as it is typed, or by the start of that.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Prices(pub BTreeMap<String, Price>);

/// US dollars for a million tokens.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Price {
    pub input: f64,
    pub output: f64,
}

impl Prices {
    /// A cost that the agent gave stays. The longest name that fits counts.
    pub fn fill_in(&self, agent: &str, usage: Usage) -> Usage {
        let fits = |name: &str| {
            agent
                .strip_prefix(name)
                .is_some_and(|rest| rest.is_empty() || rest.starts_with([':', ' ']))
        };
        let cost = self.0.iter().rfind(|(name, _)| fits(name)).map(|(_, price)| {
            (usage.input_tokens as f64 * price.input + usage.output_tokens as f64 * price.output)
                / 1e6
        });
        Usage { cost_usd: usage.cost_usd.or(cost), ..usage }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_closest_name_gives_the_price() {
        let price = |input| Price { input, output: 10.0 };
        let prices =
            Prices([("codex".into(), price(1.0)), ("codex:big".into(), price(2.0))].into());
        let usage = Usage { input_tokens: 1_000_000, output_tokens: 100_000, cost_usd: None };
        let agents = ["codex", "codex:bigger", "codex:big --flag", "claude"];
        let costs = agents.map(|agent| prices.fill_in(agent, usage).cost_usd);
        assert_eq!(costs, [Some(2.0), Some(2.0), Some(3.0), None]);
        let told = Usage { cost_usd: Some(0.5), ..usage };
        assert_eq!(prices.fill_in("codex", told), told);
    }
}
