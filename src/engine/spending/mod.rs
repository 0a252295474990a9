//! What a run has spent, and the caps that its person has put on that.

mod caps;
mod prices;
mod tally;

pub(crate) use caps::{Cap, Caps, Measure};
pub(crate) use prices::Prices;
pub(crate) use tally::{Spending, Tally, dollars};
