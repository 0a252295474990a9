//! The Temporal side of `wf`, which starts this program.

mod activities;
mod codec;
mod connection;
mod errand;
mod offers;
mod sessions;
mod slots;
mod worker;
mod workflow;

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use temporalio_client::{UntypedWorkflow, WorkflowHistory};
use temporalio_sdk::workflow_replayer::{WorkflowReplayer, WorkflowReplayerOptions};
use wf::remote::{RELEASE, Worker};

type Error = Box<dyn std::error::Error + Send + Sync>;
type Result<T, E = Error> = std::result::Result<T, E>;

/// Connects wf to Temporal. Use it through `wf worker` and `wf run --remote`.
#[derive(Parser)]
#[command(version)]
struct Cli {
    /// That of the `wf` that has started this.
    #[arg(long, hide = true)]
    release: Option<String>,
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    #[command(hide = true)]
    Worker {
        #[arg(long)]
        slots: usize,
        #[arg(long)]
        wf: PathBuf,
    },
    #[command(hide = true)]
    Errand,
    /// Print the latest history of a run's Temporal workflow, as JSON for `replay`
    History {
        /// As `temporal workflow list` shows it
        workflow_id: String,
    },
    /// Check that a run's history follows from its workflow; start this in a clone
    Replay {
        /// A file that `history` has printed
        history: PathBuf,
    },
}

#[tokio::main]
async fn main() -> ExitCode {
    let Cli { release, command } = Cli::parse();
    // `wf` labels an errand's error itself.
    let (label, code) = match command {
        Command::Errand => ("", 2),
        Command::Worker { .. } => ("error: ", 2),
        Command::History { .. } | Command::Replay { .. } => ("error: ", 1),
    };
    let done = match (release.filter(|it| it != RELEASE), command) {
        (Some(theirs), _) => Err(format!(
            "this is {theirs}, but the wf-temporal on PATH is of another version, {RELEASE}; \
             install the same version of both"
        )
        .into()),
        (None, Command::Worker { slots, wf }) => worker::serve(slots, wf).await,
        (None, Command::Errand) => errand::run().await,
        (None, Command::History { workflow_id }) => history(workflow_id).await,
        (None, Command::Replay { history }) => replay(history).await,
    };
    let Err(error) = done else { return ExitCode::SUCCESS };
    eprintln!("{label}{error}");
    code.into()
}

async fn history(workflow_id: String) -> Result<()> {
    let client = connection::connect(connection::options()?).await?;
    let history = client
        .get_workflow_handle::<UntypedWorkflow>(workflow_id)
        .fetch_history(Default::default());
    Ok(std::io::stdout().write_all(&history.to_json().await?)?)
}

async fn replay(file: PathBuf) -> Result<()> {
    let json =
        std::fs::read(&file).map_err(|it| format!("cannot read {}: {it}", file.display()))?;
    let options = WorkflowReplayerOptions::new()
        .data_converter(codec::converter(Worker::here()?.into()))
        .register_workflow::<workflow::Run>()?;
    let history = WorkflowHistory::from_json(&json)?;
    let replayed = WorkflowReplayer::new(options.build())?.replay_workflow(history).await;
    replayed.map_err(|error| connection::causes(&error))?;
    println!("The history replays.");
    Ok(())
}
