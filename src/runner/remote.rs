//! The `git` steps that reach a remote.

use super::Result;
use super::builtin::Operands;
use super::context::Context;
use crate::expr::Value;
use crate::git::{Allowed, Attendant, GitError, Pushed, Remote, Repo};
use crate::machine::Reply;

impl Context<'_> {
    /// The remote's real default branch, as it says itself.
    pub(super) async fn default_branch(&self, remote: &Remote) -> Result<String> {
        let remote = remote.clone();
        self.attending(move |repo, by| repo.default_branch(by, &remote)).await
    }

    pub(super) async fn git_fetch(&self, operands: Operands) -> Result<Reply> {
        self.attending(move |repo, by| {
            let remote = repo.remote(operands.text("remote"))?;
            let fetched = repo.fetch(by, &remote)?;
            Ok(Reply::done(Value::record([
                ("remote", remote.name.into()),
                ("base", fetched.base.into()),
                ("head", fetched.head.into()),
                ("theirs", fetched.theirs.unwrap_or_default().into()),
            ])))
        })
        .await
    }

    pub(super) async fn git_push(&self, operands: Operands) -> Result<Reply> {
        self.attending(move |repo, by| {
            let remote = repo.remote(operands.text("remote"))?;
            let branch = repo.branch()?.ok_or(GitError::Detached)?;
            let allowed = Allowed {
                rewrite: operands.flag("rewrite"),
                default_branch: operands.flag("default-branch"),
            };
            let value =
                Value::record([("branch", branch.as_str().into()), ("head", repo.head()?.into())]);
            Ok(match repo.push(by, &remote, &branch, &allowed)? {
                Pushed::Done => Reply::done(value),
                Pushed::Refused(reason) => Reply::fail(value, reason),
                Pushed::Diverged => {
                    let message = format!(
                        "`{branch}` on `{}` has commits that this push would drop",
                        remote.name
                    );
                    Reply::Step { outcome: "diverged".into(), value, message }
                }
            })
        })
        .await
    }

    /// Like `with_repo`, for work with commands that may hang. The supervisor runs those.
    pub(super) async fn attending<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Repo, &Attendant) -> std::result::Result<T, GitError> + Send + 'static,
    ) -> Result<T> {
        let (attendant, mut errands) = Attendant::new();
        let serve = async {
            while let Some((mut job, result)) = errands.recv().await {
                job.env.push(("WF_RUN".into(), self.run.id.clone()));
                _ = result.send(self.supervisor.run(job, &mut |_| {}).await);
            }
        };
        tokio::join!(self.with_repo(move |repo| work(repo, &attendant)), serve).0
    }
}
