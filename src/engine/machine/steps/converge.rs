use crate::engine::machine::Event;
use crate::engine::machine::frames::StepResult;
use crate::engine::machine::scope::Scope;
use crate::engine::machine::sequence::StateMemory;
use crate::engine::machine::turn::Turn;
use crate::language::expr::{EvalError, Value};
use crate::language::spec::{CONTINUE, CONVERGED, Converge, DIVERGED, EXHAUSTED, StepKind};

/// `index` is the step's place in its state.
pub(in crate::engine::machine) fn converge(
    converge: &Converge,
    index: usize,
    memory: &mut StateMemory<'_>,
    scope: &Scope<'_>,
    turn: &mut Turn,
) -> Result<StepResult, EvalError> {
    let measure = scope.eval(&converge.measure)?.as_int().unwrap_or_default();
    if measure < 0 {
        let text = &converge.measure.text.value;
        let message = format!("the measure `{text}` is {measure}, and cannot be below 0");
        return Err(EvalError::new(message));
    }
    let state = scope.context.workflow.states.get(scope.state);
    let earlier = state.into_iter().flat_map(|state| state.steps.iter().take(index));
    let earlier_alike = earlier.filter(|step| matches!(step.kind, StepKind::Converge(_))).count();
    let (key, max) = scope.bound(&format!("converge {}", earlier_alike + 1), &converge.bound)?;
    let previous = if measure == 0 {
        memory.measures.remove(&key)
    } else {
        memory.measures.insert(key.clone(), measure)
    };
    let previous = match &converge.baseline {
        Some(baseline) => scope.eval(baseline)?.as_int().filter(|baseline| *baseline > 0),
        None => previous,
    };
    let count = memory.counts.entry(key).or_default();
    let outcome = if measure == 0 {
        CONVERGED
    } else if previous.is_some_and(|previous| measure >= previous) {
        DIVERGED
    } else if *count >= max {
        EXHAUSTED
    } else {
        *count += 1;
        CONTINUE
    };
    turn.record(Event::Converge { measure, previous, count: *count, max, outcome: outcome.into() });
    Ok(StepResult::outcome(outcome, Value::Null))
}
