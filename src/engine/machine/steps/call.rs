use std::task::Poll;

use super::Progress;
use crate::engine::machine::frames::{Flow, Frame, Outcome, StepResult};
use crate::engine::machine::scope::Scope;
use crate::engine::machine::turn::{StepContext, Turn};
use crate::language::expr::EvalError;
use crate::language::spec::Call;

pub(in crate::engine::machine) fn call(
    call: &Call,
    frame: &mut Option<Frame>,
    scope: &Scope<'_>,
    turn: &mut Turn,
) -> Progress {
    let mut flow = match frame.take() {
        Some(Frame::Call(flow)) => flow,
        _ => {
            let inputs =
                call.inputs.iter().map(|(name, value)| Ok((name.clone(), scope.eval(value)?)));
            Box::new(Flow::new(&call.workflow, inputs.collect::<Result<_, EvalError>>()?))
        }
    };
    let poll =
        flow.poll(StepContext { workflow: &call.workflow, nested: true, ..scope.context }, turn);
    *frame = Some(Frame::Call(flow));
    let Poll::Ready(StepResult { ending, message, value, causes, .. }) = poll else {
        return Ok(Poll::Pending);
    };
    let ending = match ending {
        Outcome::End { outcome, .. } => Outcome::Named(outcome),
        unfinished => unfinished,
    };
    Ok(Poll::Ready(StepResult { value, causes, ..StepResult::new(ending, message) }))
}
