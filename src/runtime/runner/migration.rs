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
        let linked = setup.visit.as_ref().and_then(|visit| visit.worktree.linked(&self.checkout));
        let repo = linked.as_ref().unwrap_or(&self.checkout);
        Guard::reopen(repo, &self.run.dir.join(GUARD))?.map(Guard::end).transpose()?;
        let patch = self.run.dir.join("detour.patch");
        let note =
            repo.come_back(&self.run.dir.join(DETOUR), &patch, true)?.then(|| put_back(&patch));
        if let Some(visit) = &mut setup.visit {
            let workspace = match visit.worktree.workspace(&self.checkout)? {
                Some(converted) => converted,
                None if linked.is_none() => {
                    return Err(super::RunError::CheckoutGone(visit.worktree.path.clone()));
                }
                None => visit.worktree.convert(
                    &self.checkout,
                    &Workspace::fresh_root(&self.checkout),
                    self.owner()?,
                )?,
            };
            Work::begin(&Place::Worktree.work_folder(&self.run.dir), &workspace, Globs::default())?;
            visit.workspace = Some(workspace.root().to_owned());
        }
        let standing = self.run.standing()?;
        self.run.commit(WriteBatch {
            setup: Some(setup),
            standing: Some(&standing),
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
