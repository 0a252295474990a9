//! One run at a time in a work tree.

use std::fs;

use super::recovery::put_tree_back;
use super::{Progress, Result, RunError};
use crate::git::Repo;
use crate::machine::Event;
use crate::store::{Lock, Store};

/// Takes the work tree for the run `id`. If its last holder was killed, what that run had put aside
/// comes back first, so that this one starts from the person's real files.
pub(super) fn take(repo: &Repo, id: &str, progress: &dyn Progress) -> Result<Lock> {
    let path = repo.git_dir().join("wf-work-tree.lock");
    let lock = Lock::try_take(&path)?;
    let holder = fs::read_to_string(&path).unwrap_or_default();
    let lock = lock
        .ok_or_else(|| RunError::TreeBusy { run: holder.clone(), tree: repo.root().to_owned() })?;
    if let Ok(earlier) = Store::new(repo.common_dir()).open(Some(&holder))
        && let Ok(setup) = earlier.setup()
        && let Some(message) = put_tree_back(&earlier, &setup, repo)?
    {
        progress.event(&Event::Note { message });
    }
    fs::write(&path, id).map_err(RunError::System)?;
    Ok(lock)
}
