//! Making a workspace.

use std::collections::BTreeSet;
use std::fs::{self, DirBuilder};
use std::os::unix::fs::DirBuilderExt;
use std::path::Path;

use super::copy::Copier;
use super::{Owner, RECORD, Workspace, WorkspaceRecord};
use crate::host::git::{At, GitError, GitStatus, Repo, RepoPath, Result, disk, in_parallel};

/// What a work tree holds, by names from its root.
#[derive(Default)]
struct Contents {
    /// Outer ones first.
    folders: Vec<RepoPath>,
    files: Vec<RepoPath>,
    ignored: Vec<RepoPath>,
    repositories: Vec<(RepoPath, Repo)>,
}

impl Workspace {
    /// Copies `source`, which is the checkout or a linked worktree of it, byte for byte.
    pub fn create(root: &Path, checkout: &Repo, source: &Repo, owner: Owner) -> Result<Self> {
        let folder = root.ancestors().nth(2).unwrap_or(root).to_owned();
        if folder.starts_with(checkout.root()) {
            return Err(GitError::WorkspacesInside(folder));
        }
        let workspace = Workspace::at(root, checkout);
        match Workspace::remove(root).and_then(|()| workspace.fill(source, owner)) {
            Ok(()) => Ok(workspace),
            Err(cause) => {
                _ = Workspace::remove(root);
                Err(GitError::NoWorkspace { folder, cause: cause.into() })
            }
        }
    }

    fn fill(&self, source: &Repo, owner: Owner) -> Result<()> {
        let private = self.repo.common_dir();
        DirBuilder::new().recursive(true).mode(0o700).create(private).at(private)?;
        let mut record = WorkspaceRecord { owner, ..WorkspaceRecord::default() };
        // Git's state comes first. What the person does meanwhile then shows as uncommitted changes.
        self.make_git_dirs(source)?;
        let mut contents = Contents::default();
        let (listed, can_mount) =
            in_parallel(|| contents.add(source, &RepoPath::default()), || self.can_mount());
        listed?;
        for folder in contents.folders.iter().map(|name| self.repo.on_disk(name)) {
            fs::create_dir_all(&folder).at(&folder)?;
        }
        Copier::exact(source.root(), self.root()).files(&contents.files)?;
        let nested =
            contents.repositories.iter().map(|(name, it)| self.make_nested(name, it, source));
        self.private.set_nested(&nested.collect::<Result<Vec<_>>>()?)?;
        self.add_ignored(source, contents.ignored, can_mount, &mut record)?;
        for (_, repo) in self.repositories()?.into_iter().rev() {
            repo.refresh_index()?;
            repo.keep_all_originals()?;
        }
        disk::save(&self.path(RECORD), &record)
    }
}

impl Contents {
    fn add(&mut self, repo: &Repo, prefix: &RepoPath) -> Result<()> {
        let status =
            GitStatus::take(repo.git(), &["--ignored=matching", "--ignore-submodules=all"])?;
        let ignored: BTreeSet<RepoPath> = status.ignored.into_iter().collect();
        let mut pending = vec![RepoPath::default()];
        while let Some(folder) = pending.pop() {
            let full = prefix.join(folder.bytes());
            let children = match disk::children(repo.root(), &folder) {
                Err(_) if !repo.on_disk(&folder).exists() => continue,
                children => children?,
            };
            if !folder.is_root() && children.iter().any(|(name, _)| name.is_called(".git")) {
                if let Some(inner) = repo.nested(&folder) {
                    self.repositories.push((full.clone(), inner.clone()));
                    self.add(&inner, &full)?;
                }
                continue;
            }
            self.folders.push(full);
            for (name, kind) in children.into_iter().filter(|(name, _)| !name.is_called(".git")) {
                match ignored.contains(&name) {
                    true => self.ignored.push(prefix.join(name.bytes())),
                    false if kind.is_dir() => pending.push(name),
                    false => self.files.push(prefix.join(name.bytes())),
                }
            }
        }
        Ok(())
    }
}
