//! Copying files with their permissions and times, so that build tools find their caches valid.

use std::fs::{self, Metadata};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{FileTypeExt, MetadataExt, symlink};
use std::path::{Path, PathBuf};
use std::thread;

use nix::sys::stat::{Mode, SFlag, mknod};
use regex::bytes::Regex;
use rustix::fs::{
    AtFlags, CWD, Timespec, Timestamps, UTIME_OMIT, XattrFlags, lsetxattr, utimensat,
};

use super::ignored::{OPAQUE, is_opaque};
use crate::host::git::{At, RepoPath, Result};
use crate::host::sandbox::state_folder;

/// Folders in which installers write the project's absolute path into scripts and pointers.
const INSTALLED: [&str; 4] = ["bin", ".bin", "site-packages", "hooks"];
const LARGEST_SCRIPT: u64 = 1 << 20;

pub(super) struct Copier<'a> {
    from: &'a Path,
    to: &'a Path,
    /// For ignored files: what cannot be read is passed over, as is a link to another workspace.
    workspaces: Option<PathBuf>,
    /// The checkout's path, to be replaced by the workspace's.
    relocation: Option<(Regex, PathBuf)>,
}

impl<'a> Copier<'a> {
    pub fn exact(from: &'a Path, to: &'a Path) -> Self {
        Copier { from, to, workspaces: None, relocation: None }
    }

    pub fn lenient(from: &'a Path, to: &'a Path) -> Self {
        Copier { workspaces: Some(state_folder()), ..Copier::exact(from, to) }
    }

    /// Makes links and installed scripts that name `checkout` name `workspace` instead.
    pub fn relocating(self, checkout: &Path, workspace: &Path) -> Self {
        let path = regex::escape(&checkout.to_string_lossy());
        let pattern = Regex::new(&format!(r#"(?m)(^|[\s'"=:!]|//){path}([/\s'":]|$)"#)).ok();
        Copier { relocation: pattern.map(|pattern| (pattern, workspace.to_owned())), ..self }
    }

    /// Their folders must be there.
    pub fn files(&self, names: &[RepoPath]) -> Result<()> {
        let threads = thread::available_parallelism().map_or(1, usize::from).min(8);
        thread::scope(|scope| {
            let copy = |share: &'_ [RepoPath]| share.iter().try_for_each(|name| self.file(name));
            let shares = names.chunks(names.len().div_ceil(threads).max(64));
            let copies: Vec<_> = shares.map(|share| scope.spawn(move || copy(share))).collect();
            copies.into_iter().try_for_each(|thread| {
                thread.join().unwrap_or_else(|cause| std::panic::resume_unwind(cause))
            })
        })
    }

    /// Copies what is at and below `name`, as far as `is_wanted` lets it.
    pub fn tree(&self, name: &RepoPath, is_wanted: &dyn Fn(&RepoPath) -> bool) -> Result<()> {
        let mut files = Vec::new();
        let mut walk =
            walkdir::WalkDir::new(self.from.join(name.path())).follow_root_links(false).into_iter();
        while let Some(entry) = walk.next() {
            let Ok(entry) = entry else { continue };
            let inside = entry.path().strip_prefix(self.from).unwrap_or(entry.path());
            let (name, place) = (RepoPath::of_path(inside), self.to.join(inside));
            match (entry.file_type().is_dir(), is_wanted(&name)) {
                (true, true) => copy_folder(entry.path(), &place).at(&place)?,
                (true, false) => walk.skip_current_dir(),
                (false, true) => files.push(name),
                (false, false) => {}
            }
        }
        self.files(&files)
    }

    fn file(&self, name: &RepoPath) -> Result<()> {
        let (from, to) = (self.from.join(name.path()), self.to.join(name.path()));
        match self.copy(&from, &to) {
            // The person has removed it meanwhile.
            Err(_) if from.symlink_metadata().is_err() => Ok(()),
            Err(cause) if cause.kind() == ErrorKind::PermissionDenied => {
                if self.workspaces.is_some() { Ok(()) } else { Err(cause).at(&from) }
            }
            copied => copied.at(&to),
        }
    }

    fn copy(&self, from: &Path, to: &Path) -> io::Result<()> {
        let found = from.symlink_metadata()?;
        if found.is_symlink() {
            let target = fs::read_link(from)?;
            if self.workspaces.as_ref().is_some_and(|folder| target.starts_with(folder)) {
                return Ok(());
            }
            let moved = self.relocated(target.as_os_str().as_encoded_bytes());
            return symlink(moved.map(RepoPath::new).as_ref().map_or(&*target, RepoPath::path), to);
        }
        // An overlay's mark for a deleted file.
        if found.file_type().is_char_device() && found.rdev() == 0 {
            return Ok(mknod(to, SFlag::S_IFCHR, Mode::empty(), 0)?);
        }
        if !found.is_file() {
            return Ok(());
        }
        let is_installed =
            from.parent().is_some_and(|it| INSTALLED.iter().any(|name| it.ends_with(name)));
        if self.relocation.is_some()
            && is_installed
            && found.len() <= LARGEST_SCRIPT
            && let Some(script) = self.relocated(&fs::read(from)?)
        {
            fs::write(to, script)?;
            return fs::set_permissions(to, found.permissions());
        }
        fs::copy(from, to)?;
        set_time(to, &found)
    }

    fn relocated(&self, text: &[u8]) -> Option<Vec<u8>> {
        let (pattern, workspace) = self.relocation.as_ref().filter(|_| !text.contains(&0))?;
        let replace = |found: &regex::bytes::Captures<'_>| {
            [&found[1], workspace.as_os_str().as_encoded_bytes(), &found[2]].concat()
        };
        pattern.is_match(text).then(|| pattern.replace_all(text, replace).into_owned())
    }
}

fn copy_folder(from: &Path, to: &Path) -> io::Result<()> {
    fs::create_dir_all(to)?;
    if is_opaque(from) {
        lsetxattr(to, OPAQUE, b"y", XattrFlags::empty())?;
    }
    Ok(())
}

fn set_time(path: &Path, like: &Metadata) -> io::Result<()> {
    let times = Timestamps {
        last_access: Timespec { tv_sec: 0, tv_nsec: UTIME_OMIT },
        last_modification: Timespec { tv_sec: like.mtime(), tv_nsec: like.mtime_nsec() },
    };
    Ok(utimensat(CWD, path, &times, AtFlags::empty())?)
}
