use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::change::IndexEntry;
use super::{At, Git, Repo, RepoPath, Result, disk, listing, records};

/// Settings that would let git overlook a change, refuse a file, or spread the index over files.
const STRICT: &[&str] = &[
    "core.ignoreStat=false",
    "core.trustctime=true",
    "core.checkStat=default",
    "core.untrackedCache=false",
    "core.safecrlf=false",
    "core.protectNTFS=false",
    "core.protectHFS=false",
    "core.splitIndex=false",
    "index.sparse=false",
];

/// A temporary index, in which trees are built without touching the user's.
pub(crate) struct Stage<'a> {
    pub repo: &'a Repo,
    folder: tempfile::TempDir,
    settings: Vec<&'static str>,
}

/// The entries with a bit that makes git look away from their file.
pub(crate) struct SkipBits {
    names: BTreeSet<RepoPath>,
    /// Some files are left out of the checkout on purpose. They are not among the names.
    pub sparse: bool,
}

impl<'a> Stage<'a> {
    pub fn empty(repo: &'a Repo) -> Result<Stage<'a>> {
        Ok(Stage { repo, folder: disk::scratch()?, settings: Vec::new() })
    }

    pub fn copy_of(repo: &'a Repo, index: &Path) -> Result<Stage<'a>> {
        let stage = Stage::empty(repo)?;
        disk::copy_index(index, &stage.file())?;
        Ok(stage)
    }

    pub fn from_tree(repo: &'a Repo, tree: &str) -> Result<Stage<'a>> {
        let stage = Stage::empty(repo)?;
        stage.git().args(["read-tree", tree]).run()?;
        Ok(stage)
    }

    /// A copy of the index that a confined hook can change too.
    pub fn for_hooks(repo: &'a Repo) -> Result<Stage<'a>> {
        let folder = match repo.private {
            Some(_) => tempfile::tempdir_in(repo.git_dir()).at(repo.git_dir())?,
            None => disk::scratch()?,
        };
        let stage = Stage { repo, folder, settings: Vec::new() };
        disk::copy_index(&repo.index_file(), &stage.file())?;
        Ok(stage)
    }

    /// Saves the copy, for a caller that only reads.
    pub fn read_only(repo: &'a Repo, index: &Path) -> Result<Stage<'a>> {
        let stage = Stage::empty(repo)?;
        std::os::unix::fs::symlink(index, stage.file()).at(index)?;
        Ok(stage)
    }

    /// With `real_modes`, executable bits are read from the disk, whatever `core.fileMode` says.
    pub fn for_baseline(mut self, real_modes: bool) -> Stage<'a> {
        // The checksum is half the cost of writing an index, and no other program reads this one.
        self.settings.push("index.skipHash=true");
        self.settings.extend(real_modes.then_some("core.fileMode=true"));
        self
    }

    pub fn file(&self) -> PathBuf {
        self.folder.path().join("index")
    }

    pub fn git(&self) -> Git {
        self.repo.git().env("GIT_INDEX_FILE", self.file()).with(STRICT).with(&self.settings)
    }

    pub fn skip_bits(&self) -> Result<SkipBits> {
        let (mut names, mut sparse) = (BTreeSet::new(), false);
        for record in records(&self.git().args(["ls-files", "-v", "-z"]).run()?) {
            let [tag @ (b'h' | b'S' | b's'), b' ', name @ ..] = record else { continue };
            let name = RepoPath::new(name);
            if *tag == b'h' || disk::stat(self.repo.root(), &name).is_some() {
                names.insert(name);
            } else {
                sparse = true;
            }
        }
        Ok(SkipBits { names, sparse })
    }

    /// Says whether there were any. The entries are written anew, without their bits and their
    /// times: git has not watched these files, so equal times do not show that one is unchanged.
    pub fn clear_skip_bits(&self, SkipBits { names, .. }: &SkipBits) -> Result<bool> {
        if names.is_empty() {
            return Ok(false);
        }
        let is_skipped = |record: &&[u8]| {
            let name = record.splitn(2, |byte| *byte == b'\t').nth(1);
            name.is_some_and(|name| names.contains(&RepoPath::new(name)))
        };
        let all = self.git().args(["ls-files", "--stage", "-z"]).run()?;
        let entries: Vec<&[u8]> =
            records(&all).filter(is_skipped).flat_map(|it| [it, b"\0"]).collect();
        feed_index(self.git().args(["update-index", "-z", "--index-info"]), &entries.concat())?;
        Ok(true)
    }

    /// Makes these entries match the disk, ignored or not.
    pub fn record<'n>(&self, names: impl IntoIterator<Item = &'n RepoPath>) -> Result<()> {
        let root = self.repo.root();
        let names: BTreeSet<&RepoPath> = names.into_iter().collect();
        let (present, gone): (Vec<_>, Vec<_>) = names.into_iter().partition(|name| {
            disk::is_file(root, name) || disk::stat(root, &name.join(".git")).is_some()
        });
        update_index(self.git(), &["--force-remove"], gone)?;
        update_index(self.git(), &["--add", "--remove", "--replace"], present)
    }

    pub fn set<'n>(&self, entries: impl Iterator<Item = IndexEntry<'n>>) -> Result<()> {
        set_entries(self.git(), entries)
    }

    pub fn tree(&self) -> Result<String> {
        self.git().args(["write-tree", "--missing-ok"]).line()
    }
}

pub(crate) fn update_index<'n>(
    git: Git,
    options: &[&str],
    names: impl IntoIterator<Item = &'n RepoPath>,
) -> Result<()> {
    feed_index(git.args(["update-index", "-z"]).args(options).args(["--stdin"]), &listing(names))
}

/// Writes entries into the index that `git` uses. `None` removes one.
pub(crate) fn set_entries<'n>(
    git: Git,
    entries: impl Iterator<Item = IndexEntry<'n>>,
) -> Result<()> {
    let mut input = Vec::new();
    for (name, entry) in entries {
        let (mode, id) = entry.map_or((0, git2::Oid::ZERO_SHA1), |it| (it.mode, it.id));
        input.extend([format!("{mode:o} {id}\t").as_bytes(), name.bytes(), b"\0"].concat());
    }
    feed_index(git.args(["update-index", "-z", "--index-info"]), &input)
}

fn feed_index(git: Git, input: &[u8]) -> Result<()> {
    if input.is_empty() { Ok(()) } else { git.input(input)?.run().map(drop) }
}
