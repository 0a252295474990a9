use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use super::Result;
use super::command::Git;

/// The files under `dir` that are tracked or not ignored, relative to it. Some may have been deleted.
pub(crate) fn unignored_files(dir: &Path) -> Result<Vec<PathBuf>> {
    let listing = Git::new(dir)
        .args(["ls-files", "-z", "--cached", "--others", "--exclude-standard"])
        .run()?;
    let names = listing.split(|byte| *byte == 0).filter(|name| !name.is_empty());
    Ok(names.map(|name| OsStr::from_bytes(name).into()).collect())
}
