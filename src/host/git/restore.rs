use std::fs::{self, File, Metadata};
use std::path::Path;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use super::{
    At, FileChange, Objects, PatchFile, Repo, RepoPath, Result, Stage, disk, listing, move_aside,
    names, old_sides, split_for_undo, texts,
};

impl Repo {
    /// Puts the wanted files back as they are in `to`, and returns them. What that discards is
    /// first saved to `patch`.
    pub fn restore(
        &self,
        to: &str,
        wanted: &dyn Fn(&str) -> bool,
        patch: &Path,
    ) -> Result<Vec<String>> {
        let to = self.tree(to)?;
        let mut changes = Objects::open(self)?.changes(&to, &self.snapshot_after(&to)?)?;
        changes.retain(|change| !change.is_submodule());
        let (changes, _) = split_for_undo(changes, |change| wanted(&change.name.text()));
        self.save_and_undo(&changes, patch)?;
        Ok(texts(names(&changes)))
    }

    /// Makes the files those of `tree`, and saves nothing of what that discards.
    pub fn replace_files(&self, tree: &str) -> Result<()> {
        let mut changes = self.changes(tree, &self.snapshot()?, &|_| true)?;
        changes.retain(|change| !change.is_submodule());
        self.undo(&changes, &|name| disk::remove(&self.on_disk(name)))
    }

    pub fn save_and_undo(&self, changes: &[FileChange], patch: &Path) -> Result<()> {
        if changes.is_empty() {
            return Ok(());
        }
        let file = PatchFile::new(patch)?;
        file.add(self, &RepoPath::default(), changes)?;
        file.keep()?;
        self.undo(changes, &|name| move_aside(patch, self.root(), name))
    }

    /// Turns the work tree's files from the new side of `changes` into the old one.
    ///
    /// `make_room` is given whatever else is in the way, such as a folder of ignored files. If it
    /// leaves that there, the file is not written.
    pub fn undo(
        &self,
        changes: &[FileChange],
        make_room: &dyn Fn(&RepoPath) -> Result<()>,
    ) -> Result<()> {
        let root = self.root();
        for change in changes.iter().filter(|change| change.old.is_none()) {
            if disk::is_file(root, &change.name) {
                disk::remove(&self.on_disk(&change.name))?;
                disk::prune(root, &change.name);
            }
        }
        let mut written = Vec::new();
        for change in changes.iter().filter(|change| change.old.is_some()) {
            if let Some(obstacle) = self.blocking(change) {
                make_room(&obstacle)?;
            }
            if self.blocking(change).is_none() {
                written.push((change, disk::stat(root, &change.name)));
            }
        }
        let stage = Stage::empty(self)?;
        stage.set(old_sides(changes))?;
        // Attributes go first, because they decide how the other files are written.
        let (attributes, others): (Vec<&RepoPath>, Vec<&RepoPath>) =
            written.iter().map(|it| &it.0.name).partition(|name| name.is_called(".gitattributes"));
        for batch in [attributes, others].into_iter().filter(|batch| !batch.is_empty()) {
            let git = stage.git().args(["checkout-index", "--force", "-z", "--stdin"]);
            git.input(&listing(batch))?.run()?;
        }
        let objects = Objects::open(self)?;
        for (change, before) in written {
            self.restore_original(&objects, change)?;
            if let Some(before) = before.filter(Metadata::is_file) {
                let path = self.on_disk(&change.name);
                restore_metadata(&path, change, &before).at(&path)?;
            }
        }
        Ok(())
    }

    /// What writing the old side of `change` would destroy, beside its new side.
    fn blocking(&self, change: &FileChange) -> Option<RepoPath> {
        disk::obstacle(self.root(), &change.name).or_else(|| {
            let found = disk::stat(self.root(), &change.name)?;
            let harmless = match found.is_dir() {
                true => fs::read_dir(self.on_disk(&change.name)).ok()?.next().is_none(),
                false => change.new.is_some(),
            };
            (!harmless).then(|| change.name.clone())
        })
    }
}

/// Gives a rewritten file the permissions that it had, and a time that shows it has changed.
fn restore_metadata(path: &Path, change: &FileChange, before: &Metadata) -> std::io::Result<()> {
    let after = path.symlink_metadata()?;
    if !after.is_file() {
        return Ok(());
    }
    // Some caches, such as Python's, know a file only by its size and its time in whole seconds.
    let seconds = before.modified()?.duration_since(UNIX_EPOCH).unwrap_or_default().as_secs();
    let next = UNIX_EPOCH.checked_add(Duration::from_secs(seconds.saturating_add(1)));
    let next = next.unwrap_or(UNIX_EPOCH);
    let same_bytes = change.old.map(|it| it.id) == change.new.map(|it| it.id);
    if after.len() == before.len() && !same_bytes && after.modified()? < next {
        // Waiting avoids a time in the future, which the next edit could then repeat.
        let wait = next.duration_since(SystemTime::now()).unwrap_or_default();
        if wait <= Duration::from_secs(1) {
            std::thread::sleep(wait);
        }
        File::open(path)?.set_modified(next)?;
    }
    if change.old.map(|it| it.mode) == change.new.map(|it| it.mode) {
        fs::set_permissions(path, before.permissions())?;
    }
    Ok(())
}
