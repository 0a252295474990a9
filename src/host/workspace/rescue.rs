//! The refs and repositories that only a workspace has.

use super::Workspace;
use crate::host::git::{RepoPath, Result, disk, records};

impl Workspace {
    /// Before a workspace goes: moves the repositories that steps have made in it to the run's folder,
    /// and says so. No snapshot has their files, and their hooks must not reach the checkout.
    pub fn rescue_repositories(&self) -> Result<Vec<String>> {
        let untracked =
            self.repo().git().args(["ls-files", "--others", "--exclude-standard", "-z"]).run()?;
        let folders = records(&untracked).filter_map(|name| name.strip_suffix(b"/"));
        let mut notes = Vec::new();
        for name in folders.map(RepoPath::new).filter(|name| self.repo().nested(name).is_none()) {
            let place = disk::free_path(&self.owner()?.run.join("repositories").join(name.path()));
            disk::relocate(&self.repo().on_disk(&name), &place)?;
            let (name, place) = (name.text(), place.display());
            notes.push(format!("A step made {name} a repository, which is no part of the run's work. It is in {place} until `wf gc`."));
        }
        Ok(notes)
    }

    /// Before a workspace goes: saves the other branches and the stashes that only it has, and gives
    /// the names under which the checkout has them.
    pub fn rescue_refs(&self, run: &str) -> Result<Vec<String>> {
        let (repo, checkout) = (self.repo(), self.checkout());
        let copied = self.copied_refs()?;
        let stashes = repo.git().args(["rev-list", "-g", "--glob=refs/stash*", "--"]).line()?;
        let stashes = stashes.lines().map(|tip| (tip.to_owned(), "stash".to_owned()));
        let mut saved = Vec::new();
        for (tip, name) in repo.tips(&["refs/heads"])?.into_iter().chain(stashes) {
            let holders = checkout.git().args(["for-each-ref", "--count=1", "--contains", &tip]);
            let holders = holders.args(["refs/heads", "refs/tags", "refs/remotes"]);
            if copied.get(&name) == Some(&tip)
                || repo.contains("HEAD", &tip).unwrap_or(false)
                || holders.line().is_ok_and(|holder| !holder.is_empty())
            {
                continue;
            }
            saved.push(checkout.keep_commit(
                repo,
                &tip,
                run,
                name.trim_start_matches("refs/heads/"),
            )?);
        }
        Ok(saved)
    }
}
