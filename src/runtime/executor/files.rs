//! `files`, `read`, `write` and `delete`.

use std::fs::{self, File, Permissions};
use std::io::{self, Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use super::{Assignment, Executor, JournalEntry};
use crate::engine::machine::{Replies, Reply};
use crate::host::git::{GitError, Repo};
use crate::host::scope::{LONGEST_REPORT, is_report};
use crate::language::spec::builtin::*;
use crate::runtime::Result;
use crate::shared::glob::Globs;
use crate::shared::text::normalize;

const MOST_READ_MIB: usize = 16;

pub(super) fn list(repo: &Repo, step: &ListFiles) -> Result<Reply, GitError> {
    let globs = Globs::new(step.globs.iter().chain(step.from.iter().flatten()));
    let at = step.at.as_ref().map(|name| repo.tree(name)).transpose()?;
    Ok(step.done(Paths(repo.files(&globs, at.as_deref())?)))
}

pub(super) fn read(repo: &Repo, step: &ReadFile) -> Result<Reply, GitError> {
    let name = &step.path;
    let path = repo.resolve_to_read(name)?;
    let bytes = match &step.at {
        Some(at) => Ok(repo.read_at(&repo.tree(at)?, name)?),
        None => path.is_file().then(|| read_start(&path, (MOST_READ_MIB << 20) + 1)).transpose(),
    };
    Ok(match bytes {
        Ok(Some(bytes)) if bytes.len() > MOST_READ_MIB << 20 => Reply::error(format!(
            "{name:?} is larger than the {MOST_READ_MIB} MiB that `read` takes"
        )),
        Ok(bytes) => {
            let text = normalize(&String::from_utf8_lossy(bytes.as_deref().unwrap_or_default()));
            step.done(FileContents { exists: bytes.is_some(), text })
        }
        Err(error) => Reply::error(format!("cannot read {name:?}: {error}")),
    })
}

impl Executor<'_> {
    pub(super) fn write(&self, task: &Assignment, step: &WriteFile) -> Result<Reply> {
        let (name, mode) = (&step.path, step.mode.unwrap_or(WriteMode::Replace));
        let text = step.template.as_deref().or(step.text.as_deref()).unwrap_or_default();
        let path = self.repo().resolve(name)?;
        let mirror =
            self.is_mirrored(name).then(|| self.workspaces.checkout.resolve(name)).transpose()?;
        let paths: Vec<&PathBuf> = [&path].into_iter().chain(&mirror).collect();
        let refuse = |why: &str| Ok(Reply::error(format!("cannot write {name:?}: {why}")));
        for path in &paths {
            if path.exists() && !path.is_file() {
                return refuse("it is not a regular file");
            }
            let is_other = || {
                path.exists()
                    && !read_start(path, text.len() + 1).is_ok_and(|old| old == text.as_bytes())
            };
            if mode == WriteMode::Create && is_other() {
                return Ok(step.fail((), format!("{name:?} already holds other text")));
            }
        }
        if let Some(mirror) = mirror.as_ref().filter(|_| mode != WriteMode::Append) {
            if mode != WriteMode::Create {
                self.keep_own_version(name, "rewrites")?;
            }
            self.workspaces.checkout.note_mirrored(mirror, text.as_bytes())?;
        }
        let length = |path: &Path| path.metadata().map_or(0, |file| file.len());
        let lengths = match mode {
            WriteMode::Append => {
                self.memo(task, [length(&path), mirror.as_deref().map_or(0, length)])?
            }
            _ => [0, 0],
        };
        for (path, length) in paths.iter().zip(lengths) {
            let written = match mode {
                WriteMode::Create if path.exists() => Ok(()),
                WriteMode::Create => put(path, text, None),
                _ => put(path, text, Some(length)),
            };
            if let Err(error) = written {
                return refuse(&error.to_string());
            }
        }
        // What was appended to may hold more than this run's steps have written.
        if is_report(name)
            && let Ok(whole) = read_start(&path, LONGEST_REPORT + 1)
        {
            let text = String::from_utf8_lossy(&whole).into_owned();
            self.record(JournalEntry::Report { task: task.task, path: name.clone(), text })?;
        }
        Ok(step.done(()))
    }

    /// A link is deleted itself, and a file that is not there is no fault.
    pub(super) fn delete(&self, step: &DeleteFile) -> Result<Reply> {
        let name = &step.path;
        let mut paths = vec![self.repo().resolve_link(name)?];
        if self.is_mirrored(name) {
            paths.push(self.workspaces.checkout.resolve_link(name)?);
            self.keep_own_version(name, "deletes")?;
        }
        for path in paths {
            match fs::remove_file(path) {
                Err(error) if error.kind() != io::ErrorKind::NotFound => {
                    return Ok(Reply::error(format!("cannot delete {name:?}: {error}")));
                }
                _ => {}
            }
        }
        Ok(step.done(()))
    }

    fn is_mirrored(&self, name: &str) -> bool {
        self.workspace().is_some()
            && Globs::new(&self.setup.borrow().isolation.mirror).matches(name)
    }

    /// Sets aside what the person has in a file that the run is about to change in their checkout.
    fn keep_own_version(&self, name: &str, verb: &str) -> Result<()> {
        let copy = self.workspaces.checkout.keep_before_mirroring(name, self.run.dir)?;
        let Some(copy) = copy else { return Ok(()) };
        self.note(format!("The run {verb} {name}. Your version is now {}", copy.display()))
    }
}

fn read_start(path: &Path, most: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?.take(most as u64).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Writes `text` after the first `keep` bytes, or as a new file that appears whole.
fn put(path: &Path, text: &str, keep: Option<u64>) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder)?;
    let Some(keep) = keep else {
        let permissions = Permissions::from_mode(0o666);
        let mut file = tempfile::Builder::new().permissions(permissions).tempfile_in(folder)?;
        file.write_all(text.as_bytes())?;
        return file.persist_noclobber(path).map(drop).map_err(|failed| failed.error);
    };
    let mut file = File::options().append(true).create(true).open(path)?;
    file.set_len(keep.min(file.metadata()?.len()))?;
    file.write_all(text.as_bytes())
}
