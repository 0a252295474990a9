//! Runs of store format 1, which worked in the checkout itself.

use std::path::{Path, PathBuf};

use super::stop::status_batch;
use crate::host::delivery::SavedWork;
use crate::host::scope::Guard;
use crate::host::workspace::Workspace;
use crate::runtime::executor::recovery::{GUARD, TEMPORARY_CHECKOUT, restored_message};
use crate::runtime::executor::{Location, Workspaces};
use crate::runtime::setup::{ActiveWorktree, Setup};
use crate::runtime::store::Run;
use crate::runtime::{Result, RunError};
use crate::shared::glob::Globs;

impl Workspaces<'_> {
    /// Gives back the files that such a run had taken out of the checkout. Its work so far stays there,
    /// and so is in the workspace that it gets for its next step. A worktree becomes a workspace now.
    pub(super) fn migrate(&self, run: &Run, setup: &mut Setup) -> Result<Option<String>> {
        if !run.is_format_1()? {
            return Ok(None);
        }
        let checkout = &self.checkout;
        let linked = setup.active_worktree.as_ref().and_then(|it| it.worktree.linked(checkout));
        let repo = linked.as_ref().unwrap_or(checkout);
        Guard::reopen(repo, &run.dir.join(GUARD))?.map(Guard::end).transpose()?;
        let patch = run.dir.join("detour.patch");
        let note = repo
            .end_temporary_checkout(&run.dir.join(TEMPORARY_CHECKOUT), &patch, true)?
            .then(|| restored_message(&patch));
        if let Some(ActiveWorktree { worktree, workspace: root }) = &mut setup.active_worktree {
            let workspace = match worktree.workspace(checkout)? {
                Some(converted) => converted,
                None if linked.is_none() => {
                    return Err(RunError::CheckoutGone(worktree.path.clone()));
                }
                None => {
                    worktree.convert(checkout, &Workspace::fresh_root(checkout), self.owner()?)?
                }
            };
            SavedWork::begin(
                &Location::Worktree.work_folder(&run.dir),
                &workspace,
                Globs::default(),
            )?;
            *root = Some(workspace.root().to_owned());
        }
        run.commit(status_batch(setup, &run.status()?))?;
        run.leave_format_1()?;
        Ok(note)
    }
}

/// Where such a run has put files of the checkout aside, in its folder `dir`.
pub(super) fn saved_checkout_files(dir: &Path) -> Option<PathBuf> {
    let mut folders = [GUARD, TEMPORARY_CHECKOUT].into_iter().map(|name| dir.join(name));
    folders.find(|folder| folder.read_dir().is_ok_and(|mut entries| entries.next().is_some()))
}
