//! Making a planned delivery's files ready, and seeing that nothing of the person's is in their way.

use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Component, Path};

use nix::unistd::{AccessFlags, access};

use super::landing::RepoUpdate;
use super::plan::Plan;
use crate::host::git::{
    At, FileChange, Objects, RepoPath, Result, Stage, disk, listing, new_sides,
};

impl Plan<'_> {
    /// Makes the new files ready beside the work, so that a full disk shows before anything is changed.
    pub fn stage(&self, source: Option<&Path>) -> Result<RepoUpdate> {
        let (repo, folder) = (&self.view.repo, self.view.scratch.path().join("files"));
        let objects = Objects::open(repo)?;
        let (written, removed): (Vec<&FileChange>, Vec<&FileChange>) =
            self.files.iter().partition(|it| it.new.is_some());
        let mut from_git = Vec::new();
        for FileChange { name, new, .. } in &written {
            match source.filter(|root| disk::is_file(root, name)) {
                Some(root) if objects.entry(&self.part.now.tree, name)? == *new => {
                    copy(&root.join(name.path()), &folder.join(name.path()))?;
                }
                _ => from_git.push(name),
            }
        }
        if !from_git.is_empty() {
            let stage = Stage::from_tree(repo, &self.from.tree)?;
            stage.set(new_sides(&self.files))?;
            let write = stage.git().args(["checkout-index", "-z", "--stdin", "--prefix"]);
            write.args([folder.join("")]).input(&listing(from_git))?.run()?;
        }
        let [old, new] =
            [&self.from.head.commit, &self.commit].map(|it| repo.tree_or_empty(it.as_deref()));
        let committed = objects.changes(&old?, &new?)?;
        let names =
            |changes: Vec<&FileChange>| changes.into_iter().map(|it| it.name.clone()).collect();
        Ok(RepoUpdate {
            repo: self.repo.clone(),
            staged: folder,
            written: names(written),
            removed: names(removed),
            committed,
            head: self.from.head.clone(),
            commit: self.commit.clone(),
        })
    }

    pub fn stage_reports(
        &self,
        reports: &[RepoPath],
        source: &Path,
        update: &mut RepoUpdate,
    ) -> Result<()> {
        let is_free = |name: &&RepoPath| {
            self.repo.on_disk(name).symlink_metadata().is_err()
                && disk::obstacle(self.repo.root(), name).is_none()
        };
        // The list of a remote run comes from another machine.
        let is_inside = |name: &&RepoPath| {
            name.reserved_part().is_none()
                && name.path().components().all(|it| matches!(it, Component::Normal(_)))
        };
        for name in reports
            .iter()
            .filter(is_inside)
            .filter(is_free)
            .filter(|name| disk::is_file(source, name))
        {
            copy(&source.join(name.path()), &update.staged.join(name.path()))?;
            update.written.push(name.clone());
        }
        Ok(())
    }

    /// What would be lost although no snapshot shows it: an ignored file, or a staged version.
    pub fn obstacle(&self, update: &RepoUpdate) -> Result<Option<String>> {
        let (root, removed) = (self.repo.root(), update.removed.iter().collect::<BTreeSet<_>>());
        for FileChange { name, old, new } in &self.files {
            let (path, staged) = (self.repo.on_disk(name), update.staged.join(name.path()));
            let is_taken = match disk::stat(root, name) {
                _ if new.is_none() => false,
                None => disk::obstacle(root, name).is_some_and(|file| !removed.contains(&file)),
                Some(found) if found.is_dir() => {
                    let inside = walkdir::WalkDir::new(&path).into_iter().flatten();
                    let mut files = inside.filter(|entry| !entry.file_type().is_dir());
                    files.any(|file| {
                        !removed.iter().any(|name| self.repo.on_disk(name) == file.path())
                    })
                }
                Some(found) => {
                    old.is_none() && !(found.is_file() && disk::are_equal(&path, &staged)?)
                }
            };
            if is_taken {
                let name = name.text();
                return Ok(Some(format!("something of yours stands in the way of {name}")));
            }
            let folder = path.ancestors().skip(1).find(|folder| folder.is_dir()).unwrap_or(root);
            if access(folder, AccessFlags::W_OK).is_err() {
                return Ok(Some(format!("{} cannot be written", folder.display())));
            }
        }
        if update.committed.is_empty() {
            return Ok(None);
        }
        let Ok(index) = Stage::copy_of(&self.view.repo, &self.repo.index_file())?.tree() else {
            return Ok(Some("your checkout has unresolved conflicts".into()));
        };
        let objects = Objects::open(&self.view.repo)?;
        for FileChange { name, old, new } in &update.committed {
            let file = |tree: &str| objects.file(tree, name);
            if ![*old, *new, file(&self.part.base.tree)?].contains(&file(&index)?) {
                return Ok(Some(format!("you have staged a change to {}", name.text())));
            }
        }
        Ok(None)
    }
}

fn copy(from: &Path, to: &Path) -> Result<()> {
    disk::make_parent(to)?;
    match fs::read_link(from) {
        Ok(target) => symlink(target, to).at(to),
        Err(_) => fs::copy(from, to).map(drop).at(to),
    }
}
