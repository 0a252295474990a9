//! The checkout's ignored files in a workspace: dependencies, build output and local settings.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use nix::unistd::{getegid, geteuid};
use walkdir::WalkDir;
use walkdir::os::unix::FileTypeExt;

use super::copy::Copier;
use super::{Workspace, WorkspaceRecord};
use crate::host::git::{At, Objects, Repo, RepoPath, Result, disk, plain_name, records, texts};
use crate::shared::glob::Globs;

/// A folder with no more files or bytes than these is copied even where it could be shared.
const FEW_FILES: usize = 500;
const FEW_BYTES: u64 = 8 << 20;
const MOST_COPIED: u64 = 4 << 30;
pub(super) const OPAQUE: &str = "user.overlay.opaque";

impl Workspace {
    pub(super) fn add_ignored(
        &self,
        source: &Repo,
        ignored: Vec<RepoPath>,
        can_mount: bool,
        record: &mut WorkspaceRecord,
    ) -> Result<()> {
        let can_share = can_mount && source.root() == self.checkout().root();
        let mut copied = Vec::new();
        for name in ignored {
            let (from, to) = (source.on_disk(&name), self.repo.on_disk(&name));
            if can_share && name.path().to_str().is_some() && is_worth_sharing(&from) {
                fs::create_dir_all(&to).at(&to)?;
                record.shared.push(name);
            } else {
                copied.push((sizes(&from).sum::<u64>(), name));
            }
        }
        record.last_build = self.last_build(&record.shared);
        copied.sort();
        let (copier, mut total) = (self.copier(source.root(), self.root(), can_mount), 0);
        for (size, name) in copied {
            total += size;
            match total <= MOST_COPIED || source.root() != self.checkout().root() {
                true => copier.tree(&name, &|_| true)?,
                false => record.left_out.push(name),
            }
        }
        Ok(())
    }

    /// Without a mount, the checkout's path does not lead to the workspace, so copies must not name it.
    pub(super) fn copier<'a>(&self, from: &'a Path, to: &'a Path, can_mount: bool) -> Copier<'a> {
        let copier = Copier::lenient(from, to);
        if can_mount { copier } else { copier.relocating(self.checkout().root(), self.root()) }
    }

    /// A warning, if the workspace lacks some of the checkout's ignored files.
    pub fn left_out_warning(&self) -> Result<Option<String>> {
        let names = texts(&self.record()?.left_out).join(", ");
        Ok((!names.is_empty()).then(|| {
            format!(
                "The workspace lacks {names}, since wf copies at most {} GiB of ignored files. \
                 The setting `setup` names a command that makes what is needed.",
                MOST_COPIED >> 30
            )
        }))
    }

    /// Makes a real copy of each shared folder that holds a file that matches.
    pub fn unshare_matching(&self, globs: &Globs) -> Result<()> {
        let files = self.shared_files(globs)?;
        self.unshare(&|folder| files.iter().any(|file| file.is_within(folder)))
    }

    pub(super) fn unshare(&self, is_chosen: &dyn Fn(&RepoPath) -> bool) -> Result<()> {
        for folder in self.record()?.shared.into_iter().filter(is_chosen) {
            if disk::is_folder(self.root(), &folder) {
                let copier = self.copier(self.checkout().root(), self.root(), self.can_mount());
                copier.tree(&folder, &|name| {
                    let own = self.repo.on_disk(name);
                    own.symlink_metadata().is_err()
                        || is_transparent(&own) && disk::is_folder(self.checkout().root(), name)
                })?;
            }
            self.update(|record| record.shared.retain(|it| *it != folder))?;
            // An overlay marks a deleted file with a device of its name.
            let entries = WalkDir::new(self.repo.on_disk(&folder)).follow_root_links(false);
            let mut marks =
                entries.into_iter().flatten().filter(|it| it.file_type().is_char_device());
            marks.try_for_each(|mark| disk::remove(mark.path()))?;
        }
        Ok(())
    }

    /// The files that match, and that only a step would find in the workspace.
    pub fn shared_files(&self, globs: &Globs) -> Result<BTreeSet<RepoPath>> {
        let shared = self.record()?.shared;
        if shared.is_empty() {
            return Ok(BTreeSet::new());
        }
        let files = self.checkout().files_on_disk(globs)?.into_iter();
        Ok(files.filter(|name| self.shows_through(&shared, name)).collect())
    }

    pub fn is_shared(&self, name: &RepoPath) -> Result<bool> {
        Ok(self.shows_through(&self.record()?.shared, name))
    }

