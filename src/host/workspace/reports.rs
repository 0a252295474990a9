//! The ignored files that a workflow has written for the person.

use std::collections::BTreeSet;

use super::Workspace;
use crate::host::git::{Objects, RepoPath, Result, disk, plain_name};

impl Workspace {
    /// Those of the `written` files that neither the snapshot `tree` nor the checkout has. With a
    /// folder that the checkout lacks come the other files in it, such as an agent's log.
    pub fn reports(&self, written: &[String], tree: &str) -> Result<Vec<RepoPath>> {
        let is_new = |name: &RepoPath| self.checkout().on_disk(name).symlink_metadata().is_err();
        let mut names: BTreeSet<RepoPath> =
            written.iter().filter_map(|it| plain_name(it)).collect();
        let folders: BTreeSet<RepoPath> =
            names.iter().filter_map(|name| name.folders().next()).collect();
        for folder in folders.iter().filter(|it| is_new(it) && disk::is_folder(self.root(), it)) {
            names.extend(disk::children(self.root(), folder)?.into_iter().map(|(name, _)| name));
        }
        let (objects, nested) = (Objects::open(&self.repo)?, self.private.nested()?);
        let is_nested = |name: &RepoPath| nested.iter().any(|it| name.is_within(&it.root));
        names.retain(|it| is_new(it) && !is_nested(it) && disk::is_file(self.root(), it));
        let mut reports = Vec::new();
        for name in names {
            reports.extend(objects.entry(tree, &name)?.is_none().then_some(name));
        }
        Ok(reports)
    }
}
