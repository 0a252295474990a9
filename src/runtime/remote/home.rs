//! A worker's folder for one run, with the run's clone in it.

use std::fs::{self, DirBuilder};
use std::os::unix::fs::DirBuilderExt;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::host::git::{At, Repo, digest, disk};
use crate::host::sandbox::state_folder;
use crate::host::workspace::Workspace;
use crate::runtime::Result;
use crate::runtime::lock::Lock;
use crate::runtime::store::Store;

const TENANT: &str = "tenant.json";

pub(super) struct Home {
    pub dir: PathBuf,
    /// Of the run's clone. It has the name of the worker's, which some tools take for the project's.
    pub root: PathBuf,
    _lock: Lock,
}

/// It is written last, so half a copy of a run is none.
#[derive(PartialEq, Serialize, Deserialize)]
pub(super) struct Tenant {
    pub run: String,
    pub claim: String,
}

/// Of the worker in this clone.
pub(super) fn worker_folder(clone: &Repo) -> Result<PathBuf> {
    let name = digest(clone.common_dir().as_os_str().as_encoded_bytes());
    let dir = state_folder().join("workers").join(&name[..8]);
    DirBuilder::new().recursive(true).mode(0o700).create(&dir).at(&dir)?;
    Ok(dir)
}

impl Home {
    /// There is none while another process has it.
    pub fn lock(clone: &Repo, key: &str) -> Result<Option<Home>> {
        let dir = worker_folder(clone)?.join(&digest(key.as_bytes())[..12]);
        fs::create_dir_all(&dir).at(&dir)?;
        Self::lock_at(clone, dir)
    }

    /// Those that no process has.
    pub fn all_idle(clone: &Repo) -> Result<Vec<Home>> {
        let dirs = worker_folder(clone)?.read_dir().into_iter().flatten().flatten();
        let dirs = dirs.map(|entry| entry.path()).filter(|path| path.is_dir());
        dirs.filter_map(|dir| Self::lock_at(clone, dir).transpose()).collect()
    }

    pub fn lock_at(clone: &Repo, dir: PathBuf) -> Result<Option<Home>> {
        let lock = Lock::try_take(&dir.join("lock")).at(&dir)?;
        let root = dir.join("clone").join(clone.root().file_name().unwrap_or("work".as_ref()));
        Ok(lock.map(|_lock| Home { dir, root, _lock }))
    }

    pub fn tenant(&self) -> Option<Tenant> {
        disk::load(&self.dir.join(TENANT)).ok().flatten()
    }

    pub fn set_tenant(&self, tenant: &Tenant) -> Result<()> {
        Ok(disk::save(&self.dir.join(TENANT), tenant)?)
    }

    pub fn store(&self) -> Store {
        Store::new(&self.root.join(".git"))
    }

    /// Those that steps have made are put aside when a run ends, and are saved nowhere else.
    pub fn has_repositories(&self, id: &str) -> bool {
        self.store().place(id).join("repositories").exists()
    }

    /// Removes the clone and its workspaces.
    pub fn clear(&self) -> Result<()> {
        disk::remove(&self.dir.join(TENANT))?;
        Workspace::remove_all_of(&self.root.join(".git"))?;
        Ok(self.root.parent().map_or(Ok(()), disk::remove)?)
    }

    pub fn remove(self) -> Result<()> {
        self.clear()?;
        Ok(disk::remove(&self.dir)?)
    }
}
