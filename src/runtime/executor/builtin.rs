//! The steps that `wf` carries out itself. Each is safe to repeat after a crash.

use std::time::SystemTime;

use super::{Assignment, Completion, Executor, files, git};
use crate::engine::machine::{Replies, Reply};
use crate::host::git::{GitError, Repo};
use crate::language::spec::Builtin;
use crate::language::spec::builtin::Wait;
use crate::runtime::Result;

/// After a worktree, a run often only updates the checkout and ends, and then needs no new copy of it.
pub(super) fn needs_files(step: &Builtin) -> bool {
    use Builtin::{Brief, GitCleanup, GitFastForward, GitWorktree, Nonce, Show, Wait};
    !matches!(step, Brief(_) | Nonce(_) | Show(_) | Wait(_))
        && !matches!(step, GitWorktree(_) | GitCleanup(_) | GitFastForward(_))
        && !step.kind().label().starts_with("issue/")
}

/// Does a step that only looks at the repository. `None` for every other step.
pub(crate) fn inspect(repo: &Repo, step: &Builtin) -> Option<Result<Reply, GitError>> {
    match step {
        Builtin::ListFiles(step) => Some(files::list(repo, step)),
        Builtin::ReadFile(step) => Some(files::read(repo, step)),
        Builtin::GitStatus(step) => Some(git::status(repo, step)),
        _ => None,
    }
}

impl Executor<'_> {
    pub(super) async fn builtin(&self, task: &Assignment, step: Builtin) -> Result<Completion> {
        let reply = match step {
            // The brief changes when the reply is stored.
            Builtin::Brief(step) => step.done(()),
            Builtin::Nonce(step) => step.done(uuid::Uuid::new_v4().simple().to_string()),
            Builtin::Show(step) => {
                let notes = vec![step.text.trim_end().to_owned()];
                return Ok(Completion::Done { reply: step.done(()), notes });
            }
            Builtin::Wait(step) => self.wait(task, step).await?,
            Builtin::ListFiles(step) => self.with_repo(move |it| files::list(it, &step)).await?,
            Builtin::ReadFile(step) => files::read(&self.repo(), &step)?,
            Builtin::WriteFile(step) => self.write(task, &step)?,
            Builtin::DeleteFile(step) => self.delete(&step)?,
            Builtin::GitStatus(step) => self.git_status(step).await?,
            Builtin::GitSnapshot(step) => self.git_snapshot(step).await?,
            Builtin::GitDiff(step) => self.with_repo(move |it| git::diff(it, &step)).await?,
            Builtin::GitUncommittable(step) => self.git_uncommittable(step).await?,
            Builtin::GitRestore(step) => self.git_restore(task, step).await?,
            Builtin::GitCommit(step) => return self.git_commit(task, step).await,
            Builtin::GitFetch(step) => self.git_fetch(step).await?,
            Builtin::GitWorktree(step) => return self.git_worktree(task, step).await,
            Builtin::GitRebase(step) => self.git_rebase(task, step).await?,
            Builtin::GitPush(step) => self.git_push(step).await?,
            Builtin::GitCleanup(step) => return self.git_cleanup(task, step).await,
            Builtin::GitFastForward(step) => self.git_fast_forward(task, step).await?,
            Builtin::OpenItem(_)
            | Builtin::CloseItem(_)
            | Builtin::GitCatchUp(_)
            | Builtin::GitLand(_) => Reply::error("this step is for an item of a queue"),
            Builtin::PrOpen(it) => self.pr(task, &it.remote, async |pr| pr.open(&it).await).await?,
            Builtin::PrFind(it) => self.pr(task, &it.remote, async |pr| pr.find(&it).await).await?,
            Builtin::PrUpdate(it) => {
                self.pr(task, &it.remote, async |pr| pr.update(&it).await).await?
            }
            Builtin::PrStatus(it) => {
                self.pr(task, &it.remote, async |pr| pr.status(&it).await).await?
            }
            Builtin::PrWait(it) => self.pr(task, &it.remote, async |pr| pr.wait(&it).await).await?,
            Builtin::PrAutoMerge(it) => {
                self.pr(task, &it.remote, async |pr| pr.auto_merge(&it).await).await?
            }
            Builtin::PrMerge(it) => {
                self.pr(task, &it.remote, async |pr| pr.merge(&it).await).await?
            }
            Builtin::PrClose(it) => {
                self.pr(task, &it.remote, async |pr| pr.close(&it).await).await?
            }
            Builtin::IssueRead(step) => self.issue_read(step).await?,
            Builtin::IssueComment(step) => self.issue_comment(task, step).await?,
            Builtin::IssueLabel(step) => self.issue_label(step).await?,
            Builtin::IssueClose(step) => self.issue_close(step).await?,
        };
        Ok(reply.into())
    }

    async fn wait(&self, task: &Assignment, step: Wait) -> Result<Reply> {
        let text = &step.duration;
        let length = humantime::parse_duration(text).ok();
        let Some(deadline) = length.and_then(|length| SystemTime::now().checked_add(length)) else {
            return Ok(Reply::error(format!("`{text}` is no duration like `90s` or `10m`")));
        };
        let deadline = self.memo(task, deadline)?;
        tokio::time::sleep(deadline.duration_since(SystemTime::now()).unwrap_or_default()).await;
        Ok(step.done(()))
    }
}
