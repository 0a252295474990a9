//! Holding the head that a forge shows against what was pushed from here.

use crate::host::git::{Remote, Repo, Result};

/// The current branch, and the commits that a pull request from it may rightly have as its head.
#[derive(Clone, Debug)]
pub(crate) struct Published {
    pub branch: String,
    tip: String,
    pushed: Option<String>,
}

impl Published {
    pub fn is_at(&self, commit: &str) -> bool {
        self.tip == commit || self.pushed.as_deref() == Some(commit)
    }

    /// Whether nothing newer than `commit` can have been pushed from here.
    pub fn ends_at(&self, commit: &str) -> bool {
        self.tip == commit && self.pushed.as_deref().is_none_or(|pushed| pushed == commit)
    }
}

impl Repo {
    /// `None` if no branch is checked out, or it has no commit.
    pub fn published(&self, remote: &Remote) -> Result<Option<Published>> {
        let Some(branch) = self.branch()? else { return Ok(None) };
        let pushed = self.pushed(remote, &branch)?;
        Ok(self.tip(&branch)?.map(|tip| Published { branch, tip, pushed }))
    }

    /// Whether `commit` came to the remote from here. A push by a command leaves no record, so
    /// without one any commit that the branch has had counts.
    pub fn is_own_push(&self, remote: &Remote, ours: &Published, commit: &str) -> Result<bool> {
        Ok(ours.is_at(commit)
            || ours.pushed.is_none()
                && self.commit_named(commit).is_ok()
                && self.was_local(remote, &ours.branch, commit)?)
    }
}
