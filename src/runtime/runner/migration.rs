//! Runs of store format 1, which worked in the checkout itself.

use std::path::{Path, PathBuf};

use super::Result;
use super::places::{Place, Places};
use super::recovery::{DETOUR, GUARD, put_back};
use crate::host::delivery::Work;
use crate::host::scope::Guard;
use crate::host::workspace::Workspace;
use crate::runtime::store::{Setup, WriteBatch};
use crate::shared::glob::Globs;

impl Places<'_> {
    /// Gives back the files that such a run had taken out of the checkout. Its work so far stays there,
    /// and so is in the workspace that it gets for its next step. A worktree becomes a workspace now.
    pub(super) fn migrate(&self, setup: &mut Setup) -> Result<Option<String>> {
        if !self.run.is_format_1()? {
            return Ok(None);
        }
        let linked = setup
            .active_worktree
            .as_ref()
            .and_then(|active_worktree| active_worktree.worktree.linked(&self.checkout));
        let repo = linked.as_ref().unwrap_or(&self.checkout);
        Guard::reopen(repo, &self.run.dir.join(GUARD))?.map(Guard::end).transpose()?;
        let patch = self.run.dir.join("detour.patch");
        let note = repo
            .end_temporary_checkout(&self.run.dir.join(DETOUR), &patch, true)?
            .then(|| put_back(&patch));
        if let Some(active_worktree) = &mut setup.active_worktree {
            let workspace = match active_worktree.worktree.workspace(&self.checkout)? {
                Some(converted) => converted,
                None if linked.is_none() => {
                    return Err(super::RunError::CheckoutGone(
                        active_worktree.worktree.path.clone(),
                    ));
                }
                None => active_worktree.worktree.convert(
                    &self.checkout,
                    &Workspace::fresh_root(&self.checkout),
                    self.owner()?,
                )?,
            };
            Work::begin(&Place::Worktree.work_folder(&self.run.dir), &workspace, Globs::default())?;
            active_worktree.workspace = Some(workspace.root().to_owned());
        }
        let run_status = self.run.status()?;
        self.run.commit(WriteBatch {
            setup: Some(setup),
            run_status: Some(&run_status),
            ..WriteBatch::default()
        })?;
        self.run.leave_format_1()?;
        Ok(note)
    }
}

/// Where such a run has put files of the checkout aside, in its folder `dir`.
pub(super) fn put_aside(dir: &Path) -> Option<PathBuf> {
    let mut folders = [GUARD, DETOUR].into_iter().map(|name| dir.join(name));
    folders.find(|folder| folder.read_dir().is_ok_and(|mut entries| entries.next().is_some()))
}
