//! The refs that a run leaves in the checkout.

use super::SavedWork;
use crate::host::git::{Repo, Result};
use crate::host::workspace::Workspace;

impl SavedWork {
    /// Puts the commits on a branch called `name`, or close to it, unless they hold a secret.
    pub fn put_on_branch(&mut self, checkout: &Repo, name: &str) -> Result<()> {
        let Some(part) = self.parts.first().filter(|part| part.has_commits()) else {
            return Ok(());
        };
        let (view, Some(tip)) = (self.view(checkout)?, part.now.head.commit.clone()) else {
            return Ok(());
        };
        if view.repo.leak_in_commits(&part.range())?.is_some() {
            return Ok(());
        }
        checkout.receive(&view.repo, &tip, part.origin.as_slice())?;
        self.drop_branch(checkout)?;
        // A branch `wf` leaves no room for `wf/ID`.
        for name in [name.to_owned(), format!("{}-{tip:.7}", name.replace('/', "-"))] {
            if checkout.tip(&name)?.as_ref() == Some(&tip)
                || checkout.move_ref(&format!("refs/heads/{name}"), &tip, "").is_ok()
            {
                (self.branch, self.branch_tip) = (Some(name), Some(tip));
                break;
            }
        }
        self.store()
    }

    /// Whether the checkout or that branch has all there is, so that the workspace can go.
    pub fn is_safe(&self, checkout: &Repo) -> Result<bool> {
        Ok(self.is_empty(checkout)? || self.is_on_branch(checkout)?)
    }

    fn is_on_branch(&self, checkout: &Repo) -> Result<bool> {
        let (Some(branch), [part, nested @ ..]) = (&self.branch, self.parts.as_slice()) else {
            return Ok(false);
        };
        let (view, Some(tip)) = (self.view(checkout)?, &part.now.head.commit) else {
            return Ok(false);
        };
        let uncommitted = self.changes(&view.repo, part, &view.repo.tree(tip)?, &part.now.tree)?;
        let changed = self.changes(&view.repo, part, &part.base.tree, &part.now.tree)?;
        let has_tip = |theirs: String| view.repo.contains(&theirs, tip).unwrap_or(false);
        Ok(checkout.tip(branch)?.is_some_and(has_tip)
            && uncommitted.iter().all(|it| changed.iter().all(|own| own.name != it.name))
            && nested.iter().all(|part| part.base == part.now)
            && self.reports.is_empty())
    }

    /// Deletes that branch, unless the person has taken it up.
    pub fn drop_branch(&mut self, checkout: &Repo) -> Result<()> {
        let now = self.parts.first().and_then(|part| part.now.head.commit.clone());
        let tip = self.branch_tip.take().or(now);
        let is_unmoved = |branch: &String| checkout.tip(branch).is_ok_and(|now| now == tip);
        if let Some(branch) = self.branch.take().filter(is_unmoved) {
            // Git refuses if it is checked out.
            checkout.git().args(["branch", "--quiet", "-D", "--", &branch]).output()?;
        }
        self.store()
    }

    /// Gives the checkout the tags and branches that steps have made, and their commits on other
    /// branches, wherever the person has done nothing since.
    pub fn share_new_refs(workspace: &Workspace) -> Result<()> {
        let (repo, checkout) = (workspace.repo(), workspace.repo().checkout());
        let (copied, known) = (workspace.copied_refs()?, Vec::from_iter(checkout.object("HEAD")?));
        let full = |branch: String| format!("refs/heads/{branch}");
        let in_use: Vec<String> =
            checkout.worktrees()?.into_iter().filter_map(|it| it.branch).map(full).collect();
        let own = repo.branch()?.map(full);
        for (tip, name) in repo.tips(&["refs/heads", "refs/tags"])? {
            let was = copied.get(&name);
            let is_advanced = |was: &String| {
                *was != tip
                    && name.starts_with("refs/heads/")
                    && own.as_ref() != Some(&name)
                    && repo.contains(&tip, was).unwrap_or(false)
            };
            if was.is_none_or(is_advanced)
                && !in_use.contains(&name)
                && checkout.object(&name)?.as_ref() == was
                && !repo.adds_secret(&tip, &known)?
            {
                checkout.receive(repo, &tip, &known)?;
                _ = checkout.move_ref(&name, &tip, was.map_or("", String::as_str));
            }
        }
        Ok(())
    }

    /// Keeps in the checkout the snapshots that a closing message names, for the person to look at.
    pub fn share_named_snapshots(workspace: &Workspace, run: &str, message: &str) -> Result<()> {
        let (repo, checkout) = (workspace.repo(), workspace.repo().checkout());
        let known = Vec::from_iter(checkout.object("HEAD")?);
        for tree in repo.snapshots()?.iter().filter(|tree| message.contains(*tree)) {
            if repo.leak_in(&repo.changes("HEAD", tree, &|_| true)?, "")?.is_none() {
                checkout.receive(repo, tree, &known)?;
                checkout.keep(run, tree)?;
            }
        }
        Ok(())
    }
}
