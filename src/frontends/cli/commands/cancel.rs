use crate::frontends::cli::view::{TerminalProgress, colour_on_stderr, print_json, report, say};
use crate::frontends::cli::{Exit, Failure, Session};
use crate::runtime::Request;

/// Stop a run for good, and keep its work for `wf apply`
#[derive(Debug, clap::Args)]
pub(in crate::frontends::cli) struct Args {
    /// The run, by default the latest
    id: Option<String>,
}

impl Args {
    pub fn run(self, session: &Session) -> Result<Exit, Failure> {
        let summary =
            Request::Cancel { id: self.id }.carry_out(session, &TerminalProgress::new())?.summary;
        say(report(&summary, &session.program, true, colour_on_stderr()));
        if session.json {
            print_json(&summary);
        }
        Ok(Exit::Success)
    }
}
