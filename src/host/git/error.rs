use std::io;
use std::path::{Path, PathBuf};

/// Something about the repository or its surroundings that stops an operation.
#[derive(Debug, thiserror::Error)]
pub(crate) enum GitError {
    #[error("git is not installed, or not on PATH; install git 2.38 or later")]
    NotInstalled,
    #[error("{0} is not in a git repository; change to one, or run `git init` there")]
    NotARepository(PathBuf),
    #[error("{0} is already a git repository; choose an empty folder")]
    AlreadyARepository(PathBuf),
    #[error("{0} is in a bare repository or a .git folder; change to a checkout")]
    Bare(PathBuf),
    #[error("{0} uses SHA-256 object names, which wf cannot read; use a SHA-1 repository")]
    Sha256(PathBuf),
    #[error(
        "git does not know who you are, so it cannot commit; run \
         `git config user.name \"Your Name\"` and `git config user.email you@example.com`"
    )]
    NoIdentity,
    #[error(
        "git cannot sign a commit ({0}); install the signing program, name the key in \
         `user.signingKey` and unlock it in its agent, until `git commit` asks nothing, or run \
         `git config commit.gpgSign false`"
    )]
    CannotSign(String),
    #[error(
        "GitHub does not let this login change workflow files ({0}); run `gh auth refresh --scopes \
         workflow`, or give the token that permission"
    )]
    NoWorkflowScope(String),
    #[error("the path {path:?} {reason}; use a path inside the work tree, relative to its root")]
    BadPath { path: String, reason: &'static str },
    #[error("{0:?} is not a snapshot or a revision of this repository; check the name")]
    UnknownRevision(String),
    #[error(
        "the submodule {path} does not have the commit {commit}; run `git submodule update --init`, \
         and `git fetch` in the submodule"
    )]
    NoSubmoduleCommit { path: PathBuf, commit: String },
    #[error("git's index is locked; if no git program is running, delete {0}")]
    IndexLocked(PathBuf),
    #[error("{0} holds files from a step that did not finish; resume or cancel that run first")]
    Unfinished(PathBuf),
    #[error("there is no remote {name:?} (the repository has: {known}); name one with `remote=`")]
    NoRemote { name: String, known: String },
    #[error("the remote `{0}` names no default branch; push a first commit to it, or set its HEAD")]
    NoDefaultBranch(String),
    #[error("no branch is checked out; switch to one")]
    Detached,
    #[error(
        "git has no login that the remote accepts, and wf never asks for one ({0}); store it in a \
         credential helper or load your key with `ssh-add`, until `git fetch` and `git push` ask nothing"
    )]
    Login(String),
    #[error(
        "git had not finished with the remote after {}; if it needs longer, raise `git config {key}`",
        humantime::format_duration(*limit)
    )]
    Stalled { key: &'static str, limit: std::time::Duration },
    #[error("git's setting {key} is {value:?}; give a duration like `90s` or `10m`")]
    BadDuration { key: &'static str, value: String },
    #[error(
        "wf keeps its workspaces in {0}, which is inside this checkout; set XDG_STATE_HOME to a folder outside it"
    )]
    WorkspacesInside(PathBuf),
    #[error(
        "cannot make a workspace in {folder}: {cause}. `wf gc` frees room there, and XDG_STATE_HOME names another place"
    )]
    NoWorkspace { folder: PathBuf, cause: Box<GitError> },
    #[error("the run was stopped")]
    Stopped,
    #[error(transparent)]
    Process(#[from] crate::host::process::ProcessError),
    #[error("`git {command}` failed: {output}")]
    Failed { command: String, output: String },
    #[error("cannot read git's objects: {}; check the repository with `git fsck`", .0.message())]
    Objects(#[from] git2::Error),
    #[error("cannot use {path}: {cause}; check its permissions and the free disk space")]
    Io { path: PathBuf, cause: io::Error },
}

impl GitError {
    /// Whether only the person can put it right, so that no route or agent should try.
    pub fn is_of_set_up(&self) -> bool {
        use GitError::{CannotSign, Login, NoIdentity, NoWorkflowScope, NoWorkspace};
        matches!(
            self,
            CannotSign(_) | Login(_) | NoIdentity | NoWorkflowScope(_) | NoWorkspace { .. }
        )
    }
}

/// Names the path in a file-system error.
pub(crate) trait At<T> {
    fn at(self, path: &Path) -> Result<T, GitError>;
}

impl<T, E: Into<io::Error>> At<T> for Result<T, E> {
    fn at(self, path: &Path) -> Result<T, GitError> {
        self.map_err(|cause| GitError::Io { path: path.to_owned(), cause: cause.into() })
    }
}
