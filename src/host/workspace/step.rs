//! The sandbox of one step in a workspace.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::{env, fs};

use super::Workspace;
use crate::host::git::{At, RepoPath, Result, disk};
use crate::host::process;
use crate::host::sandbox::{self, Mounts, Rules, Sandbox};

/// What a confined step may do beyond the usual.
pub(crate) struct Access<'a> {
    pub is_read_only: bool,
    pub may_write: &'a [PathBuf],
    pub pass_env: &'a [String],
    /// What it may not read, beyond the usual.
    pub closed: &'a [PathBuf],
}

/// A step's private temporary folder, which goes with this value.
pub(crate) struct StepFolder(PathBuf);

impl StepFolder {
    pub fn path(&self) -> PathBuf {
        self.0.join("t")
    }
}

impl Drop for StepFolder {
    fn drop(&mut self) {
        // What is left goes with the workspace.
        _ = disk::remove(&self.0);
    }
}

impl Workspace {
    /// Whether steps see the workspace at the checkout's path.
    pub fn can_mount(&self) -> bool {
        Workspace::can_mount_in(&self.private.folder)
    }

    /// The same for any workspace on the file system of `folder`.
    pub fn can_mount_in(folder: &Path) -> bool {
        static ANSWER: OnceLock<bool> = OnceLock::new();
        let attempt = || -> Option<bool> {
            let trial = StepFolder(tempfile::tempdir_in(folder).ok()?.keep());
            let [workspace, checkout, alias, scratch] =
                ["a", "b", "c", "d"].map(|it| trial.0.join(it));
            for folder in [&workspace, &checkout, &alias] {
                fs::create_dir_all(folder.join("shared")).ok()?;
            }
            let (overlays, scratch) = (vec!["shared".into()], Some(scratch));
            Some(process::can_mount(Mounts { workspace, checkout, alias, overlays, scratch }))
        };
        *ANSWER.get_or_init(|| attempt().unwrap_or(false))
    }

    /// For a process that takes the workspace over from another.
    pub fn take_over(&self) -> Result<()> {
        disk::remove(&self.path("tmp"))?;
        self.connect()?;
        self.unshare(&|_| !self.can_mount())
    }

    /// Without `access`, the step is not confined.
    pub fn sandbox(&self, access: Option<Access<'_>>) -> Result<(Sandbox, StepFolder)> {
        let id = uuid::Uuid::new_v4().simple().to_string();
        let folder = StepFolder(self.path("tmp").join(&id[..8]));
        for folder in [folder.path(), self.alias()] {
            fs::create_dir_all(&folder).at(&folder)?;
        }
        let mut sandbox = Sandbox::default();
        if self.can_mount() {
            let is_read_only = access.as_ref().is_some_and(|access| access.is_read_only);
            sandbox.mounts = Some(Mounts {
                workspace: self.root().to_owned(),
                checkout: self.checkout().root().to_owned(),
                alias: self.alias(),
                overlays: self.record()?.shared.iter().map(|name| name.path().to_owned()).collect(),
                scratch: (!is_read_only).then(|| folder.0.join("w")),
            });
        } else {
            sandbox.env = self.relocated_variables();
        }
        if let Some(access) = access {
            let is_withheld = |name: &&str| access.pass_env.iter().all(|it| it != name);
            let logins = sandbox::TRACKER_VARIABLES.into_iter().chain(sandbox::LOGIN_VARIABLES);
            let withheld = logins.filter(is_withheld);
            sandbox.env.extend(withheld.map(|name| (name.to_string(), None)));
            sandbox.env.push(("TMPDIR".into(), Some(folder.path().to_string_lossy().into_owned())));
            sandbox.rules = Some(self.rules(&access, &folder)?);
        }
        Ok((sandbox, folder))
    }

    fn rules(&self, access: &Access<'_>, folder: &StepFolder) -> Result<Rules> {
        let checkout = self.checkout();
        let closed =
            [checkout.root().to_owned(), checkout.common_dir().to_owned(), sandbox::state_folder()];
        let mut rules = Rules::usual();
        for path in access.may_write.iter().map(|path| sandbox::real(path)) {
            if !closed.iter().any(|folder| path.starts_with(folder))
                && (path.exists() || fs::create_dir_all(&path).is_ok())
            {
                rules.writable.push(path);
            }
        }
        rules.writable.retain(|path| !closed.iter().any(|folder| path.starts_with(folder)));
        rules.unreadable.extend(closed.into_iter().chain(access.closed.iter().cloned()));
        rules.checkout = (!self.can_mount()).then(|| checkout.root().to_owned());
        rules.readable.extend([self.root().to_owned(), checkout.common_dir().join("lfs")]);
        rules.readable.extend(env::current_exe());
        for (_, repo) in self.repositories()? {
            // The folder itself, and those that it borrows from.
            let alternates =
                disk::read(&repo.objects_dir().join("info/alternates"))?.unwrap_or_default();
            let alternates = String::from_utf8_lossy(&alternates);
            let is_object_store =
                |path: &PathBuf| path.ends_with("objects") && path.with_file_name("HEAD").exists();
            rules.readable.extend(alternates.lines().map(PathBuf::from).filter(is_object_store));
            rules.readable.push(repo.objects_dir());
        }
        rules.writable.push(folder.path());
        rules.writable.extend((!access.is_read_only).then(|| self.root().to_owned()));
        Ok(rules)
    }

    /// Those that name something in the checkout, such as `PATH` with an active virtual environment.
    fn relocated_variables(&self) -> Vec<(String, Option<String>)> {
        let relocated = |(name, value): (OsString, OsString)| {
            let paths = env::split_paths(&value).map(|it| self.counterpart(&it).unwrap_or(it));
            let moved = env::join_paths(paths).ok()?;
            (moved != value && name != "PWD")
                .then_some((name.into_string().ok()?, Some(moved.into_string().ok()?)))
        };
        env::vars_os().filter_map(relocated).collect()
    }

    /// The workspace's place for a path of the checkout.
    pub fn counterpart(&self, path: &Path) -> Option<PathBuf> {
        let inside = path.strip_prefix(self.checkout().root()).ok()?;
        Some(self.root().join(inside).components().collect())
    }

    /// How a step reaches a file that the person has named, such as an agent's script: as the
    /// workspace has it, or else in the checkout.
    pub fn path_for_step(&self, sandbox: &mut Sandbox, path: &Path) -> PathBuf {
        // A link at the end stays, since a virtual environment's `python` is known by its name.
        let parts = path.parent().zip(path.file_name());
        let named = parts.map(|(folder, name)| sandbox::real(folder).join(name));
        let path = named.as_deref().unwrap_or(path);
        let Ok(inside) = path.strip_prefix(self.checkout().root()) else { return path.to_owned() };
        let own = self.root().join(inside);
        let name = RepoPath::of_path(inside);
        if own.exists() || self.is_shared(&name).unwrap_or(false) {
            return sandbox.visible_path(&own);
        }
        sandbox.rules.iter_mut().for_each(|rules| rules.readable.push(sandbox::real(path)));
        if sandbox.mounts.is_some() { self.alias().join(inside) } else { path.to_owned() }
    }
}
