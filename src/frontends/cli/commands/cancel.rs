use super::*;
use crate::runtime::Request;

/// Stop a run for good, and keep its work for `wf apply`
#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// The run, by default the latest
    id: Option<String>,
}

impl Args {
    pub(super) fn run(self, session: &Session) -> Result<Exit> {
        let summary =
            Request::Cancel { id: self.id }.carry_out(session, &TerminalProgress::new())?.summary;
        say(view::report(&summary, &session.program, &[], colour_on_stderr()));
        session.print_if_json(&summary);
        Ok(Exit::Success)
    }
}
