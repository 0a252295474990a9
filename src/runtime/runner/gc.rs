//! Removing a run that is of no more use.

use std::time::SystemTime;

use super::migration::saved_checkout_files;
use super::{Result, RunError};
use crate::host::delivery::SavedWork;
use crate::host::git::{GitError, Repo};
use crate::host::workspace::Workspace;
use crate::runtime::executor::{Location, Workspaces};
use crate::runtime::lock::Lock;
use crate::runtime::store::{Store, StoreError};
use crate::runtime::{Project, remote};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum GcSelection {
    /// If it has ended or is damaged. Otherwise that is an error.
    Named {
        discard: bool,
    },
    EndedBefore(SystemTime),
}

/// Says whether the run was removed, or in a dry run would be.
pub(crate) fn collect(repo: &Repo, id: &str, which: GcSelection, dry_run: bool) -> Result<bool> {
    let store = Store::new(repo.common_dir());
    let dir = store.folder(id)?;
    let refuse = |reason: String| Err(StoreError::Refused(reason).into());
    let run = store.open(Some(id)).and_then(|run| Ok((run.summary()?, run)));
    let run = match (run, which) {
        (Ok((summary, run)), GcSelection::EndedBefore(limit)) => {
            let is_old = humantime::parse_rfc3339(&summary.updated).is_ok_and(|time| time <= limit);
            if !(is_old && summary.run_status.status.is_final()) {
                return Ok(false);
            }
            Some(run)
        }
        (Ok((summary, run)), _) if summary.run_status.status.is_final() => Some(run),
        (Ok((summary, _)), _) => {
            let status = summary.run_status.status;
            return refuse(format!("it is {status}; end it first with `wf cancel {id}`"));
        }
        (Err(error), GcSelection::Named { .. }) if error.is_damage() => None,
        (Err(error), _) => return Err(error.into()),
    };
    let path = dir.join("lock");
    let lock = Lock::try_take(&path).map_err(|cause| GitError::Io { path, cause })?;
    let _lock = lock.ok_or_else(|| RunError::Busy(id.to_owned()))?;
    let discard = which == GcSelection::Named { discard: true };
    if store.is_mirror(id) {
        if let Some(run) = &run {
            remote::collect(&Project::at(repo.root())?.archive()?, run, discard, dry_run)?;
        }
        return Ok(dry_run || store.remove(id).map(|()| true)?);
    }
    let work = SavedWork::load(&Location::Own.work_folder(&dir))?;
    let setup = run.as_ref().map(|run| run.setup()).transpose()?;
    let root = work.as_ref().map(|work| work.workspace.clone());
    let root = root.or_else(|| setup.as_ref()?.workspace.clone());
    let is_only_copy = match (&run, &setup, work) {
        (_, _, None) => false,
        (Some(run), Some(setup), Some(stored)) => {
            let workspaces = Workspaces::of(run, setup)
                .unwrap_or_else(|_| Workspaces { journal: run, checkout: repo.clone() });
            // The person may have worked there since the run ended.
            let saved = if discard { None } else { workspaces.save(Location::Own, setup)? };
            let work = saved.as_ref().map_or(&stored, |(work, _)| work);
            let is_safe = work.is_safe(&workspaces.checkout)?;
            if let Some((_, workspace)) = saved.as_ref().filter(|_| is_safe && !dry_run) {
                workspaces.rescue_refs(workspace)?;
            }
            !is_safe
        }
        (_, _, Some(work)) => work.workspace.exists() || !work.is_empty(repo)?,
    };
    let only_copy = root.clone().filter(|_| is_only_copy);
    let only_copy = only_copy.or(saved_checkout_files(&dir).filter(|_| run.is_none()));
    if let Some(place) = only_copy.filter(|_| !discard) {
        let place = place.display();
        let rescue = if run.is_some() {
            format!("it has work that is not in your checkout; `wf apply {id}` brings that there")
        } else {
            format!("{place} may hold the only copy of some work; take what you need")
        };
        return refuse(format!("{rescue}, and `wf gc {id} --discard` throws it away"));
    }
    if let Some(kept) = repo.kept_refs(id)?.first().filter(|_| !discard) {
        return refuse(format!(
            "{kept} has work that is on no branch; take what you need, and `wf gc {id} --discard` throws it away"
        ));
    }
    if !dry_run {
        // A copy of a clone names the original's workspace.
        let workspace = root.as_ref().and_then(|root| Workspace::open(root, repo));
        let owner = workspace.map(|workspace| workspace.owner()).transpose()?;
        if owner.is_none_or(|owner| owner.run == dir || !owner.run.exists()) {
            root.iter().try_for_each(|root| Workspace::remove(root))?;
        }
        // The refs go first, since nothing would lead to them once the run is gone.
        repo.forget(id)?;
        store.remove(id)?;
    }
    Ok(true)
}
