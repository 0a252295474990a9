//! A line of a script as the reply to one task. Only what that step could really give gets through.

use super::data;
use super::playback::Call;
use crate::engine::machine::{Action, AgentAnswer, AgentCall, AgentReply, Reply, Session};
use crate::language::diagnostic::Text;
use crate::language::expr::{Schema, Type, Value};
use crate::language::spec::builtin::{CommitResult, FileContents};
use crate::language::spec::{
    AgentStep, BuiltinKind, BuiltinStep, CommandStep, DONE, Expect, FAIL, Fault, StepKind,
};
use crate::language::syntax::Node;
use crate::shared::suggest::{one_of, suggestion};

const SESSION_KEYS: [&str; 5] = ["session", "changed", "strays", "resumable", "finished"];

/// With no line, the reply is the step's harmless default, if it has one.
pub(crate) fn reply(
    line: Option<&Node>,
    computed: Option<Value>,
    call: &Call<'_>,
) -> Result<Reply, String> {
    let line = Line(line, computed);
    match (&call.entry.step.kind, &call.task.action) {
        (StepKind::Agent(step), Action::Agent(agent)) => line.agent(step, agent, call),
        (StepKind::Command(step), _) => line.command(step, call),
        (StepKind::Builtin(step), _) => line.builtin(step, call),
        _ => line.answer(call),
    }
}

/// With the present value of its `computed`.
struct Line<'n>(Option<&'n Node>, Option<Value>);

