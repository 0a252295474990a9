use std::io;
use std::path::PathBuf;

use crate::engine::machine::BadInput;
use crate::host::agents::AgentError;
use crate::host::forge::ForgeError;
use crate::host::git::GitError;
use crate::language::diagnostic::Diagnostics;
use crate::runtime::store::{Status, StoreError};

#[derive(Debug, thiserror::Error)]
pub(crate) enum RunError {
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error(transparent)]
    Git(#[from] GitError),
    #[error(transparent)]
    Agent(#[from] AgentError),
    #[error(transparent)]
    Forge(#[from] ForgeError),
    #[error("the workflow cannot run")]
    Spec(#[from] Diagnostics),
    #[error("the settings have errors; mend them, or add --no-settings")]
    Settings(Diagnostics),
    /// A request that cannot be met, with the remedy.
    #[error("{0}")]
    Usage(String),
    #[error(transparent)]
    BadInput(#[from] BadInput),
    #[error("the system refused: {0}")]
    System(io::Error),
    #[error(
        "no agent is set for {0}, and wf never picks one, since agents cost money; add `--agent claude` for every role, \
         or `--role ROLE=AGENT` for one, or save your choice with `wf init`. An agent is `claude`, `codex`, `opencode`, `gemini`, `acp:PROGRAM ARG…`, `cmd:PROGRAM ARG…` or `replay:FILE`"
    )]
    NoAgent(String),
    #[error("the workflow's goal cannot be worked out: {0}")]
    Goal(String),
    #[error(
        "the run `{0}` is already going, in another process; watch it with `wf status {0}`, or stop it with `wf cancel {0}`"
    )]
    Busy(String),
    #[error(
        "the run `{0}` is at work in that worktree; wait for it, or stop it with `wf cancel {0}`"
    )]
    WorktreeBusy(String),
    #[error(
        "this machine cannot confine agents and the commands that run their code: {0}. To let them run with all \
         your rights, as inside a container of their own, add --unconfined"
    )]
    CannotConfine(&'static str),
    #[error("a step cannot start another run in its workspace; have the workflow `call` that one")]
    InsideStep,
    #[error("the workflow's `{key}` cannot work: {reason}")]
    BadHeader { key: &'static str, reason: String },
    #[error(
        "an input, an agent, a notify command or a webhook holds the value of {0}, which wf takes for a secret and does not \
         store; let a command read the variable itself, or if it is no secret, set WF_NOT_SECRETS={0}"
    )]
    Secret(String),
    #[error(
        "the work tree {0} of this run is gone; bring it back, or cancel the run. `wf apply` in another one brings the work there"
    )]
    CheckoutGone(PathBuf),
    #[error(
        "the workspace {root} of the run `{id}` is gone. Bring it back to go on. Otherwise `wf apply {id}` gives you \
         the work as it was when the run last stopped, and `wf cancel {id}` ends the run"
    )]
    WorkspaceGone { id: String, root: PathBuf },
    #[error(
        "this clone was copied while the run `{0}` was at work or had been killed, and its workspace belongs to the \
         original. Resume it there, or end it here with `wf cancel {0}`"
    )]
    CopiedAtWork(String),
    #[error("the run `{id}` has already ended ({status}); start a new one with `wf run`")]
    Ended { id: String, status: Status },
    #[error("the run `{0}` is not waiting for an answer; `wf status {0}` says where it stands")]
    NotWaiting(String),
    #[error(
        "the question {asked:?} is not the open one, which is `{open}`; `wf status {id}` shows it"
    )]
    StaleQuestion { id: String, asked: String, open: String },
    #[error("the open question is about {open:?}, not {asked:?}; `wf status {id}` shows it")]
    StaleSubject { id: String, asked: String, open: String },
    #[error("none of the open questions is {wanted}; `wf status {id}` shows them")]
    NoSuchQuestion { id: String, wanted: String },
    #[error("the choice `{0}` needs your words; add --text \"…\"")]
    NeedsText(String),
    #[error("{choice:?} is no choice of this question; {suggestion}")]
    UnknownChoice { choice: String, suggestion: String },
    #[error(
        "the run cannot go on with the changed spec: {0}; resume it without --reload, or start a new run"
    )]
    Reload(String),
    #[error("another machine has saved a run `{0}` to the git remote first")]
    Overtaken(String),
    #[error("{cause}\nThe run is interrupted. Once that is mended, go on with `wf resume {id}`")]
    Broke { id: String, cause: Box<RunError> },
}

impl RunError {
    /// With the diagnostics, if it has any.
    pub(super) fn describe(self) -> String {
        match &self {
            RunError::Spec(found) | RunError::Settings(found) => found.render(false),
            _ => self.to_string(),
        }
    }

    /// As the reason for which a run that has begun is interrupted.
    pub(super) fn interrupting(self, id: &str) -> Self {
        match self {
            RunError::Broke { .. } => self,
            cause => RunError::Broke { id: id.to_owned(), cause: Box::new(cause) },
        }
    }
}

impl From<serde_json::Error> for RunError {
    fn from(error: serde_json::Error) -> Self {
        StoreError::from(error).into()
    }
}
