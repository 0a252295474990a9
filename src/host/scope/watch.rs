use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::baseline::Baseline;
use super::index;
use crate::host::git::{
    FileChange, Objects, Repo, RepoPath, Result, TreeEntry, disk, move_aside, split_for_undo,
};
use crate::shared::glob::Globs;

/// What a guard knows of one repository: the work tree's own, or one nested in it.
#[derive(Serialize, Deserialize)]
pub(super) struct WatchedRepo {
    /// Where its root is in the work tree.
    pub prefix: RepoPath,
    pub baseline: Baseline,
    /// Entries of the user's index that hiding has marked skip-worktree.
    pub marked: BTreeSet<RepoPath>,
    number: usize,
    nested: Option<Repo>,
    /// The contents of a nested `.git` that is a file.
    git_file: Option<Vec<u8>>,
    operations: Vec<String>,
}

/// What has happened in one repository.
pub(super) struct RepoChanges<'a> {
    pub watch: &'a WatchedRepo,
    pub repo: &'a Repo,
    pub within: Vec<FileChange>,
    pub out_of_scope: Vec<FileChange>,
    /// Strays that no patch can hold, named from the root of the whole work tree.
    pub foreign: Vec<RepoPath>,
    /// The nested repository is gone, so nothing more is known.
    pub lost: bool,
    pub head_moved: Option<String>,
}

impl WatchedRepo {
    pub fn begin(repo: &Repo, prefix: RepoPath, dir: &Path, number: usize) -> Result<WatchedRepo> {
        let nested = !prefix.is_root();
        let watch = WatchedRepo {
            baseline: Baseline::take(repo, &baseline_index(dir, number))?,
            prefix,
            marked: BTreeSet::new(),
            number,
            nested: nested.then(|| repo.clone()),
            git_file: std::fs::read(repo.root().join(".git")).ok().filter(|_| nested),
            operations: repo.operations_under_way(),
        };
        disk::copy_index(&repo.index_file(), &watch.saved_index(dir))?;
        Ok(watch)
    }

    pub fn repo<'a>(&'a self, outermost: &'a Repo) -> &'a Repo {
        self.nested.as_ref().unwrap_or(outermost)
    }

    /// The user's index as it should be while the guard stands.
    pub fn saved_index(&self, dir: &Path) -> PathBuf {
        dir.join(format!("index-{}", self.number))
    }

    pub fn is_lost(&self, outermost: &Repo) -> bool {
        self.nested.as_ref().is_some_and(|repo| {
            disk::stat(outermost.root(), &self.prefix.join(".git")).is_none()
                || !repo.git_dir().is_dir()
        })
    }

    /// Gives a deleted submodule its folder and `.git` file again, so that its files can follow.
    pub fn reattach(&self, root: &Path, patch: &Path) -> Result<()> {
        let Some(contents) = &self.git_file else { return Ok(()) };
        let name = self.prefix.join(".git");
        if let Some(obstacle) = disk::obstacle(root, &name) {
            move_aside(patch, root, &obstacle)?;
        }
        disk::write(&root.join(name.path()), contents)
    }

    pub fn compare<'a>(
        &'a self,
        outermost: &'a Repo,
        dir: &Path,
        writes: &Globs,
        hidden: &BTreeSet<RepoPath>,
    ) -> Result<RepoChanges<'a>> {
        let repo = self.repo(outermost);
        let mut found = RepoChanges {
            watch: self,
            repo,
            within: Vec::new(),
            out_of_scope: Vec::new(),
            foreign: Vec::new(),
            lost: self.is_lost(outermost),
            head_moved: None,
        };
        if found.lost {
            return Ok(found);
        }
        let hidden = self.own(hidden);
        let drift = self.baseline.drift(repo, &baseline_index(dir, self.number), &hidden)?;
        let changes = self.without_hidden(repo, drift.changes, &hidden)?;
        let hidden_folders: BTreeSet<RepoPath> =
            hidden.iter().flat_map(RepoPath::folders).collect();
        (found.out_of_scope, found.within) = split_for_undo(changes, |change| {
            let name = &change.name;
            let full = self.prefix.join(name.bytes());
            !writes.matches(&full.text())
                // A team's settings and workflows say what later runs may do.
                || full.path().iter().next().is_some_and(|top| top.eq_ignore_ascii_case(".wf"))
                || hidden.contains(name)
                || hidden_folders.contains(name)
                || name.folders().any(|folder| hidden.contains(&folder))
                || change.new.is_some_and(TreeEntry::is_symlink)
                    && outermost.locate(full.path()).is_err()
        });
        found.foreign = drift.foreign.iter().map(|it| self.prefix.join(it.bytes())).collect();
        if drift.head != self.baseline.head {
            let place = self.nested.as_ref().map(|_| format!(" of {}", self.prefix.text()));
            let (place, from, to) = (place.unwrap_or_default(), &self.baseline.head, drift.head);
            found.head_moved = Some(format!("HEAD{place} moved from {from} to {to}."));
        }
        Ok(found)
    }

    /// Those of `names` that belong to this repository, relative to its root.
    pub fn own(&self, names: &BTreeSet<RepoPath>) -> BTreeSet<RepoPath> {
        let inner = &self.baseline.repositories;
        let names = names.iter().filter_map(|name| name.relative_to(&self.prefix));
        names.filter(|name| !name.folders().any(|folder| inner.contains(&folder))).collect()
    }

    /// The changes as if the baseline never had the hidden files: their absence is no change, and
    /// anything at their paths is new.
    fn without_hidden(
        &self,
        repo: &Repo,
        mut changes: Vec<FileChange>,
        hidden: &BTreeSet<RepoPath>,
    ) -> Result<Vec<FileChange>> {
        for name in hidden.iter().filter(|name| disk::is_file(repo.root(), name)) {
            if !changes.iter().any(|change| change.name == *name) {
                let new = Objects::open(repo)?.entry(&self.baseline.tree, name)?;
                changes.push(FileChange { name: name.clone(), old: None, new });
            }
        }
        for change in changes.iter_mut().filter(|change| hidden.contains(&change.name)) {
            change.old = None;
        }
        changes.retain(|change| change.old != change.new && !change.is_submodule());
        Ok(changes)
    }
}

impl RepoChanges<'_> {
    /// Undoes the strays, and all that was done to git's own state.
    pub fn restore(&self, dir: &Path, make_room: &dyn Fn(&RepoPath) -> Result<()>) -> Result<()> {
        let RepoChanges { watch, repo, .. } = self;
        if !self.out_of_scope.is_empty() {
            repo.undo(&self.out_of_scope, make_room)?;
        }
        for operation in repo.operations_under_way() {
            if !watch.operations.contains(&operation) {
                repo.git().args([&operation, "--quit"]).run()?;
            }
        }
        if self.head_moved.is_some() {
            watch.baseline.head.restore(repo)?;
        }
        watch.baseline.restore_placeholders(repo)?;
        index::install(repo, &watch.saved_index(dir))
    }
}

fn baseline_index(dir: &Path, number: usize) -> PathBuf {
    dir.join(format!("baseline-{number}"))
}
