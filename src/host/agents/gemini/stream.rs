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
/// Its sandbox, its settings, or the trust in the folder.
const BAD_SETUP: [i32; 3] = [44, 52, 55];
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
            Some("error") if is_final(&event) => self.error_event = Some(event),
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
        let stderr = &finished.stderr.text;
        let ending = match finished.exit {
            _ if self.has_overflowed => Ending::too_large("a message from Gemini CLI"),
            exit if let Some(ending) = Ending::from_timeout(exit) => ending,
            _ if !is_success && let Some((_, why)) = stderr.split_once("IneligibleTierError: ") => {
                GEMINI.login_failed(why.lines().next().unwrap_or_default())
            }
            Exit::Code(code) if BAD_SETUP.contains(&code) => {
                GEMINI.unusable("set-up is wrong", stderr, "correct its settings or flags")
            }
            NO_LOGIN => AgentError::LoggedOut(&GEMINI).into(),
            _ if let Some(error) = error => failure(error, finished),
            // It reports nothing else of either cause.
            Exit::Code(0) if is_success && self.text.trim().is_empty() => Ending::Failed(
                "Gemini CLI stopped with no answer, as it does on a full context or a hook's word"
                    .to_owned(),
            ),
            Exit::Code(0) if is_success => prompted_json::answered(self.text, wants_json),
            _ => Ending::exited("Gemini CLI gave no answer, and", finished),
        };
        let usage = self.result.as_ref().and_then(usage);
        Answer { ending, resumable: self.has_started, session: None, usage }
    }
}

/// A loop is only a warning, though the program stops for it and then reports success.
fn is_final(error: &Value) -> bool {
    let message = error["message"].as_str().unwrap_or_default();
    error["severity"] == "error" || message.starts_with("Loop detected")
}

fn failure(error: &Value, finished: &Finished) -> Ending {
    let message = error["message"].as_str().unwrap_or_default();
    let is_exit_code = |status: &u64| finished.exit == Exit::Code((status % 256) as i32);
    let status = match error["type"].as_str() {
        _ if let Some(fault) = GEMINI.account_fault(message, reset(message).is_some()) => {
            return fault;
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

fn usage(result: &Value) -> Option<Usage> {
    counted(&result["stats"], ["input_tokens", "output_tokens", "total_tokens"])
}

pub(super) fn recorded_reply(record: &Value) -> Option<(String, Usage)> {
    let usage = counted(&record["tokens"], ["input", "output", "total"])?;
    Some((record["id"].as_str()?.to_owned(), usage))
}

/// Thinking is billed as output, and shows only in the total. Gemini CLI knows no prices.
fn counted(counts: &Value, keys: [&str; 3]) -> Option<Usage> {
    let [input, output, total] = keys.map(|key| counts[key].as_u64());
    let rest = total.unwrap_or_default().saturating_sub(input?);
    Some(Usage { input_tokens: input?, output_tokens: output?.max(rest), cost_usd: None })
}
