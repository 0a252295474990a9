//! The service's limits, as the runs that it has started see them.

use crate::engine::spending::dollars;
use crate::runtime::Result;
use crate::runtime::settings::Limits;
use crate::runtime::store::{WatchStore, today};

const KEY: &str = "limits";

impl Limits {
    pub fn of(store: &WatchStore) -> Result<Self> {
        Ok(store.get(KEY)?.unwrap_or_default())
    }

    pub(super) fn save(&self, store: &WatchStore) -> Result<()> {
        Ok(store.put(KEY, self)?)
    }

    /// Why no agent may be called before tomorrow, as a clause.
    pub fn reached_today(&self, store: &WatchStore) -> Result<Option<String>> {
        let spent = store.spending(&today())?;
        Ok(match (self.cost_per_day, self.calls_per_day) {
            (Some(most), _) if spent.cost_usd >= most => {
                Some(format!("today's limit of {} is spent", dollars(most)))
            }
            (_, Some(most)) if spent.calls >= most => {
                Some(format!("today's limit on agent calls, which is {most}, is reached"))
            }
            (Some(_), None) if spent.is_unpriced => Some(
                "a call has ended today at an unknown cost, so `max-cost-per-day` needs \
                 `max-calls-per-day` beside it"
                    .into(),
            ),
            _ => None,
        })
    }
}
