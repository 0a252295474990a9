//! The work that the machine hands out, and what comes back.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::engine::brief::Brief;
use crate::language::expr::Value;
use crate::language::spec::builtin::{Arguments, CommandOutput};
use crate::language::spec::{Builtin, DONE, FAIL, Fault};
use crate::shared::glob::Globs;

/// Counts up from 1 within a run. Each try of a step has its own.
pub(crate) type TaskId = u32;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Task {
    pub id: TaskId,
    /// The step's label, such as `agent/author` or `git/diff`.
    pub step: String,
    pub state: String,
    /// The item of the innermost `each`.
    pub item: Option<String>,
    /// Whether the step is inside an `each` or a called workflow.
    pub nested: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub queued: Option<QueueItem>,
    pub action: Action,
}

/// The item of a `queue` in whose workspace a task is carried out.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct QueueItem {
    /// That of its first task.
    pub id: TaskId,
    pub name: String,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Action {
    Agent(Box<AgentCall>),
    Command(CommandCall),
    Ask(Question),
    Builtin(Builtin),
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct AgentCall {
    pub role: String,
    pub instructions: String,
    pub prompt: String,
    pub schema: Option<serde_json::Value>,
    pub writes: Globs,
    pub hidden: Globs,
    pub timeout: Option<Duration>,
    /// How long the agent may print nothing, if the role says.
    pub idle: Option<Duration>,
    /// The conversation to go on with.
    pub continues: Option<String>,
    /// Whether the spec lets it run without confinement.
    #[serde(default)]
    pub unconfined: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct CommandCall {
    pub arguments: Vec<String>,
    pub env: Vec<(String, String)>,
    pub stdin: Option<String>,
    pub timeout: Option<Duration>,
    pub at: Option<String>,
    /// Whether it runs in a fresh copy of the run's workspace.
    #[serde(default)]
    pub clean: bool,
    /// Whether its output is read, or only its exit code and last lines.
    pub captured: bool,
    #[serde(default)]
    pub is_meant_to_fail: bool,
    /// Whether the spec lets it run without confinement.
    #[serde(default)]
    pub unconfined: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Question {
    pub text: String,
    /// Names what is shown. An answer records it, and may be made to depend on it.
    pub about: String,
    pub details: String,
    pub choices: Vec<AnswerOption>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct AnswerOption {
    pub name: String,
    pub needs_text: bool,
    /// A click alone does not choose it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub confirm: bool,
    /// The field of the Mission Brief that gets the answer.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub record: Option<String>,
    pub doc: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Reply {
    /// From any step but an agent. A command is `done` when it exits 0, whatever was expected.
    Step {
        outcome: String,
        value: Value,
        message: String,
        /// The names of the secrets for which a commit or a push was refused.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        secrets: Vec<String>,
    },
    Agent(AgentReply),
    Fault {
        fault: Fault,
        message: String,
    },
    /// Nothing will work until the person has mended something.
    Halt {
        message: String,
    },
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct AgentReply {
    pub answer: Result<AgentAnswer, (Fault, String)>,
    /// Whether the agent left changes in the work tree.
    pub changed: bool,
    /// The files outside its write scope whose changes were undone.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub strays: Vec<String>,
    pub session: Session,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct AgentAnswer {
    pub text: String,
    /// As the agent gave it, unchecked.
    pub json: Option<String>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Session {
    pub id: String,
    pub resumable: bool,
    /// Whether the agent came to an end by itself, whatever became of its step.
    pub finished: bool,
}

impl Question {
    /// Whether `about` would tell a reader nothing more.
    pub fn names_its_subject(&self) -> bool {
        self.about.is_empty() || self.text.starts_with(&format!("{}:", self.about))
    }
}

impl Task {
    /// Whether `wf` itself acts on a remote, a forge or a tracker in it.
    pub fn reaches_outside(&self) -> bool {
        let Action::Builtin(step) = &self.action else { return false };
        matches!(step, Builtin::GitPush(_) | Builtin::GitCleanup(_))
            || ["pr/", "issue/"].iter().any(|kind| self.step.starts_with(kind))
    }

    /// Whether what it notes before it acts still holds in a workspace that was rebuilt.
    pub fn outlasts_workspace(&self) -> bool {
        self.step.starts_with("pr/") || matches!(self.action, Action::Builtin(Builtin::Wait(_)))
    }

    /// Whether it opens or closes the workspace of a queue's item, and so is no step of the spec.
    pub fn is_for_workspace(&self) -> bool {
        matches!(self.action, Action::Builtin(Builtin::OpenItem(_) | Builtin::CloseItem(_)))
    }
}

impl AgentCall {
    pub fn system_prompt(&self, brief: &Brief) -> String {
        let patterns: Vec<_> =
            self.writes.patterns().iter().map(|it| format!("- `{it}`")).collect();
        let scope = match patterns.as_slice() {
            [] => "You are read-only: change no file. A change is undone, and voids your step."
                .to_owned(),
            patterns => format!(
                "You may change only the files that match these patterns. Any other change is undone, and voids your step.\n\n{}",
                patterns.join("\n")
            ),
        };
        let role = format!(
            "# Your role: {}\n\n{scope}\n\nDo not commit, stage, stash or switch branches.",
            self.role
        );
        let parts = brief.render().into_iter().chain([role, self.instructions.clone()]);
        parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n")
    }
}

/// The replies that a built-in step can give. Each holds a result of that step's type.
pub(crate) trait Replies: Arguments {
    fn done(&self, result: Self::Output) -> Reply {
        Reply::done(result)
    }

    fn fail(&self, result: Self::Output, message: impl Into<String>) -> Reply {
        self.end(FAIL, result, message)
    }

    fn end(&self, outcome: &str, result: Self::Output, message: impl Into<String>) -> Reply {
        Reply::step(outcome, result.into(), message.into())
    }

    fn refuse_secrets(&self, result: Self::Output, message: String, secrets: Vec<String>) -> Reply {
        Reply::Step { outcome: FAIL.into(), value: result.into(), message, secrets }
    }
}

impl<T: Arguments> Replies for T {}

impl Reply {
    pub fn step(outcome: &str, value: Value, message: String) -> Self {
        Reply::Step { outcome: outcome.into(), value, message, secrets: Vec::new() }
    }

    pub fn done(value: impl Into<Value>) -> Self {
        Reply::step(DONE, value.into(), String::new())
    }

    pub fn fault(fault: Fault, message: impl Into<String>) -> Self {
        Reply::Fault { fault, message: message.into() }
    }

    pub fn error(message: impl Into<String>) -> Self {
        Reply::fault(Fault::Error, message)
    }

    pub fn exited(code: i64, stdout: &str, stderr: &str, message: String) -> Self {
        let value = CommandOutput { code, stdout: stdout.into(), stderr: stderr.into() }.into();
        Reply::step(if code == 0 { DONE } else { FAIL }, value, message)
    }

    pub fn answered(question: &Question, choice: &str, text: &str, id: &str, time: &str) -> Self {
        let about = question.about.as_str();
        let fields =
            [("choice", choice), ("text", text), ("id", id), ("time", time), ("about", about)];
        let value = Value::record(fields.map(|(name, text)| (name, text.into())));
        Reply::step(choice, value, text.into())
    }
}
