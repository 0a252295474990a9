use super::*;
use crate::host::delivery::Delivery;
use crate::host::workspace::Workspace;
use crate::runtime::runner::{self, Applied};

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
        let (id, program) = (&run.id, &session.program);
        let listed =
            |files: &[String]| files.iter().map(|file| format!("\n- {file}")).collect::<String>();
        let here = Some(session.repo()?).filter(|repo| Workspace::store_of(repo.root()).is_none());
        let Applied { delivery, rescue } = runner::apply(&run, here, self.markers)?;
        let (outcome, mut message, files) = match delivery {
            None => {
                ("nothing", format!("The run `{id}` has no work that your checkout lacks."), vec![])
            }
            Some(Delivery::Done) => {
                ("applied", format!("The work of `{id}` is in your checkout."), vec![])
            }
            Some(Delivery::Marked(files)) => {
                let message = format!(
                    "The work of `{id}` is in your checkout, but these files clash:{}\n\nResolve them, with your side first between the markers. \
                     The run keeps its copy of the work until:\n  {program} gc {id} --discard",
                    listed(&files)
                );
                ("marked", message, files)
            }
            Some(Delivery::Clash(files)) => {
                let message = format!(
                    "Nothing was changed, since the work of `{id}` clashes with yours in:{}\n\nTo get it with conflict markers:\n  {program} apply {id} --markers",
                    listed(&files)
                );
                ("clash", message, files)
            }
            Some(Delivery::Blocked(reason)) => {
                ("blocked", format!("Nothing was changed: {reason}"), vec![])
            }
        };
        message.extend(rescue.map(|rescue| format!("\n{rescue}")));
        say(plain(&message));
        let report = json!({ "id": id, "outcome": outcome, "message": message, "files": files });
        session.print_if_json(&report);
        Ok(Exit::failing_if(!matches!(outcome, "nothing" | "applied")))
    }
}
