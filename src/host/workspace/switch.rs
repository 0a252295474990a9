//! Turning a fresh copy of the checkout into one of a commit.

use super::Workspace;
use crate::host::git::head::{Head, OPERATIONS};
use crate::host::git::name::Name;
use crate::host::git::{Repo, Result, SupervisedGit, disk};

impl Workspace {
    /// Stays on its branch, which it moves to the `revision` of the checkout.
    pub(crate) fn start_at(&self, by: &SupervisedGit, revision: &str) -> Result<()> {
        let commit = self.checkout().commit_named(revision)?;
        self.switch(by, self.repo.branch()?.map(Name::new), commit)
    }

    pub(crate) fn switch(
        &self,
        by: &SupervisedGit,
        branch: Option<Name>,
        commit: String,
    ) -> Result<()> {
        self.repo.reset_to(&Head { branch, commit: Some(commit) })?;
        for (_, inner) in self.repositories()?.into_iter().skip(1) {
            inner.reset_to(&inner.position()?)?;
        }
        self.repo.after_switch(by)
    }
}

impl Repo {
    /// Files that are the same keep their times, and ignored ones stay. All else is lost.
    pub(crate) fn reset_to(&self, head: &Head) -> Result<()> {
        let marks = OPERATIONS.iter().map(|(mark, _)| *mark);
        // With the index go the bits that would keep the person's local edits.
        marks.chain(["index"]).try_for_each(|name| disk::remove(&self.git_dir().join(name)))?;
        head.put_back(self)?;
        if head.commit.is_some() {
            self.git().args(["read-tree", "HEAD"]).run()?;
            self.git().args(["update-index", "-q", "--refresh"]).ask()?;
            self.git().args(["reset", "--quiet", "--hard", "--no-recurse-submodules"]).run()?;
        }
        self.git().args(["clean", "-ffdq"]).run().map(drop)
    }

    /// Follows a move of `HEAD` that has changed files.
    pub(crate) fn after_switch(&self, by: &SupervisedGit) -> Result<()> {
        self.update_submodules(by, &["--init"])?;
        Workspace::of(self).map_or(Ok(()), |workspace| workspace.adopt_submodules())?;
        self.keep_all_originals()
    }
}