impl Line<'_> {
    fn key(&self, name: &str) -> Option<&str> {
        self.0?.prop(name).map(Text::as_str)
    }

    fn names(&self, key: &str) -> Result<Vec<String>, String> {
        let Some(text) = self.key(key) else { return Ok(Vec::new()) };
        let list =
            data::read(text, &Type::list(Type::String)).map_err(|why| format!("`{key}`: {why}"))?;
        Ok(list.as_list().into_iter().flatten().map(Value::to_string).collect())
    }

    fn refuse(&self, keys: &[&str], reason: &str) -> Result<(), String> {
        let found = keys.iter().find(|key| self.key(key).is_some());
        found.map_or(Ok(()), |key| Err(format!("`{key}` does not apply {reason}")))
    }

    /// The fault and its message, if the outcome is one. Refuses an outcome that the step lacks.
    fn fault(&self, call: &Call<'_>, faults: &[Fault]) -> Result<Option<(Fault, String)>, String> {
        let Some(outcome) = self.key("outcome") else { return Ok(None) };
        let mut known = call.entry.step.outcomes();
        known.extend(faults.iter().map(|fault| fault.name()));
        if !known.contains(outcome) {
            return Err(format!("it cannot end in `{outcome}`; {}", suggestion(outcome, known)));
        }
        let Some(fault) = Fault::named(outcome) else { return Ok(None) };
        self.refuse(&["result", "computed", "text", "exit"], "to a fault")?;
        let message =
            self.key("message").map_or_else(|| format!("a scripted {outcome}"), Into::into);
        Ok(Some((fault, message)))
    }

    fn result(&self, ty: &Type) -> Result<Option<Value>, String> {
        let value = match (self.key("result"), &self.1) {
            (None, None) => return Ok(None),
            (Some(text), None) => data::read(text, ty),
            (text, Some(computed)) => data::read_over(text, computed, ty),
        };
        self.refuse(&["text"], "beside `result` or `computed`")?;
        value.map(Some).map_err(|reason| format!("the result is not a `{ty}`: {reason}"))
    }

    /// The JSON of a step with `output`. It is never made up.
    fn json(&self, schema: &Schema) -> Result<String, String> {
        let Some(value) = self.result(schema.ty())? else {
            let missing =
                || format!("it gives a `{}`, so it needs a scripted `result`", schema.ty());
            return self.key("text").map(Into::into).ok_or_else(missing);
        };
        let violations = schema.violations(&value.to_json());
        if !violations.is_empty() {
            return Err(format!("the result does not fit the schema: {}", violations.join("; ")));
        }
        Ok(value.to_json().to_string())
    }

    fn agent(&self, step: &AgentStep, agent: &AgentCall, call: &Call<'_>) -> Result<Reply, String> {
        self.refuse(&["exit", "secrets"], "to an agent")?;
        let mut faults = vec![Fault::Error, Fault::Interrupted, Fault::Violation];
        faults.extend(agent.timeout.or(agent.idle).map(|_| Fault::Timeout));
        let answer = match (self.fault(call, &faults)?, &step.output) {
            (Some(fault), _) => Err(fault),
            (None, Some(schema)) => {
                Ok(AgentAnswer { text: String::new(), json: Some(self.json(schema)?) })
            }
            (None, None) => {
                let result = self.result(&Type::String)?;
                let text = self.key("text").or(result.as_ref().and_then(Value::as_str));
                if let (None, Some(variable)) = (text, call.entry.variable()) {
                    return Err(format!(
                        "its answer goes into `{variable}`, so it needs a scripted `text`"
                    ));
                }
                Ok(AgentAnswer { text: text.unwrap_or_default().into(), json: None })
            }
        };
        if answer.is_ok() {
            self.refuse(&["message"], "to an agent that is `done`")?;
        }
        let flag = |name, default| self.key(name).map_or(default, |value| value == "true");
        let id = self.key("session").or(agent.continues.as_deref());
        let session = Session {
            id: id.map_or_else(|| format!("session-{}", call.task.id), Into::into),
            resumable: flag("resumable", true),
            finished: flag("finished", matches!(answer, Ok(_) | Err((Fault::Violation, _)))),
        };
        if !matches!(answer, Err((Fault::Violation, _))) {
            self.refuse(&["strays"], "unless the outcome is `violation`")?;
        }
        let (changed, strays) = (flag("changed", false), self.names("strays")?);
        Ok(Reply::Agent(AgentReply { answer, changed, strays, session }))
    }

    fn command(&self, step: &CommandStep, call: &Call<'_>) -> Result<Reply, String> {
        self.refuse(&SESSION_KEYS, "to a command")?;
        self.refuse(&["secrets"], "to a command")?;
        let mut faults = vec![Fault::Error, Fault::Interrupted];
        faults.extend(step.timeout.as_ref().map(|_| Fault::Timeout));
        if let Some((fault, message)) = self.fault(call, &faults)? {
            return Ok(Reply::fault(fault, message));
        }
        let streams = match step.output {
            Some(_) => None,
            None => {
                // A code that is left out follows from the outcome, and is not 0.
                let streams = [("stdout", Type::String), ("stderr", Type::String)];
                let code = ("code", Type::optional(Type::Int));
                self.result(&Type::record(streams.into_iter().chain([code])))?
            }
        };
        let field = |name| streams.as_ref().and_then(|streams| streams.field(name));
        let exit = self.key("exit").and_then(|code| code.parse().ok());
        let wants_done = self.key("outcome").map(|outcome| outcome == DONE);
        let implied = i64::from(wants_done.unwrap_or(true) == (step.expect == Expect::Fail));
        let code = exit.or(field("code").and_then(Value::as_int)).unwrap_or(implied);
        let done = step.expect == Expect::Any || (code == 0) == (step.expect == Expect::Success);
        if wants_done.is_some_and(|wanted| wanted != done) {
            let outcome = if done { DONE } else { FAIL };
            return Err(format!("with the exit code {code} it ends in `{outcome}`"));
        }
        let stream = |name| field(name).and_then(Value::as_str);
        let stdout = match step.output.as_ref().filter(|_| done) {
            Some(schema) => &self.json(schema)?,
            None => stream("stdout").or(self.key("text")).unwrap_or_default(),
        };
        let stderr = stream("stderr").unwrap_or_default();
        let printed = format!("{stdout}{stderr}");
        let message = self.key("message").unwrap_or(printed.trim_end());
        Ok(Reply::exited(code, stdout, stderr, message.into()))
    }

    fn builtin(&self, step: &BuiltinStep, call: &Call<'_>) -> Result<Reply, String> {
        let reason = format!("to `{}`", step.kind.label());
        self.refuse(&SESSION_KEYS, &reason)?;
        let is_read = step.kind == BuiltinKind::ReadFile;
        self.refuse(if is_read { &["exit"] } else { &["exit", "text"] }, &reason)?;
        if let Some((fault, message)) = self.fault(call, &[Fault::Error])? {
            return Ok(Reply::fault(fault, message));
        }
        let outcome = self.key("outcome").unwrap_or(DONE);
        let file = |text: Option<&str>| FileContents {
            exists: text.is_some(),
            text: text.unwrap_or_default().into(),
        };
        let numbered = |name| format!("{name}-{}", call.task.id);
        let value = match (&step.output, step.kind.result()) {
            // The machine finds the `fail` itself, in a file that is not there.
            (Some(_), _) if outcome == FAIL => return Ok(Reply::done(file(None))),
            (Some(schema), _) => file(Some(&self.json(schema)?)).into(),
            (None, None) => self.refuse(&["result", "computed"], &reason)?.into(),
            (None, Some(ty)) => match (self.result(&ty)?, step.kind) {
                (Some(value), _) => value,
                (None, BuiltinKind::ReadFile) => file(self.key("text")).into(),
                (None, BuiltinKind::Nonce) => numbered("nonce").into(),
                (None, BuiltinKind::GitSnapshot) => numbered("snapshot").into(),
                (None, BuiltinKind::GitCommit) if outcome == DONE => {
                    CommitResult { id: numbered("commit"), made: true }.into()
                }
                (None, _) => data::zero(&ty, "")?,
            },
        };
        let message = self.key("message").unwrap_or_default().into();
        if outcome != FAIL || !matches!(step.kind, BuiltinKind::GitCommit | BuiltinKind::GitPush) {
            self.refuse(&["secrets"], "unless a commit or a push ends in `fail`")?;
        }
        Ok(Reply::Step { outcome: outcome.into(), value, message, secrets: self.names("secrets")? })
    }

    fn answer(&self, call: &Call<'_>) -> Result<Reply, String> {
        let choice = self.0.filter(|line| line.kind() == "answer").and_then(Node::arg);
        let choice = choice.ok_or("a question takes an `answer`, not a `step`")?.as_str();
        let Action::Ask(question) = &call.task.action else {
            return Err("it is no question".into());
        };
        let Some(offer) = question.choices.iter().find(|offer| offer.name == choice) else {
            let offered = one_of(question.choices.iter().map(|offer| &offer.name));
            return Err(format!("it has no choice `{choice}`, but {offered}"));
        };
        if offer.needs_text && self.key("text").is_none() {
            return Err(format!("the choice `{choice}` needs `text`"));
        }
        let (text, id) = (self.key("text").unwrap_or_default(), format!("q{}", call.task.id));
        Ok(Reply::answered(question, choice, text, &id, "2000-01-01T00:00:00Z"))
    }
}
