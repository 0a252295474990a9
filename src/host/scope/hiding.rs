use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use super::{Guard, index};
use crate::host::git::{RepoPath, Result, disk, names};
use crate::shared::glob::Globs;

impl Guard {
    /// Moves the files that match out of the work tree, until [`Guard::unhide`].
    pub fn hide(&mut self, globs: &Globs) -> Result<()> {
        let mut files = &self.repo.files_on_disk(globs)? - &self.hidden_now();
        if files.is_empty() {
            return Ok(());
        }
        // Hiding what a running agent has written would hide it from the scope check too.
        for found in self.compare(&Globs::default())? {
            for name in names(&found.out_of_scope) {
                files.remove(&found.watch.prefix.join(name.bytes()));
            }
            files.retain(|file| !found.foreign.iter().any(|name| file.is_within(name)));
        }
        for watch in self.state.watches.iter_mut().filter(|watch| !watch.is_lost(&self.repo)) {
            let (repo, saved) = (watch.repo(&self.repo), watch.saved_index(&self.dir));
            let tracked = index::tracked(repo, &saved, &watch.own(&files), false)?;
            watch.marked.extend(tracked);
        }
        self.state.hidden.extend(files.iter().cloned());
        self.save()?;
        for name in &files {
            disk::relocate(&self.repo.on_disk(name), &self.hidden_dir().join(name.path()))?;
            disk::prune(self.repo.root(), name);
        }
        self.mark(true)
    }

    /// Brings hidden files back. What stands in one's place gets the suffix `.displaced`.
    pub fn unhide(&mut self) -> Result<()> {
        if self.state.hidden.is_empty() {
            return Ok(());
        }
        let root = self.repo.root();
        for name in self.hidden_now() {
            let (kept, home) = (self.hidden_dir().join(name.path()), self.repo.on_disk(&name));
            let taken = disk::stat(root, &name).is_some() && !same_file_contents(&kept, &home);
            if let Some(obstacle) = disk::obstacle(root, &name).or(taken.then_some(name)) {
                let obstacle = self.repo.on_disk(&obstacle);
                let aside = disk::free_path(&disk::with_suffix(&obstacle, ".displaced"));
                disk::relocate(&obstacle, &aside)?;
            }
            disk::relocate(&kept, &home)?;
        }
        self.mark(false)?;
        self.state.hidden.clear();
        self.state.watches.iter_mut().for_each(|watch| watch.marked.clear());
        self.save()
    }

    pub(super) fn hidden_now(&self) -> BTreeSet<RepoPath> {
        let hidden_dir = self.hidden_dir();
        self.state.hidden.iter().filter(|name| disk::is_file(&hidden_dir, name)).cloned().collect()
    }

    /// With the skip-worktree bit, git neither misses a file nor checks it out.
    fn mark(&self, skip: bool) -> Result<()> {
        for (watch, repo) in self.attached() {
            index::mark(repo, &watch.saved_index(&self.dir), &watch.marked, skip)?;
            index::mark(repo, &repo.index_file(), &watch.marked, skip)?;
        }
        Ok(())
    }

    fn hidden_dir(&self) -> PathBuf {
        self.dir.join("hidden")
    }
}

fn same_file_contents(a: &Path, b: &Path) -> bool {
    let read = |path: &Path| {
        path.symlink_metadata().ok().filter(|found| found.is_file())?;
        fs::read(path).ok()
    };
    read(a).is_some_and(|bytes| read(b) == Some(bytes))
}
