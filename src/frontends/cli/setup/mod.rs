//! The parts of `wf init`.

pub(super) mod hook;
pub(super) mod interview;

use std::fs::{self, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use super::{Failure, Result};

/// A file's next text. All are worked out before any is written, so that a refusal changes nothing.
pub(super) struct PendingWrite {
    pub path: PathBuf,
    pub text: String,
    /// For a file that is new.
    pub mode: u32,
}

impl PendingWrite {
    pub fn save(&self) -> Result<()> {
        self.replace().map_err(|error| {
            Failure::usage(format!("cannot write {}: {error}", self.path.display()))
        })
    }

    /// In one step, so that a full disk loses nothing. A link stays a link.
    fn replace(&self) -> io::Result<()> {
        let path = self.path.canonicalize().unwrap_or_else(|_| self.path.clone());
        let folder = path.parent().unwrap_or(Path::new("."));
        fs::create_dir_all(folder)?;
        let permissions = Permissions::from_mode(self.mode);
        let mut file = tempfile::Builder::new().permissions(permissions).tempfile_in(folder)?;
        file.write_all(self.text.as_bytes())?;
        if let Ok(old) = path.metadata() {
            file.as_file().set_permissions(old.permissions())?;
        }
        file.persist(path)?;
        Ok(())
    }
}
