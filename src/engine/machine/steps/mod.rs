//! One kind of step in each file. Each starts its step when `frame` is empty and otherwise goes on
//! with it, and leaves in `frame` what a second try should keep.

mod agent;
mod call;
mod converge;
mod each;
mod gate;
mod queue;
mod single;

pub(super) use agent::{AgentFrame, agent};
pub(super) use call::call;
pub(super) use converge::converge;
pub(super) use each::{EachFrame, each};
pub(super) use gate::{GateFrame, gate};
pub(super) use queue::{QueueFrame, queue};
pub(super) use single::{ask, builtin, command};

use std::task::Poll;

use super::frames::StepResult;
use crate::language::expr::{EvalError, Schema, Value};
use crate::shared::json::parse_unambiguous;

type Progress = Result<Poll<StepResult>, EvalError>;

/// The value of JSON that passes its schema, or what is wrong with it, in words that quote none of it.
fn checked_json(text: &str, schema: &Schema) -> Result<Value, String> {
    let json: serde_json::Value = parse_unambiguous(text.trim_start_matches('\u{feff}'))
        .map_err(|error| format!("- it is not JSON: {error}"))?;
    let violations: Vec<String> =
        schema.violations(&json).iter().map(|violation| format!("- {violation}")).collect();
    if violations.is_empty() { Ok(json.into()) } else { Err(violations.join("\n")) }
}
