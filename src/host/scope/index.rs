//! Changes to the user's index, which a running agent's git may hold for a moment.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::Path;
use std::time::Duration;

use crate::host::git::{At, GitError, Repo, RepoPath, Result, Stage, disk, records, update_index};

const LOCK_TRIES: u32 = 100;
const LOCK_PAUSE: Duration = Duration::from_millis(30);

/// Makes the user's index a copy of `saved`.
pub(super) fn install(repo: &Repo, saved: &Path) -> Result<()> {
    let index = repo.index_file();
    if disk::are_equal(&index, saved)? {
        return Ok(());
    }
    if !saved.exists() {
        return disk::remove(&index);
    }
    // Written first, so that the lock is held only for a rename.
    let draft = tempfile::NamedTempFile::new_in(repo.git_dir()).at(&index)?;
    disk::copy_index(saved, draft.path())?;
    let lock = disk::with_suffix(&index, ".lock");
    for _ in 0..LOCK_TRIES {
        match File::create_new(&lock) {
            Err(cause) if cause.kind() == ErrorKind::AlreadyExists => {
                std::thread::sleep(LOCK_PAUSE)
            }
            taken => {
                let permissions = taken.and_then(|file| file.metadata()).at(&lock)?.permissions();
                let replaced = fs::set_permissions(draft.path(), permissions)
                    .and_then(|()| fs::rename(draft.path(), &index));
                disk::remove(&lock)?;
                return replaced.at(&index);
            }
        }
    }
    Err(GitError::IndexLocked(lock))
}

/// Those of `names` that `index` tracks, with (`skipped`) or without the skip-worktree bit.
pub(super) fn tracked(
    repo: &Repo,
    index: &Path,
    names: &BTreeSet<RepoPath>,
    skipped: bool,
) -> Result<BTreeSet<RepoPath>> {
    if names.is_empty() {
        return Ok(BTreeSet::new());
    }
    let listing = Stage::copy_of(repo, index)?.git().args(["ls-files", "-t", "-z"]).run()?;
    let tag = if skipped { b"S " } else { b"H " };
    let found = records(&listing).filter_map(|record| record.strip_prefix(tag)).map(RepoPath::new);
    Ok(found.filter(|name| names.contains(name)).collect())
}

/// Sets or clears the skip-worktree bit of those `names` that the file `index` tracks.
pub(super) fn mark(
    repo: &Repo,
    index: &Path,
    names: &BTreeSet<RepoPath>,
    skip: bool,
) -> Result<()> {
    let names = tracked(repo, index, names, !skip)?;
    if names.is_empty() {
        return Ok(());
    }
    let stage = Stage::copy_of(repo, index)?;
    let option = if skip { "--skip-worktree" } else { "--no-skip-worktree" };
    update_index(stage.git(), &[option], &names)?;
    if index == repo.index_file() {
        return install(repo, &stage.file());
    }
    let draft = disk::with_suffix(index, ".new");
    disk::copy_index(&stage.file(), &draft)?;
    fs::rename(&draft, index).at(index)
}
