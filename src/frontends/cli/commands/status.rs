use super::*;

/// Show where a run stands, and what to do next
#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// The run, by default the latest
    id: Option<String>,
}

impl Args {
    pub(super) fn run(self, session: &Session) -> Result<Exit, Failure> {
        let viewer = RunViewer::of(session, self.id.as_deref())?;
        let summary = viewer.summary()?;
        session.print(
            &summary,
            view::report(&summary, &session.program, true, console::colors_enabled()),
        );
        Ok(Exit::Success)
    }
}
