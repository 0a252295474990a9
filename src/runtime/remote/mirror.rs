//! Copies of remote runs in a clone's own store, which every view of a run can read.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use super::manifest::DATABASE;
use crate::host::archive::Archive;
use crate::host::delivery::SavedWork;
use crate::host::git::{At, RepoPath, SavedFile, disk};
use crate::runtime::executor::Location;
use crate::runtime::lock::Lock;
use crate::runtime::store::{self, STARTED, Store, is_inside_step};
use crate::runtime::{Project, Result, RunFolder};

/// Brings this run, or every run, up to date, if the repository has remote runs.
pub(crate) fn refresh(project: &Project, id: Option<&str>) -> Result<()> {
    let store = project.store()?;
    let is_wanted = id.is_some_and(|id| store.is_mirror(id)) || project.remote_settings().is_some();
    if !is_wanted || is_inside_step() || id.is_some_and(|id| store::check_id(id).is_err()) {
        return Ok(());
    }
    refresh_from(&project.archive()?, id).map(drop)
}

/// Gives the commit of the run with this id, if it is there.
pub(super) fn refresh_from(archive: &Archive, only: Option<&str>) -> Result<Option<String>> {
    let (_alone, store) = (archive.lock()?, Store::new(archive.repo.common_dir()));
    let mut tips = archive.fetch(only)?;
    for (id, tip) in tips.iter().filter(|(id, _)| store::check_id(id).is_ok()) {
        let dir = store.place(id);
        let (marker, earlier) = (RunFolder { id, dir: &dir }.mirror_file(), mirrored(id, &dir)?);
        // A run of this clone's own keeps its id.
        if earlier.as_ref() == Some(tip) || earlier.is_none() && store.folder(id).is_ok() {
            continue;
        }
        earlier.as_ref().map_or_else(|| disk::write(&marker, b""), |_| Ok(()))?;
        unpack(archive, earlier.as_deref(), tip, &dir)?;
        disk::write(&marker, tip.as_bytes())?;
    }
    let known = only.map_or_else(|| store.ids(), |id| Ok(vec![id.to_owned()]))?;
    for id in known.iter().filter(|id| !tips.contains_key(*id)) {
        let dir = store.place(id);
        let is_starting = Lock::is_held(&dir.join("lock"));
        // `wf apply` may have put the person's own files there.
        if mirrored(id, &dir)?.is_some() && !is_starting && !dir.join("replaced").exists() {
            disk::remove(&dir.join(STARTED)).and_then(|()| disk::remove(&dir))?;
        }
    }
    Ok(only.and_then(|id| tips.remove(id)))
}

/// The commit that a mirror shows. It is empty before the first.
fn mirrored(id: &str, dir: &Path) -> Result<Option<String>> {
    let bytes = disk::read(&RunFolder { id, dir }.mirror_file())?;
    Ok(bytes.map(|bytes| String::from_utf8_lossy(&bytes).into_owned()))
}

/// Makes `dir` the folder of the run as of the commit `to`. It had been that of `from`.
pub(super) fn unpack(archive: &Archive, from: Option<&str>, to: &str, dir: &Path) -> Result<()> {
    let folders = [Location::Own, Location::Worktree].map(|it| it.work_folder(dir));
    let (earlier, mut started) = (folders.each_ref().map(|it| SavedWork::load(it)), None);
    archive.compare(from, to, |name, file| {
        match name.text().as_str() {
            STARTED => started = file,
            _ if is_copied(name) => put(dir, name, file)?,
            _ => {}
        }
        Ok(())
    })?;
    for (folder, earlier) in folders.iter().zip(earlier) {
        SavedWork::borrow_objects(folder)?;
        if let (Some(work), Ok(Some(earlier))) = (SavedWork::load(folder)?, earlier) {
            work.keep_deliveries(earlier)?;
        }
    }
    let parts = (0..).map_while(|part| archive.read(to, &database_part(part)).transpose());
    store::replace_database(dir, &parts.collect::<Result<Vec<_>, _>>()?.concat())?;
    fs::create_dir_all(dir.join("tasks")).at(dir)?;
    if started.is_some() {
        put(dir, &RepoPath::new(STARTED), started)?;
    }
    Ok(())
}

pub(super) fn database_part(number: usize) -> String {
    format!("{DATABASE}/{number}")
}

/// Anyone who may push can have written these names, and `wf` obeys some files of a run's folder.
fn is_copied(name: &RepoPath) -> bool {
    let text = name.text();
    let parts: Vec<&str> = text.split('/').collect();
    let is_known = matches!(
        parts[..],
        ["changes.diff" | "setup.log"]
            | ["tasks", _, ..]
            | ["objects", "pack", _]
            | ["work" | "worktree", "work.json"]
            | ["work" | "worktree", "ignored" | "items", _, ..]
    );
    is_known && parts.iter().all(|part| !matches!(*part, "" | "." | ".." | ".git"))
}

fn put(dir: &Path, name: &RepoPath, file: Option<SavedFile>) -> crate::host::git::Result<()> {
    let path = dir.join(name.path());
    let Some(SavedFile { bytes, is_executable }) = file else { return disk::remove(&path) };
    disk::write(&path, &bytes)?;
    let mode = if is_executable { 0o755 } else { 0o644 };
    fs::set_permissions(&path, Permissions::from_mode(mode)).at(&path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_saved_run_writes_only_the_files_that_are_there_to_be_read() {
        for name in ["tasks/3/prompt.md", "work/work.json", "worktree/items/2/ignored/a b.md"] {
            assert!(is_copied(&RepoPath::new(name)), "{name}");
        }
        let others = ["tasks/../../../hooks/pre-commit", "work/landing.json", "lock", "mirror"];
        for name in others.into_iter().chain(["objects/info/alternates", "work/ignored/.git/HEAD"])
        {
            assert!(!is_copied(&RepoPath::new(name)), "{name}");
        }
    }
}
