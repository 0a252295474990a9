//! Reads OpenCode's JSON events, and those that `retries.js` adds.

use std::ops::ControlFlow;
use std::time::{Duration, SystemTime};

use serde_json::Value;

use super::OPENCODE;
use crate::host::agents::actions::Actions;
use crate::host::agents::{AgentError, Answer, Ending, OUTPUT_LIMIT, prompted_json};
use crate::host::process::{Exit, Finished};
use crate::shared::Usage;
use crate::shared::text::one_line;

const SUBJECTS: [&str; 7] =
    ["command", "filePath", "pattern", "url", "query", "description", "path"];

#[derive(Default)]
pub(in crate::host::agents) struct Stream {
    session: Option<String>,
    /// What the model said in its latest step, and why that step ended.
    text: String,
    reason: Option<String>,
    error: Option<Value>,
    /// A full context, and the steps begun since. The first sums up, and the next goes on working.
    overflow: Option<(Value, usize)>,
    /// Why `wf` ended the call.
    stopped: Option<Ending>,
    usage: Option<Usage>,
}

impl Stream {
    /// Breaks when waiting any longer is pointless.
    pub(in crate::host::agents) fn read(
        &mut self,
        line: &[u8],
        actions: &Actions<'_>,
    ) -> ControlFlow<()> {
        let event: Value = serde_json::from_slice(line).unwrap_or_default();
        let part = &event["part"];
        self.session = self.session.take().or_else(|| event["sessionID"].as_str().map(Into::into));
        match event["type"].as_str() {
            Some("step_start") => {
                (self.text, self.reason) = (String::new(), None);
                self.overflow.iter_mut().for_each(|(_, steps)| *steps += 1);
            }
            Some("text") => {
                self.text.push_str(if self.text.is_empty() { "" } else { "\n" });
                self.text.push_str(part["text"].as_str().unwrap_or_default());
            }
            Some("tool_use") => {
                let tool = part["tool"].as_str().unwrap_or_default();
                actions.tool_call(tool, &part["state"]["input"], &SUBJECTS);
            }
            Some("step_finish") => {
                self.reason = part["reason"].as_str().map(Into::into);
                self.usage = self.usage.into_iter().chain(usage(part)).reduce(Usage::plus);
            }
            Some("retry") => self.retrying(&event),
            Some("error") if event["error"]["name"] == "ContextOverflowError" => {
                self.overflow = Some((event["error"].clone(), 0));
            }
            Some("error") => _ = self.error.get_or_insert_with(|| event["error"].clone()),
            _ => {}
        }
        if line.len().max(self.text.len()) >= OUTPUT_LIMIT {
            self.stopped = Some(Ending::too_large("a message from OpenCode"));
        }
        if self.stopped.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    /// The waiting is left to `wf`, which shows it and counts it.
    fn retrying(&mut self, event: &Value) {
        let message = event["message"].as_str().unwrap_or_default();
        let next = event["next"].as_u64().map(Duration::from_millis);
        let next = next.and_then(|next| SystemTime::UNIX_EPOCH.checked_add(next));
        // Without the header, the time is OpenCode's own guess.
        let reset = next.filter(|_| event["retryAfter"].is_string());
        self.stopped = Some(request_failed(&event["statusCode"], message, &event["body"], reset));
    }

    pub(in crate::host::agents) fn answer(self, finished: &Finished, wants_json: bool) -> Answer {
        let early = self.stopped.or_else(|| Ending::from_timeout(finished.exit));
        let unmended = self.overflow.as_ref().filter(|(_, steps)| *steps < 2);
        let error = self.error.as_ref().or(unmended.map(|(error, _)| error));
        // Any error makes it exit 1, also one that it got over.
        let good_exits = [Exit::Code(0), Exit::Code(self.overflow.is_some().into())];
        let ending = match (early, error, self.reason.as_deref()) {
            (Some(ending), ..) => ending,
            (_, Some(error), _) => failure(error, finished),
            (.., Some(reason @ ("tool-calls" | "length" | "content-filter" | "error"))) => {
                Ending::exited(&format!("OpenCode stopped early ({reason}), and"), finished)
            }
            (.., Some(_)) if good_exits.contains(&finished.exit) => {
                prompted_json::answered(self.text, wants_json)
            }
            _ => Ending::exited("OpenCode gave no answer, and", finished),
        };
        let resumable = self.session.is_some();
        Answer { ending, resumable, session: self.session, usage: self.usage }
    }
}

/// Only the `body` tells OpenAI's want of credit from a limit on the rate.
fn request_failed(
    status: &Value,
    message: &str,
    body: &Value,
    reset: Option<SystemTime>,
) -> Ending {
    let fault = OPENCODE.account_fault(body.as_str().unwrap_or_default(), reset.is_some());
    fault.unwrap_or_else(|| OPENCODE.request_failed(status.as_u64(), message, reset))
}

fn failure(error: &Value, finished: &Finished) -> Ending {
    let data = &error["data"];
    let message = data["message"].as_str().unwrap_or_default();
    match error["name"].as_str().unwrap_or_default() {
        "APIError" => request_failed(&data["statusCode"], message, &data["responseBody"], None),
        "ProviderAuthError" => AgentError::LoggedOut(&OPENCODE).into(),
        _ if finished.stderr.text.contains("ModelNotFoundError") => Ending::Unusable(
            "OpenCode does not know the model, or is not logged in to its provider; \
             write it as `opencode:PROVIDER/MODEL`, from the list that `opencode models` prints"
                .to_owned(),
        ),
        "ConfigInvalidError" | "ConfigJsonError" => OPENCODE.unusable(
            "settings are invalid",
            &data.to_string(),
            "correct its opencode.json",
        ),
        _ if let Some(fault) = OPENCODE.account_fault(message, false) => fault,
        name => {
            let reason = one_line(&format!("{name}: {message}"), 500);
            Ending::exited(&format!("OpenCode reported an error ({reason}), and"), finished)
        }
    }
}

/// OpenCode gives a cost of zero for a model whose prices it does not know.
fn usage(step: &Value) -> Option<Usage> {
    let tokens = step.get("tokens")?;
    let sum = |counts: &[&str]| {
        counts.iter().filter_map(|at| tokens.pointer(at)?.as_u64()).fold(0, u64::saturating_add)
    };
    Some(Usage {
        input_tokens: sum(&["/input", "/cache/read", "/cache/write"]),
        output_tokens: sum(&["/output", "/reasoning"]),
        cost_usd: step["cost"].as_f64().filter(|cost| *cost > 0.0),
    })
}
