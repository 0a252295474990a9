//! The workspace of a queue's item, and how work passes between it and its parent, the run's own.

use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::Workspace;
use super::copy::Copier;
use super::version::{RepoVersion, Version};
use crate::host::git::{At, Objects, RepoPath, Result, disk, plain_name};

/// In an item's private folder.
pub(super) const ITEM: &str = "item.json";
/// In the parent's: what it is on its way to becoming.
const LANDING: &str = "landing.json";
/// There too: where the checkout has the work of items that did not land.
pub(super) const KEPT: &str = "kept.json";
/// Starts the sentence that says where an item's work is kept.
pub(crate) const UNFINISHED: &str = "The unfinished work on";

#[derive(Serialize, Deserialize)]
struct ItemRecord {
    name: String,
    /// The parent, when the item last had all of it.
    origin: Version,
}

/// Is worked out before any file changes, so that it can be carried out again after a crash.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct CatchUp {
    parent: Version,
    /// There is none if the parent has not moved.
    merged: Option<Version>,
    pub conflicts: Vec<String>,
}

impl CatchUp {
    pub fn base(&self) -> &str {
        &self.parent.own.tree
    }

    pub fn has_moved(&self) -> bool {
        self.merged.is_some()
    }
}

impl Workspace {
    pub fn item(&self, id: u32) -> Option<Workspace> {
        self.copy_named(&id.to_string()).filter(|item| item.path(ITEM).exists())
    }

    pub fn items(&self) -> Vec<(u32, Workspace)> {
        let mut ids: Vec<u32> = self.copy_names().iter().filter_map(|it| it.parse().ok()).collect();
        ids.sort_unstable();
        ids.into_iter().filter_map(|id| Some((id, self.item(id)?))).collect()
    }

    pub fn open_item(&self, id: u32, name: &str) -> Result<Workspace> {
        if let Some(item) = self.item(id) {
            return Ok(item);
        }
        let origin = Version::of(self)?;
        let item = self.duplicate(&id.to_string())?;
        item.disown_refs()?;
        disk::save(&item.path(ITEM), &ItemRecord { name: name.to_owned(), origin })?;
        Ok(item)
    }

    /// For the workspace that a copy of a clone has in place of `original`.
    pub fn adopt_items(&self, original: &Workspace) -> Result<()> {
        for (id, item) in original.items() {
            let root = Workspace::root_of_copy(self.root(), &id.to_string());
            let copy = item.duplicate_to(&root, self)?;
            disk::save(&copy.path(ITEM), &item.item_record()?)?;
        }
        Ok(())
    }

    /// A copy with the files of `item`'s snapshot `tree`, and none of that item's ignored ones.
    pub fn clean_copy(&self, id: u32, item: &Workspace, tree: &str) -> Result<Workspace> {
        let (copy, mut version) = (self.duplicate(&format!("{id}c"))?, Version::of(item)?);
        version.own.tree = item.repo.tree(tree)?;
        version.send(item, &copy, &item.item_record()?.origin)?;
        version.show(&copy).map(|()| copy)
    }

    pub fn plan_catch_up(&self, item: &Workspace) -> Result<CatchUp> {
        let (origin, parent) = (item.item_record()?.origin, Version::of(self)?);
        if parent == origin {
            return Ok(CatchUp { parent, merged: None, conflicts: Vec::new() });
        }
        parent.send(self, item, &origin)?;
        let (merged, conflicts) = parent.merged_with(item, &origin)?;
        Ok(CatchUp { parent, merged: Some(merged), conflicts })
    }

    /// Leaves this item's work as uncommitted changes on top of the parent's.
    pub fn catch_up(&self, plan: &CatchUp) -> Result<()> {
        let Some(merged) = &plan.merged else { return Ok(()) };
        merged.show(self)?;
        self.set_origin(plan.parent.clone())
    }

