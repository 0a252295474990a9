use super::*;
use crate::runtime::remote::become_worker;

/// Carry out remote runs in this clone, from the task queue in the settings
///
/// It needs the program wf-temporal, and finds the server by Temporal's own variables and profile
/// file. When it is stopped, its runs wait for it to start again, and then move to other workers.
#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// How many runs may work here at once
    #[arg(long, value_name = "N", default_value_t = 2)]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=1000))]
    slots: u16,
}

impl Args {
    pub(super) fn run(self, session: &Session) -> Result<Exit> {
        become_worker(session, self.slots)?;
        Ok(Exit::Success)
    }
}
