//! An agent step, with its repairs, retries and fallback.

use std::task::Poll;

use serde::{Deserialize, Serialize};

use super::{Progress, checked_json};
use crate::engine::machine::frames::{Frame, StepResult};
use crate::engine::machine::scope::Scope;
use crate::engine::machine::turn::Turn;
use crate::engine::machine::{Action, AgentCall, AgentReply, Event, Reply, Session, TaskId};
use crate::language::expr::{EvalError, Value};
use crate::language::spec::{AgentStep, DONE, Fault, Role};
use crate::shared::glob::Globs;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(in crate::engine::machine) struct AgentFrame {
    task: TaskId,
    role: String,
    /// The role that has taken over from `role`.
    fallback: Option<String>,
    retries: u32,
    repairs: u32,
    /// Whether any try has left changes, after which there is no starting over.
    changed: bool,
}

/// An answer that goes back to its agent.
struct Repair<'a> {
    errors: &'a str,
    answer: Option<&'a str>,
    session: &'a Session,
}

pub(in crate::engine::machine) fn agent(
    step: &AgentStep,
    frame: &mut Option<Frame>,
    scope: &mut Scope<'_>,
    turn: &mut Turn,
) -> Progress {
    let Some(Frame::Agent(mut attempt)) = frame.take() else {
        let role = match &step.chooser {
            Some(chooser) => scope.eval(chooser)?.to_string(),
            None => step.roles.concat(),
        };
        let attempt =
            AgentFrame { task: 0, role, fallback: None, retries: 0, repairs: 0, changed: false };
        return attempt.start(step, None, frame, scope, turn);
    };
    let AgentReply { answer, changed, strays, session } = match turn.reply_to(attempt.task) {
        None => {
            *frame = Some(Frame::Agent(attempt));
            return Ok(Poll::Pending);
        }
        Some(Reply::Agent(reply)) => reply,
        Some(other) => return attempt.end(step, other.into(), &Session::default(), scope),
    };
    attempt.changed |= changed;
    let role = role(scope, attempt.active_role())?;
    let (repairs, retries) = (scope.count(&role.repairs)?, scope.count(&role.retries)?);

    let json = answer.as_ref().ok().and_then(|answer| answer.json.as_deref());
    let result = match (&answer, &step.output) {
        (Err(failure), _) => Err(failure.clone()),
        (Ok(answer), None) => Ok(answer.text.as_str().into()),
        (Ok(_), Some(schema)) => {
            match json.map_or(Err("- it gave no structured output".into()), |json| {
                checked_json(json, schema)
            }) {
                Ok(value) => Ok(value),
                Err(errors) => {
                    let reason = format!("the agent's output does not fit its schema:\n{errors}");
                    if attempt.repairs < repairs {
                        attempt.repairs += 1;
                        attempt.record_retry(reason, scope, turn);
                        let repair = Repair { errors: &errors, answer: json, session: &session };
                        return attempt.start(step, Some(repair), frame, scope, turn);
                    }
                    Err((Fault::Error, reason))
                }
            }
        }
    };
    let (fault, reason) = match result {
        Ok(value) => return attempt.end(step, StepResult::outcome(DONE, value), &session, scope),
        Err(failure) => failure,
    };

    let can_start_over = matches!(fault, Fault::Error | Fault::Timeout) && !attempt.changed;
    let has_fallback = attempt.fallback.is_none() && step.fallback.is_some();
    if !can_start_over || attempt.retries >= retries && !has_fallback {
        let mut ended = StepResult::fault(fault, reason);
        ended.causes.strays = strays;
        return attempt.end(step, ended, &session, scope);
    }
    attempt.record_retry(reason, scope, turn);
    attempt.repairs = 0;
    if attempt.retries < retries {
        attempt.retries += 1;
    } else {
        (attempt.fallback, attempt.retries) = (step.fallback.clone(), 0);
    }
    attempt.start(step, None, frame, scope, turn)
}

