//! The refs that only a workspace has.

use super::Workspace;
use crate::host::git::Result;

impl Workspace {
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
