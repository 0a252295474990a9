//! One commit of another repository, fetched into a temporary one.

use std::path::Path;

use tempfile::TempDir;

use super::committed::{self, CommittedFile};
use super::{At, Git, GitError, NO_PROMPTS, Result};

/// What git takes for the whole history.
const FULL_DEPTH: u32 = i32::MAX.unsigned_abs();

pub(crate) struct Download {
    folder: TempDir,
    url: String,
    /// The full name of the tag or branch, `HEAD`, or the commit's id.
    pub reference: String,
    pub commit: String,
}

impl Download {
    /// There is none if the repository has no such tag, branch or commit.
    pub fn fetch(url: &str, rev: &str) -> Result<Option<Self>> {
        let folder = tempfile::tempdir().at(&std::env::temp_dir())?;
        let init = ["init", "--quiet", "--bare", "--template=", "--object-format=sha1"];
        git(folder.path()).args(init).run()?;
        let is_id = rev.len() == 40 && rev.chars().all(|c| c.is_ascii_hexdigit());
        let reference = if is_id {
            rev.to_owned()
        } else {
            let names = [rev.to_owned(), format!("refs/tags/{rev}"), format!("refs/heads/{rev}")];
            let listing = git(folder.path()).args(["ls-remote", "--", url]).args(&names).line()?;
            let is_listed = |name: &String| {
                listing.lines().any(|row| row.split_once('\t').is_some_and(|row| row.1 == name))
            };
            let Some(name) = names.into_iter().find(is_listed) else { return Ok(None) };
            name
        };
        let mut download = Self { folder, url: url.to_owned(), reference, commit: String::new() };
        match download.deepen(1) {
            Err(GitError::Failed { output, .. }) if output.contains("not our ref") => {
                return Ok(None);
            }
            fetched => fetched?,
        }
        let commit = download.git().args(["rev-parse", "--verify", "FETCH_HEAD^{commit}"]);
        download.commit = commit.line()?;
        Ok(Some(download))
    }

    /// Fetches the history to find out.
    pub fn descends_from(&self, commit: &str) -> Result<bool> {
        self.deepen(FULL_DEPTH)?;
        Ok(self.git().args(["rev-list", &self.commit]).line()?.lines().any(|id| id == commit))
    }

    pub fn file(&self, path: &str, max_bytes: u64) -> Result<CommittedFile> {
        committed::read(|| self.git(), &self.commit, path, max_bytes)
    }

    fn deepen(&self, depth: u32) -> Result<()> {
        let fetch = self.git().args(["fetch", "--quiet", "--no-tags", "--no-recurse-submodules"]);
        fetch.args([&format!("--depth={depth}"), "--", &self.url, &self.reference]).run().map(drop)
    }

    fn git(&self) -> Git {
        git(self.folder.path())
    }
}

/// With the user's logins, but with no hook, upkeep or question, and no endless wait for a server.
fn git(folder: &Path) -> Git {
    let git = Git::new(folder).env("GIT_DIR", folder).env("LANGUAGE", "en");
    let git = NO_PROMPTS.iter().fold(git, |git, (name, value)| git.env(name, value));
    git.with(&["core.hooksPath=/dev/null", "gc.auto=0", "maintenance.auto=false"])
        .with(&["http.lowSpeedLimit=1", "http.lowSpeedTime=60"])
}