    fn shows_through(&self, shared: &[RepoPath], name: &RepoPath) -> bool {
        let is_open = |folder: RepoPath| {
            let own = self.repo.on_disk(&folder);
            own.symlink_metadata().is_err() || is_transparent(&own)
        };
        shared.iter().any(|folder| name.is_within(folder) && disk::is_folder(self.root(), folder))
            && self.repo.on_disk(name).symlink_metadata().is_err()
            && name.folders().all(is_open)
    }

    /// What the person builds in a shared folder shows through too, and a build tool would take it for
    /// the newer. So after such a build, every file that differs from the checkout's becomes newer still.
    pub fn touch_files_after_checkout_build(&self) -> Result<()> {
        let record = self.record()?;
        let last_build = self.last_build(&record.shared);
        if last_build <= record.last_build {
            return Ok(());
        }
        let stamp =
            |path: &Path| path.symlink_metadata().ok().map(|it| (it.len(), it.modified().ok()));
        for (prefix, repo) in self.repositories()? {
            let listing = repo.git().args(["ls-files", "-z", "-co", "--exclude-standard"]).run()?;
            for name in records(&listing).map(|name| prefix.join(name)) {
                let own = self.repo.on_disk(&name);
                if stamp(&own) != stamp(&self.checkout().on_disk(&name))
                    && disk::stat(self.root(), &name).is_some_and(|found| found.is_file())
                {
                    let file = File::open(&own).at(&own)?;
                    file.set_modified(SystemTime::now()).at(&own)?;
                }
            }
        }
        self.update(|record| record.last_build = last_build)
    }

    /// A build replaces files, and so changes a folder near the top, such as `target/debug/deps`.
    fn last_build(&self, shared: &[RepoPath]) -> i128 {
        let walk =
            |name| WalkDir::new(self.checkout().on_disk(name)).max_depth(2).into_iter().flatten();
        let folders = shared.iter().flat_map(walk).filter(|entry| entry.file_type().is_dir());
        let time = |found: fs::Metadata| {
            i128::from(found.ctime()) * 1_000_000_000 + i128::from(found.ctime_nsec())
        };
        let found = folders.filter_map(|entry| entry.path().symlink_metadata().ok());
        found.map(time).max().unwrap_or_default()
    }
}

impl Repo {
    /// The files that match, sorted: on disk, ignored ones too, or in the snapshot `at`.
    pub fn files(&self, globs: &Globs, at: Option<&str>) -> Result<Vec<String>> {
        let Some(at) = at else {
            let shared = Workspace::of(self).map(|it| it.shared_files(globs)).transpose()?;
            return Ok(texts(self.files_on_disk(globs)?.iter().chain(shared.iter().flatten())));
        };
        let tree = self.tree(at)?;
        let entries = Objects::open(self)?.list(&tree)?;
        let files = entries.iter().filter(|(_, it)| !it.is_folder() && !it.is_submodule());
        Ok(texts(files.map(|(name, _)| name).filter(|name| globs.matches(&name.text()))))
    }

    /// Like [`Repo::resolve`], but a file that a workspace shares with the checkout is found there.
    pub fn resolve_to_read(&self, path: &str) -> Result<PathBuf> {
        match (Workspace::of(self), plain_name(path)) {
            (Some(workspace), Some(name)) if workspace.is_shared(&name)? => {
                self.checkout().resolve(path)
            }
            _ => self.resolve(path),
        }
    }
}

/// An overlay in a user namespace cannot change a file that belongs to another user or group.
fn is_worth_sharing(folder: &Path) -> bool {
    let is_own = |found: fs::Metadata| {
        let owner = (found.uid(), found.gid());
        found.is_dir() && (geteuid().is_root() || owner == (geteuid().into(), getegid().into()))
    };
    let mut total = 0;
    folder.symlink_metadata().is_ok_and(is_own)
        && sizes(folder).enumerate().any(|(count, size)| {
            total += size;
            count > FEW_FILES || total > FEW_BYTES
        })
}

fn sizes(path: &Path) -> impl Iterator<Item = u64> {
    let entries = WalkDir::new(path).follow_root_links(false).into_iter().flatten();
    entries.flat_map(|entry| entry.metadata()).map(|it| if it.is_file() { it.len() } else { 0 })
}

/// An overlay marks a folder that was removed and made anew as opaque.
pub(super) fn is_opaque(path: &Path) -> bool {
    let mut mark = [0];
    rustix::fs::lgetxattr(path, OPAQUE, &mut mark).is_ok() && mark == *b"y"
}

fn is_transparent(path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|found| found.is_dir()) && !is_opaque(path)
}
