//! Finds the workflows, and the other files of `wf`, in a folder.

mod recognise;
mod runnable;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

pub(super) use self::recognise::{FileKind, is_part, is_settings, is_workflow};
pub(super) use self::runnable::RunnableWorkflows;
use crate::host::git::{GitError, Repo, unignored_files};
use crate::language::spec::normalize_path;
use crate::runtime::{Project, RunError};

type Result<T> = std::result::Result<T, RunError>;

/// The workflows of the whole repository, or outside one, those under the current folder.
pub(super) fn all(project: &Project) -> Result<Vec<String>> {
    all_where(project, is_workflow)
}

/// The same for files of any kind.
pub(super) fn all_where(
    project: &Project,
    is_wanted: impl Fn(&Path) -> bool,
) -> Result<Vec<String>> {
    let repo = repository(&project.cwd)?;
    let below_root = repo.as_ref().and_then(|repo| project.cwd.strip_prefix(repo.root()).ok());
    let below_root = below_root.unwrap_or(Path::new(""));
    let up = "../".repeat(below_root.components().count());
    let here = Path::new(&up).join(below_root);
    let shortest = |name: String| match Path::new(&name).strip_prefix(&here) {
        Ok(near) => near.to_string_lossy().into_owned(),
        Err(_) => name,
    };
    Ok(list(project, &up, repo.is_some(), is_wanted)?.into_iter().map(shortest).collect())
}

/// The workflows, and the team's also where git ignores them, since a name finds those.
pub(super) fn with_team(project: &Project) -> Result<Vec<String>> {
    let mut files = all(project)?;
    for (_, file) in project.team_workflows() {
        if !files.contains(&file) && is_workflow(&project.cwd.join(&file)) {
            files.push(file);
        }
    }
    Ok(files)
}

pub(super) fn under(
    project: &Project,
    folder: &str,
    is_wanted: impl Fn(&Path) -> bool,
) -> Result<Vec<String>> {
    list(project, folder, repository(&project.cwd.join(folder))?.is_some(), is_wanted)
}

fn repository(dir: &Path) -> Result<Option<Repo>> {
    match Repo::discover(dir) {
        Ok(repo) => Ok(Some(repo)),
        Err(GitError::NotARepository(_) | GitError::NotInstalled) => Ok(None),
        Err(error) => Err(error.into()),
    }
}

fn list(
    project: &Project,
    folder: &str,
    in_repository: bool,
    is_wanted: impl Fn(&Path) -> bool,
) -> Result<Vec<String>> {
    let dir = project.cwd.join(folder);
    let files = if in_repository { unignored_files(&dir)? } else { walk(&dir)? };
    let wanted = files.iter().filter(|file| is_wanted(&dir.join(file)));
    // A set, since git lists a file once for each side of a conflict.
    let name = |file: &PathBuf| normalize_path(&Path::new(folder).join(file).to_string_lossy());
    Ok(Vec::from_iter(wanted.map(name).collect::<BTreeSet<_>>()))
}

fn walk(dir: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in walkdir::WalkDir::new(dir).into_iter().filter_entry(|it| it.file_name() != ".git")
    {
        let entry = entry.map_err(|error| {
            RunError::Usage(format!("cannot look for workflows: {error}; name the files to check"))
        })?;
        files.extend(entry.path().strip_prefix(dir).map(Path::to_owned));
    }
    Ok(files)
}
