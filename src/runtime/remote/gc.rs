//! Removing a remote run that has ended.

use super::Errand;
use super::manifest::Manifest;
use super::mirror::refresh_from;
use super::temporal::ask;
use crate::host::archive::Archive;
use crate::runtime::Result;
use crate::runtime::executor::{Location, Workspaces};
use crate::runtime::store::{Run, Status, StoreError};

/// From the git remote. The caller holds the lock of the mirror, and removes that.
pub(in crate::runtime) fn collect(
    archive: &Archive,
    run: &Run,
    discard: bool,
    dry_run: bool,
) -> Result<()> {
    let id = &run.id;
    let Some(tip) = refresh_from(archive, Some(id))? else { return Ok(()) };
    let (manifest, setup) = (Manifest::read(archive, &tip)?, run.setup()?);
    let refuse = |rescue: &str| {
        let reason = format!("{rescue}, and `wf gc {id} --discard` throws it away");
        Err(StoreError::Refused(reason).into())
    };
    if manifest.ended.is_none() {
        return Err(StoreError::Refused("a new run has taken its id".into()).into());
    }
    if let Some(reason) = manifest.why_pinned().filter(|_| !discard) {
        return refuse(&format!("{reason}\nTake what you need"));
    }
    let workspaces = Workspaces { journal: run, checkout: archive.repo.clone() };
    if let Some(work) = workspaces.work(Location::of(&setup))?.filter(|_| !discard) {
        let branch = format!("wf/{id}");
        let is_kept = |tip: &String| {
            let is_merged = archive.repo.contains("HEAD", tip).unwrap_or(false);
            Result::<_>::Ok(is_merged || archive.branch_tip(&branch)?.as_ref() == Some(tip))
        };
        let pushed = manifest.branches.get(&branch).filter(|_| manifest.is_on_branch);
        if !work.is_safe(&archive.repo)? && !pushed.map_or(Ok(false), is_kept)? {
            return refuse(&format!(
                "it has work that is not in your checkout; `wf apply {id}` brings that there"
            ));
        }
    }
    if !dry_run {
        archive.remove(id, &tip)?;
        // If it was cancelled with no worker, its workflow still waits for one.
        if let Some(remote) = setup.remote.filter(|_| manifest.ended == Some(Status::Cancelled)) {
            _ = ask(&Errand::End(remote.run));
        }
    }
    Ok(())
}
