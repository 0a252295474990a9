//! Options that several commands share.

use crate::engine::spending::Measure;
use crate::runtime::settings::Key;
use crate::runtime::{AgentChoices, CapChoices};

#[derive(Debug, clap::Args)]
pub(super) struct Agents {
    /// The agent for every role: claude, codex, opencode or gemini as NAME[:MODEL] [FLAG…], acp:PROGRAM ARG…, cmd:PROGRAM ARG… or replay:FILE
    #[arg(long, value_name = "AGENT")]
    agent: Option<String>,
    /// The agent for one role; repeat it for more
    #[arg(long, value_name = "ROLE=AGENT", value_parser = pair)]
    role: Vec<(String, String)>,
    /// The agent for the roles of one tier; repeat it for more
    #[arg(long, value_name = "TIER=AGENT", value_parser = pair)]
    tier: Vec<(String, String)>,
    /// Who takes a role over on a usage limit or an outage; repeat it for more
    #[arg(long, value_name = "ROLE=AGENT", value_parser = pair)]
    fallback: Vec<(String, String)>,
}

#[derive(Debug, clap::Args)]
pub(super) struct Settings {
    /// Give a value: text as it is, lists and records as JSON; repeat it for more
    #[arg(long, value_name = "NAME=VALUE", value_parser = pair)]
    pub set: Vec<(String, String)>,
}

#[derive(Debug, clap::Args)]
pub(super) struct Confinement {
    /// Let agents and commands run with all your rights, from now on in this run
    #[arg(long)]
    pub unconfined: bool,
}

#[derive(Debug, clap::Args)]
pub(super) struct CapFlags {
    /// Call no more agents once the run has spent this many US dollars, or `none`
    #[arg(long, value_name = "USD")]
    max_cost: Option<String>,
    /// The most agent calls of the whole run, or `none`
    #[arg(long, value_name = "N")]
    max_calls: Option<String>,
    /// Call no more agents once the run has worked this long, such as `8h`, or `none`
    #[arg(long, value_name = "TIME")]
    max_time: Option<String>,
    /// How often a step tries an agent again after an outage, by default 6
    #[arg(long, value_name = "N")]
    max_outages: Option<String>,
}

#[derive(Debug, clap::Args)]
pub(super) struct Detach {
    /// Return once the run is under way, and leave it working in the background
    #[arg(long)]
    pub detach: bool,
}

pub(super) fn pair(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) =
        text.split_once('=').ok_or("there is no `=` between the name and the value")?;
    Ok((name.to_owned(), value.to_owned()))
}

impl Agents {
    pub fn choices(&self) -> AgentChoices {
        let (roles, tiers, fallbacks) =
            (self.role.clone(), self.tier.clone(), self.fallback.clone());
        AgentChoices { all: self.agent.clone(), roles, tiers, fallbacks }
    }
}

impl CapFlags {
    pub fn choices(self) -> CapChoices {
        let texts = [self.max_cost, self.max_calls, self.max_time, self.max_outages];
        let given = Measure::ALL.into_iter().zip(texts);
        CapChoices(given.filter_map(|(measure, text)| Some((measure, text?))).collect())
    }
}

impl Settings {
    pub fn given(&self) -> impl Iterator<Item = (Key, &str)> {
        self.set.iter().map(|(name, value)| (Key::Input(name.clone()), value.as_str()))
    }
}
