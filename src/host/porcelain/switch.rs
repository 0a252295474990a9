//! Moving a work tree to another commit, with its submodules.

use super::SupervisedGit;
use super::fetch::succeeded;
use crate::host::git::{Head, OPERATIONS, Repo, RepoPath, Result, disk};
use crate::host::workspace::Workspace;

impl Workspace {
    /// Stays on its branch, which it moves to the `revision` of the checkout.
    pub fn start_at(&self, jobs: &SupervisedGit, revision: &str) -> Result<()> {
        let commit = self.repo().checkout().commit_named(revision)?;
        let branch = self.repo().branch()?.map(RepoPath::new);
        self.switch(jobs, &Head { branch, commit: Some(commit) })
    }

    pub fn switch(&self, jobs: &SupervisedGit, head: &Head) -> Result<()> {
        self.repo().reset_to(head)?;
        for (_, inner) in self.repositories()?.into_iter().skip(1) {
            inner.reset_to(&inner.read_head()?)?;
        }
        self.repo().after_switch(jobs)
    }
}

impl Repo {
    /// Files that are the same keep their times, and ignored ones stay. All else is lost.
    pub fn reset_to(&self, head: &Head) -> Result<()> {
        let marks = OPERATIONS.iter().map(|(mark, _)| *mark);
        // With the index go the bits that would keep the person's local edits.
        marks.chain(["index"]).try_for_each(|name| disk::remove(&self.git_dir().join(name)))?;
        head.restore(self)?;
        if head.commit.is_some() {
            self.git().args(["read-tree", "HEAD"]).run()?;
            self.git().args(["update-index", "-q", "--refresh"]).query()?;
            self.git().args(["reset", "--quiet", "--hard", "--no-recurse-submodules"]).run()?;
        }
        self.git().args(["clean", "-ffdq"]).run().map(drop)
    }

    /// Follows a move of `HEAD` that has changed files.
    pub fn after_switch(&self, jobs: &SupervisedGit) -> Result<()> {
        self.update_submodules(jobs, &["--init"])?;
        Workspace::of(self).map_or(Ok(()), |workspace| workspace.adopt_submodules())?;
        self.keep_all_originals()
    }

    /// Left behind, a submodule would go into the next commit as a step back.
    pub(super) fn update_submodules(&self, jobs: &SupervisedGit, options: &[&str]) -> Result<()> {
        if self.root().join(".gitmodules").exists() {
            // A workspace's hooks are the outer repository's.
            let hooks: &[&str] =
                if self.private.is_some() { &["core.hooksPath=/dev/null"] } else { &[] };
            let update = self.users_git()?.with(hooks).args(["submodule", "update", "--recursive"]);
            succeeded("submodule update", self.transfer(jobs, update.args(options))?)?;
        }
        Ok(())
    }
}
