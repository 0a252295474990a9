//! Reads what the program prints.

use std::ops::ControlFlow;

use agent_client_protocol::RawJsonRpcMessage;
use agent_client_protocol::v1::schema::{
    self, ContentBlock, ContentChunk, MessageId, SessionId, SessionNotification, SessionUpdate,
    ToolCallUpdate,
};
use serde::Deserialize;
use serde_json::Value;

use super::permissions::Permissions;
use super::program::Program;
use crate::host::agents::actions::Actions;
use crate::host::agents::opencode::stream::Stream;
use crate::host::agents::{Ending, OUTPUT_LIMIT};
use crate::shared::Usage;

/// Banners and the logs of plugins are passed over, but not a program that prints nothing else.
const MOST_STRAY_LINES: usize = 200;

#[derive(Default)]
pub(super) struct Turn {
    pub program: Program,
    /// Set once the session is open, so that a history which is played back is no answer.
    pub session: Option<SessionId>,
    pub continues: bool,
    pub resumable: bool,
    /// What the model has said since it last used a tool.
    pub text: String,
    message: Option<MessageId>,
    pub has_used_tools: bool,
    has_ended: bool,
    stray_lines: usize,
    /// Why `wf` ended the call.
    pub broken: Option<Ending>,
    tokens: Option<schema::Usage>,
    /// The least that the model has read, going by the size of its context.
    context_tokens: u64,
    /// Of the whole session.
    cost_usd: Option<f64>,
    /// What `wf`'s plugins tell from inside OpenCode.
    pub plugins: Stream,
    pub plugins_saw_failure: bool,
    /// OpenCode ends its turn as usual after a reply that was cut short.
    pub was_cut_short: bool,
}

impl Turn {
    pub fn new(program: Program) -> Self {
        Turn { program, ..Turn::default() }
    }

    /// Gives back a request or a response, for the client. Breaks when waiting is pointless.
    pub fn read(
        &mut self,
        line: &[u8],
        permissions: &Permissions<'_>,
        actions: &Actions<'_>,
    ) -> ControlFlow<(), Option<String>> {
        if line.len().max(self.text.len()) >= OUTPUT_LIMIT {
            return self.stop(Ending::too_large("a message from the agent"));
        }
        let event: Value = serde_json::from_slice(line).unwrap_or_default();
        if self.program == Program::OpenCode && event["type"].is_string() {
            self.plugins_saw_failure |= event["type"] == "retry" || event["type"] == "error";
            if let Some(reason) = event["part"]["reason"].as_str() {
                self.was_cut_short = matches!(reason, "length" | "content-filter" | "error");
            }
            return self.plugins.read(line, actions).map_continue(|()| None);
        }
        if RawJsonRpcMessage::deserialize(&event).is_err() {
            self.stray_lines += 1;
            let is_meant = String::from_utf8_lossy(line).contains("\"jsonrpc\"");
            if is_meant || self.stray_lines > MOST_STRAY_LINES {
                return self.malformed();
            }
            return ControlFlow::Continue(None);
        }
        self.stray_lines = 0;
        if event["result"].get("stopReason").is_some() {
            self.has_ended = true;
            self.tokens = schema::Usage::deserialize(&event["result"]["usage"]).ok();
        }
        if event.get("id").is_some() {
            return ControlFlow::Continue(Some(event.to_string()));
        }
        if event["method"] == "session/update" {
            let params = &event["params"];
            match SessionNotification::deserialize(params) {
                Ok(told) if Some(&told.session_id) == self.session.as_ref() => {
                    // Gemini CLI takes back what it has said when it retries a request.
                    if params["update"]["_meta"]["reset"] == true {
                        self.text.clear();
                    }
                    self.update(told.update, permissions, actions);
                }
                // Without one of its pieces, an answer may say something else.
                Err(_) if params["update"]["sessionUpdate"] == "agent_message_chunk" => {
                    return self.malformed();
                }
                _ => {}
            }
        }
        ControlFlow::Continue(None)
    }

    fn update(
        &mut self,
        update: SessionUpdate,
        permissions: &Permissions<'_>,
        actions: &Actions<'_>,
    ) {
        let tool = |call: ToolCallUpdate| {
            call.fields.title.iter().for_each(|title| (actions.show)(title));
            permissions.note(call);
        };
        match update {
            SessionUpdate::UsageUpdate(usage) => {
                // Gemini CLI sends one for each request.
                let before = if self.program == Program::Gemini { self.context_tokens } else { 0 };
                self.context_tokens = self.context_tokens.max(before.saturating_add(usage.used));
                let cost = usage.cost.filter(|cost| cost.currency == "USD" && cost.amount > 0.0);
                self.cost_usd = cost.map(|cost| cost.amount).or(self.cost_usd);
            }
            _ if self.has_ended => {}
            SessionUpdate::AgentMessageChunk(ContentChunk { content, message_id, .. }) => {
                if message_id.is_some() && message_id != self.message {
                    (self.text, self.message) = (String::new(), message_id);
                }
                if let ContentBlock::Text(piece) = content {
                    self.text.push_str(&piece.text);
                }
            }
            SessionUpdate::ToolCall(call) => {
                (self.text, self.has_used_tools) = (String::new(), true);
                tool(call.into());
            }
            SessionUpdate::ToolCallUpdate(call) => tool(call),
            _ => {}
        }
    }

    /// `earlier` is what the conversation had spent before this call.
    pub fn usage(&self, earlier: Option<Usage>) -> Option<Usage> {
        let paid = earlier.filter(|_| self.continues).and_then(|usage| usage.cost_usd);
        // A total that has fallen was counted from zero again.
        let since = |total: f64| total - paid.filter(|paid| *paid <= total).unwrap_or_default();
        let cost_usd = self.cost_usd.map(since);
        let Some(tokens) = &self.tokens else {
            let usage = Usage { input_tokens: self.context_tokens, output_tokens: 0, cost_usd };
            return (self.context_tokens > 0 || cost_usd.is_some()).then_some(usage);
        };
        let output_tokens = tokens.output_tokens.saturating_add(tokens.thought_tokens.unwrap_or(0));
        // Some programs count cached tokens only in the total.
        let input_tokens =
            tokens.input_tokens.max(tokens.total_tokens.saturating_sub(output_tokens));
        Some(Usage { input_tokens, output_tokens, cost_usd })
    }

    fn malformed<T>(&mut self) -> ControlFlow<(), T> {
        let reason = "the agent printed what is not the Agent Client Protocol; see its transcript, \
                      and check that the command starts the program's ACP mode";
        self.stop(Ending::Failed(reason.into()))
    }

    fn stop<T>(&mut self, ending: Ending) -> ControlFlow<(), T> {
        self.broken.get_or_insert(ending);
        ControlFlow::Break(())
    }
}
