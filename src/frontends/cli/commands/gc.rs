use std::time::{Duration, SystemTime};

use super::*;
use crate::runtime::runner::{GcSelection, collect};
use crate::runtime::store::Store;

const EXAMPLES: &str = "Examples:
  wf gc --dry-run
  wf gc --older-than 7d
  wf gc fix-3f9c21";

/// Remove old runs that have ended, with their workspaces and git refs
///
/// A run that is working, waiting or interrupted stays, and so does every worktree and branch.
/// So does a run that has the only copy of some work. A damaged run is removed only when it is named.
#[derive(Debug, clap::Args)]
#[command(after_long_help = EXAMPLES)]
pub(crate) struct Args {
    /// Remove these runs, whatever their age
    ids: Vec<String>,
    /// Remove the runs that ended at least this long ago
    #[arg(long, value_name = "AGE", default_value = "30d", conflicts_with = "ids")]
    #[arg(value_parser = humantime::parse_duration)]
    older_than: Duration,
    /// Remove the named runs even if they have work that was never applied
    #[arg(long, requires = "ids")]
    discard: bool,
    /// Say what would be removed, and change nothing
    #[arg(long)]
    dry_run: bool,
}

impl Args {
    pub(super) fn run(mut self, session: &Session) -> Result<Exit> {
        person_only("remove runs")?;
        let (repo, store) = (session.repo()?, Store::new(session.repo()?.common_dir()));
        session.refresh(None, &TerminalProgress::plain());
        self.ids.sort();
        self.ids.dedup();
        self.ids.iter().try_for_each(|id| store.folder(id).map(drop))?;
        let named = !self.ids.is_empty();
        let before = SystemTime::now().checked_sub(self.older_than);
        let which = match named {
            true => GcSelection::Named { discard: self.discard },
            false => GcSelection::EndedBefore(before.unwrap_or(SystemTime::UNIX_EPOCH)),
        };
        let (mut removed, mut kept) = (Vec::new(), Vec::new());
        for id in if named { self.ids } else { store.ids()? } {
            match collect(&repo, &id, which, self.dry_run) {
                Ok(true) => removed.push(id),
                Ok(false) => {}
                Err(reason) => {
                    say(format!("The run `{id}` stays: {reason}"));
                    kept.push(json!({ "id": id, "reason": reason.to_string() }));
                }
            }
        }
        if session.json {
            print_json(&json!({ "removed": removed, "kept": kept, "dry_run": self.dry_run }));
        } else if removed.is_empty() {
            say("There is no run to remove.");
        } else {
            let verb = if self.dry_run { "Would remove" } else { "Removed" };
            removed.iter().for_each(|id| print(format!("{verb} {id}")));
        }
        Ok(Exit::failing_if(named && !kept.is_empty()))
    }
}
