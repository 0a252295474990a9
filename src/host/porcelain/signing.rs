//! Whether git can make a commit here at all, whatever is in it.

use std::time::Duration;

use super::failure_reason;
use crate::host::git::{At, GitError, Repo, Result};
use crate::host::process::{Job, Supervisor};
use crate::shared::text::one_line;

/// Time enough to touch a key.
const TRIAL_LIMIT: Duration = Duration::from_secs(60);

/// Git knows it without having it stored.
const EMPTY_TREE: &str = "4b825dc642cb6eb9a060e54bf8d69288fbee4904";

/// Git's own words when signing fails, whatever the signing program has said.
const NOT_SIGNED: [&str; 3] = ["failed to write commit object", "user.signingkey", "gpg.format"];

impl Repo {
    /// Checks the identity, and makes a trial signature if commits are signed. It leaves nothing behind.
    pub async fn check_committing(&self, supervisor: &Supervisor) -> Result<()> {
        self.check_identity()?;
        if !self.signs_commits()? {
            return Ok(());
        }
        // Where the real commit has its wrapper, since the system's folder may run no programs.
        let scratch = tempfile::Builder::new().prefix("wf-trial-").tempdir_in(self.common_dir());
        let scratch = scratch.at(self.common_dir())?;
        let git = self.asking_nothing(self.git(), scratch.path())?;
        let git = git.env("GIT_OBJECT_DIRECTORY", scratch.path());
        let git = git.args(["commit-tree", "-S", "-m", "A trial signature", EMPTY_TREE]);
        let job = Job { timeout: Some(TRIAL_LIMIT), ..git.job() };
        let finished = supervisor.run(job, &mut |_| ()).await?;
        failure_reason(&finished).map_or(Ok(()), |reason| Err(cannot_sign(&reason)))
    }

    /// Is an error if the set-up is why git, for this `reason`, made no commit.
    pub(super) fn blame_set_up(&self, reason: &str) -> Result<()> {
        self.check_identity()?;
        if NOT_SIGNED.iter().any(|words| reason.contains(words)) && self.signs_commits()? {
            return Err(cannot_sign(reason));
        }
        Ok(())
    }

    fn signs_commits(&self) -> Result<bool> {
        let setting = self.git().args(["config", "--type=bool", "--get", "commit.gpgSign"]);
        Ok(setting.query()? == b"true\n")
    }
}

/// Hooks that passed may have printed pages before, and a rebase's hints are about one that is undone.
fn cannot_sign(reason: &str) -> GitError {
    let is_news = |line: &&str| !line.starts_with("hint:") && !line.starts_with("[GNUPG:]");
    let lines: Vec<&str> = reason.lines().filter(is_news).collect();
    GitError::CannotSign(one_line(&lines[lines.len().saturating_sub(6)..].join(" "), 600))
}
