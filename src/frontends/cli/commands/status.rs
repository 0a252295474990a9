use super::*;
use crate::runtime::remote;

/// Show where a run stands, and what to do next
#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// The run, by default the latest
    id: Option<String>,
}

impl Args {
    pub(super) fn run(self, session: &Session) -> Result<Exit> {
        let viewer = RunViewer::of(session, self.id.as_deref())?;
        let summary = viewer.summary()?;
        let text = view::report(&summary, &session.program, &[], console::colors_enabled());
        session.print(&summary, text);
        remote::trouble(&viewer.run)?.iter().for_each(|it| say(format!("\n{}", plain(it))));
        Ok(Exit::Success)
    }
}
