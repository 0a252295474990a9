//! Reads Claude Code's `stream-json` events.

use std::ops::ControlFlow;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde_json::Value;

use super::CLAUDE;
use super::schema::ToolSchema;
use crate::host::agents::actions::Actions;
use crate::host::agents::{AgentError, Answer, Ending, OUTPUT_LIMIT};
use crate::host::process::{Exit, Finished};
use crate::shared::Usage;
use crate::shared::text::one_line;

const SUBJECTS: [&str; 8] =
    ["command", "file_path", "notebook_path", "pattern", "url", "query", "description", "path"];

#[derive(Default)]
pub(super) struct Stream {
    has_started: bool,
    login_failures: u32,
    has_overflowed: bool,
    /// When the limit that last refused a request is lifted.
    reset: Option<SystemTime>,
    result: Option<Value>,
    usage: Option<Usage>,
}

impl Stream {
    /// Breaks when waiting any longer is pointless.
    pub(super) fn read(&mut self, line: &[u8], actions: &Actions<'_>) -> ControlFlow<()> {
        self.has_overflowed |= line.len() >= OUTPUT_LIMIT;
        let event: Value = serde_json::from_slice(line).unwrap_or_default();
        match (event["type"].as_str(), event["subtype"].as_str()) {
            (Some("system"), Some("init")) => self.has_started = true,
            (Some("system"), Some("api_retry")) => self.retrying(&event, actions),
            (Some("assistant"), _) => {
                self.login_failures = 0;
                let blocks = event["message"]["content"].as_array().into_iter().flatten();
                for call in blocks.filter(|block| block["type"] == "tool_use") {
                    match call["name"].as_str().unwrap_or_default() {
                        "StructuredOutput" => (actions.show)("Answering"),
                        tool => actions.tool_call(tool, &call["input"], &SUBJECTS),
                    }
                }
            }
            (Some("rate_limit_event"), _) => self.reset = reset(&event["rate_limit_info"]),
            (Some("result"), _) => {
                self.usage = self.usage.into_iter().chain(usage(&event)).reduce(Usage::plus);
                self.result = Some(event);
            }
            _ => {}
        }
        if self.is_login_refused() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    /// Claude Code would retry a refused login for minutes. It gets one retry, which comes within
    /// a second, in case it has renewed a token.
    fn is_login_refused(&self) -> bool {
        self.login_failures >= 2
    }

    fn retrying(&mut self, event: &Value, actions: &Actions<'_>) {
        self.login_failures =
            if event["error_status"] == 401 { self.login_failures + 1 } else { 0 };
        let status = event["error_status"].as_u64();
        let cause = status.map_or("no connection".into(), |status| format!("HTTP {status}"));
        let (attempt, most) = (&event["attempt"], &event["max_retries"]);
        (actions.show)(&format!("Waiting for the model ({cause}, retry {attempt} of {most})"));
    }

    pub(super) fn answer(self, finished: &Finished, schema: Option<&ToolSchema>) -> Answer {
        let ending = match &self.result {
            _ if self.is_login_refused() => CLAUDE.bad_login(),
            _ if let Some(ending) = Ending::from_timeout(finished.exit) => ending,
            Some(result) if result["is_error"] != false || result["subtype"] != "success" => {
                failure(result, finished, self.reset)
            }
            Some(result) if finished.exit == Exit::Code(0) => Ending::Answered {
                text: result["result"].as_str().unwrap_or_default().to_owned(),
                json: schema
                    .zip(result.get("structured_output"))
                    .and_then(|(schema, output)| schema.answer_in(output)),
            },
            None if finished.stderr.text.contains("--json-schema is not") => {
                let error_text = one_line(&finished.stderr.text, 500);
                Ending::Unusable(format!("correct the step's schema for Claude Code: {error_text}"))
            }
            None if self.has_overflowed => Ending::too_large("a message from Claude Code"),
            _ => Ending::exited("Claude Code gave no result, and", finished),
        };
        Answer { ending, resumable: self.has_started, session: None, usage: self.usage }
    }
}

fn reset(limit: &Value) -> Option<SystemTime> {
    let seconds = limit["resetsAt"].as_u64().filter(|_| limit["status"] == "rejected")?;
    UNIX_EPOCH.checked_add(Duration::from_secs(seconds))
}

fn failure(result: &Value, finished: &Finished, reset: Option<SystemTime>) -> Ending {
    if result["terminal_reason"] == "api_error" {
        // Here alone, `result` is the API's message and not the agent's answer.
        let message = result["result"].as_str().unwrap_or_default();
        return match result["api_error_status"].as_u64() {
            _ if result["api_error"] == "no_credential" => AgentError::LoggedOut(&CLAUDE).into(),
            status => CLAUDE.request_failed(status, message, reset),
        };
    }
    match result["subtype"].as_str().unwrap_or_default() {
        "error_max_structured_output_retries" => Ending::Failed(
            "Claude Code gave up: the model's answers kept failing the step's schema".to_owned(),
        ),
        subtype => {
            let reason = one_line(result["terminal_reason"].as_str().unwrap_or(subtype), 100);
            Ending::exited(&format!("Claude Code reported an error ({reason}), and"), finished)
        }
    }
}

/// `total_cost_usd` covers a continued conversation from its start, so it is of no use here.
fn usage(result: &Value) -> Option<Usage> {
    let models = result["model_usage_since_last_result"].as_object()?;
    let of_model = |model: &Value| {
        let tokens = |key: &str| model[key].as_u64().unwrap_or_default();
        let inputs = ["inputTokens", "cacheReadInputTokens", "cacheCreationInputTokens"];
        Usage {
            input_tokens: inputs.map(tokens).into_iter().fold(0, u64::saturating_add),
            output_tokens: tokens("outputTokens"),
            cost_usd: model["costUSD"].as_f64(),
        }
    };
    models.values().map(of_model).reduce(Usage::plus)
}