    /// Takes on the item's commits and files, and says whether it could: not if it has moved since.
    /// Of the ignored files, only those that are `written` come along.
    pub fn land(&self, item: &Workspace, written: &[String]) -> Result<bool> {
        let (origin, version) = (item.item_record()?.origin, Version::of(item)?);
        if ![&origin, &version].contains(&&Version::of(self)?) {
            return Ok(false);
        }
        // A file that has only become ignored is not deleted.
        let mut landing = version.clone();
        landing.own.tree = item.repo.snapshot_after(&origin.own.tree)?;
        landing.send(item, self, &origin)?;
        disk::save(&self.path(LANDING), &landing)?;
        self.finish_landing()?;
        let objects = Objects::open(&item.repo)?;
        for name in written.iter().filter_map(|path| plain_name(path)) {
            // The item may only have a copy of what another has written again since.
            if disk::is_file(item.root(), &name)
                && item.modified(&name) >= self.modified(&name)
                && objects.entry(&version.own.tree, &name)?.is_none()
                && disk::obstacle(self.root(), &name).is_none()
            {
                disk::remove(&self.repo.on_disk(&name))?;
                disk::make_parent(&self.repo.on_disk(&name))?;
                Copier::exact(item.root(), self.root()).files(&[name])?;
            }
        }
        item.set_origin(version).map(|()| true)
    }

    /// Also after a kill in the middle of it.
    pub fn finish_landing(&self) -> Result<()> {
        let version: Option<Version> = disk::load(&self.path(LANDING))?;
        version.map_or(Ok(()), |version| version.show(self))?;
        disk::remove(&self.path(LANDING))
    }

    /// Removes the item's workspace. What did not land goes on branches of the checkout first, and
    /// the result has a sentence for each.
    pub fn close_item(&self, id: u32, run: &str) -> Result<Vec<String>> {
        let Some(item) = self.item(id) else { return Ok(Vec::new()) };
        item.connect()?;
        let (ItemRecord { name, origin }, mut notes) = (item.item_record()?, Vec::new());
        for (prefix, repo) in item.repositories()? {
            let now = RepoVersion::of(&repo)?;
            if origin.at(&prefix) == Some(&now) {
                continue;
            }
            let message = format!("Unfinished work on {name}");
            let tip = repo.plain_commit(&now.tree, now.commit.as_deref(), &message)?;
            let inner = Some(&prefix).filter(|it| **it != RepoPath::default());
            let inner = inner.and_then(|prefix| self.checkout().nested(prefix));
            let kept =
                inner.as_ref().unwrap_or(self.checkout()).keep_commit(&repo, &tip, run, &name)?;
            let place = if kept.starts_with("refs/") { "at the ref" } else { "on the branch" };
            let of = inner.map(|_| format!(" of {}", prefix.text())).unwrap_or_default();
            notes.push(format!("{UNFINISHED} {name} is {place} {kept}{of}."));
        }
        let others = item.rescue_refs(run)?.into_iter();
        notes.extend(others.map(|it| format!("A branch or stash of {name} is kept as {it}.")));
        notes.extend(item.rescue_repositories()?);
        disk::save(&self.path(KEPT), &[self.kept()?, notes.clone()].concat())?;
        Workspace::remove(item.root()).map(|()| notes)
    }

    pub fn close_items(&self, run: &str) -> Result<Vec<String>> {
        let notes = self.items().into_iter().map(|(id, _)| self.close_item(id, run));
        Ok(notes.collect::<Result<Vec<_>>>()?.concat())
    }

    /// What [`Workspace::close_item`] has said so far.
    pub fn kept(&self) -> Result<Vec<String>> {
        Ok(disk::load(&self.path(KEPT))?.unwrap_or_default())
    }

    /// For an item, those of its parent as it last had them, each with the folder of its repository.
    pub(super) fn origin_objects(&self) -> Result<Vec<(RepoPath, String)>> {
        let record: Option<ItemRecord> = disk::load(&self.path(ITEM))?;
        Ok(record.map(|record| record.origin.objects()).unwrap_or_default())
    }

    fn modified(&self, name: &RepoPath) -> Option<SystemTime> {
        disk::stat(self.root(), name)?.modified().ok()
    }

    fn item_record(&self) -> Result<ItemRecord> {
        let path = self.path(ITEM);
        disk::load(&path)?.ok_or(std::io::Error::from(std::io::ErrorKind::NotFound)).at(&path)
    }

    fn set_origin(&self, origin: Version) -> Result<()> {
        disk::save(&self.path(ITEM), &ItemRecord { origin, ..self.item_record()? })
    }
}
