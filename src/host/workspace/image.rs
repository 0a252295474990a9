//! All that another machine needs to make a workspace again, but for what `setup` installs.

use std::collections::{BTreeMap, BTreeSet};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::copy::Copier;
use super::item::{ITEM, KEPT};
use super::{SHARED_TIP, Workspace};
use crate::host::git::{At, FileChange, GitError, PackFiles, RepoImage, RepoPath, Result};
use crate::host::git::{OrRefusal, SavedFile, digest, disk};
use crate::host::secrets::SECRETS;

/// Of the private folder.
const RECORDS: [&str; 3] = [ITEM, KEPT, SHARED_TIP];
const LARGEST_IGNORED_FILE: u64 = 16 << 20;

#[derive(Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Image {
    /// The workspace's own, and then those in it.
    pub(in crate::host) repos: Vec<(RepoPath, RepoImage)>,
    records: BTreeMap<String, serde_json::Value>,
    /// The ignored files that agents have made, and then those that steps have written.
    by_agents: Vec<RepoPath>,
    pub(in crate::host) reports: Vec<RepoPath>,
    /// Changes whenever one of those files does.
    stamp: String,
    nested_changes: Vec<FileChange>,
}

impl Image {
    /// `written` are the paths that steps have written. No agent has been at work since `earlier`.
    pub fn of(workspace: &Workspace, written: &[String], earlier: Option<&Image>) -> Result<Image> {
        let mut image = Image::default();
        for (prefix, repo) in workspace.repositories()? {
            image.repos.push((prefix, RepoImage::of(&repo)?));
        }
        if let Some((_, tree)) = &image.repos[0].1.uncommitted {
            image.reports = workspace.reports(written, tree)?;
        }
        let copied = workspace.copied_refs()?;
        let refs = workspace.repo.tips(&[])?.into_iter().map(|(tip, name)| (name, tip));
        image.repos[0].1.refs = refs.filter(|(name, tip)| copied.get(name) != Some(tip)).collect();
        if image.repos[0].1.refs.remove("refs/stash").is_some() {
            let stashes =
                workspace.repo.git().args(["rev-list", "-g", "refs/stash", "--"]).line()?;
            image.repos[0].1.stashes = stashes.lines().rev().map(Into::into).collect();
        }
        image.keep(workspace.origin_objects()?);
        for name in RECORDS {
            image.records.extend(disk::load(&workspace.path(name))?.map(|it| (name.into(), it)));
        }
        image.nested_changes = workspace.record()?.agent_work.nested;
        image.by_agents = match earlier {
            Some(earlier) => earlier.by_agents.clone(),
            None => workspace.ignored_sources()?,
        };
        image.by_agents.retain(|name| disk::is_file(workspace.root(), name));
        let stamp = |name: &RepoPath| {
            let found = disk::stat(workspace.root(), name);
            format!("{:?}", found.map(|it| (it.len(), it.modified().ok(), it.permissions())))
        };
        image.stamp = digest(image.ignored().map(stamp).collect::<String>().as_bytes());
        Ok(image)
    }

    /// Adds objects, each with the folder of its repository.
    pub fn keep(&mut self, objects: Vec<(RepoPath, String)>) {
        for (prefix, id) in objects {
            let repo = self.repos.iter_mut().find(|(name, _)| *name == prefix);
            repo.into_iter().for_each(|(_, repo)| _ = repo.others.insert(id.clone()));
        }
    }

    /// Of the workspace's own repository.
    pub fn tips(&self) -> BTreeSet<String> {
        self.repos.first().map(|(_, own)| own.tips()).unwrap_or_default()
    }

    fn ignored(&self) -> impl Iterator<Item = &RepoPath> {
        self.by_agents.iter().chain(&self.reports)
    }

    pub fn has_same_ignored_files(&self, other: &Image) -> bool {
        self.stamp == other.stamp && self.ignored().eq(other.ignored())
    }

    /// With their secrets masked.
    pub fn ignored_files(&self, workspace: &Workspace) -> Result<Vec<(RepoPath, SavedFile)>> {
        let mut files = Vec::new();
        for name in self.ignored() {
            let found = disk::stat(workspace.root(), name);
            let found = found.filter(|it| it.is_file() && it.len() <= LARGEST_IGNORED_FILE);
            let (Some(found), path) = (found, workspace.repo.on_disk(name)) else { continue };
            let bytes = SECRETS.mask_bytes(&std::fs::read(&path).at(&path)?).into_owned();
            let is_executable = found.permissions().mode() & 0o100 != 0;
            files.push((name.clone(), SavedFile { bytes, is_executable }));
        }
        Ok(files)
    }

    /// Packs what the `saved` images and the commit `start` lack.
    pub fn pack(
        &mut self,
        workspace: &Workspace,
        saved: &[&Image],
        start: &str,
    ) -> Result<OrRefusal<PackFiles>> {
        let nested = self.nested_changes.iter().map(|change| &change.name);
        if let Some(name) = self.ignored().chain(nested).find_map(|it| SECRETS.found_in(&it.text()))
        {
            return Ok(Err(format!("The name of a file holds the value of {name}.")));
        }
        let mut files = Vec::new();
        for ((prefix, image), (_, repo)) in self.repos.iter_mut().zip(workspace.repositories()?) {
            if let Some(command) = repo.operations_under_way().first() {
                return Ok(Err(format!("A `git {command}` is unfinished.")));
            }
            let earlier = saved.iter().flat_map(|it| &it.repos).filter(|(name, _)| name == prefix);
            let mut known: BTreeSet<String> = earlier.flat_map(|(_, it)| it.tips()).collect();
            known.insert(start.into());
            // Every machine gets a submodule's first commit from that submodule's own remote.
            let nested = Some(&*prefix).filter(|it| !it.is_root());
            let nested = nested.and_then(|it| workspace.checkout().nested(it));
            known.extend(nested.map(|it| it.object("HEAD")).transpose()?.flatten());
            match image.pack(&repo, &known)? {
                Ok(pack) => files.extend(pack),
                Err(leak) => return Ok(Err(leak)),
            }
        }
        Ok(Ok(files))
    }

    /// For a new workspace whose checkout has the objects. `ignored` is a folder with those files.
    pub fn restore(&self, workspace: &Workspace, ignored: &Path) -> Result<()> {
        let repositories = workspace.repositories()?;
        for (prefix, image) in &self.repos {
            let found = repositories.iter().find(|(name, _)| name == prefix);
            let missing = || GitError::NotARepository(workspace.repo.on_disk(prefix));
            image.restore(&found.ok_or_else(missing)?.1)?;
        }
        for name in RECORDS {
            self.records.get(name).map_or(Ok(()), |it| disk::save(&workspace.path(name), it))?;
        }
        let copy = |names: &[RepoPath]| {
            let is_free = |name: &&RepoPath| disk::obstacle(workspace.root(), name).is_none();
            for name in names.iter().filter(|it| disk::is_file(ignored, it)).filter(is_free) {
                disk::remove(&workspace.repo.on_disk(name))?;
                disk::make_parent(&workspace.repo.on_disk(name))?;
                Copier::exact(ignored, workspace.root()).files(std::slice::from_ref(name))?;
            }
            Result::Ok(())
        };
        copy(&self.reports)?;
        // They must still count as the agents' work, which no commit can hold.
        workspace.agent_begins()?;
        copy(&self.by_agents)?;
        workspace.agents_ended()?;
        workspace.note_nested_changes(&self.nested_changes)
    }
}
