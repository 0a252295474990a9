//! Questions about branches and their history.

use sha2::{Digest, Sha256};

use super::{GitError, Remote, Repo, Result, line};

impl Repo {
    /// The branch that is checked out.
    pub fn branch(&self) -> Result<Option<String>> {
        let name = line(&self.git().args(["symbolic-ref", "--quiet", "HEAD"]).query()?);
        Ok(name.strip_prefix("refs/heads/").map(Into::into))
    }

    /// The commit that is checked out, which is empty before the first.
    pub fn head(&self) -> Result<String> {
        Ok(self.object("HEAD")?.unwrap_or_default())
    }

    pub fn is_branch_name(&self, name: &str) -> Result<bool> {
        if name.starts_with('-') || name.contains('\0') || matches!(name, "HEAD" | "@") {
            return Ok(false);
        }
        let mut check = self.git().args(["check-ref-format", &format!("refs/heads/{name}")]);
        Ok(check.output()?.status.success())
    }

    pub fn tip(&self, branch: &str) -> Result<Option<String>> {
        self.object(&format!("refs/heads/{branch}"))
    }

    pub fn commit_named(&self, name: &str) -> Result<String> {
        let commit = match self.object(name)? {
            Some(object) => self.object(&format!("{object}^{{commit}}"))?,
            None => None,
        };
        commit.ok_or_else(|| GitError::UnknownRevision(name.to_owned()))
    }

    pub fn contains(&self, tip: &str, commit: &str) -> Result<bool> {
        Ok(self.git().args(["rev-list", "-1", commit, "--not", tip, "--"]).run()?.is_empty())
    }

    /// As far as the remote-tracking branches and the tags tell.
    pub fn is_pushed(&self, commit: &str) -> Result<bool> {
        let list = self.git().args(["rev-list", "-1", "--ignore-missing", commit]);
        Ok(list.args(["--not", "--remotes", "--tags", "--"]).run()?.is_empty())
    }

    /// Whether a merge of these two commits would have conflicts.
    pub fn conflicts(&self, ours: &str, theirs: &str) -> Result<bool> {
        let merge = ["merge-tree", "--write-tree", "--name-only", "--no-messages", ours, theirs];
        // The merged tree comes first, and then the files that clash.
        Ok(super::line(&self.git().args(merge).query()?).lines().count() > 1)
    }

    /// Whether all of `commit`'s history is, or once was, in the local `branch`.
    pub fn was_local(&self, remote: &Remote, branch: &str, commit: &str) -> Result<bool> {
        let Some(tip) = self.tip(branch)? else { return Ok(false) };
        let log = ["rev-list", "--walk-reflogs", &format!("refs/heads/{branch}"), "--"];
        let (earlier, pushed) = (self.git().args(log).line()?, self.pushed(remote, branch)?);
        let own = earlier.lines().chain([tip.as_str()]).chain(pushed.as_deref());
        let own: String = own.map(|commit| format!("^{commit}\n")).collect();
        let others = self.git().args(["rev-list", "-1", commit, "--stdin"]);
        Ok(others.input(own.as_bytes())?.run()?.is_empty())
    }

    /// What `wf` last pushed of a branch. The remote may since have squashed and deleted it.
    pub fn pushed(&self, remote: &Remote, branch: &str) -> Result<Option<String>> {
        self.object(&pushed_ref(remote, branch))
    }

    pub fn set_ref(&self, name: &str, commit: &str) -> Result<()> {
        self.git().args(["update-ref", name, commit]).run().map(drop)
    }

    /// Fails unless the ref is at `old`, or with an empty `old` is new.
    pub fn move_ref(&self, name: &str, object: &str, old: &str) -> Result<()> {
        let update = ["update-ref", "--create-reflog", "-m", "wf", name, object, old];
        self.git().args(update).run().map(drop)
    }
}

pub(crate) fn pushed_ref(remote: &Remote, branch: &str) -> String {
    format!("refs/wf-pushed/{}", digest(format!("{} {branch}", remote.name).as_bytes()))
}

/// A name for any text that is fit for a file or a ref.
pub(crate) fn digest(text: &[u8]) -> String {
    Sha256::digest(text).iter().take(16).map(|byte| format!("{byte:02x}")).collect()
}
