//! The workspace of a queue's item, and how work passes between it and its parent, the run's own.

use serde::{Deserialize, Serialize};

use super::Workspace;
use super::copy::Copier;
use crate::host::git::{At, Head, Objects, Repo, RepoPath, Result, disk, plain_name, texts};

/// In an item's private folder.
const ITEM: &str = "item.json";
/// In the parent's: what it is on its way to becoming.
const LANDING: &str = "landing.json";
/// There too: where the checkout has the work of items that did not land.
const KEPT: &str = "kept.json";

#[derive(Serialize, Deserialize)]
struct ItemRecord {
    name: String,
    /// The parent, when the item last had all of it.
    origin: Version,
}

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
struct Version {
    commit: Option<String>,
    /// A snapshot, with the uncommitted changes.
    tree: String,
}

/// Is worked out before any file changes, so that it can be carried out again after a crash.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct CatchUp {
    parent: Version,
    /// There is none if the parent has not moved.
    merged: Option<String>,
    pub conflicts: Vec<String>,
}

impl CatchUp {
    pub fn base(&self) -> &str {
        &self.parent.tree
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
        let origin = Version::of(&self.repo)?;
        let item = self.duplicate(&id.to_string())?;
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
        let (copy, known) = (self.duplicate(&format!("{id}c"))?, item.item_record()?.origin.commit);
        let version = Version { commit: item.repo.object("HEAD")?, tree: item.repo.tree(tree)? };
        version.send(&item.repo, &copy.repo, known.as_slice())?;
        version.show(&copy.repo).map(|()| copy)
    }

    pub fn plan_catch_up(&self, item: &Workspace) -> Result<CatchUp> {
        let (origin, parent) = (item.item_record()?.origin, Version::of(&self.repo)?);
        if parent == origin {
            return Ok(CatchUp { parent, merged: None, conflicts: Vec::new() });
        }
        parent.send(&self.repo, &item.repo, origin.commit.as_slice())?;
        let own = item.repo.snapshot()?;
        let (merged, conflicts) = item.repo.merge_trees(&origin.tree, &parent.tree, &own)?;
        Ok(CatchUp { parent, merged: Some(merged), conflicts: texts(&conflicts) })
    }

    /// Leaves this item's work as uncommitted changes on top of the parent's.
    pub fn catch_up(&self, plan: &CatchUp) -> Result<()> {
        let Some(tree) = plan.merged.clone() else { return Ok(()) };
        Version { tree, ..plan.parent.clone() }.show(&self.repo)?;
        self.set_origin(plan.parent.clone())
    }

    /// Takes on the item's commits and files, and says whether it could: not if it has moved since.
    /// Of the ignored files, only those that are `written` come along.
    pub fn land(&self, item: &Workspace, written: &[String]) -> Result<bool> {
        let (origin, version) = (item.item_record()?.origin, Version::of(&item.repo)?);
        if ![&origin, &version].contains(&&Version::of(&self.repo)?) {
            return Ok(false);
        }
        version.send(&item.repo, &self.repo, origin.commit.as_slice())?;
        disk::save(&self.path(LANDING), &version)?;
        self.finish_landing()?;
        let objects = Objects::open(&item.repo)?;
        for name in written.iter().filter_map(|path| plain_name(path)) {
            if disk::is_file(item.root(), &name)
                && objects.entry(&version.tree, &name)?.is_none()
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
        version.map_or(Ok(()), |version| version.show(&self.repo))?;
        disk::remove(&self.path(LANDING))
    }

    /// Removes the item's workspace. What did not land goes on a branch of the checkout first, and
    /// the result is then a sentence that says so.
    pub fn close_item(&self, id: u32, run: &str) -> Result<Option<String>> {
        let Some(item) = self.item(id) else { return Ok(None) };
        item.connect()?;
        let (ItemRecord { name, origin }, now) = (item.item_record()?, Version::of(&item.repo)?);
        let mut note = None;
        if now != origin {
            let message = format!("Unfinished work on {name}");
            let tip = item.repo.plain_commit(&now.tree, now.commit.as_deref(), &message)?;
            let branch = item.repo.keep_in_checkout(&tip, run, &name)?;
            note = Some(format!("The unfinished work on {name} is on the branch {branch}."));
            disk::save(&self.path(KEPT), &[self.kept()?, Vec::from_iter(note.clone())].concat())?;
        }
        Workspace::remove(item.root()).map(|()| note)
    }

    /// What [`Workspace::close_item`] has said so far.
    pub fn kept(&self) -> Result<Vec<String>> {
        Ok(disk::load(&self.path(KEPT))?.unwrap_or_default())
    }

    fn item_record(&self) -> Result<ItemRecord> {
        let path = self.path(ITEM);
        disk::load(&path)?.ok_or(std::io::Error::from(std::io::ErrorKind::NotFound)).at(&path)
    }

    fn set_origin(&self, origin: Version) -> Result<()> {
        disk::save(&self.path(ITEM), &ItemRecord { origin, ..self.item_record()? })
    }
}

impl Version {
    fn of(repo: &Repo) -> Result<Version> {
        Ok(Version { commit: repo.object("HEAD")?, tree: repo.snapshot()? })
    }

    fn send(&self, from: &Repo, to: &Repo, known: &[String]) -> Result<()> {
        self.commit.iter().chain([&self.tree]).try_for_each(|tip| to.receive(from, tip, known))
    }

    /// Makes `repo` this version, on the branch that it is on. Its ignored files stay.
    fn show(&self, repo: &Repo) -> Result<()> {
        let mut changes = repo.changes(&self.tree, &repo.snapshot()?, &|_| true)?;
        changes.retain(|change| !change.is_submodule());
        repo.undo(&changes, &|name: &RepoPath| disk::remove(&repo.on_disk(name)))?;
        Head { commit: self.commit.clone(), ..repo.read_head()? }.restore(repo)?;
        repo.git().args(["reset", "--quiet", "--no-recurse-submodules"]).run().map(drop)
    }
}
