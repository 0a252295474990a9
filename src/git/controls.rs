//! The files that decide what git and `wf` run: configuration, hooks and settings.
//!
//! They are read, compared and put back without running git in the repository, since a changed one
//! could make that very call run anything.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::fs::{self, Permissions};
use std::io;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::command::Git;
use super::error::At;
use super::name::Name;
use super::{Repo, Result, disk};

/// A larger file is known by its size alone, and no real hook or configuration is as large.
const MOST_BYTES: u64 = 64 << 20;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Controls {
    /// Files and folders, whether or not they exist.
    places: BTreeSet<PathBuf>,
    files: Vec<(Name, Contents)>,
    /// Has a mark for each change that some run has undone.
    undone: PathBuf,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
enum Contents {
    File { bytes: Vec<u8>, mode: u32 },
    Link(Vec<u8>),
    Other { size: u64 },
}

struct Change {
    path: PathBuf,
    old: Option<Contents>,
    new: Option<Contents>,
}

impl Controls {
    /// Records those of a work tree's repository, which comes first, and of the ones nested in it.
    pub(crate) fn record(outer: &Repo, nested: &[Repo]) -> Result<Controls> {
        let common = outer.common_dir();
        let mut places =
            BTreeSet::from([outer.root().join(".wf/config.kdl"), common.join("wf/config.kdl")]);
        for repo in nested.iter().chain([outer]) {
            places.extend(
                ["config", "hooks", "info/attributes"].map(|it| repo.common_dir().join(it)),
            );
            places.extend(["config.worktree", "commondir"].map(|it| repo.git_dir().join(it)));
        }
        // In a linked worktree this is a file, which says where all the others are.
        places.extend(Some(outer.root().join(".git")).filter(|file| file.is_file()));
        let files = read(&places)?
            .into_iter()
            .map(|(path, it)| (Name::new(path.as_os_str().as_bytes()), it));
        Ok(Controls { files: files.collect(), places, undone: common.join("wf/undone") })
    }

    pub(crate) fn save(&self, note: &Path) -> Result<()> {
        disk::save(note, self)
    }

    pub(crate) fn load(note: &Path) -> Result<Option<Controls>> {
        disk::load(note)
    }

    pub(crate) fn discard(note: &Path) -> Result<()> {
        disk::remove(note)
    }

    pub(crate) fn changed(&self) -> Result<Vec<PathBuf>> {
        Ok(self.changes()?.into_iter().map(|change| change.path).collect())
    }

    /// Puts back what has changed, and lists it. The changed versions go to the folder `aside`.
    pub(crate) fn restore(&self, aside: &Path) -> Result<Vec<PathBuf>> {
        let changes = self.changes()?;
        for Change { path, old, new } in &changes {
            disk::write(&self.mark(path, new, old), b"")?;
            let kept = disk::free_path(&aside.join(path.file_name().unwrap_or_default()));
            match new {
                // A copy, so that other runs never find the repository without its configuration.
                Some(Contents::File { bytes, .. })
                    if matches!(old, Some(Contents::File { .. })) =>
                {
                    disk::write(&kept, bytes)?;
                }
                _ if path.symlink_metadata().is_ok() => disk::relocate(path, &kept)?,
                _ => {}
            }
            match old {
                Some(Contents::File { bytes, mode }) => {
                    disk::write(path, bytes)?;
                    fs::set_permissions(path, Permissions::from_mode(*mode)).at(path)?;
                }
                Some(Contents::Link(target)) => {
                    disk::make_parent(path)?;
                    symlink(OsString::from_vec(target.clone()), path).at(path)?;
                }
                Some(Contents::Other { .. }) | None => {}
            }
        }
        Ok(changes.into_iter().map(|change| change.path).collect())
    }

    /// Outer paths come first, so a link that stands in for a folder goes before its files return.
    fn changes(&self) -> Result<Vec<Change>> {
        let old: BTreeMap<&Path, &Contents> =
            self.files.iter().map(|(name, it)| (name.path(), it)).collect();
        let new = read(&self.places)?;
        let paths: BTreeSet<&Path> =
            old.keys().copied().chain(new.keys().map(PathBuf::as_path)).collect();
        let mut changes = Vec::new();
        for path in paths.into_iter().filter(|path| old.get(path).copied() != new.get(*path)) {
            let (old, new) = (old.get(path).copied().cloned(), new.get(path).cloned());
            // This record may have been taken while another run's agent had changed the file.
            let is_an_undoing = self.mark(path, &old, &new).exists();
            if !is_an_undoing && !is_bookkeeping(path, &old, &new)? {
                changes.push(Change { path: path.to_owned(), old, new });
            }
        }
        Ok(changes)
    }

    fn mark(&self, path: &Path, from: &Option<Contents>, to: &Option<Contents>) -> PathBuf {
        let digest = Sha256::digest(format!("{path:?} {from:?} {to:?}"));
        self.undone.join(digest.iter().map(|byte| format!("{byte:02x}")).collect::<String>())
    }
}

fn read(places: &BTreeSet<PathBuf>) -> Result<BTreeMap<PathBuf, Contents>> {
    let mut files = BTreeMap::new();
    for place in places.iter().filter(|place| place.symlink_metadata().is_ok()) {
        for entry in walkdir::WalkDir::new(place).follow_root_links(false) {
            let path = entry.map_err(io::Error::from).at(place)?.into_path();
            let found = path.symlink_metadata().at(&path)?;
            let contents = if found.is_symlink() {
                Contents::Link(fs::read_link(&path).at(&path)?.into_os_string().into_vec())
            } else if found.is_dir() || path.extension().is_some_and(|it| it == "sample") {
                continue;
            } else if found.is_file() && found.len() <= MOST_BYTES {
                Contents::File {
                    bytes: fs::read(&path).at(&path)?,
                    mode: found.permissions().mode(),
                }
            } else {
                Contents::Other { size: found.len() }
            };
            files.insert(path, contents);
        }
    }
    Ok(files)
}

/// Whether a configuration differs only in what git, editors and other runs note about branches
/// and submodules as they go.
fn is_bookkeeping(path: &Path, old: &Option<Contents>, new: &Option<Contents>) -> Result<bool> {
    let (Some(Contents::File { bytes: old, .. }), Some(Contents::File { bytes: new, .. })) =
        (old, new)
    else {
        return Ok(false);
    };
    if !path.ends_with("config") {
        return Ok(false);
    }
    let entries = |bytes: &[u8]| -> Result<Option<Vec<String>>> {
        let list = ["config", "--no-includes", "--file", "-", "--list", "-z"];
        let listed = Git::new(Path::new("/")).args(list).input(bytes)?.output()?;
        let text = String::from_utf8_lossy(&listed.stdout);
        let counts =
            |entry: &&str| !entry.starts_with("branch.") || key(entry).ends_with(".mergeoptions");
        Ok(listed
            .status
            .success()
            .then(|| text.split('\0').filter(counts).map(Into::into).collect()))
    };
    let (Some(old), Some(mut new)) = (entries(old)?, entries(new)?) else { return Ok(false) };
    new.retain(|entry| {
        let key_of_new = key(entry);
        let registers = key_of_new.starts_with("submodule.")
            && (key_of_new.ends_with(".url") || key_of_new.ends_with(".active"));
        !registers || old.iter().any(|earlier| key(earlier) == key_of_new)
    });
    Ok(old == new)
}

fn key(entry: &str) -> &str {
    entry.split('\n').next().unwrap_or(entry)
}
