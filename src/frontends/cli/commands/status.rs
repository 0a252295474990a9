use super::*;

/// Show where a run stands, and what to do next
#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// The run, by default the latest
    id: Option<String>,
}

impl Args {
    pub(super) fn run(self, session: &Session) -> Result<Exit> {
        let summary = RunViewer::of(session, self.id.as_deref())?.summary()?;
        let text = view::report(&summary, &session.program, &[], console::colors_enabled());
        session.print(&summary, text);
        Ok(Exit::Success)
    }
}
