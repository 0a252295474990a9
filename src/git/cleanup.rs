//! Removing a worktree and its branch, when that loses nothing.

use std::path::{Path, PathBuf};

use super::branch::pushed_ref;
use super::fetch::succeeded;
use super::name::Name;
use super::rebase::uncommitted;
use super::{Attendant, Remote, Repo, Result, disk};

/// Prints the path of a submodule whose commits or stashes would go with its worktree.
const UNPUSHED_SUBMODULE: &str = r#"
    test -z "$(git rev-list -1 HEAD --branches --glob='refs/stash*' --not --remotes --tags)" || echo "$displaypath""#;

/// A worktree that a run is done with. It and its branch may be gone already.
#[derive(Clone)]
pub(crate) struct Spent {
    /// The main workspace.
    pub home: Repo,
    pub remote: Remote,
    pub path: PathBuf,
    pub branch: String,
}

impl Spent {
    /// What would be lost with it.
    pub(crate) fn work(&self, by: &Attendant) -> Result<Option<String>> {
        let Spent { home, path, branch, .. } = self;
        if let Some(tip) = home.tip(branch)?
            && !self.is_published(by, &tip)?
        {
            return Ok(Some(format!("`{branch}` has commits that were never pushed")));
        }
        for listed in home.worktrees()? {
            if listed.path == *path && listed.lock_reason.is_some() {
                return Ok(Some("it is locked; `git worktree unlock` frees it".into()));
            } else if listed.path != *path && listed.path.starts_with(path) {
                return Ok(Some(format!("it holds the worktree {}", listed.path.display())));
            }
        }
        match home.sibling(path) {
            Some(tree) => tree.local_work(by, branch),
            None => Ok(path.exists().then(|| "git no longer knows it as a worktree".into())),
        }
    }

    fn is_published(&self, by: &Attendant, tip: &str) -> Result<bool> {
        let Spent { home, remote, branch, .. } = self;
        let holds = |other: Option<String>| other.map_or(Ok(false), |it| home.contains(&it, tip));
        if holds(home.pushed(remote, branch)?)? || holds(Some(home.fetch_base(by, remote)?.1))? {
            return Ok(true);
        }
        let was_pushed_by_hand = holds(home.fetch_if_there(by, remote, branch)?)?;
        if was_pushed_by_hand {
            home.set_ref(&pushed_ref(remote, branch), tip)?;
        }
        Ok(was_pushed_by_hand)
    }

    /// Says why the remote's branch stays, if it does.
    pub(crate) fn delete_remote_branch(&self, by: &Attendant) -> Result<Option<String>> {
        self.home.delete_remote_branch(by, &self.remote, &self.branch)
    }

    /// Comes after [`Spent::work`] has found nothing. The folder goes to `bin` first, so that a
    /// crash never leaves half of it, which would look like work.
    pub(crate) fn remove(&self, by: &Attendant, bin: &Path) -> Result<()> {
        let Spent { home, remote, path, branch } = self;
        let is_default = home.default_branch(by, remote)? == *branch;
        let turn = by.turn(home)?;
        if path.exists() {
            disk::relocate(path, &disk::free_path(&bin.join("worktree")))?;
        }
        let listed = home.worktrees()?;
        if listed.iter().any(|listed| listed.path == *path) {
            home.forget_worktree(path)?;
        }
        home.rewrite_excludes(|now| now)?;
        if let Ok(inside) = path.strip_prefix(home.root()) {
            disk::prune(home.root(), &Name::new(inside.as_os_str().as_encoded_bytes()));
        }
        let is_in_use =
            listed.iter().any(|it| it.path != *path && it.branch.as_ref() == Some(branch));
        if !is_default && !is_in_use && home.tip(branch)?.is_some() {
            home.git().args(["branch", "--quiet", "-D", "--", branch]).run()?;
        }
        home.git().args(["update-ref", "-d", &pushed_ref(remote, branch)]).run()?;
        drop(turn);
        // A folder that cannot be emptied, such as a read-only cache, harms nothing there.
        _ = disk::remove(bin);
        Ok(())
    }
}

impl Repo {
    fn local_work(&self, by: &Attendant, branch: &str) -> Result<Option<String>> {
        if let Some(reason) = self.unsettled()? {
            return Ok(Some(reason));
        }
        if self.branch()?.as_deref() != Some(branch) {
            return Ok(Some(format!("it is no longer on the branch `{branch}`")));
        }
        // A snapshot also sees files that are marked assume-unchanged.
        let mut files = self.status()?.files;
        if files.is_empty() {
            let changes = self.changes(&self.tree("HEAD")?, &self.snapshot()?, &|_| true)?;
            files = changes.iter().map(|change| change.name.text()).collect();
        }
        if !files.is_empty() || !self.root().join(".gitmodules").exists() {
            return Ok(uncommitted(&files));
        }
        let each = ["submodule", "foreach", "--quiet", "--recursive", UNPUSHED_SUBMODULE];
        let found = succeeded("submodule foreach", by.run(self.users_git()?.args(each).job())?)?;
        let first = found.stdout.text.lines().next();
        Ok(first.map(|path| format!("the submodule {path} has commits that were never pushed")))
    }
}
