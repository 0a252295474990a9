//! Keeping a copy of an uncommitted file of the person's, before `wf` replaces it.

use std::fs;
use std::path::{Path, PathBuf};

use super::{At, Repo, Result, digest, disk};

impl Repo {
    /// Copies `file` to its place under `replaced/` in the run's folder, and gives that.
    pub fn keep_replaced(&self, file: &Path, run_dir: &Path) -> Result<PathBuf> {
        let name = file.strip_prefix(self.root()).unwrap_or(Path::new("file"));
        let copy = disk::free_path(&run_dir.join("replaced").join(name));
        disk::make_parent(&copy)?;
        fs::copy(file, &copy).at(&copy).map(|_| copy)
    }

    /// The same for a mirrored file, unless it is committed, or as a run has left it.
    pub fn keep_before_mirroring(&self, name: &str, run_dir: &Path) -> Result<Option<PathBuf>> {
        let file = self.resolve(name)?;
        let Some(bytes) = disk::read(&file)? else { return Ok(None) };
        let is_safe = disk::load(&self.mirror_digest_file(&file))? == Some(digest(&bytes))
            || self.read_at("HEAD", name).is_ok_and(|committed| committed == Some(bytes));
        (!is_safe).then(|| self.keep_replaced(&file, run_dir)).transpose()
    }

    /// For a mirrored file that is about to get these bytes. All runs share the note, as they do the file.
    pub fn note_mirrored(&self, file: &Path, bytes: &[u8]) -> Result<()> {
        disk::save(&self.mirror_digest_file(file), &digest(bytes))
    }

    fn mirror_digest_file(&self, file: &Path) -> PathBuf {
        let name = file.strip_prefix(self.root()).unwrap_or(file);
        self.git_dir().join("wf/mirrored").join(digest(name.as_os_str().as_encoded_bytes()))
    }
}
