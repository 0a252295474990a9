//! File operations that follow no symlink and lose nothing when `wf` is killed halfway.

use std::fs::{self, File, Metadata};
use std::io::{self, BufRead, BufReader, ErrorKind, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{At, RepoPath, Result};
use crate::host::process;

/// What stands at `name`. Nothing does if the way there leads through a symlink.
pub(crate) fn stat(root: &Path, name: &RepoPath) -> Option<Metadata> {
    let found = root.join(name.path()).symlink_metadata().ok()?;
    obstacle(root, name).is_none().then_some(found)
}

pub(crate) fn is_folder(root: &Path, name: &RepoPath) -> bool {
    stat(root, name).is_some_and(|found| found.is_dir())
}

/// Whether git could record what stands at `name` as a blob.
pub(crate) fn is_file(root: &Path, name: &RepoPath) -> bool {
    stat(root, name).is_some_and(|found| found.is_file() || found.is_symlink())
}

/// The file or symlink that stands where `name` needs a folder.
pub(crate) fn obstacle(root: &Path, name: &RepoPath) -> Option<RepoPath> {
    let blocks = |folder: &RepoPath| {
        root.join(folder.path()).symlink_metadata().is_ok_and(|found| !found.is_dir())
    };
    name.folders().filter(blocks).last()
}

pub(crate) fn children(root: &Path, folder: &RepoPath) -> Result<Vec<(RepoPath, fs::FileType)>> {
    let path = root.join(folder.path());
    let describe = |entry: io::Result<fs::DirEntry>| {
        let entry = entry?;
        Ok((folder.join(entry.file_name().as_bytes()), entry.file_type()?))
    };
    fs::read_dir(&path).and_then(|list| list.map(describe).collect::<io::Result<_>>()).at(&path)
}

/// Removes a file or a whole folder, if it is there.
pub(crate) fn remove(path: &Path) -> Result<()> {
    match path.symlink_metadata() {
        Ok(found) if found.is_dir() => {
            let remove = || fs::remove_dir_all(path);
            remove().inspect_err(|_| make_writable(path)).or_else(|_| remove()).at(path)
        }
        Ok(_) => fs::remove_file(path).at(path),
        Err(_) => Ok(()),
    }
}

/// Some tools, and overlays, leave folders that not even their owner may change.
fn make_writable(folder: &Path) {
    _ = fs::set_permissions(folder, fs::Permissions::from_mode(0o700));
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let folders = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()));
    folders.for_each(|entry| make_writable(&entry.path()));
}

/// Removes the folders above `name` that are empty, except the one that `wf` runs in.
pub(crate) fn prune(root: &Path, name: &RepoPath) {
    let current = std::env::current_dir().unwrap_or_default();
    for folder in name.folders().map(|folder| root.join(folder.path())) {
        if folder == current || fs::remove_dir(folder).is_err() {
            break;
        }
    }
}

pub(crate) fn make_parent(path: &Path) -> Result<&Path> {
    let parent = path.parent().filter(|parent| *parent != Path::new("")).unwrap_or(Path::new("."));
    fs::create_dir_all(parent).at(parent)?;
    Ok(parent)
}

pub(crate) fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.components().as_path().as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

/// `path` if nothing stands there, else the first free one of `path.1`, `path.2` and so on.
pub(crate) fn free_path(path: &Path) -> PathBuf {
    let mut candidate = path.to_owned();
    let mut number = 0_u64;
    while candidate.symlink_metadata().is_ok() {
        number += 1;
        candidate = with_suffix(path, &format!(".{number}"));
    }
    candidate
}

/// Moves a file or folder. At every moment, one of the two places holds all of it.
pub(crate) fn relocate(from: &Path, to: &Path) -> Result<()> {
    let parent = make_parent(to)?;
    match fs::rename(from, to) {
        Err(cause) if cause.kind() == ErrorKind::CrossesDevices => {
            let staging = tempfile::tempdir_in(parent).at(parent)?;
            let copy = staging.path().join("copy");
            let output =
                process::command("cp").arg("-pPR").args([from, &copy]).output().at(from)?;
            if !output.status.success() {
                return Err(io::Error::other(super::line(&output.stderr))).at(from);
            }
            fs::rename(&copy, to).at(to)?;
            remove(from)
        }
        result => result.at(from),
    }
}

/// Copies an index with its mtime, by which git tells which cached file times it cannot trust.
/// If there is none at `from`, there will be none at `to`.
pub(crate) fn copy_index(from: &Path, to: &Path) -> Result<()> {
    let mut source = match File::open(from) {
        Err(cause) if cause.kind() == ErrorKind::NotFound => return remove(to),
        source => source.at(from)?,
    };
    let mut copy = File::create(to).at(to)?;
    io::copy(&mut source, &mut copy).at(to)?;
    source.metadata().and_then(|found| copy.set_modified(found.modified()?)).at(to)
}

pub(crate) fn read(path: &Path) -> Result<Option<Vec<u8>>> {
    match fs::read(path) {
        Err(cause) if matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            Ok(None)
        }
        result => result.map(Some).at(path),
    }
}

/// Whether two files hold the same bytes, or are both missing. Neither is held in memory.
pub(crate) fn are_equal(one: &Path, other: &Path) -> Result<bool> {
    if !one.exists() || !other.exists() {
        return Ok(one.exists() == other.exists());
    }
    let open = |path: &Path| File::open(path).map(|file| BufReader::with_capacity(64 << 10, file));
    let (mut left, mut right) = (open(one).at(one)?, open(other).at(other)?);
    loop {
        let (these, those) = (left.fill_buf().at(one)?, right.fill_buf().at(other)?);
        let shared = these.len().min(those.len());
        if shared == 0 || these[..shared] != those[..shared] {
            return Ok(these.is_empty() && those.is_empty());
        }
        left.consume(shared);
        right.consume(shared);
    }
}

/// Replaces a file in one step.
pub(crate) fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    let mut file = tempfile::NamedTempFile::new_in(make_parent(path)?).at(path)?;
    file.write_all(bytes).at(path)?;
    file.persist(path).map(drop).at(path)
}

pub(crate) fn save(path: &Path, value: &impl Serialize) -> Result<()> {
    write(path, &serde_json::to_vec(value).at(path)?)
}

pub(crate) fn load<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    read(path)?.map(|bytes| serde_json::from_slice(&bytes).at(path)).transpose()
}

pub(crate) fn scratch() -> Result<tempfile::TempDir> {
    tempfile::Builder::new().prefix("wf-").tempdir().at(&std::env::temp_dir())
}
