//! The refs that a run leaves in the checkout.

use super::Work;
use crate::git::{Repo, Result, Workspace};

impl Work {
    /// Puts the commits on a new branch called `name`, or close to it, unless they hold a secret.
    pub(crate) fn put_on_branch(&mut self, checkout: &Repo, name: &str) -> Result<()> {
        let Some(part) = self.parts.first().filter(|part| part.has_commits()) else {
            return Ok(());
        };
        let (view, Some(tip)) = (self.view(checkout)?, &part.now.head.commit) else {
            return Ok(());
        };
        if view.repo.leak_in_commits(&part.range())?.is_some() {
            return Ok(());
        }
        checkout.receive(&view.repo, tip, part.origin.as_slice())?;
        // A branch `wf` leaves no room for `wf/ID`.
        for name in [name.to_owned(), format!("{}-{tip:.7}", name.replace('/', "-"))] {
            if checkout.tip(&name)?.as_ref() == Some(tip)
                || checkout.create_ref(&format!("refs/heads/{name}"), tip)
            {
                self.branch = Some(name);
                break;
            }
        }
        self.store()
    }

    /// Whether that branch has all there is, so that the workspace can go.
    pub(crate) fn is_on_branch(&self, checkout: &Repo) -> Result<bool> {
        let (Some(branch), [part, nested @ ..]) = (&self.branch, self.parts.as_slice()) else {
            return Ok(false);
        };
        let (view, Some(tip)) = (self.view(checkout)?, &part.now.head.commit) else {
            return Ok(false);
        };
        let uncommitted = self.changes(&view.repo, part, &view.repo.tree(tip)?, &part.now.tree)?;
        let changed = self.changes(&view.repo, part, &part.base.tree, &part.now.tree)?;
        Ok(checkout
            .tip(branch)?
            .is_some_and(|theirs| view.repo.contains(&theirs, tip).unwrap_or(false))
            && uncommitted.iter().all(|it| changed.iter().all(|own| own.name != it.name))
            && nested.iter().all(|part| part.base == part.now)
            && self.reports.is_empty())
    }

    /// Deletes that branch once its commits are delivered, unless the person has taken it up.
    pub(crate) fn drop_branch(&mut self, checkout: &Repo) -> Result<()> {
        let tip = self.parts.first().and_then(|part| part.now.head.commit.clone());
        if let Some(branch) =
            self.branch.take().filter(|it| checkout.tip(it).is_ok_and(|now| now == tip))
        {
            // Git refuses if it is checked out.
            checkout.git().args(["branch", "--quiet", "-D", "--", &branch]).output()?;
        }
        self.store()
    }

    /// Gives the checkout the tags and branches that steps have made, where it has none of that name.
    pub(crate) fn share_new_refs(workspace: &Workspace) -> Result<()> {
        let (repo, checkout) = (workspace.repo(), workspace.repo().checkout());
        let list = ["for-each-ref", "--format=%(objectname) %(refname)", "refs/heads", "refs/tags"];
        let copied = workspace.copied_refs()?;
        let known = Vec::from_iter(checkout.object("HEAD")?);
        // A branch with no commit yet gets its first by delivery, with the files.
        let current = checkout.branch()?.map(|branch| format!("refs/heads/{branch}"));
        for (tip, name) in
            repo.git().args(list).line()?.lines().filter_map(|line| line.split_once(' '))
        {
            let range: Vec<String> = [tip.to_owned()]
                .into_iter()
                .chain(known.iter().map(|it| format!("^{it}")))
                .collect();
            if !copied.contains(name)
                && current.as_deref() != Some(name)
                && checkout.object(name)?.is_none()
                && repo.leak_in_commits(&range)?.is_none()
            {
                checkout.receive(repo, tip, &known)?;
                checkout.create_ref(name, tip);
            }
        }
        Ok(())
    }

    /// Keeps in the checkout the snapshots that a closing message names, for the person to look at.
    pub(crate) fn share_named_snapshots(
        workspace: &Workspace,
        run: &str,
        message: &str,
    ) -> Result<()> {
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

impl Repo {
    /// Says whether there was room for it.
    fn create_ref(&self, name: &str, object: &str) -> bool {
        self.git()
            .args(["update-ref", "--create-reflog", "-m", "wf", name, object, ""])
            .run()
            .is_ok()
    }
}
