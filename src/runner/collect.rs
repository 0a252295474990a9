//! Removing a run that is of no more use.

use std::time::SystemTime;

use super::recovery::put_aside;
use super::{Result, RunError};
use crate::git::Repo;
use crate::store::{Lock, Store, StoreError};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Collect {
    /// If it has ended or is damaged. Otherwise that is an error.
    Named,
    EndedBefore(SystemTime),
}

/// Says whether the run was removed, or in a dry run would be.
pub(crate) fn collect(repo: &Repo, id: &str, which: Collect, dry_run: bool) -> Result<bool> {
    let store = Store::new(repo.common_dir());
    let dir = store.folder(id)?;
    let refuse = |reason: String| Err(StoreError::Refused(reason).into());
    match (store.open(Some(id)).and_then(|run| run.summary()), which) {
        (Ok(run), Collect::EndedBefore(limit)) => {
            let is_old = humantime::parse_rfc3339(&run.updated).is_ok_and(|time| time <= limit);
            if !(is_old && run.standing.status.is_final()) {
                return Ok(false);
            }
        }
        (Ok(run), Collect::Named) if run.standing.status.is_final() => {}
        (Ok(run), Collect::Named) => {
            let status = run.standing.status;
            return refuse(format!("it is {status}; end it first with `wf cancel {id}`"));
        }
        (Err(error), Collect::Named) if error.is_damage() => {
            if let Some(aside) = put_aside(&dir) {
                return refuse(format!(
                    "it was stopped in a step, and {} may hold or name the only copy of some of your files; take what you need, and delete that folder",
                    aside.display()
                ));
            }
        }
        (Err(error), _) => return Err(error.into()),
    }
    let _lock = Lock::try_take(&dir.join("lock"))?.ok_or_else(|| RunError::Busy(id.to_owned()))?;
    if !dry_run {
        // The refs go first, since nothing would lead to them once the run is gone.
        repo.forget(id)?;
        store.remove(id)?;
    }
    Ok(true)
}
