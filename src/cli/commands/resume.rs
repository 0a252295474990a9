use crate::cli::background::Detach;
use crate::cli::onlooker::person_only;
use crate::cli::options::Agents;
use crate::cli::{Exit, Failure, Session};
use crate::runner::Resume;

/// Go on with an interrupted run
#[derive(Debug, clap::Args)]
pub(in crate::cli) struct Args {
    /// The run, by default the latest
    id: Option<String>,
    /// Use the workflow's files as they are now, not as they were when the run began
    #[arg(long)]
    reload: bool,
    #[command(flatten)]
    agents: Agents,
    #[command(flatten)]
    pub background: Detach,
}

impl Args {
    pub fn run(self, session: &Session) -> Result<Exit, Failure> {
        if self.reload {
            person_only("change a run's workflow")?;
        }
        let how = Resume {
            answer: None,
            reload: self.reload,
            agents: self.agents.bindings(&session.cwd)?,
        };
        session.resume(&session.open_run(self.id.as_deref())?, how)
    }
}
