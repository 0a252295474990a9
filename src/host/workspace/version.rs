//! The commits and files of a workspace at one time, as they pass from one workspace to another.

use serde::{Deserialize, Serialize};

use super::Workspace;
use crate::host::git::{Head, Repo, RepoPath, Result};

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Version {
    pub own: RepoVersion,
    /// A snapshot has only the commit of a submodule, and none of its files.
    nested: Vec<(RepoPath, RepoVersion)>,
}

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct RepoVersion {
    pub commit: Option<String>,
    /// A snapshot, with the uncommitted changes.
    pub tree: String,
}

impl Version {
    pub fn of(workspace: &Workspace) -> Result<Version> {
        let nested = workspace.private.nested_repos()?.into_iter();
        let nested = nested.map(|(prefix, repo)| Ok((prefix, RepoVersion::of(&repo)?)));
        Ok(Version {
            own: RepoVersion::of(&workspace.repo)?,
            nested: nested.collect::<Result<_>>()?,
        })
    }

    /// Of the repository in that folder.
    pub fn at(&self, prefix: &RepoPath) -> Option<&RepoVersion> {
        let nested = self.nested.iter().find(|(name, _)| name == prefix).map(|(_, it)| it);
        nested.or((*prefix == RepoPath::default()).then_some(&self.own))
    }

    pub fn objects(self) -> Vec<(RepoPath, String)> {
        let repos = [(RepoPath::default(), self.own)].into_iter().chain(self.nested);
        let of = |(prefix, it): (RepoPath, RepoVersion)| {
            it.commit.into_iter().chain([it.tree]).map(move |id| (prefix.clone(), id))
        };
        repos.flat_map(of).collect()
    }

    /// Both workspaces have the commits of `known`.
    pub fn send(&self, from: &Workspace, to: &Workspace, known: &Version) -> Result<()> {
        let sources = from.repositories()?;
        for (prefix, target) in to.repositories()? {
            let source = sources.iter().find(|(name, _)| *name == prefix);
            let (Some(version), Some((_, source))) = (self.at(&prefix), source) else { continue };
            let known = Vec::from_iter(known.at(&prefix).and_then(|it| it.commit.clone()));
            let mut tips = version.commit.iter().chain([&version.tree]);
            tips.try_for_each(|tip| target.receive(source, tip, &known))?;
        }
        Ok(())
    }

    /// This with what `workspace` has changed since `base`, uncommitted, and the files that clash.
    /// A submodule in which this is still `base` is left out, and so keeps its commits.
    pub fn merged_with(
        &self,
        workspace: &Workspace,
        base: &Version,
    ) -> Result<(Version, Vec<String>)> {
        let mut conflicts = Vec::new();
        let mut merge = |prefix: &RepoPath, repo: &Repo, base: &RepoVersion, ours: &RepoVersion| {
            let (tree, files) = repo.merge_trees(&base.tree, &ours.tree, &repo.snapshot()?)?;
            conflicts.extend(files.iter().map(|name| prefix.join(name.bytes()).text()));
            Result::Ok(RepoVersion { tree, ..ours.clone() })
        };
        let own = merge(&RepoPath::default(), &workspace.repo, &base.own, &self.own)?;
        let mut nested = Vec::new();
        for (prefix, repo) in workspace.private.nested_repos()? {
            if let Some((base, ours)) = base.at(&prefix).zip(self.at(&prefix))
                && base != ours
            {
                nested.push((prefix.clone(), merge(&prefix, &repo, base, ours)?));
            }
        }
        Ok((Version { own, nested }, conflicts))
    }

    /// Makes `workspace` this version, on the branch that it is on. Its ignored files stay.
    pub fn show(&self, workspace: &Workspace) -> Result<()> {
        for (prefix, repo) in workspace.repositories()?.into_iter().rev() {
            self.at(&prefix).map_or(Ok(()), |version| version.show(&repo))?;
        }
        Ok(())
    }
}

impl RepoVersion {
    pub fn of(repo: &Repo) -> Result<RepoVersion> {
        Ok(RepoVersion { commit: repo.object("HEAD")?, tree: repo.snapshot()? })
    }

    fn show(&self, repo: &Repo) -> Result<()> {
        repo.replace_files(&self.tree)?;
        Head { commit: self.commit.clone(), ..repo.read_head()? }.restore(repo)?;
        repo.git().args(["reset", "--quiet", "--no-recurse-submodules"]).run().map(drop)
    }
}
