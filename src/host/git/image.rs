//! A repository's state by the ids of its objects, so that another machine can take it on.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{At, Head, Objects, OrRefusal, Repo, RepoPath, Result, Stage, disk};
use crate::host::secrets::SECRETS;

#[derive(Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct RepoImage {
    pub head: Head,
    /// The trees of the index and of the files, unless both are as `head` has them.
    pub uncommitted: Option<(String, String)>,
    pub refs: BTreeMap<String, String>,
    /// Oldest first.
    pub stashes: Vec<String>,
    /// Objects that something else refers to.
    pub others: BTreeSet<String>,
}

/// The files of a pack and its index, by name.
pub(crate) type PackFiles = Vec<(String, Vec<u8>)>;

#[derive(Clone, PartialEq, Eq)]
pub(crate) struct SavedFile {
    pub bytes: Vec<u8>,
    pub is_executable: bool,
}

impl From<Vec<u8>> for SavedFile {
    fn from(bytes: Vec<u8>) -> Self {
        Self { bytes, is_executable: false }
    }
}

impl RepoImage {
    pub fn of(repo: &Repo) -> Result<RepoImage> {
        let tree = repo.snapshot()?;
        // An index with conflicts is no tree.
        let index = Stage::copy_of(repo, &repo.index_file())?.tree();
        let uncommitted = Some((index.unwrap_or_else(|_| tree.clone()), tree));
        Ok(RepoImage { head: repo.read_head()?, uncommitted, ..RepoImage::default() })
    }

    pub fn tips(&self) -> BTreeSet<String> {
        let trees = self.uncommitted.iter().flat_map(|(index, files)| [index, files]);
        let tips = self.head.commit.iter().chain(trees).chain(self.refs.values());
        tips.chain(&self.stashes).chain(&self.others).cloned().collect()
    }

    /// Packs the objects that the `known` ones do not lead to, unless they hold a secret. A snapshot
    /// that holds one is left out of the image instead, since nobody could take the secret out of it.
    pub fn pack(&mut self, repo: &Repo, known: &BTreeSet<String>) -> Result<OrRefusal<PackFiles>> {
        let objects = Objects::open(repo)?;
        let known: Vec<String> = known.iter().filter(|id| objects.has(id)).cloned().collect();
        let is_new = |id: &String| !known.contains(id);
        let leak_in_tree = |tree: &str| {
            let head = repo.tree_or_empty(self.head.commit.as_deref())?;
            repo.leak_in(&objects.changes(&head, tree)?, "")
        };
        let tags = self.refs.values().filter(|id| is_new(id)).filter_map(|id| objects.tag_text(id));
        let branch = self.head.branch.iter().map(RepoPath::text);
        let mut texts = self.refs.keys().cloned().chain(branch).chain(tags);
        if let Some(name) = texts.find_map(|text| SECRETS.found_in(&text)) {
            return Ok(Err(format!("A branch or a tag holds the value of {name}.")));
        }
        let mut refs = BTreeMap::new();
        for (name, id) in &self.refs {
            if !(is_new(id) && objects.is_tree(id) && leak_in_tree(id)?.is_some()) {
                refs.insert(name.clone(), id.clone());
            }
        }
        let snapshots: BTreeSet<String> = refs.values().cloned().collect();
        let tips = RepoImage { refs: refs.clone(), ..self.clone() }.tips();
        let new: Vec<&str> = tips.iter().filter(|id| is_new(id)).map(String::as_str).collect();
        let (trees, commits): (Vec<&str>, Vec<&str>) =
            new.iter().partition(|id| objects.is_tree(id));
        for tree in trees.into_iter().filter(|tree| !snapshots.contains(*tree)) {
            if let Some(leak) = leak_in_tree(tree)? {
                return Ok(Err(leak.to_string()));
            }
        }
        if !commits.is_empty() {
            let public = known.iter().filter(|id| !objects.is_tree(id)).map(String::as_str);
            let range = commits.into_iter().chain(["--not", "--remotes"]).chain(public);
            if let Some(leak) = repo.leak_in_commits(&range.map(Into::into).collect::<Vec<_>>())? {
                return Ok(Err(leak.to_string()));
            }
        }
        self.refs = refs;
        if new.is_empty() { Ok(Ok(Vec::new())) } else { repo.pack_files(&new, &known).map(Ok) }
    }

    /// `repo` has the objects. Its ignored files stay, and all else is lost.
    pub fn restore(&self, repo: &Repo) -> Result<()> {
        let updates = self.refs.iter().map(|(name, id)| format!("update {name}\0{id}\0\0"));
        let update =
            repo.git().args(["update-ref", "--no-deref", "--create-reflog", "-z", "--stdin"]);
        update.input(updates.collect::<String>().as_bytes())?.run()?;
        for stash in &self.stashes {
            let store = ["update-ref", "--create-reflog", "-m", "wf", "--", "refs/stash", stash];
            repo.git().args(store).run()?;
        }
        repo.reset_to(&self.head)?;
        if let Some((index, files)) = &self.uncommitted {
            repo.replace_files(files)?;
            repo.git().args(["read-tree", "--end-of-options", index]).run()?;
        }
        repo.refresh_index()?;
        repo.keep_all_originals()
    }
}

impl Repo {
    fn pack_files(&self, tips: &[&str], known: &[String]) -> Result<PackFiles> {
        let scratch = disk::scratch()?;
        let pack = scratch.path().join("new.pack");
        self.write_pack(tips, known, &pack)?;
        let name = self.git().args(["index-pack"]).args([&pack]).line()?;
        let read = |kind: &str| {
            let path = pack.with_extension(kind);
            Ok((format!("pack-{name}.{kind}"), std::fs::read(&path).at(&path)?))
        };
        ["pack", "idx"].into_iter().map(read).collect()
    }

    /// Takes on the packs in `folder`.
    pub fn add_packs(&self, folder: &Path) -> Result<()> {
        for file in folder.read_dir().into_iter().flatten().flatten() {
            let copy = self.objects_dir().join("pack").join(file.file_name());
            disk::make_parent(&copy)?;
            if !copy.exists() {
                std::fs::copy(file.path(), &copy).at(&copy)?;
            }
        }
        Ok(())
    }
}
