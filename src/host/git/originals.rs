//! Files as they were on disk, where git records them otherwise.
//!
//! Line endings and filters make a blob differ from its file, and git's way back gives what a fresh
//! checkout would have, which need not be what was there.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;

use super::{
    At, FileChange, Objects, Repo, RepoPath, Result, TreeEntry, WorkspaceInfo, digest, disk,
    records,
};

/// Git LFS gives back the same bytes, and its files are large.
const POINTER: &[u8] = b"version https://git-lfs.";
const LARGEST_POINTER: usize = 1024;
/// Has the names of the snapshots that were on disk. A file of theirs with no original was as its blob.
const SEEN: &str = "seen";

impl Repo {
    /// For those of `names` that are on disk as the snapshot `tree` has just found them.
    pub fn keep_originals<'n>(
        &self,
        tree: &str,
        names: impl Iterator<Item = &'n RepoPath>,
    ) -> Result<()> {
        let Some(workspace) = &self.private else { return Ok(()) };
        let objects = Objects::open(self)?;
        for name in names {
            if let Some(entry) = objects.entry(tree, name)? {
                self.keep_original(workspace, &objects, name, entry)?;
            }
        }
        self.mark_seen(workspace, tree)
    }

    pub fn keep_all_originals(&self) -> Result<()> {
        let Some(workspace) = &self.private else { return Ok(()) };
        // Only the files that git may convert, which in most repositories are none.
        let is_set = self.setting("core.autocrlf")?.is_some_and(|value| value != "false");
        let unconverted = ":(exclude,attr:!text !crlf !eol !filter !ident !working-tree-encoding)";
        let list = self.git().env("GIT_LITERAL_PATHSPECS", "0").args(["ls-files", "-z", "--", "."]);
        let listing = list.args((!is_set).then_some(unconverted)).run()?;
        let names: BTreeSet<RepoPath> = records(&listing).map(RepoPath::new).collect();
        if names.is_empty() {
            return Ok(());
        }
        let tree = self.snapshot()?;
        self.mark_seen(workspace, &tree)?;
        let objects = Objects::open(self)?;
        let mut entries = objects.list(&tree)?.into_iter().filter(|(name, _)| names.contains(name));
        entries.try_for_each(|(name, entry)| self.keep_original(workspace, &objects, &name, entry))
    }

    fn keep_original(
        &self,
        workspace: &WorkspaceInfo,
        objects: &Objects,
        name: &RepoPath,
        entry: TreeEntry,
    ) -> Result<()> {
        let path = self.on_disk(name);
        let found = path.symlink_metadata().ok().filter(|it| it.is_file() && entry.is_regular());
        let Some(found) = found else { return Ok(()) };
        // A partial clone may lack the blob.
        let Ok(size) = objects.size(entry) else { return Ok(()) };
        let copy = self.original(workspace, name, entry);
        disk::remove(&copy)?;
        if found.len() == size as u64
            || size <= LARGEST_POINTER && objects.read(entry)?.starts_with(POINTER)
        {
            return Ok(());
        }
        disk::make_parent(&copy)?;
        fs::copy(&path, &copy).map(drop).at(&copy)
    }

    /// Corrects the old side of `change`, which git has just written.
    pub fn restore_original(&self, objects: &Objects, change: &FileChange) -> Result<()> {
        let Some(workspace) = &self.private else { return Ok(()) };
        let Some(old) = change.old.filter(|it| it.is_regular()) else { return Ok(()) };
        let path = self.on_disk(&change.name);
        if let Some(bytes) = disk::read(&self.original(workspace, &change.name, old))? {
            return fs::write(&path, bytes).at(&path);
        }
        if path.metadata().at(&path)?.len() == objects.size(old)? as u64 {
            return Ok(());
        }
        // For a version that was never on disk, the one that it replaces shows what is usual.
        let is_usual =
            change.new.is_some_and(|new| self.original(workspace, &change.name, new).exists());
        let mut seen = workspace.folder.join(SEEN).read_dir().into_iter().flatten().flatten();
        let has_it = |tree: &str| objects.entry(tree, &change.name).is_ok_and(|it| it == Some(old));
        if is_usual && !seen.any(|tree| has_it(&tree.file_name().to_string_lossy())) {
            return Ok(());
        }
        let blob = objects.read(old)?;
        let is_lfs = blob.starts_with(POINTER);
        let without_cr =
            |bytes: &[u8]| bytes.iter().copied().filter(|byte| *byte != b'\r').collect::<Vec<_>>();
        if !is_lfs && without_cr(&fs::read(&path).at(&path)?) == without_cr(&blob) {
            fs::write(&path, blob).at(&path)?;
        }
        Ok(())
    }

    fn mark_seen(&self, workspace: &WorkspaceInfo, tree: &str) -> Result<()> {
        let note = workspace.folder.join(SEEN).join(tree);
        fs::create_dir_all(&note).at(&note)
    }

    fn original(&self, workspace: &WorkspaceInfo, name: &RepoPath, entry: TreeEntry) -> PathBuf {
        let key = [self.on_disk(name).as_os_str().as_encoded_bytes(), entry.id.as_bytes()].concat();
        workspace.folder.join("originals").join(digest(&key))
    }
}
