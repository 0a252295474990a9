//! The `git` steps that reach a remote.

use super::Result;
use super::builtin::Operands;
use super::context::Context;
use super::isolation::Rights;
use crate::engine::machine::Reply;
use crate::host::git::{Allowed, GitError, Pushed, Remote, Repo, SupervisedGit};
use crate::host::process::{self, Finished, Job};
use crate::host::workspace::Workspace;
use crate::language::expr::Value;

impl Context<'_> {
    /// The remote's real default branch, as it says itself.
    pub(super) async fn default_branch(&self, remote: &Remote) -> Result<String> {
        let remote = remote.clone();
        self.attending(move |repo, git| repo.default_branch(git, &remote)).await
    }

    pub(super) async fn git_fetch(&self, operands: Operands) -> Result<Reply> {
        self.attending(move |repo, git| {
            let remote = repo.remote(operands.text("remote"))?;
            let fetched = repo.fetch(git, &remote)?;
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
        self.attending(move |repo, git| {
            let remote = repo.remote(operands.text("remote"))?;
            let branch = repo.branch()?.ok_or(GitError::Detached)?;
            let allowed = Allowed {
                rewrite: operands.flag("rewrite"),
                default_branch: operands.flag("default-branch"),
            };
            let value =
                Value::record([("branch", branch.as_str().into()), ("head", repo.head()?.into())]);
            Ok(match repo.push(git, &remote, &branch, &allowed)? {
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
        work: impl FnOnce(&Repo, &SupervisedGit) -> std::result::Result<T, GitError> + Send + 'static,
    ) -> Result<T> {
        let (attendant, mut errands) = SupervisedGit::new();
        let serve = async {
            while let Some((job, workspace, result)) = errands.recv().await {
                _ = result.send(self.run_git(job, workspace.or_else(|| self.workspace())).await);
            }
        };
        tokio::join!(self.with_repo(move |repo| work(repo, &attendant)), serve).0
    }

    async fn run_git(
        &self,
        mut job: Job,
        workspace: Option<Workspace>,
    ) -> std::result::Result<Finished, GitError> {
        job.env.push(("WF_RUN".into(), self.run.id.clone()));
        let Some(workspace) = workspace.filter(|workspace| workspace.root() == job.dir) else {
            return Ok(self.supervisor.run(job, &mut |_| {}).await?);
        };
        let (hooks, _folder) = self.sandbox_in(&workspace, Rights::Usual)?;
        let json = serde_json::to_string(&hooks)
            .map_err(|cause| GitError::Io { path: job.dir.clone(), cause: cause.into() })?;
        job.env.push((process::SANDBOX_VARIABLE.into(), json));
        let mut finished = self.supervisor.run(job, &mut |_| {}).await?;
        finished.advise(&hooks);
        workspace.repair().map(|()| finished)
    }
}
