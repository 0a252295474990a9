//! What a turn comes to.

use agent_client_protocol::v1::schema::StopReason;
use agent_client_protocol::{
    Error, ErrorCode, is_connection_terminated, is_incoming_transport_closed,
};
use serde_json::json;

use super::turn::Turn;
use crate::host::agents::vendor::Vendor;
use crate::host::agents::{AgentError, Answer, Ending, Request, prompted_json};
use crate::host::process::Finished;
use crate::shared::text::one_line;

pub(super) fn answer(
    turn: Turn,
    outcome: Result<StopReason, Error>,
    finished: &Finished,
    request: &Request,
) -> Answer {
    let (vendor, usage) = (turn.program.vendor(), turn.usage(request.earlier_usage));
    let plugins = turn.plugins.answer(finished, false);
    let ending = match outcome {
        _ if let Some(ending) = turn.broken => ending,
        Ok(StopReason::EndTurn) if turn.was_cut_short => {
            Ending::Failed("the model's last reply was cut short".into())
        }
        // This is how Gemini CLI reports a reply that was blocked.
        Ok(StopReason::EndTurn) if turn.text.trim().is_empty() && !turn.has_used_tools => {
            Ending::Failed("the agent ended its turn having said and done nothing".into())
        }
        Ok(StopReason::EndTurn) => prompted_json::answered(turn.text, request.schema.is_some()),
        _ if let Some(ending) = Ending::from_timeout(finished.exit) => ending,
        Ok(reason) => Ending::Failed(format!("the agent stopped early, for {}", json!(reason))),
        Err(_) if turn.plugins_saw_failure => plugins.ending,
        Err(error) => failure(&error, vendor, finished),
    };
    let session = turn.session.map(|id| id.to_string());
    Answer { ending, resumable: turn.resumable, session, usage: plugins.usage.or(usage) }
}

fn failure(error: &Error, vendor: &'static Vendor, finished: &Finished) -> Ending {
    if is_incoming_transport_closed(error) || is_connection_terminated(error) {
        return Ending::exited("the agent gave no answer, and", finished);
    }
    let details = error.data.as_ref().map(|data| format!(" {data}")).unwrap_or_default();
    let message = one_line(&format!("{}{details}", error.message), 500);
    // Google refuses a bad key with HTTP 400.
    let is_bad_key = ["API key not valid", "API key expired"].iter().any(|it| message.contains(it));
    match u64::try_from(i32::from(error.code)) {
        _ if error.code == ErrorCode::AUTH_REQUIRED || is_bad_key => {
            Ending::Unusable(format!("{}\nit said: {message}", AgentError::LoggedOut(vendor)))
        }
        // The protocol has no codes for a model's failures, so Gemini CLI gives the HTTP status.
        Ok(status @ 400..600) => vendor.request_failed(Some(status), &message, None),
        _ if let Some(status) = status_in(&message) => {
            vendor.request_failed(Some(status), &message, None)
        }
        _ if let Some(fault) = vendor.account_fault(&message, false) => fault,
        _ => Ending::Failed(format!("the agent failed: {message}")),
    }
}

/// Other programs pass on their library's words for it.
fn status_in(message: &str) -> Option<u64> {
    let leads = ["API Error: ", "HTTP ", "unexpected status "];
    let (_, rest) = leads.into_iter().find_map(|lead| message.split_once(lead))?;
    rest.split(|c: char| !c.is_ascii_digit())
        .next()?
        .parse()
        .ok()
        .filter(|it| (400..600).contains(it))
}
