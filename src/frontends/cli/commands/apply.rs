use super::*;
use crate::host::delivery::Delivery;
use crate::host::workspace::Workspace;
use crate::runtime::runner;

/// Merge a stopped run's work into your checkout
///
/// Its commits go on top of your branch, and its uncommitted changes stay uncommitted. If they clash
/// with yours, nothing is changed, and the exit code is 1.
#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// The run, by default the latest
    id: Option<String>,
    /// On a clash, write the work with conflict markers, for you to resolve and commit
    #[arg(long)]
    markers: bool,
}

impl Args {
    pub(super) fn run(self, session: &Session) -> Result<Exit> {
        person_only("apply a run's work")?;
        let run = session.open_run(self.id.as_deref())?;
        let here = Some(session.repo()?).filter(|repo| Workspace::store_of(repo.root()).is_none());
        let applied = runner::apply(&run, here, self.markers)?;
        let message = applied.describe(&run.id, &session.program);
        let (outcome, files) = match &applied.delivery {
            None => ("nothing", &[][..]),
            Some(Delivery::Done) => ("applied", &[][..]),
            Some(Delivery::Marked(files)) => ("marked", &files[..]),
            Some(Delivery::Clash(files)) => ("clash", &files[..]),
            Some(Delivery::Blocked(_)) => ("blocked", &[][..]),
        };
        say(plain(&message));
        let report =
            json!({ "id": run.id, "outcome": outcome, "message": message, "files": files });
        session.print_if_json(&report);
        Ok(Exit::failing_if(!applied.is_delivered()))
    }
}
