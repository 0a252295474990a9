//! Inputs that have the right type and still cannot work, found before any work is paid for.

use super::Standalone;
use crate::language::diagnostic::Spanned;
use crate::language::expr::{Expr, Template, Value};
use crate::language::spec::{Count, Operand, StepKind};
use crate::shared::suggest::one_of;

#[derive(Debug, thiserror::Error)]
#[error("the input {names} cannot work: {reason}; give another value with --set")]
pub(crate) struct BadInput {
    names: String,
    reason: String,
}

type Result<T> = std::result::Result<T, BadInput>;

/// Tries each count, duration and pattern that depends on inputs alone.
pub(crate) fn check_inputs(values: &Standalone<'_>) -> Result<()> {
    let workflow = values.workflow;
    for role in workflow.roles.values() {
        at_least(0, &role.retries, values)?;
        at_least(0, &role.repairs, values)?;
        role.timeout.iter().chain(&role.idle).try_for_each(|timeout| duration(timeout, values))?;
    }
    let routes = workflow.states.values().flat_map(|state| &state.routes);
    routes.flat_map(|route| &route.bound).try_for_each(|bound| at_least(0, &bound.max, values))?;
    workflow.steps().try_for_each(|step| match &step.kind {
        StepKind::Converge(converge) => at_least(0, &converge.bound.max, values),
        StepKind::Each(each) => at_least(1, &each.parallel, values),
        StepKind::Queue(queue) => {
            at_least(1, &queue.parallel, values).and_then(|()| at_least(0, &queue.max, values))
        }
        StepKind::Command(command) => {
            command.timeout.iter().try_for_each(|timeout| duration(timeout, values))
        }
        StepKind::Builtin(step) => match (step.operand("duration"), step.operand("keep")) {
            (Some(Operand::Text(length)), _) => duration(length, values),
            (_, Some(Operand::Expr(keep))) => pattern(keep, values),
            _ => Ok(()),
        },
        _ => Ok(()),
    })
}

fn at_least(least: i64, count: &Count, values: &Standalone<'_>) -> Result<()> {
    let Count::Input(name) = count else { return Ok(()) };
    let number = values.values.get(&name.value).and_then(Value::as_int);
    let too_small = number.filter(|number| *number < least);
    let reason = too_small.map(|number| format!("{number} is less than {least}"));
    blame(std::slice::from_ref(name), values, reason)
}

fn duration(template: &Template, values: &Standalone<'_>) -> Result<()> {
    let text = values.render(template).ok().filter(|text| humantime::parse_duration(text).is_err());
    let reason = text.map(|text| format!("{text:?} is no duration like `90s` or `10m`"));
    blame(&template.reads(), values, reason)
}

fn pattern(expr: &Expr, values: &Standalone<'_>) -> Result<()> {
    let error = values.eval(expr).ok().and_then(|text| regex::Regex::new(text.as_str()?).err());
    blame(&expr.reads(), values, error.map(|error| error.to_string()))
}

fn blame(reads: &[Spanned<String>], values: &Standalone<'_>, reason: Option<String>) -> Result<()> {
    let only_inputs = !reads.is_empty()
        && reads.iter().all(|read| values.workflow.inputs.contains_key(&read.value));
    let Some(reason) = reason.filter(|_| only_inputs) else { return Ok(()) };
    Err(BadInput { names: one_of(reads.iter().map(|read| &read.value)), reason })
}
