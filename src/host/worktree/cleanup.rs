//! Removing a worktree and its branch, when that loses nothing.

use std::path::Path;

use super::{SHARED_TIP, Worktree};
use crate::host::git::{Remote, RepoPath, Result, disk, pushed_ref};
use crate::host::porcelain::{RemoteClient, SupervisedGit, uncommitted};
use crate::host::workspace::Workspace;

impl Worktree {
    /// What would be lost with it.
    pub fn unsaved_work(
        &self,
        jobs: &SupervisedGit,
        workspace: &Workspace,
        remote: &Remote,
    ) -> Result<Option<String>> {
        let (repo, branch) = (workspace.repo(), &self.branch);
        for tip in [repo.tip(branch)?, repo.checkout().tip(branch)?].into_iter().flatten() {
            let is_outdated = disk::load(&workspace.path(SHARED_TIP))? == Some(tip.clone())
                && repo.tip(branch)?.as_ref() != Some(&tip);
            if !is_outdated && !self.is_published(repo.client(jobs, remote), &tip)? {
                return Ok(Some(format!("`{branch}` has commits that were never pushed")));
            }
        }
        if let Some(reason) = repo.dirty_reason()? {
            return Ok(Some(reason));
        }
        if repo.branch()?.as_ref() != Some(branch) {
            return Ok(Some(format!("it is no longer on the branch `{branch}`")));
        }
        // A snapshot also sees files that are marked assume-unchanged.
        let mut files = repo.status()?.files;
        if files.is_empty() {
            let changes = repo.changes(&repo.tree("HEAD")?, &repo.snapshot()?, &|_| true)?;
            files = changes.iter().map(|change| change.name.text()).collect();
        }
        if !files.is_empty() {
            return Ok(uncommitted(&files));
        }
        for (name, inner) in workspace.repositories()? {
            let own: &[&str] = if name.is_root() { &[] } else { &["HEAD", "--branches"] };
            let list = inner.git().args(["rev-list", "--glob=refs/stash*"]).args(own);
            let commits = list.args(["--not", "--remotes", "--tags"]).line()?;
            // A submodule's branches that came from the checkout are still there.
            let theirs = repo.checkout().nested(&name).filter(|_| !name.is_root());
            let is_shared =
                |commit| theirs.as_ref().is_some_and(|it| it.commit_named(commit).is_ok());
            if !commits.lines().all(is_shared) {
                let reason =
                    format!("the submodule {} has commits that were never pushed", name.text());
                return Ok(Some(if name.is_root() { "it has a stash".into() } else { reason }));
            }
        }
        Ok(None)
    }

    fn is_published(&self, client: RemoteClient<'_>, tip: &str) -> Result<bool> {
        let RemoteClient { repo, remote, .. } = client;
        let contains_tip =
            |other: Option<String>| other.map_or(Ok(false), |it| repo.contains(&it, tip));
        if contains_tip(repo.pushed(remote, &self.branch)?)?
            || contains_tip(Some(client.fetch_base()?.1))?
        {
            return Ok(true);
        }
        let was_pushed_by_hand = contains_tip(client.fetch_if_there(&self.branch)?)?;
        if was_pushed_by_hand {
            repo.set_ref(&pushed_ref(remote, &self.branch), tip)?;
        }
        Ok(was_pushed_by_hand)
    }

    /// Says why the remote's branch stays, if it does.
    pub fn delete_remote_branch(&self, client: RemoteClient<'_>) -> Result<Option<String>> {
        let kept = client.delete_branch(&self.branch)?;
        if kept.is_none() {
            let _lock = client.jobs.lock_repo(client.repo)?;
            let tracking = client.remote.tracking(&self.branch);
            client.repo.checkout().git().args(["update-ref", "-d", &tracking]).run()?;
        }
        Ok(kept)
    }

    /// Removes the link and the checkout's branch, after [`Worktree::unsaved_work`] has found nothing.
    pub fn remove(&self, client: RemoteClient<'_>, root: &Path) -> Result<()> {
        let Worktree { path, branch } = self;
        let RemoteClient { repo: checkout, jobs, remote } = client;
        let is_default = client.default_branch()? == *branch;
        let lock = jobs.lock_repo(checkout)?;
        if std::fs::read_link(path).is_ok_and(|target| target == root) {
            disk::remove(path)?;
        }
        checkout.exclude(path, false)?;
        disk::remove(&self.record_file(checkout))?;
        if let Ok(inside) = path.strip_prefix(checkout.root()) {
            disk::prune(checkout.root(), &RepoPath::of_path(inside));
        }
        let is_in_use = checkout.worktrees()?.iter().any(|it| it.branch.as_ref() == Some(branch));
        if !is_default && !is_in_use && checkout.tip(branch)?.is_some() {
            checkout.git().args(["branch", "--quiet", "-D", "--", branch]).run()?;
        }
        checkout.git().args(["update-ref", "-d", &pushed_ref(remote, branch)]).run()?;
        drop(lock);
        Workspace::remove(root)
    }
}
