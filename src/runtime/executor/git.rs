//! The `git` steps that stay within the work tree.

use std::fs;
use std::path::PathBuf;

use regex::Regex;
use serde_json::json;

use super::{Assignment, Completion, Executor};
use crate::engine::machine::{Replies, Reply};
use crate::host::git::{GitError, Repo};
use crate::host::inline_tests::{Keep, Unmatched};
use crate::host::porcelain::{Commit, Rebased};
use crate::host::scope;
use crate::host::secrets::SECRETS;
use crate::language::spec::builtin::*;
use crate::runtime::{Result, RunError, StepFile};
use crate::shared::glob::Globs;
use crate::shared::text::{one_line, tail};

pub(super) fn status(repo: &Repo, step: &GitStatus) -> Result<Reply, GitError> {
    let now = repo.status()?;
    Ok(step.done(StatusResult { files: Paths(now.files), branch: now.branch, head: now.head }))
}

pub(super) fn diff(repo: &Repo, step: &GitDiff) -> Result<Reply, GitError> {
    let from = repo.tree(&step.from)?;
    let to = step.to.as_ref().map_or_else(|| repo.snapshot(), |name| repo.tree(name))?;
    let is_selected = selection(&step.paths, &step.except);
    if let Some(path) = &step.save {
        repo.save_patch(&from, &to, &is_selected, &repo.resolve(path)?)?;
    }
    let diff = repo.diff(&from, &to, &is_selected)?;
    let [files, added, deleted] = [diff.files, diff.added, diff.deleted].map(Paths);
    Ok(step.done(DiffResult { files, added, deleted, patch: diff.patch, large: diff.is_large }))
}

/// Whether a path is within `paths` and outside `except`.
fn selection(
    paths: &Option<Vec<String>>,
    except: &Option<Vec<String>>,
) -> impl Fn(&str) -> bool + use<> {
    let (paths, except) = (paths.as_ref().map(Globs::new), Globs::new(except.iter().flatten()));
    move |path| paths.as_ref().is_none_or(|paths| paths.matches(path)) && !except.matches(path)
}

/// The commit may be gone, or be in no repository of the person's, by the time that they review it.
fn keep_copy(repo: &Repo, before: &str, id: &str, [record, diff]: &[PathBuf; 2]) -> Result<()> {
    let parent = repo.tree_or_empty(Some(before).filter(|head| !head.is_empty()))?;
    let patch = scope::patch(repo, &repo.changes(&parent, id, &|_| true)?)?;
    let commit = SECRETS.mask_within(repo.log(id, 1)?.pop())?;
    fs::write(diff, SECRETS.mask(&patch)).map_err(RunError::System)?;
    fs::write(record, json!(commit).to_string()).map_err(RunError::System)
}

impl Executor<'_> {
    pub(super) async fn git_status(&self, step: GitStatus) -> Result<Reply> {
        let checkout = step.checkout.0.then(|| self.workspaces.checkout.clone());
        self.with_repo(move |repo| status(checkout.as_ref().unwrap_or(repo), &step)).await
    }

    pub(super) async fn git_uncommittable(&self, step: GitUncommittable) -> Result<Reply> {
        let Some(workspace) = self.workspace() else { return Ok(step.done(Paths::default())) };
        self.with_repo(move |_| {
            let files = workspace.uncommittable(step.since.as_deref().unwrap_or("HEAD"))?;
            Ok(step.done(Paths(files)))
        })
        .await
    }

    pub(super) async fn git_snapshot(&self, step: GitSnapshot) -> Result<Reply> {
        let keep = step.keep.as_deref().filter(|pattern| !pattern.is_empty());
        let keep = match keep.map(Regex::new).transpose() {
            Ok(keep) => keep,
            Err(why) => return Ok(Reply::error(format!("`keep` is no regular expression: {why}"))),
        };
        let run = self.run.id.to_owned();
        self.with_repo(move |repo| {
            let of = step.of.as_deref().filter(|of| !of.is_empty());
            let mut tree = of.map_or_else(|| repo.snapshot(), |of| repo.tree(of))?;
            let unmatched = if of.is_some() { Unmatched::Dropped } else { Unmatched::Kept };
            let keep = keep.as_ref().map(|pattern| Keep { pattern, unmatched });
            if let (Some(files), Some(since)) = (&step.undo, &step.since) {
                tree = repo.undone(&tree, &repo.tree(since)?, files, keep)?;
            }
            if let Some(globs) = &step.except {
                tree = repo.without(&tree, &Globs::new(globs))?;
            }
            repo.keep(&run, &tree)?;
            Ok(step.done(tree))
        })
        .await
    }

    pub(super) async fn git_restore(&self, task: &Assignment, step: GitRestore) -> Result<Reply> {
        let patch = self.run.step_path(task.task, StepFile::Undone);
        self.with_repo(move |repo| {
            let is_selected = selection(&step.paths, &step.except);
            let files = Paths(repo.restore(&repo.tree(&step.from)?, &is_selected, &patch)?);
            let saved = if patch.exists() { patch.display().to_string() } else { String::new() };
            Ok(step.done(RestoreResult { files, saved }))
        })
        .await
    }

    pub(super) async fn git_commit(
        &self,
        task: &Assignment,
        step: GitCommit,
    ) -> Result<Completion> {
        // If a crash came just after the commit, there is now nothing to commit, and yet it was made.
        let before = self.memo(task, self.with_repo(|repo| repo.status()).await?.head)?;
        let copies =
            [StepFile::Commit, StepFile::Committed].map(|it| self.run.step_path(task.task, it));
        let message = self.outward(&step.message);
        self.with_supervised_git(move |repo, git| {
            let refused = CommitResult { id: before.clone(), made: false };
            let id = match repo.commit(git, &message, &selection(&step.paths, &step.except))? {
                Commit::Made(id) => id,
                Commit::Nothing => repo.status()?.head,
                Commit::Leaks(leak) => {
                    return Ok(step.refuse_secrets(refused, leak.to_string(), leak.names()).into());
                }
                Commit::Refused(output) => {
                    return Ok(step.fail(refused, tail(&output, 4000)).into());
                }
            };
            let made = id != before;
            if made && let Err(error) = keep_copy(repo, &before, &id, &copies) {
                tracing::warn!("no copy of the commit {id} could be kept: {error}");
            }
            let subject = one_line(step.message.trim().lines().next().unwrap_or_default(), 200);
            let notes = Vec::from_iter(made.then(|| format!("  Committed: {subject}")));
            Ok(Completion::Done { reply: step.done(CommitResult { id, made }), notes })
        })
        .await
    }

    pub(super) async fn git_rebase(&self, task: &Assignment, step: GitRebase) -> Result<Reply> {
        let onto = step.onto.clone();
        let plan = self.memo(task, self.with_repo(move |repo| repo.plan_rebase(&onto)).await?)?;
        let [conflicts, patch] =
            [StepFile::Conflicts, StepFile::Undone].map(|file| self.run.step_path(task.task, file));
        self.with_supervised_git(move |repo, git| {
            let rebased = repo.rebase(git, &plan, step.mark.0, &conflicts, &patch)?;
            let head = repo.head()?;
            let result = RebaseResult { moved: head != plan.head, head, files: Paths::default() };
            Ok(match rebased {
                Rebased::Done => step.done(result),
                Rebased::Refused(reason) => step.fail(result, reason),
                Rebased::Conflict(files) => {
                    let message =
                        tail(&format!("there are conflicts in {}", files.join(", ")), 4000);
                    step.end("conflict", RebaseResult { files: Paths(files), ..result }, message)
                }
            })
        })
        .await
    }
}
