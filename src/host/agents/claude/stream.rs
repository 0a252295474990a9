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
use crate::shared::json::repeats_a_key;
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
    /// The kind of error that stands in for the model's latest reply.
    error_kind: String,
    failed_server: Option<String>,
    /// The text of the latest structured answer.
    written: String,
    /// The pieces that come now belong to that answer.
    is_writing: bool,
    result: Option<Value>,
    usage: Option<Usage>,
}

impl Stream {
    /// Breaks when waiting any longer is pointless.
    pub(super) fn read(&mut self, line: &[u8], actions: &Actions<'_>) -> ControlFlow<()> {
        self.has_overflowed |= line.len() >= OUTPUT_LIMIT;
        let event: Value = serde_json::from_slice(line).unwrap_or_default();
        match (event["type"].as_str(), event["subtype"].as_str()) {
            (Some("system"), Some("init")) => {
                self.has_started = true;
                let mut servers = event["mcp_servers"].as_array().into_iter().flatten();
                let failed = servers.find(|server| server["status"] == "failed");
                self.failed_server = failed.map(|server| server["name"].to_string());
            }
            (Some("system"), Some("api_retry")) => self.retrying(&event, actions),
            (Some("assistant"), _) => {
                self.login_failures = 0;
                self.error_kind = event["error"].as_str().unwrap_or_default().to_owned();
                let blocks = event["message"]["content"].as_array().into_iter().flatten();
                for call in blocks.filter(|block| block["type"] == "tool_use") {
                    match call["name"].as_str().unwrap_or_default() {
                        "StructuredOutput" => (actions.show)("Answering"),
                        tool => actions.tool_call(tool, &call["input"], &SUBJECTS),
                    }
                }
            }
            (Some("stream_event"), _) if event["parent_tool_use_id"].is_null() => {
                self.piece(&event["event"])
            }
            (Some("rate_limit_event"), _) => self.reset = reset(&event["rate_limit_info"]),
            (Some("result"), _) => {
                self.usage = self.usage.into_iter().chain(usage(&event)).reduce(Usage::plus);
                for denial in event["permission_denials"].as_array().into_iter().flatten() {
                    let tool = one_line(denial["tool_name"].as_str().unwrap_or_default(), 100);
                    tracing::warn!("Claude Code was denied a use of {tool}; see the transcript");
                    actions.tool_call(&format!("Denied: {tool}"), &denial["tool_input"], &SUBJECTS);
                }
                self.result = Some(event);
            }
            _ => {}
        }
        let is_hopeless = self.is_login_refused() || self.failed_server.is_some();
        if is_hopeless { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    /// Claude Code would retry a refused login for minutes. It gets one retry, which comes within
    /// a second, in case it has renewed a token.
    fn is_login_refused(&self) -> bool {
        self.login_failures >= 2
    }

    fn piece(&mut self, event: &Value) {
        if let Some(block) = event.get("content_block") {
            self.is_writing = block["name"] == "StructuredOutput";
            if self.is_writing {
                self.written.clear();
            }
        } else if self.is_writing && self.written.len() < OUTPUT_LIMIT {
            self.written += event["delta"]["partial_json"].as_str().unwrap_or_default();
        }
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
            _ if let Some(name) = &self.failed_server => CLAUDE.server_failed(name),
            _ if let Some(ending) = Ending::from_timeout(finished.exit) => ending,
            Some(result) if result["is_error"] != false || result["subtype"] != "success" => {
                failure(result, &self.error_kind, finished, self.reset)
            }
            Some(result) if finished.exit == Exit::Code(0) => Ending::Answered {
                text: result["result"].as_str().unwrap_or_default().to_owned(),
                json: match &self.written {
                    text if repeats_a_key(text) => Some(text.clone()),
                    _ => schema
                        .zip(result.get("structured_output"))
                        .and_then(|(schema, output)| schema.answer_in(output)),
                },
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

fn failure(result: &Value, kind: &str, finished: &Finished, reset: Option<SystemTime>) -> Ending {
    if result["terminal_reason"] == "api_error" {
        // Here alone, `result` is the API's message and not the agent's answer.
        let message = result["result"].as_str().unwrap_or_default();
        return match (kind, result["api_error_status"].as_u64()) {
            _ if result["api_error"] == "no_credential" => AgentError::LoggedOut(&CLAUDE).into(),
            ("billing_error", _) if reset.is_none() => CLAUDE.no_credit(message),
            // Another process that is renewing the token causes a passing failure.
            ("authentication_failed", None) if !message.contains("transient") => {
                CLAUDE.login_failed(message)
            }
            ("oauth_org_not_allowed" | "account_on_hold", _) => CLAUDE.login_failed(message),
            ("invalid_request" | "max_output_tokens", None) => {
                Ending::Failed(format!("Claude Code: {}", one_line(message, 500)))
            }
            (_, status) => CLAUDE.request_failed(status, message, reset),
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

pub(super) fn recorded_reply(record: &Value) -> Option<(String, Usage)> {
    let message = &record["message"];
    let tokens = |key: &str| message["usage"][key].as_u64();
    let inputs = ["input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens"];
    let input_tokens = inputs.into_iter().filter_map(tokens).fold(0, u64::saturating_add);
    let usage = Usage { input_tokens, output_tokens: tokens("output_tokens")?, cost_usd: None };
    // An error is recorded as a reply that used nothing.
    (input_tokens > 0).then_some((message["id"].as_str()?.to_owned(), usage))
}
