use crate::cli::options::{Agents, Settings};
use crate::cli::{Exit, Failure, Session};
use crate::runner::Launch;

/// Validate a workflow, then run it in this repository
#[derive(Debug, clap::Args)]
pub(in crate::cli) struct Args {
    /// A .kdl or .yaml file, or the name of a bundled workflow
    file: String,
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    agents: Agents,
    /// A name for the run
    #[arg(long)]
    id: Option<String>,
}

impl Args {
    pub fn run(self, session: &Session) -> Result<Exit, Failure> {
        let workflow = session.workflow(&self.file)?;
        let (inputs, agents) =
            (self.settings.inputs(&workflow)?, self.agents.bindings(&session.cwd)?);
        session.start(Launch {
            workflow,
            started_in: session.cwd.clone(),
            repo: session.repo()?,
            inputs,
            agents,
            id: self.id,
        })
    }
}
