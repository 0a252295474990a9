use super::*;
use crate::runtime::{Request, Resume};

/// Go on with an interrupted run
#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// The run, by default the latest
    id: Option<String>,
    /// Use the workflow's files as they are now, not as they were when the run began
    #[arg(long)]
    reload: bool,
    #[command(flatten)]
    agents: Agents,
    #[command(flatten)]
    caps: CapFlags,
    #[command(flatten)]
    confinement: Confinement,
    #[command(flatten)]
    background: Detach,
}

impl Args {
    pub(super) fn run(self, session: &Session) -> Result<Exit> {
        let resume = Resume {
            id: self.id,
            reload: self.reload,
            agents: self.agents.choices(),
            caps: self.caps.choices(),
            is_unconfined: self.confinement.unconfined,
        };
        session.carry_out(Request::Resume(resume), self.background.detach)
    }
}
