//! The `git` steps that reach a remote.

use super::Executor;
use super::isolation::Rights;
use crate::engine::machine::{Replies, Reply};
use crate::host::git::{GitError, Repo};
use crate::host::porcelain::{Allowed, Pushed, SupervisedGit};
use crate::host::process::{self, Finished, Job};
use crate::host::workspace::Workspace;
use crate::language::spec::builtin::{FetchResult, GitFetch, GitPush, PushResult};
use crate::runtime::Result;

impl Executor<'_> {
    pub(super) async fn git_fetch(&self, step: GitFetch) -> Result<Reply> {
        self.with_supervised_git(move |repo, git| {
            let remote = repo.remote(step.remote.as_deref())?;
            let fetched = repo.client(git, &remote).fetch()?;
            let (base, head, theirs) =
                (fetched.base, fetched.head, fetched.theirs.unwrap_or_default());
            Ok(step.done(FetchResult { remote: remote.name, base, head, theirs }))
        })
        .await
    }

    pub(super) async fn git_push(&self, step: GitPush) -> Result<Reply> {
        self.with_supervised_git(move |repo, git| {
            let remote = repo.remote(step.remote.as_deref())?;
            let branch = repo.branch()?.ok_or(GitError::Detached)?;
            let allowed =
                Allowed { rewrite: step.rewrite.0, default_branch: step.default_branch.0 };
            let result = PushResult { branch: branch.clone(), head: repo.head()? };
            Ok(match repo.client(git, &remote).push(&branch, &allowed)? {
                Pushed::Done => step.done(result),
                Pushed::Refused(reason) => step.fail(result, reason),
                Pushed::Leaks(leak) => step.refuse_secrets(result, leak.to_string(), leak.names()),
                Pushed::Diverged => {
                    let name = remote.name;
                    let why =
                        format!("`{branch}` on `{name}` has commits that this push would drop");
                    step.end("diverged", result, why)
                }
            })
        })
        .await
    }

    /// Like `with_repo`, for work with commands that may hang. The supervisor runs those.
    pub(super) async fn with_supervised_git<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Repo, &SupervisedGit) -> Result<T, GitError> + Send + 'static,
    ) -> Result<T> {
        let (git, mut requests) = SupervisedGit::new();
        let serve = async {
            while let Some((job, workspace, result)) = requests.recv().await {
                _ = result.send(self.run_git(job, workspace.or_else(|| self.workspace())).await);
            }
        };
        tokio::join!(self.with_repo(move |repo| work(repo, &git)), serve).0
    }

    async fn run_git(
        &self,
        mut job: Job,
        workspace: Option<Workspace>,
    ) -> Result<Finished, GitError> {
        job.env.push(("WF_RUN".into(), self.run.id.to_owned()));
        let Some(workspace) = workspace.filter(|workspace| workspace.root() == job.dir) else {
            return Ok(self.supervisor.run(job, &mut |_| {}).await?);
        };
        let (hooks, _folder) = self.sandbox_in(&workspace, Rights::Usual)?;
        let json = serde_json::to_string(&hooks)
            .map_err(|cause| GitError::Io { path: job.dir.clone(), cause: cause.into() })?;
        job.env.push((process::SANDBOX_VARIABLE.into(), json));
        let mut finished = self.supervisor.run(job, &mut |_| {}).await?;
        finished.add_sandbox_advice(&hooks);
        workspace.repair().map(|()| finished)
    }
}
