//! Finds the workflows in a folder.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::recognise::is_workflow;
use crate::frontends::cli::{Failure, Result, Session};
use crate::host::git::{GitError, Repo, unignored_files};
use crate::language::spec::normalize_path;

/// Those of the whole repository, or outside one, those under the current folder.
pub(super) fn all(session: &Session) -> Result<Vec<String>> {
    let repo = repository(&session.cwd)?;
    let below_root = repo.as_ref().and_then(|repo| session.cwd.strip_prefix(repo.root()).ok());
    let below_root = below_root.unwrap_or(Path::new(""));
    let up = "../".repeat(below_root.components().count());
    let here = Path::new(&up).join(below_root);
    let shortest = |name: String| match Path::new(&name).strip_prefix(&here) {
        Ok(near) => near.to_string_lossy().into_owned(),
        Err(_) => name,
    };
    Ok(list(session, &up, repo.is_some())?.into_iter().map(shortest).collect())
}

/// The same, and the team's also where git ignores them, since a name finds those.
pub(in crate::frontends::cli) fn with_team(session: &Session) -> Result<Vec<String>> {
    let mut files = all(session)?;
    for (_, file) in session.team_workflows() {
        if !files.contains(&file) && is_workflow(&session.cwd.join(&file)) {
            files.push(file);
        }
    }
    Ok(files)
}

pub(super) fn under(session: &Session, folder: &str) -> Result<Vec<String>> {
    list(session, folder, repository(&session.cwd.join(folder))?.is_some())
}

fn repository(dir: &Path) -> Result<Option<Repo>> {
    match Repo::discover(dir) {
        Ok(repo) => Ok(Some(repo)),
        Err(GitError::NotARepository(_) | GitError::NotInstalled) => Ok(None),
        Err(error) => Err(error.into()),
    }
}

fn list(session: &Session, folder: &str, in_repository: bool) -> Result<Vec<String>> {
    let dir = session.cwd.join(folder);
    let files = if in_repository { unignored_files(&dir)? } else { walk(&dir)? };
    let workflows = files.iter().filter(|file| is_workflow(&dir.join(file)));
    // A set, since git lists a file once for each side of a conflict.
    let name = |file: &PathBuf| normalize_path(&Path::new(folder).join(file).to_string_lossy());
    Ok(Vec::from_iter(workflows.map(name).collect::<BTreeSet<_>>()))
}

fn walk(dir: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in walkdir::WalkDir::new(dir).into_iter().filter_entry(|it| it.file_name() != ".git")
    {
        let entry = entry.map_err(|error| {
            Failure::usage(format!("cannot look for workflows: {error}; name the files to check"))
        })?;
        files.extend(entry.path().strip_prefix(dir).map(Path::to_owned));
    }
    Ok(files)
}
