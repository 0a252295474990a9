//! Git commands that may hang: they reach a remote, run the user's hooks, or sign.

use std::fs::{self, File, Permissions, TryLockError};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::time::Duration;

use tokio::sync::{mpsc, oneshot};

use crate::host::git::{At, Git, GitError, NO_PROMPTS, Repo, Result, disk, line};
use crate::host::process::{Exit, Finished, Job};
use crate::host::workspace::Workspace;
use crate::shared::text::tail;

/// GnuPG's agent asks for a passphrase by itself, terminal or not, and only an option stops it.
const GPG_WRAPPER: &str = "#!/bin/sh\nexec \"$WF_GPG\" --pinentry-mode=error \"$@\"\n";

/// A job, the workspace whose hooks it may run if that is not the run's, and where its result goes.
pub(crate) type GitRequest = (Job, Option<Workspace>, oneshot::Sender<Result<Finished>>);

/// Hands commands from a blocking thread to the run's supervisor, which keeps them off the
/// terminal and ends them with the run.
pub(crate) struct SupervisedGit(mpsc::UnboundedSender<GitRequest>);

impl SupervisedGit {
    pub fn new() -> (SupervisedGit, mpsc::UnboundedReceiver<GitRequest>) {
        let (sender, requests) = mpsc::unbounded_channel();
        (SupervisedGit(sender), requests)
    }

    pub fn run(&self, job: Job) -> Result<Finished> {
        self.send(job, None)
    }

    pub fn run_in(&self, workspace: &Workspace, job: Job) -> Result<Finished> {
        self.send(job, Some(workspace.clone()))
    }

    fn send(&self, job: Job, workspace: Option<Workspace>) -> Result<Finished> {
        let (sender, result) = oneshot::channel();
        self.0.send((job, workspace, sender)).map_err(|_| GitError::Stopped)?;
        result.blocking_recv().map_err(|_| GitError::Stopped)?
    }

    pub fn sleep_unless_stopped(&self) -> Result<()> {
        std::thread::sleep(Duration::from_millis(50));
        if self.0.is_closed() { Err(GitError::Stopped) } else { Ok(()) }
    }

    /// Waits until no other run is changing the refs, settings and list of work trees that all share.
    pub fn lock_repo(&self, repo: &Repo) -> Result<File> {
        let path = repo.shared_lock()?;
        let file = File::create(&path).at(&path)?;
        loop {
            match file.try_lock() {
                Ok(()) => return Ok(file),
                Err(TryLockError::WouldBlock) => self.sleep_unless_stopped()?,
                Err(TryLockError::Error(cause)) => return Err(cause).at(&path),
            }
        }
    }
}

impl Repo {
    /// Git as the user has set it up, hooks and all, except that it asks nothing.
    pub fn users_git(&self) -> Result<Git> {
        // Upkeep in the background would be ended with the command.
        let git = self.with_confined_hooks()?.with(&["gc.auto=0", "maintenance.auto=false"]);
        self.asking_nothing(git, &self.common_dir().join("wf"))
    }

    /// `folder` holds a program that this may need. Git's words are read in English.
    pub(super) fn asking_nothing(&self, git: Git, folder: &Path) -> Result<Git> {
        let git = NO_PROMPTS.iter().fold(git, |git, (name, value)| git.env(name, value));
        let git = git.env("LANGUAGE", "en");
        let named = ["config", "--type=path", "--get-regexp", r"^gpg\.(openpgp\.)?program$"];
        let named = line(&self.git().args(named).query()?);
        let gpg = named.lines().last().and_then(|it| it.split_once(' ')).map_or("gpg", |it| it.1);
        if !matches!(gpg.rsplit('/').next(), Some("gpg" | "gpg2")) {
            return Ok(git);
        }
        let wrapper = folder.join("gpg-without-prompt");
        if !wrapper.exists() {
            let draft = disk::with_suffix(&wrapper, &uuid::Uuid::new_v4().to_string());
            disk::write(&draft, GPG_WRAPPER.as_bytes())?;
            fs::set_permissions(&draft, Permissions::from_mode(0o755)).at(&draft)?;
            fs::rename(&draft, &wrapper).at(&wrapper)?;
        }
        Ok(git.env("WF_GPG", gpg).with(&[&format!("gpg.program={}", wrapper.display())]))
    }
}

/// What a command gave as its reason, if it failed.
pub(crate) fn failure_reason(Finished { exit, stdout, stderr }: &Finished) -> Option<String> {
    let printed = [stdout, stderr].map(|stream| tail(stream.text.trim(), 4000)).join("\n");
    match printed.trim() {
        _ if *exit == Exit::Code(0) => None,
        "" => Some(format!("git gave no reason, and {exit}")),
        printed => Some(printed.to_owned()),
    }
}
