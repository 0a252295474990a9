use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::change::Entry;
use super::command::Git;
use super::name::{Name, listing, records};
use super::{Repo, Result, disk};

/// Settings that would let git overlook a change, refuse a file, or spread the index over files.
const THOROUGH: &[&str] = &[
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
pub(super) struct Stage<'a> {
    pub repo: &'a Repo,
    folder: tempfile::TempDir,
    real_modes: bool,
}

impl<'a> Stage<'a> {
    pub fn empty(repo: &'a Repo) -> Result<Stage<'a>> {
        Ok(Stage { repo, folder: disk::scratch()?, real_modes: false })
    }

    pub fn copy_of(repo: &'a Repo, index: &Path) -> Result<Stage<'a>> {
        let stage = Stage::empty(repo)?;
        disk::copy_index(index, &stage.file())?;
        Ok(stage)
    }

    /// Reads executable bits from the disk, whatever `core.fileMode` says.
    pub fn with_real_modes(self, real_modes: bool) -> Stage<'a> {
        Stage { real_modes, ..self }
    }

    pub fn file(&self) -> PathBuf {
        self.folder.path().join("index")
    }

    pub fn git(&self) -> Git {
        let git = self.repo.git().env("GIT_INDEX_FILE", self.file()).with(THOROUGH);
        if self.real_modes { git.with(&["core.fileMode=true"]) } else { git }
    }

    /// Clears the bits that make git look away from a file. Those of files that are left out of
    /// the checkout on purpose stay; returns whether there are any.
    pub fn uncover(&self) -> Result<bool> {
        let (mut assumed, mut skipped, mut sparse) = (Vec::new(), Vec::new(), false);
        for record in records(&self.git().args(["ls-files", "-v", "-z"]).run()?) {
            let [tag, b' ', name @ ..] = record else { continue };
            if matches!(tag, b'h' | b's') {
                assumed.push(Name::new(name));
            }
            if matches!(tag, b'S' | b's') {
                let name = Name::new(name);
                match disk::stat(self.repo.root(), &name) {
                    Some(_) => skipped.push(name),
                    None => sparse = true,
                }
            }
        }
        update_index(self.git(), &["--no-assume-unchanged"], &assumed)?;
        update_index(self.git(), &["--no-skip-worktree"], &skipped)?;
        Ok(sparse)
    }

    /// Makes these entries match the disk, ignored or not.
    pub fn record<'n>(&self, names: impl IntoIterator<Item = &'n Name>) -> Result<()> {
        let root = self.repo.root();
        let names: BTreeSet<&Name> = names.into_iter().collect();
        let (present, gone): (Vec<_>, Vec<_>) = names.into_iter().partition(|name| {
            disk::is_file(root, name) || disk::stat(root, &name.join(".git")).is_some()
        });
        update_index(self.git(), &["--force-remove"], gone)?;
        update_index(self.git(), &["--add", "--remove", "--replace"], present)
    }

    pub fn set<'n>(&self, entries: impl Iterator<Item = (&'n Name, Option<Entry>)>) -> Result<()> {
        set_entries(self.git(), entries)
    }

    pub fn tree(&self) -> Result<String> {
        self.git().args(["write-tree", "--missing-ok"]).line()
    }
}

pub(super) fn update_index<'n>(
    git: Git,
    options: &[&str],
    names: impl IntoIterator<Item = &'n Name>,
) -> Result<()> {
    feed_index(git.args(["update-index", "-z"]).args(options).args(["--stdin"]), &listing(names))
}

/// Writes entries into the index that `git` uses. `None` removes one.
pub(super) fn set_entries<'n>(
    git: Git,
    entries: impl Iterator<Item = (&'n Name, Option<Entry>)>,
) -> Result<()> {
    let mut input = Vec::new();
    for (name, entry) in entries {
        let Entry { mode, id } = entry.unwrap_or(Entry { mode: 0, id: git2::Oid::ZERO_SHA1 });
        input.extend([format!("{mode:o} {id}\t").as_bytes(), name.bytes(), b"\0"].concat());
    }
    feed_index(git.args(["update-index", "-z", "--index-info"]), &input)
}

fn feed_index(git: Git, input: &[u8]) -> Result<()> {
    if input.is_empty() { Ok(()) } else { git.input(input)?.run().map(drop) }
}
