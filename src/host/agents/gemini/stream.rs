//! Reads Gemini CLI's `stream-json` events.

use std::ops::ControlFlow;
use std::time::SystemTime;

use serde_json::Value;

use super::{GEMINI, NO_LOGIN};
use crate::host::agents::actions::Actions;
use crate::host::agents::{AgentError, Answer, Ending, OUTPUT_LIMIT, prompted_json};
use crate::host::process::{Exit, Finished};
use crate::shared::Usage;
use crate::shared::text::one_line;

const SUBJECTS: [&str; 6] = ["command", "file_path", "pattern", "query", "dir_path", "prompt"];
/// The program exits with a failed request's HTTP status, modulo 256.
const STATUSES: [u64; 11] = [400, 401, 402, 403, 404, 408, 429, 500, 502, 503, 504];
const NO_CONNECTION: [&str; 5] =
    ["fetch failed", "ECONNREFUSED", "ECONNRESET", "ENOTFOUND", "ETIMEDOUT"];

#[derive(Default)]
pub(super) struct Stream {
    has_started: bool,
    has_overflowed: bool,
    /// What the model has said since it last used a tool.
    text: String,
    /// An error that the result does not repeat.
    error_event: Option<Value>,
    result: Option<Value>,
}

impl Stream {
    /// Breaks when waiting any longer is pointless.
    pub(super) fn read(&mut self, line: &[u8], actions: &Actions<'_>) -> ControlFlow<()> {
        let event: Value = serde_json::from_slice(line).unwrap_or_default();
        match event["type"].as_str() {
            Some("init") => self.has_started = true,
            Some("message") if event["role"] == "assistant" => {
                self.text.push_str(event["content"].as_str().unwrap_or_default());
            }
            Some("tool_use") => {
                self.text.clear();
                let tool = event["tool_name"].as_str().unwrap_or_default();
                actions.tool_call(tool, &event["parameters"], &SUBJECTS);
            }
            Some("error") if event["severity"] == "error" => self.error_event = Some(event),
            Some("result") => self.result = Some(event),
            _ => {}
        }
        self.has_overflowed |= line.len().max(self.text.len()) >= OUTPUT_LIMIT;
        if self.has_overflowed { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    pub(super) fn answer(self, finished: &Finished, wants_json: bool) -> Answer {
        let error = self.result.as_ref().and_then(|result| result.get("error"));
        let error = error.or(self.error_event.as_ref());
        let is_success = self.result.as_ref().is_some_and(|result| result["status"] == "success");
        let ending = match finished.exit {
            _ if self.has_overflowed => Ending::too_large("a message from Gemini CLI"),
            exit if let Some(ending) = Ending::from_timeout(exit) => ending,
            NO_LOGIN => AgentError::LoggedOut(&GEMINI).into(),
            _ if let Some(error) = error => failure(error, finished),
            Exit::Code(0) if is_success => prompted_json::answered(self.text, wants_json),
            _ => Ending::exited("Gemini CLI gave no answer, and", finished),
        };
        let usage = self.result.as_ref().and_then(usage);
        Answer { ending, resumable: self.has_started, session: None, usage }
    }
}

fn failure(error: &Value, finished: &Finished) -> Ending {
    let message = error["message"].as_str().unwrap_or_default();
    let is_exit_code = |status: &u64| finished.exit == Exit::Code((status % 256) as i32);
    let status = match error["type"].as_str() {
        // Google refuses a bad key with HTTP 400.
        _ if message.contains("API key not valid") || message.contains("API key expired") => {
            return Ending::Unusable(format!("Gemini CLI's key was refused; {}", GEMINI.login));
        }
        Some("TerminalQuotaError") => Some(429),
        Some("ModelNotFoundError") => Some(404),
        _ => STATUSES.into_iter().find(is_exit_code),
    };
    if status.is_some() || NO_CONNECTION.iter().any(|sign| message.contains(sign)) {
        return GEMINI.request_failed(status, message, reset(message));
    }
    let reason = one_line(message, 500);
    Ending::exited(&format!("Gemini CLI reported an error ({reason}), and"), finished)
}

fn reset(message: &str) -> Option<SystemTime> {
    let leads = ["reset after ", "retry after ", "retry in "];
    let (_, rest) = leads.iter().find_map(|lead| message.split_once(lead))?;
    let wait = rest.split_whitespace().next()?.trim_end_matches(|c: char| !c.is_alphabetic());
    SystemTime::now().checked_add(humantime::parse_duration(wait).ok()?)
}

/// Thinking is billed as output, and shows only in the total. Gemini CLI knows no prices.
fn usage(result: &Value) -> Option<Usage> {
    let tokens = |key: &str| result["stats"][key].as_u64();
    let input_tokens = tokens("input_tokens")?;
    let rest = tokens("total_tokens").unwrap_or_default().saturating_sub(input_tokens);
    Some(Usage { input_tokens, output_tokens: tokens("output_tokens")?.max(rest), cost_usd: None })
}
