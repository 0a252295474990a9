//! Steps that are one task each: commands, questions and the built-in steps.

use std::task::Poll;

use super::{Progress, checked_json};
use crate::engine::machine::frames::{Causes, Frame, Outcome, StepResult};
use crate::engine::machine::scope::Scope;
use crate::engine::machine::turn::Turn;
use crate::engine::machine::{Action, AnswerOption, CommandCall, Question, Reply};
use crate::language::expr::{EvalError, Value};
use crate::language::spec::{
    Ask, BuiltinStep, CommandStep, DONE, Expect, FAIL, Fault, Operand, Program, Step,
};

fn single(
    frame: &mut Option<Frame>,
    scope: &Scope<'_>,
    turn: &mut Turn,
    start: impl FnOnce() -> Result<(String, Action), EvalError>,
) -> Progress {
    let Some(Frame::Task(task)) = frame else {
        let (label, action) = start()?;
        *frame = Some(Frame::Task(turn.start(scope, label, action)));
        return Ok(Poll::Pending);
    };
    let Some(reply) = turn.reply_to(*task) else { return Ok(Poll::Pending) };
    *frame = None;
    Ok(Poll::Ready(reply.into()))
}

impl From<Reply> for StepResult {
    fn from(reply: Reply) -> Self {
        match reply {
            Reply::Step { outcome, value, message, secrets } => {
                let causes = Causes { secrets, ..Causes::default() };
                StepResult { message, causes, ..StepResult::outcome(&outcome, value) }
            }
            Reply::Fault { fault, message } => StepResult::fault(fault, message),
            Reply::Halt { message } => StepResult::new(Outcome::Halt, message),
            Reply::Agent(_) => {
                StepResult::new(Outcome::Halt, "an agent's reply came to a step that has no agent")
            }
        }
    }
}

pub(in crate::engine::machine) fn ask(
    ask: &Ask,
    frame: &mut Option<Frame>,
    scope: &Scope<'_>,
    turn: &mut Turn,
) -> Progress {
    single(frame, scope, turn, || {
        let choices = ask.choices.iter().map(|choice| AnswerOption {
            name: choice.name.value.clone(),
            needs_text: choice.needs_text,
            confirm: choice.confirm,
            record: choice.record.clone(),
            doc: choice.doc.clone(),
        });
        let details = scope.render_any(ask.details.as_ref())?.unwrap_or_default();
        let text = scope.render(&ask.question)?;
        let about = scope.render_any(ask.about.as_ref())?.unwrap_or_default();
        let question = Question { text, about, details, choices: choices.collect() };
        Ok(("ask".into(), Action::Ask(question)))
    })
}

pub(in crate::engine::machine) fn builtin(
    step: &BuiltinStep,
    frame: &mut Option<Frame>,
    scope: &Scope<'_>,
    turn: &mut Turn,
) -> Progress {
    let operand = |operand: &Operand| match operand {
        Operand::Literal(value) => Ok(value.clone()),
        Operand::Expr(expr) => scope.eval(expr),
        Operand::Text(template) => scope.render(template).map(Value::from),
        Operand::Globs(globs) => {
            let globs: Result<Vec<_>, _> = globs.iter().map(|glob| scope.glob(glob)).collect();
            globs.map(Value::from)
        }
    };
    let poll = single(frame, scope, turn, || {
        let operands = step.operands.iter().map(|(name, value)| Ok((*name, operand(value)?)));
        let operands = Value::record(operands.collect::<Result<Vec<_>, EvalError>>()?);
        let builtin = step.kind.with(&operands).map_err(EvalError::new)?;
        Ok((step.kind.label().into(), Action::Builtin(builtin)))
    })?;
    Ok(poll.map(|ended| {
        let Some(schema) = step.output.as_ref().filter(|_| ended.is_done()) else { return ended };
        let text = ended.value.field("text").and_then(Value::as_str).unwrap_or_default();
        let exists = ended.value.field("exists") != Some(&Value::Bool(false));
        match if exists { checked_json(text, schema) } else { Err("- it does not exist".into()) } {
            Ok(value) => StepResult::outcome(DONE, value),
            Err(errors) => StepResult::new(
                Outcome::Named(FAIL.into()),
                format!("the file is not as expected:\n{errors}"),
            ),
        }
    }))
}

pub(in crate::engine::machine) fn command(
    step: &Step,
    command: &CommandStep,
    frame: &mut Option<Frame>,
    scope: &Scope<'_>,
    turn: &mut Turn,
) -> Progress {
    let poll = single(frame, scope, turn, || {
        Ok((step.label(), Action::Command(command_call(step, command, scope)?)))
    })?;
    Ok(poll.map(|ended| if ended.is_unfinished() { ended } else { judge(command, ended) }))
}

fn command_call(
    step: &Step,
    command: &CommandStep,
    scope: &Scope<'_>,
) -> Result<CommandCall, EvalError> {
    // The `--` keeps a script that starts with a dash from being read as an option.
    let shell = |script: String| vec!["sh".to_owned(), "-c".into(), "--".into(), script];
    let env = command.env.iter().map(|(name, value)| Ok((name.clone(), scope.render(value)?)));
    Ok(CommandCall {
        arguments: match &command.program {
            Program::Arguments(arguments) => {
                arguments.iter().map(|argument| scope.render(argument)).collect::<Result<_, _>>()?
            }
            Program::Script(script) => shell(script.value.clone()),
            Program::Eval(script) => shell(scope.eval(script)?.to_string()),
        },
        env: env.collect::<Result<_, EvalError>>()?,
        stdin: scope.render_any(command.stdin.as_ref())?,
        timeout: scope.duration(command.timeout.as_ref())?,
        at: command.at.as_ref().map(|at| scope.eval(at)).transpose()?.map(|at| at.to_string()),
        clean: command.is_clean,
        captured: step.into.is_some() || command.output.is_some() || command.is_result,
        is_meant_to_fail: matches!(command.expect, Expect::Fail),
        unconfined: command.unconfined.is_some(),
    })
}

fn judge(command: &CommandStep, mut ended: StepResult) -> StepResult {
    let succeeded = ended.is_done();
    let as_expected = match command.expect {
        Expect::Success => succeeded,
        Expect::Fail => !succeeded,
        Expect::Any => true,
    };
    ended.ending = Outcome::Named(if as_expected { DONE } else { FAIL }.into());
    if succeeded && !as_expected {
        let message =
            format!("the command was expected to fail, but it succeeded\n{}", ended.message);
        ended.message = message.trim_end().to_owned();
    }
    let Some(schema) = command.output.as_ref().filter(|_| as_expected) else { return ended };
    let stdout = ended.value.field("stdout").and_then(Value::as_str).unwrap_or_default();
    match checked_json(stdout, schema) {
        Ok(value) => StepResult { value, ..ended },
        Err(errors) => StepResult::fault(
            Fault::Error,
            format!("the command's output is not as expected:\n{errors}"),
        ),
    }
}
