//! Reads the events of `codex exec --json`.

use std::ops::ControlFlow;

use serde_json::Value;

use super::CODEX;
use crate::host::agents::actions::Actions;
use crate::host::agents::{Answer, Ending, OUTPUT_LIMIT, prompted_json};
use crate::host::process::{Exit, Finished};
use crate::shared::Usage;
use crate::shared::text::one_line;

/// How Codex words a fault of the service or the network that it gives no status for.
const OUTAGES: [&str; 8] = [
    "capacity is unavailable",
    "Error while reading the server response",
    "high demand",
    "at capacity",
    "stream disconnected",
    "error sending request",
    "Connection failed",
    "timed out",
];

#[derive(Default)]
pub(super) struct Stream {
    thread: Option<String>,
    message: String,
    login_failures: u32,
    has_overflowed: bool,
    /// `turn.completed` or `turn.failed`. An `error` may be followed by a retry that succeeds.
    last: Option<Value>,
}

impl Stream {
    /// Breaks when waiting any longer is pointless.
    pub(super) fn read(&mut self, line: &[u8], actions: &Actions<'_>) -> ControlFlow<()> {
        self.has_overflowed |= line.len() >= OUTPUT_LIMIT;
        let event: Value = serde_json::from_slice(line).unwrap_or_default();
        match text(&event["type"]) {
            "thread.started" => self.thread = event["thread_id"].as_str().map(str::to_owned),
            "item.started" | "item.completed" => self.item(&event["item"], actions),
            "error" => {
                let message = text(&event["message"]);
                self.login_failures =
                    if status_in(message) == Some(401) { self.login_failures + 1 } else { 0 };
                (actions.show)(&format!("Waiting for the model ({message})"));
            }
            "turn.completed" | "turn.failed" => self.last = Some(event),
            _ => {}
        }
        if self.is_login_refused() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    /// A refused login gets one retry, in case Codex has renewed a token.
    fn is_login_refused(&self) -> bool {
        self.login_failures >= 2
    }

    fn item(&mut self, item: &Value, actions: &Actions<'_>) {
        self.login_failures = 0;
        match text(&item["type"]) {
            "agent_message" => self.message = text(&item["text"]).to_owned(),
            "command_execution" => (actions.show)(&format!("Run {}", text(&item["command"]))),
            "mcp_tool_call" => (actions.show)(text(&item["tool"])),
            "file_change" => actions.tool_call("Edit", &item["changes"][0], &["path"]),
            _ => {}
        }
    }

    /// Codex counts from the start of the conversation, of which `earlier` calls spent a part.
    pub(super) fn answer(self, finished: &Finished, wants_json: bool, earlier: Usage) -> Answer {
        let totals = self.last.as_ref().and_then(|last| last.get("usage"));
        let usage = totals.map(|totals| {
            let since = |key, before| totals[key].as_u64().unwrap_or(0).saturating_sub(before);
            Usage {
                input_tokens: since("input_tokens", earlier.input_tokens),
                output_tokens: since("output_tokens", earlier.output_tokens),
                cost_usd: None,
            }
        });
        let stderr = &finished.stderr.text;
        let ending = match &self.last {
            _ if self.is_login_refused() => CODEX.bad_login(),
            _ if let Some(ending) = Ending::from_timeout(finished.exit) => ending,
            Some(last) if last["type"] == "turn.failed" => failure(text(&last["error"]["message"])),
            _ if self.has_overflowed => Ending::too_large("a message from Codex"),
            Some(_) if finished.exit == Exit::Code(0) => {
                prompted_json::answered(self.message, wants_json)
            }
            None if finished.exit == Exit::Code(2) => Ending::Unusable(format!(
                "Codex refused its arguments; correct the agent's flags: {}",
                one_line(stderr, 500)
            )),
            None if let Some((_, why)) = stderr.split_once("required MCP servers failed") => {
                CODEX.server_failed(why.trim_start_matches(" to initialize: "))
            }
            None if stderr.contains("Error loading config") => {
                CODEX.unusable("settings are invalid", stderr, "correct its config.toml")
            }
            _ => Ending::exited("Codex gave no result, and", finished),
        };
        Answer { ending, resumable: self.thread.is_some(), session: self.thread, usage }
    }
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// Codex reports a failure in words alone.
fn failure(message: &str) -> Ending {
    let reason = format!("Codex: {}", one_line(message, 500));
    let says = |words: &str| message.contains(words);
    match status_in(message) {
        Some(status) => CODEX.request_failed(Some(status), message, None),
        None if let Some(fault) = CODEX.account_fault(message, says("ry again at ")) => fault,
        None if says("usage limit") || says("Rate limit") || says("rate limit") => {
            Ending::UsageLimit { reset: None, reason }
        }
        None if OUTAGES.into_iter().any(says) => Ending::Outage(reason),
        None => Ending::Failed(reason),
    }
}

fn status_in(message: &str) -> Option<u64> {
    let leads = ["unexpected status ", "last status: "];
    let (_, rest) = leads.into_iter().find_map(|lead| message.split_once(lead))?;
    rest.get(..3)?.parse().ok()
}

/// A count may be repeated, and the running total tells one reply from the next.
pub(super) fn recorded_reply(record: &Value) -> Option<(String, Usage)> {
    let counts = &record["payload"]["info"];
    let tokens = |key: &str| counts["last_token_usage"][key].as_u64();
    let (input_tokens, output_tokens) = (tokens("input_tokens")?, tokens("output_tokens")?);
    let id = counts["total_token_usage"].to_string();
    // After a compaction, the total is repeated with a count of nothing.
    (input_tokens > 0).then_some((id, Usage { input_tokens, output_tokens, cost_usd: None }))
}
