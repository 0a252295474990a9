use std::collections::BTreeSet;

use super::SupervisedGit;
use super::supervised::failure_reason;
use crate::host::git::{
    FileChange, GitError, Head, Leak, Objects, Repo, RepoPath, Result, Stage, names, new_sides,
    old_sides, records, set_entries,
};
use crate::host::process::Exit;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Commit {
    /// The new commit's id.
    Made(String),
    /// No wanted file differs from `HEAD`.
    Nothing,
    /// What a hook or git gave as the reason.
    Refused(String),
    /// It would have published a secret.
    Leaks(Leak),
}

impl Repo {
    /// Commits the changed files that are wanted, whatever else is staged, through the
    /// repository's hooks and signing.
    pub fn commit(
        &self,
        jobs: &SupervisedGit,
        message: &str,
        wanted: &dyn Fn(&str) -> bool,
    ) -> Result<Commit> {
        // Not uncovered: assume-unchanged and skip-worktree are how people keep local edits, such
        // as passwords, out of commits.
        let stage = Stage::for_hooks(self)?;
        stage.add_changes()?;
        let before = self.tree("HEAD")?;
        let (chosen, others): (Vec<FileChange>, Vec<FileChange>) = Objects::open(self)?
            .changes(&before, &stage.tree()?)?
            .into_iter()
            .partition(|change| wanted(&change.name.text()));
        if chosen.is_empty() {
            // An earlier call may have been killed between its commit and this.
            self.unstage(&|name| wanted(&name.text()))?;
            return Ok(Commit::Nothing);
        }
        if let Some(leak) = self.leak_in(&chosen, message)? {
            return Ok(Commit::Leaks(leak));
        }
        self.check_identity()?;
        if let Some(reason) = self.unfinished_operation() {
            return Ok(Commit::Refused(reason));
        }
        let lock = self.git_dir().join("index.lock");
        if lock.exists() {
            return Err(GitError::IndexLocked(lock));
        }
        stage.set(old_sides(&others))?;
        if !others.is_empty() {
            // A file that went back may have displaced a chosen folder of the same name.
            stage.set(new_sides(&chosen))?;
            stage.git().args(["update-index", "-q", "--refresh"]).query()?;
        }
        let parent = self.object("HEAD")?;
        let git = self.users_git()?.env("GIT_INDEX_FILE", stage.file());
        let mut job = git.args(["commit", "--quiet", "--cleanup=whitespace", "--file=-"]).job();
        job.stdin = Some(message.into());
        let finished = jobs.run(job)?;
        if let Some(reason) = failure_reason(&finished) {
            // That is a hook's refusal, whatever the hook has printed.
            if finished.exit != Exit::Code(1) {
                self.blame_set_up(&reason)?;
            }
            return Ok(Commit::Refused(reason));
        }
        // A hook may have added files of its own.
        let committed = self.changes(&before, "HEAD", &|_| true)?;
        if let Some(leak) = self.leak_in(&committed, "")? {
            Head { commit: parent, ..self.read_head()? }.restore(self)?;
            return Ok(Commit::Leaks(leak));
        }
        let committed: BTreeSet<&RepoPath> = names(&committed).collect();
        self.unstage(&|name| committed.contains(name) || wanted(&name.text()))?;
        Ok(Commit::Made(self.commit_named("HEAD")?))
    }

    /// Makes some entries of the user's index match `HEAD`.
    fn unstage(&self, chosen: &dyn Fn(&RepoPath) -> bool) -> Result<()> {
        let head = self.tree("HEAD")?;
        let git = self.git().args(["diff-index", "--cached", "--name-only", "--no-renames", "-z"]);
        let staged = git.args(["--ignore-submodules=none", &head, "--"]).run()?;
        let objects = Objects::open(self)?;
        let mut entries = Vec::new();
        for name in records(&staged).map(RepoPath::new).filter(chosen) {
            entries.push((objects.file(&head, &name)?, name));
        }
        set_entries(self.git(), entries.iter().map(|(entry, name)| (name, *entry)))?;
        if !entries.is_empty() {
            self.refresh_index()?;
        }
        Ok(())
    }
}
