//! Rebasing, which never leaves an operation under way.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::SupervisedGit;
use super::fetch::succeeded;
use super::supervised::failure_reason;
use crate::host::git::{
    GitError, GitStatus, Repo, RepoPath, Result, disk, records, texts, update_index,
};

/// Settings that would move other branches, or settle a conflict unseen.
const PLAIN: &[&str] =
    &["rebase.updateRefs=false", "rerere.enabled=false", "advice.mergeConflict=false"];

/// How things stood before the first try, which a try after a crash cannot see any more.
#[derive(Serialize, Deserialize)]
pub(crate) struct RebasePlan {
    pub head: String,
    onto: String,
    obstacle: Option<String>,
}

pub(crate) enum Rebased {
    Done,
    Conflict(Vec<String>),
    Refused(String),
}

impl Repo {
    pub fn plan_rebase(&self, onto: &str) -> Result<RebasePlan> {
        let detached = self.branch()?.is_none().then(|| GitError::Detached.to_string());
        let obstacle = self.dirty_reason()?.or(detached);
        let (head, onto) = (self.commit_named("HEAD")?, self.commit_named(onto)?);
        Ok(RebasePlan { head, onto, obstacle })
    }

    pub(super) fn unfinished_operation(&self) -> Option<String> {
        let operation = self.operations_under_way().into_iter().next()?;
        Some(format!("`git {operation}` is under way; finish or abort it first"))
    }

    /// Why git must not move this work tree's files now. Untracked files are git's own to protect.
    pub fn dirty_reason(&self) -> Result<Option<String>> {
        if let Some(reason) = self.unfinished_operation() {
            return Ok(Some(reason));
        }
        let status = GitStatus::take(self.git(), &["--ignore-submodules=dirty"])?;
        Ok(uncommitted(&texts(status.staged.iter().chain(&status.changed))))
    }

    /// `journal` outlives a crash, and what the crash left is saved to `patch` before it is undone.
    pub fn rebase(
        &self,
        jobs: &SupervisedGit,
        plan: &RebasePlan,
        mark: bool,
        journal: &Path,
        patch: &Path,
    ) -> Result<Rebased> {
        if let Some(files) = disk::load(journal)? {
            return self.finish_marked_merge(jobs, plan, files);
        }
        if let Some(obstacle) = &plan.obstacle {
            let is_needless =
                self.operations_under_way().is_empty() && self.contains(&plan.head, &plan.onto)?;
            let refused = Rebased::Refused(obstacle.clone());
            return Ok(if is_needless { Rebased::Done } else { refused });
        }
        if !self.operations_under_way().is_empty() {
            let (head, left) = (self.tree("HEAD")?, self.snapshot()?);
            self.save_patch(&head, &left, &|_| true, &disk::free_path(patch))?;
            self.abort(jobs)?;
        }
        if !self.contains("HEAD", &plan.onto)? {
            let options = ["--merge", "--no-autostash", "--no-autosquash", "--no-fork-point"];
            let git = self.users_git()?.with(PLAIN).args(["rebase", "--quiet"]).args(options);
            if let Some(reason) = failure_reason(&jobs.run(git.args([&plan.onto]).job())?) {
                let conflicts = texts(&self.unmerged()?);
                self.abort(jobs)?;
                return match conflicts.is_empty() {
                    true => self.blame_set_up(&reason).map(|()| Rebased::Refused(reason)),
                    false if mark => self.mark(jobs, plan, conflicts, journal),
                    false => Ok(Rebased::Conflict(conflicts)),
                };
            }
        }
        if self.commit_named("HEAD")? != plan.head {
            self.after_switch(jobs)?;
        }
        Ok(Rebased::Done)
    }

    /// One merge shows all conflicts at once, where a rebase shows those of one commit.
    fn mark(
        &self,
        jobs: &SupervisedGit,
        plan: &RebasePlan,
        first: Vec<String>,
        journal: &Path,
    ) -> Result<Rebased> {
        let merge = ["merge", "--quiet", "--no-commit", "--no-ff", "--no-squash", "--no-autostash"];
        let merge = self.users_git()?.with(PLAIN).args(merge).args([&plan.onto]);
        let reason = failure_reason(&jobs.run(merge.job())?);
        let unmerged = self.unmerged()?;
        if let Some(reason) = reason.filter(|_| unmerged.is_empty()) {
            self.abort(jobs)?;
            return self.blame_set_up(&reason).map(|()| Rebased::Refused(reason));
        }
        let files = if unmerged.is_empty() { first } else { texts(&unmerged) };
        disk::save(journal, &files)?;
        self.finish_marked_merge(jobs, plan, files)
    }

    /// Turns the merge into uncommitted changes on top of the newer commit.
    fn finish_marked_merge(
        &self,
        jobs: &SupervisedGit,
        plan: &RebasePlan,
        files: Vec<String>,
    ) -> Result<Rebased> {
        if self.commit_named("HEAD")? == plan.head {
            update_index(self.git(), &["--add", "--remove", "--replace"], &self.unmerged()?)?;
            self.git().args(["merge", "--quit"]).run()?;
            let reason = "wf: the commits became changes, with their conflicts marked";
            self.git().args(["update-ref", "-m", reason, "HEAD", &plan.onto, &plan.head]).run()?;
        }
        self.after_switch(jobs)?;
        Ok(Rebased::Conflict(files))
    }

    fn unmerged(&self) -> Result<Vec<RepoPath>> {
        let listing =
            self.git().args(["diff-files", "--name-only", "--diff-filter=U", "-z"]).run()?;
        Ok(records(&listing).map(RepoPath::new).collect())
    }

    fn abort(&self, jobs: &SupervisedGit) -> Result<()> {
        // A rebase leaves the marks of a cherry-pick too, and takes them along.
        let started = self.operations_under_way();
        let is_started = |command: &&str| started.iter().any(|name| name == command);
        if let Some(command) = ["rebase", "merge"].into_iter().find(is_started) {
            let abort = self.users_git()?.args([command, "--abort"]);
            succeeded(command, jobs.run(abort.job())?)?;
        }
        Ok(())
    }
}

pub(crate) fn uncommitted(files: &[String]) -> Option<String> {
    const SHOWN: usize = 10;
    let more = if files.len() > SHOWN { ", …" } else { "" };
    let shown = files.iter().take(SHOWN).map(String::as_str).collect::<Vec<_>>().join(", ");
    (!files.is_empty()).then(|| format!("there are uncommitted changes: {shown}{more}"))
}