fn role<'a>(scope: &Scope<'a>, name: &str) -> Result<&'a Role, EvalError> {
    let role = scope.context.workflow.roles.get(name);
    role.ok_or_else(|| EvalError::new(format!("there is no role `{name}`")))
}

impl AgentFrame {
    fn active_role(&self) -> &str {
        self.fallback.as_deref().unwrap_or(&self.role)
    }

    fn label(&self) -> String {
        format!("agent/{}", self.active_role())
    }

    fn record_retry(&self, reason: String, scope: &Scope<'_>, turn: &mut Turn) {
        let (task, item) = (turn.answered.take(), scope.context.item.map(str::to_owned));
        turn.record(Event::Retry { task, step: self.label(), item, reason });
    }

    fn start(
        mut self,
        step: &AgentStep,
        repair: Option<Repair<'_>>,
        frame: &mut Option<Frame>,
        scope: &Scope<'_>,
        turn: &mut Turn,
    ) -> Progress {
        let active_role = role(scope, self.active_role())?;
        let (mut instructions, mut hidden) = (Vec::new(), Vec::new());
        for name in std::iter::once(&self.role).chain(&self.fallback) {
            let role = role(scope, name)?;
            let prompt = scope.render_any(role.prompt.as_ref())?;
            instructions.extend(prompt.map(|text| text.trim_end().to_owned()));
            hidden.extend(scope.patterns(&role.hidden_files)?);
        }
        let mut call = AgentCall {
            role: self.active_role().to_owned(),
            instructions: instructions.join("\n\n"),
            prompt: scope.render(&step.prompt)?,
            schema: step.output.as_ref().map(|schema| schema.json().clone()),
            writes: Globs::new(scope.patterns(&active_role.writes)?),
            hidden: Globs::new(hidden),
            timeout: scope.duration(active_role.timeout.as_ref())?,
            idle: scope.duration(active_role.idle.as_ref())?,
            continues: None,
            unconfined: step.unconfined.is_some(),
        };
        if let (Some(continues), None) = (&step.continues, &self.fallback) {
            let session = scope.eval(continues)?;
            let resumable = session.field("resumable") == Some(&Value::Bool(true));
            call.continues = session.field("id").filter(|_| resumable).map(Value::to_string);
        }
        if let Some(repair) = repair {
            repair.rewrite(&mut call);
        }
        self.task = turn.start(scope, self.label(), Action::Agent(Box::new(call)));
        *frame = Some(Frame::Agent(self));
        Ok(Poll::Pending)
    }

    fn end(
        &self,
        step: &AgentStep,
        mut ended: StepResult,
        session: &Session,
        scope: &mut Scope<'_>,
    ) -> Progress {
        if let Some(name) = &step.session {
            let value = Value::record([
                ("id", session.id.as_str().into()),
                ("resumable", session.resumable.into()),
                ("finished", session.finished.into()),
            ]);
            let vars = if ended.is_unfinished() { &mut ended.if_routed } else { &mut *scope.vars };
            vars.set(&name.value, value);
        }
        Ok(Poll::Ready(StepResult { step: self.label(), ..ended }))
    }
}

impl Repair<'_> {
    fn rewrite(&self, call: &mut AgentCall) {
        let request = format!(
            "Your JSON output was not accepted:\n\n{}\n\nGive the whole output again, as JSON that fits the schema. \
             Work that you have already done in the files still stands, so do not repeat it.\n",
            self.errors
        );
        if self.session.resumable {
            (call.continues, call.prompt) = (Some(self.session.id.clone()), request);
        } else {
            let quoted = self.answer.map(|json| {
                format!("You answered:\n\n    {}\n\n", json.trim_end().replace('\n', "\n    "))
            });
            call.prompt +=
                &format!("\n\n# A second try\n\n{}{request}", quoted.unwrap_or_default());
        }
    }
}
