use crate::frontends::cli::view::{print, print_json, report};
use crate::frontends::cli::viewer::RunViewer;
use crate::frontends::cli::{Exit, Failure, Session};

/// Show where a run stands, and what to do next
#[derive(Debug, clap::Args)]
pub(in crate::frontends::cli) struct Args {
    /// The run, by default the latest
    id: Option<String>,
}

impl Args {
    pub fn run(self, session: &Session) -> Result<Exit, Failure> {
        let onlooker = RunViewer::of(session, self.id.as_deref())?;
        let summary = onlooker.summary()?;
        if session.json {
            print_json(&summary);
        } else {
            print(report(&summary, &session.program, true, console::colors_enabled()));
        }
        Ok(Exit::Success)
    }
}
