use crate::frontends::cli::background::Detach;
use crate::frontends::cli::caps::CapFlags;
use crate::frontends::cli::options::{Agents, Confinement};
use crate::frontends::cli::viewer::person_only;
use crate::frontends::cli::{Exit, Failure, Session};
use crate::runtime::runner::Resume;

/// Go on with an interrupted run
#[derive(Debug, clap::Args)]
pub(in crate::frontends::cli) struct Args {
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
    pub background: Detach,
}

impl Args {
    pub fn run(self, session: &Session) -> Result<Exit, Failure> {
        if self.reload {
            person_only("change a run's workflow")?;
        }
        if self.caps.keys().next().is_some() {
            person_only("change a run's caps")?;
        }
        if self.confinement.unconfined {
            person_only("lift a run's confinement")?;
        }
        let how = Resume {
            is_unconfined: self.confinement.unconfined,
            settings: None,
            answer: None,
            reload: self.reload,
            caps: self.caps.read()?,
            agents: self.agents.bindings(&session.cwd)?,
        };
        session.resume(&session.open_run(self.id.as_deref())?, how)
    }
}
