//! The flags that cap what a run spends.

use super::Failure;
use crate::engine::spending::{Cap, Measure};
use crate::runtime::settings::Key;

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

impl CapFlags {
    pub fn keys(&self) -> impl Iterator<Item = Key> {
        self.given().map(|(measure, _)| Key::Cap(measure))
    }

    pub fn read(&self) -> Result<Vec<Cap>, Failure> {
        self.given().map(|(measure, text)| measure.read(text).map_err(Failure::usage)).collect()
    }

    fn given(&self) -> impl Iterator<Item = (Measure, &str)> {
        let texts = [&self.max_cost, &self.max_calls, &self.max_time, &self.max_outages];
        Measure::ALL.into_iter().zip(texts).filter_map(|(it, text)| Some((it, text.as_deref()?)))
    }
}
