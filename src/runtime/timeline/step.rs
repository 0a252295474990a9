//! One attempt at a step, for display.

use std::time::{Duration, SystemTime};

use super::Verdict;
use crate::engine::machine::{Action, AgentAnswer, Reply, TaskId};
use crate::language::expr::Value;
use crate::language::spec::{Builtin, BuiltinKind, Fault};
use crate::runtime::store::{Run, StepRecord, StoreError};
use crate::shared::text::one_line;

pub(crate) struct Step {
    pub record: StepRecord,
    pub verdict: Verdict,
    /// Its command, its question or its file, in one line.
    pub subject: String,
    /// The innermost check that it is part of.
    pub check: Option<String>,
    pub message: String,
}

impl Step {
    pub fn read(run: &Run, task: TaskId) -> Result<Option<Self>, StoreError> {
        run.step(task)?.map(|record| Self::of(run, record)).transpose()
    }

    pub fn of(run: &Run, record: StepRecord) -> Result<Self, StoreError> {
        // An agent's task holds its whole prompt.
        let action =
            (!record.is_agent()).then(|| run.task(record.task)).transpose()?.map(|it| it.action);
        let subject = action.as_ref().map(|it| one_line(&subject(it), 160)).unwrap_or_default();
        let verdict = Verdict::of(run, &record, action.as_ref())?;
        Ok(Self { record, verdict, subject, check: None, message: String::new() })
    }
}

impl StepRecord {
    pub fn is_agent(&self) -> bool {
        self.step.starts_with("agent/")
    }

    pub fn is_command(&self) -> bool {
        matches!(self.step.as_str(), "sh" | "run")
    }

    pub fn title(&self) -> String {
        let StepRecord { step, item, .. } = self;
        // A path says more than the item, and a command more than the start of a record.
        let is_file_step = matches!(
            BuiltinKind::find(step),
            Some(BuiltinKind::ReadFile | BuiltinKind::WriteFile | BuiltinKind::DeleteFile)
        );
        let is_record = |item: &str| self.is_command() && item.starts_with('{');
        title(step, item.as_deref().filter(|item| !is_file_step && !is_record(item)))
    }

    /// Whether it is an agent step that waits for a cap, a usage limit or an outage.
    pub fn is_waiting(&self) -> bool {
        let is_calling = self.calls.last().is_some_and(|call| call.ended.is_none());
        self.is_agent() && self.ended.is_none() && !is_calling
    }

    /// For an agent, that of its calls. Nobody knows it for a step that was cut off, and one that
    /// has not ended has it only while the run `is_live`.
    pub fn duration(&self, is_live: bool) -> Option<Duration> {
        let StepRecord { started, ended, outcome, calls, .. } = self;
        let time = |text: &String| humantime::parse_rfc3339(text).ok();
        let now = (is_live && ended.is_none()).then(SystemTime::now);
        let between = |start, end: &Option<String>| {
            end.as_ref().map_or(now, time)?.duration_since(time(start)?).ok()
        };
        match outcome.as_deref().and_then(Fault::named) {
            Some(Fault::Interrupted) => None,
            _ if !self.is_agent() => between(started, ended),
            _ if calls.is_empty() => None,
            _ => calls.iter().map(|call| between(&call.started, &call.ended)).sum(),
        }
    }
}

fn subject(action: &Action) -> String {
    match action {
        Action::Agent(_) => String::new(),
        Action::Ask(question) => question.text.clone(),
        Action::Command(call) => match call.arguments.as_slice() {
            [shell, flag, _, script] if shell == "sh" && flag == "-c" => script.clone(),
            words => words.join(" "),
        },
        Action::Builtin(Builtin::ReadFile(step)) => step.path.clone(),
        Action::Builtin(Builtin::WriteFile(step)) => step.path.clone(),
        Action::Builtin(Builtin::DeleteFile(step)) => step.path.clone(),
        Action::Builtin(Builtin::GitWorktree(step)) => step.path.clone(),
        Action::Builtin(Builtin::GitCommit(step)) => step.message.trim().lines().take(1).collect(),
        Action::Builtin(Builtin::PrOpen(step)) => step.title.clone(),
        Action::Builtin(Builtin::PrUpdate(step)) => step.title.clone().unwrap_or_default(),
        Action::Builtin(Builtin::Wait(step)) => step.duration.clone(),
        Action::Builtin(Builtin::ListFiles(step)) if !step.globs.is_empty() => {
            Value::from(step.globs.clone()).to_string()
        }
        Action::Builtin(_) => String::new(),
    }
}

/// A step as the person would name it.
pub(crate) fn title(step: &str, item: Option<&str>) -> String {
    let name = one_line(&step.strip_prefix("agent/").unwrap_or(step).replace('/', " "), usize::MAX);
    match item.filter(|item| *item != name) {
        Some(item) => format!("{name} [{}]", one_line(item, 40)),
        None => name,
    }
}

/// What a step gave, or why it gave nothing. Structured results are indented JSON.
pub(crate) fn result(reply: &Reply) -> String {
    let indented = |json: serde_json::Value| format!("{json:#}");
    match reply {
        Reply::Agent(reply) => match &reply.answer {
            Ok(AgentAnswer { json: Some(json), .. }) => {
                serde_json::from_str(json).map_or_else(|_| json.clone(), indented)
            }
            Ok(AgentAnswer { text, .. }) | Err((_, text)) => text.clone(),
        },
        Reply::Step { value: Value::Null, message, .. }
        | Reply::Fault { message, .. }
        | Reply::Halt { message } => message.clone(),
        Reply::Step { value: Value::String(text), .. } => text.to_string(),
        Reply::Step { value, .. } => indented(value.to_json()),
    }
}

/// Null for an agent, and for a step that has not ended or has met a fault.
pub(super) fn result_value(run: &Run, step: &StepRecord) -> Result<Value, StoreError> {
    Ok(if let Some(Reply::Step { value, .. }) = run.reply(step.task)? {
        value
    } else {
        Value::Null
    })
}

/// A duration in its two largest units.
pub(crate) fn format_duration(duration: Duration) -> String {
    match duration.as_secs() {
        0 => format!("{} ms", duration.as_millis()),
        1..10 => format!("{:.1} s", duration.as_secs_f64()),
        seconds @ 10..60 => format!("{seconds} s"),
        seconds @ 60..3600 => format!("{} min {} s", seconds / 60, seconds % 60),
        seconds => format!("{} h {} min", seconds / 3600, seconds / 60 % 60),
    }
}
