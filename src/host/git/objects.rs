use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use git2::{ObjectType, Odb, Oid, Repository};

use super::{At, FileChange, Repo, RepoPath, Result, TreeEntry, disk};

/// The object database, opened alone so that the format of the refs does not matter.
pub(crate) struct Objects(Repository);

impl Objects {
    pub fn open(repo: &Repo) -> Result<Objects> {
        // Git does not hash what it reads either, and for a large tree that is much of the time.
        git2::opts::strict_hash_verification(false);
        let folder = repo.objects_dir();
        let text = folder.to_str().ok_or(io::Error::other("its name is not UTF-8")).at(&folder)?;
        let database = Odb::new()?;
        database.add_disk_alternate(text)?;
        Ok(Objects(Repository::from_odb(database)?))
    }

    /// A file's bytes. A submodule reads as a line that names its commit.
    pub fn read(&self, entry: TreeEntry) -> Result<Vec<u8>> {
        if entry.is_submodule() {
            return Ok(format!("Subproject commit {}\n", entry.id).into_bytes());
        }
        Ok(self.0.find_blob(entry.id)?.content().to_vec())
    }

    /// One side of a change, which is empty where the file is absent.
    pub fn read_side(&self, side: Option<TreeEntry>) -> Result<Vec<u8>> {
        side.map_or(Ok(Vec::new()), |entry| self.read(entry))
    }

    /// In bytes, without reading it.
    pub fn size(&self, entry: TreeEntry) -> Result<usize> {
        Ok(if entry.is_submodule() { 0 } else { self.0.odb()?.read_header(entry.id)?.0 })
    }

    pub fn entry(&self, tree: &str, name: &RepoPath) -> Result<Option<TreeEntry>> {
        match self.0.find_tree(Oid::from_str(tree)?)?.get_path(name.path()) {
            Ok(entry) => Ok(Some(TreeEntry { mode: entry.filemode(), id: entry.id() })),
            Err(error) if error.code() == git2::ErrorCode::NotFound => Ok(None),
            Err(error) => Err(error.into()),
        }
    }

    pub fn has(&self, id: &str) -> bool {
        self.kind(id).is_some()
    }

    pub fn is_tree(&self, id: &str) -> bool {
        self.kind(id) == Some(ObjectType::Tree)
    }

    /// Of an annotated tag, and of no other object.
    pub fn tag_text(&self, id: &str) -> Option<String> {
        let tag = self.0.find_tag(Oid::from_str(id).ok()?).ok()?;
        Some(String::from_utf8_lossy(tag.message_bytes()?).into_owned())
    }

    fn kind(&self, id: &str) -> Option<ObjectType> {
        Some(self.0.odb().ok()?.read_header(Oid::from_str(id).ok()?).ok()?.1)
    }

    pub fn tree_of(&self, commit: &str) -> Result<String> {
        Ok(self.0.find_commit(Oid::from_str(commit)?)?.tree_id().to_string())
    }

    pub fn message_of(&self, commit: &str) -> Result<String> {
        let commit = self.0.find_commit(Oid::from_str(commit)?)?;
        Ok(String::from_utf8_lossy(commit.message_raw_bytes()).into_owned())
    }

    /// Everything in a tree, folders included, in no particular order.
    pub fn list(&self, tree: &str) -> Result<Vec<(RepoPath, TreeEntry)>> {
        walk(tree, |folder| self.children(folder, |_, _| true))
    }

    /// The files that differ, sorted. Folders that are equal are not opened.
    pub fn changes(&self, from: &str, to: &str) -> Result<Vec<FileChange>> {
        let subtree = |side: Option<TreeEntry>| side.filter(|it| it.is_folder()).map(|it| it.id);
        let file = |side: Option<TreeEntry>| side.filter(|it| !it.is_folder());
        let mut changes = Vec::new();
        let mut pending =
            vec![(RepoPath::default(), Some(Oid::from_str(from)?), Some(Oid::from_str(to)?))];
        while let Some((folder, from, to)) = pending.pop() {
            let mut sides: BTreeMap<RepoPath, [Option<TreeEntry>; 2]> = BTreeMap::new();
            for (side, tree) in [from, to].into_iter().enumerate() {
                let children = tree.map(|tree| self.children(tree, |_, _| true)).transpose()?;
                for (name, entry) in children.into_iter().flatten() {
                    sides.entry(folder.join(name.bytes())).or_default()[side] = Some(entry);
                }
            }
            for (name, [old, new]) in sides {
                if subtree(old) != subtree(new) {
                    pending.push((name.clone(), subtree(old), subtree(new)));
                }
                if file(old) != file(new) {
                    changes.push(FileChange { name, old: file(old), new: file(new) });
                }
            }
        }
        changes.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(changes)
    }

    /// The entry, unless it is a folder.
    pub fn file(&self, tree: &str, name: &RepoPath) -> Result<Option<TreeEntry>> {
        Ok(self.entry(tree, name)?.filter(|entry| !entry.is_folder()))
    }

    /// The entries of one folder that are `wanted`, by their last name.
    pub fn children(
        &self,
        folder: Oid,
        wanted: impl Fn(&[u8], TreeEntry) -> bool,
    ) -> Result<Vec<(RepoPath, TreeEntry)>> {
        let describe = |it: git2::TreeEntry| {
            let entry = TreeEntry { mode: it.filemode(), id: it.id() };
            wanted(it.name_bytes(), entry).then(|| (RepoPath::new(it.name_bytes()), entry))
        };
        Ok(self.0.find_tree(folder)?.iter().filter_map(describe).collect())
    }
}

/// Makes `folder` an object database that also has what the `alternates` have.
pub(crate) fn set_alternates(folder: &Path, alternates: &[PathBuf]) -> Result<()> {
    let lines = alternates.iter().flat_map(|path| [path.as_os_str().as_encoded_bytes(), b"\n"]);
    let (file, text) = (folder.join("info/alternates"), lines.collect::<Vec<_>>().concat());
    if disk::read(&file)?.as_ref() == Some(&text) { Ok(()) } else { disk::write(&file, &text) }
}

/// What `children` gives for a tree and for each folder that it gives, under their full names.
pub(crate) fn walk(
    tree: &str,
    mut children: impl FnMut(Oid) -> Result<Vec<(RepoPath, TreeEntry)>>,
) -> Result<Vec<(RepoPath, TreeEntry)>> {
    let (mut all, mut pending) = (Vec::new(), vec![(RepoPath::default(), Oid::from_str(tree)?)]);
    while let Some((folder, id)) = pending.pop() {
        for (name, entry) in children(id)? {
            let name = folder.join(name.bytes());
            pending.extend(entry.is_folder().then(|| (name.clone(), entry.id)));
            all.push((name, entry));
        }
    }
    Ok(all)
}
