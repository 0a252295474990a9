use crate::cli::options::{Agents, Settings};
use crate::cli::view::{plain, print, print_json};
use crate::cli::{Exit, Failure, Session};
use crate::runner::Launch;
use crate::scenario::DryRun;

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
    /// Show the inputs, the agents and the first prompts, and change nothing
    #[arg(long)]
    dry_run: bool,
}

impl Args {
    pub fn run(self, session: &Session) -> Result<Exit, Failure> {
        let workflow = session.workflow(&self.file)?;
        let (inputs, agents) =
            (self.settings.inputs(&workflow)?, self.agents.bindings(&session.cwd)?);
        let launch = Launch {
            workflow,
            started_in: session.cwd.clone(),
            repo: session.repo()?,
            inputs,
            agents,
            id: self.id,
        };
        if !self.dry_run {
            return session.start(launch);
        }
        let dry_run = DryRun::of(launch)?;
        if session.json {
            print_json(&dry_run);
        } else {
            print(plain(&dry_run.to_string()));
        }
        Ok(if dry_run.fails { Exit::Failure } else { Exit::Success })
    }
}
