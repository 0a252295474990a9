//! Asking a remote what it has, and bringing that here.

use std::time::Duration;

use super::SupervisedGit;
use super::supervised::failure_reason;
use crate::host::git::{Git, GitError, Remote, Repo, Result};
use crate::host::process::{Exit, Finished};

const LIMIT_KEY: &str = "wf.transferTimeout";
const LIMIT: Duration = Duration::from_secs(30 * 60);
const LOCK_TRIES: u32 = 20;

/// How git and ssh say that they need a login.
const NO_LOGIN: &[&str] = &[
    "fatal: Authentication failed",
    "fatal: could not read Username",
    "fatal: could not read Password",
    "fatal: unable to get password",
    "returned error: 401",
    "returned error: 403",
    "Permission denied (",
    "Host key verification failed",
];

pub(crate) struct Fetched {
    pub base: String,
    pub head: String,
    /// The remote's commit of the current branch, if someone else has pushed to it.
    pub theirs: Option<String>,
}

/// What a remote says of itself.
pub(crate) struct RemoteRefs {
    pub default_branch: Option<String>,
    /// The commit of the branch that was asked about.
    pub tip: Option<String>,
}

/// A repository's dealings with one remote.
#[derive(Clone, Copy)]
pub(crate) struct RemoteClient<'a> {
    pub repo: &'a Repo,
    pub jobs: &'a SupervisedGit,
    pub remote: &'a Remote,
}

impl RemoteClient<'_> {
    pub fn default_branch(self) -> Result<String> {
        let branch = self.refs(None)?.default_branch;
        branch.ok_or_else(|| GitError::NoDefaultBranch(self.remote.name.clone()))
    }

    /// Fetches the remote's default branch, and its side of the current one.
    pub fn fetch(self) -> Result<Fetched> {
        let (base, head) = self.fetch_base()?;
        let mut theirs = None;
        if let Some(branch) = self.repo.branch()? {
            let tip =
                if branch == base { Some(head.clone()) } else { self.fetch_if_there(&branch)? };
            if let Some(tip) = tip
                && !self.repo.was_local(self.remote, &branch, &tip)?
            {
                theirs = Some(tip);
            }
        }
        Ok(Fetched { base, head, theirs })
    }

    /// The name and the commit of the remote's default branch.
    pub fn fetch_base(self) -> Result<(String, String)> {
        if let Some(folder) = self.remote.folder.as_ref().filter(|_| self.remote.is_private) {
            let _lock = self.jobs.lock_repo(self.repo)?;
            self.repo.checkout().update_private_remote(folder)?;
        }
        let base = self.default_branch()?;
        let head = self.fetch_branch(&base)?;
        Ok((base, head))
    }

    pub fn fetch_if_there(self, branch: &str) -> Result<Option<String>> {
        if self.refs(Some(branch))?.tip.is_none() {
            return Ok(None);
        }
        match self.fetch_branch(branch) {
            // A forge deletes a branch as it merges it.
            Err(GitError::Failed { output, .. }) if output.contains("find remote ref") => Ok(None),
            tip => tip.map(Some),
        }
    }

    pub fn refs(self, branch: Option<&str>) -> Result<RemoteRefs> {
        let Self { repo, jobs, remote } = self;
        let name = branch.map(|branch| format!("refs/heads/{branch}"));
        let git = repo.checkout().git_for_remote(remote)?;
        let git = git.args(["ls-remote", "--symref", "--", &remote.target, "HEAD"]);
        let listing = succeeded("ls-remote", repo.transfer(jobs, git.args(&name))?)?.stdout.text;
        let rows = || listing.lines().filter_map(|row| row.split_once('\t'));
        let mut heads = rows().filter(|row| row.1 == "HEAD");
        let default_branch =
            heads.find_map(|row| row.0.strip_prefix("ref: refs/heads/")).map(Into::into);
        let tip = rows().find(|row| Some(row.1) == name.as_deref() && !row.0.starts_with("ref:"));
        Ok(RemoteRefs { default_branch, tip: tip.map(|row| row.0.into()) })
    }

    fn fetch_branch(self, branch: &str) -> Result<String> {
        let Self { repo, jobs, remote } = self;
        let tracking = remote.tracking(branch);
        if repo.private.is_some() {
            // What comes to the checkout is there for all its workspaces.
            let tip = Self { repo: repo.checkout(), ..self }.fetch_branch(branch)?;
            return repo.set_ref(&tracking, &tip).map(|()| tip);
        }
        let _lock = jobs.lock_repo(repo)?;
        let mut tries = 1;
        loop {
            let git = repo
                .git_for_remote(remote)?
                .args(["fetch", "--no-tags", "--no-prune", "--no-write-fetch-head", "--refmap="])
                .args(["--no-recurse-submodules", "--", &remote.target])
                .args([format!("+refs/heads/{branch}:{tracking}")]);
            let finished = repo.transfer(jobs, git)?;
            // An editor that fetches in the background does not wait for its turn.
            if tries == LOCK_TRIES || !finished.stderr.text.contains("cannot lock ref") {
                succeeded("fetch", finished)?;
                return repo.commit_named(&tracking);
            }
            tries += 1;
            jobs.sleep_unless_stopped()?;
        }
    }
}

impl Repo {
    pub fn client<'a>(&'a self, jobs: &'a SupervisedGit, remote: &'a Remote) -> RemoteClient<'a> {
        RemoteClient { repo: self, jobs, remote }
    }

    /// Runs a command that reaches a remote. A missing login and a stall are errors.
    pub fn transfer(&self, jobs: &SupervisedGit, git: Git) -> Result<Finished> {
        let limit = match self.setting(LIMIT_KEY)? {
            Some(value) => humantime::parse_duration(&value)
                .map_err(|_| GitError::BadDuration { key: LIMIT_KEY, value })?,
            None => LIMIT,
        };
        let mut job = git.job();
        job.timeout = Some(limit);
        let finished = jobs.run(job)?;
        let printed = &finished.stderr.text;
        // The last words of a push that a hook has refused, whatever that hook printed.
        let was_refused = printed.contains("failed to push some refs");
        match printed.lines().find(|line| NO_LOGIN.iter().any(|sign| line.contains(sign))) {
            _ if finished.exit == Exit::TimedOut => {
                Err(GitError::Stalled { key: LIMIT_KEY, limit })
            }
            Some(line) if finished.exit != Exit::Code(0) && !was_refused => {
                Err(GitError::Login(line.trim().to_owned()))
            }
            _ => Ok(finished),
        }
    }

    /// The user's git, for a command that reaches `remote`.
    pub fn git_for_remote(&self, remote: &Remote) -> Result<Git> {
        Ok(self.users_git()?.reaching(remote))
    }
}

impl Git {
    /// Git would take a relative path from the worktree that it is in, but the user meant it from
    /// the main checkout.
    pub fn reaching(self, remote: &Remote) -> Git {
        let is_relative = !remote.url.starts_with('/') && !remote.url.starts_with("file://");
        match remote.folder.as_ref().filter(|_| is_relative) {
            Some(folder) => self
                .env("WF_REMOTE_URL", &remote.url)
                .args([format!("--config-env=url.{}.insteadOf=WF_REMOTE_URL", folder.display())]),
            None => self,
        }
    }
}

pub(crate) fn succeeded(command: &str, finished: Finished) -> Result<Finished> {
    match failure_reason(&finished) {
        Some(output) => Err(GitError::Failed { command: command.into(), output }),
        None => Ok(finished),
    }
}
