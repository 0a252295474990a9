use super::RemoteClient;
use super::supervised::failure_reason;
use crate::host::git::{OrRefusal, Result};

impl RemoteClient<'_> {
    /// Brings the work tree to the remote's default branch, if that takes nothing but moving on.
    /// `before` is where it stood before the first try.
    pub fn fast_forward(self, before: &str, with_hooks: bool) -> Result<OrRefusal<()>> {
        let Self { repo, jobs, remote } = self;
        let (base, tip) = self.fetch_base()?;
        if repo.branch()?.as_ref() != Some(&base) {
            return Ok(Err(format!("it is not on the branch `{base}`")));
        }
        if let Some(head) = repo.object("HEAD")? {
            if repo.contains(&head, &tip)? {
                if head != before {
                    repo.update_submodules(jobs, &[])?;
                }
                return Ok(Ok(()));
            }
            if !repo.contains(&tip, &head)? {
                let remote = &remote.name;
                return Ok(Err(format!(
                    "`{base}` has diverged from `{remote}`; rebase or merge it yourself"
                )));
            }
        }
        if let Some(reason) = repo.dirty_reason()? {
            return Ok(Err(reason));
        }
        let options = ["--ff-only", "--no-squash", "--no-autostash", "--no-overwrite-ignore"];
        let hooks: &[&str] = if with_hooks { &[] } else { &["core.hooksPath=/dev/null"] };
        let merge =
            repo.users_git()?.with(hooks).args(["merge", "--quiet"]).args(options).args([&tip]);
        match failure_reason(&jobs.run(merge.job())?) {
            Some(reason) => Ok(Err(reason)),
            None => repo.update_submodules(jobs, &[]).map(Ok),
        }
    }
}
