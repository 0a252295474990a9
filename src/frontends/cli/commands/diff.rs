use std::sync::Arc;

use super::*;
use crate::authoring::compare::{Strictness, compare};
use crate::frontends::cli::revision;
use crate::language::check;
use crate::language::spec::{Files, Workflow, split_prefix};

/// Say in words how two workflows differ, with what got weaker first
#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// The earlier workflow: a file, a name, or REVISION:FILE. Alone, it is held against its base
    before: String,
    /// The later workflow, in the same forms
    after: Option<String>,
    /// Hold the one workflow against its version at this git revision
    #[arg(long, value_name = "REVISION", conflicts_with = "after")]
    rev: Option<String>,
    /// Exit with 1 if anything got weaker
    #[arg(long)]
    fail_if_weaker: bool,
}

impl Args {
    pub(super) fn run(self, session: &Session) -> Result<Exit> {
        let (before, after) = match (&self.after, &self.rev) {
            (Some(after), _) => (load(session, &self.before)?, load(session, after)?),
            (None, Some(rev)) => {
                let file = session.locate(&self.before)?;
                let now = check::load_unproved(&file, Files::Disk(&session.cwd))?;
                (revision::load(session, rev, &file)?, now)
            }
            (None, None) => {
                let advice = "extends nothing; name a second workflow, or a revision with --rev";
                let fork = load(session, &self.before)?;
                let base = fork.parent.clone();
                (base.ok_or_else(|| Failure::usage(format!("`{}` {advice}", self.before)))?, fork)
            }
        };
        let found = compare(&before, &after);
        let text = view::differences(&found, &after.name.value);
        session.print(&json!({ "differences": found }), text);
        let fails = self.fail_if_weaker && found.iter().any(|it| it.weight == Strictness::Weaker);
        Ok(Exit::failing_if(fails))
    }
}

/// It need not pass the proofs: how it differs may be why it does not.
fn load(session: &Session, name: &str) -> Result<Arc<Workflow>> {
    match (session.locate(name), name.split_once(':')) {
        (Ok(file), _) => Ok(check::load_unproved(&file, Files::Disk(&session.cwd))?),
        (Err(_), Some((rev, file))) if split_prefix(name).0.is_empty() => {
            revision::load(session, rev, file)
        }
        (Err(failure), _) => Err(failure),
    }
}
