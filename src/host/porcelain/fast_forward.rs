use super::SupervisedGit;
use super::supervised::failure_reason;
use crate::host::git::{OrRefusal, Remote, Repo, Result};

impl Repo {
    /// Brings this work tree to the remote's default branch, if that takes nothing but moving on.
    /// `before` is where it stood before the first try.
    pub(crate) fn fast_forward(
        &self,
        jobs: &SupervisedGit,
        remote: &Remote,
        before: &str,
        with_hooks: bool,
    ) -> Result<OrRefusal<()>> {
        let (base, tip) = self.fetch_base(jobs, remote)?;
        if self.branch()?.as_ref() != Some(&base) {
            return Ok(Err(format!("it is not on the branch `{base}`")));
        }
        if let Some(head) = self.object("HEAD")? {
            if self.contains(&head, &tip)? {
                return if head == before {
                    Ok(Ok(()))
                } else {
                    self.update_submodules(jobs, &[]).map(Ok)
                };
            }
            if !self.contains(&tip, &head)? {
                let remote = &remote.name;
                return Ok(Err(format!(
                    "`{base}` has diverged from `{remote}`; rebase or merge it yourself"
                )));
            }
        }
        if let Some(reason) = self.dirty_reason()? {
            return Ok(Err(reason));
        }
        let options = ["--ff-only", "--no-squash", "--no-autostash", "--no-overwrite-ignore"];
        let hooks: &[&str] = if with_hooks { &[] } else { &["core.hooksPath=/dev/null"] };
        let merge =
            self.users_git()?.with(hooks).args(["merge", "--quiet"]).args(options).args([&tip]);
        match failure_reason(&jobs.run(merge.job())?) {
            Some(reason) => Ok(Err(reason)),
            None => self.update_submodules(jobs, &[]).map(Ok),
        }
    }
}
