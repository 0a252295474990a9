//! What a person's message does to a run on its worker.

use super::protocol::Sent;
use super::{Message, Order};
use crate::engine::brief::Update;
use crate::runtime::store::Run;
use crate::runtime::{Request, Result, RunError};

/// Does what a message asks, unless it is a request that sets a stopped run going. That it gives
/// back, after the id of its receipt.
pub(super) fn take(
    run: &Run,
    Message { id, order }: Message,
    is_running: bool,
) -> Result<Option<(String, Sent)>> {
    if run.receipt(&id)?.is_some() {
        return Ok(None);
    }
    let outcome = match order {
        Order::Comment(_) if run.heard()?.contains(&id) => Ok(String::new()),
        Order::Comment(text) => run.hear(&id, &text).map(|it| it.to_string()).map_err(Into::into),
        Order::Brief(fields) => {
            let edited = run.edit_brief(&Update { fields, append: false }, |_| true);
            edited.map(|_| String::new()).map_err(Into::into)
        }
        Order::Request(sent) if matches!(sent.request, Request::Cancel { .. }) => {
            run.request_cancel().map(|()| String::new()).map_err(Into::into)
        }
        Order::Request(..) if is_running => Err(RunError::Busy(run.id.clone())),
        Order::Request(sent) => return Ok(Some((id, *sent))),
    };
    run.put_receipt(&id, outcome.map_err(|error| error.to_string()))?;
    Ok(None)
}
