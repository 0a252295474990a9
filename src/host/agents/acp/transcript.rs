//! The protocol's messages as a conversation.

use std::collections::HashMap;

use serde_json::Value;

use crate::host::agents::transcript::TranscriptEntry::{self, Call, Output, Printed, Words};
use crate::host::agents::transcript::text;

#[derive(Default)]
pub(in crate::host::agents) struct Reader {
    /// Where each tool call stands, since its title and input may follow it.
    calls: HashMap<String, usize>,
    /// The kind of the latest piece of text.
    speaking: Value,
}

impl Reader {
    pub fn read(&mut self, message: &Value, all: &mut Vec<TranscriptEntry>) {
        let (params, result) = (&message["params"], message.get("result"));
        let update = params.get("update").unwrap_or(&params["toolCall"]);
        match update["sessionUpdate"].as_str() {
            Some("agent_message_chunk" | "agent_thought_chunk") => self.words(update, all),
            _ if update["toolCallId"].is_string() => self.tool(update, all),
            _ if message["error"].is_object() => all.push(Output(text(&message["error"]))),
            // What came before a session was open is the history of earlier calls.
            _ if result.is_some_and(|result| result.get("stopReason").is_none()) => {
                all.retain(|entry| matches!(entry, Printed(_)));
                self.calls.clear();
            }
            _ => {}
        }
    }

    fn words(&mut self, update: &Value, all: &mut Vec<TranscriptEntry>) {
        let Some(piece) = update["content"]["text"].as_str() else { return };
        match all.last_mut() {
            Some(Words(so_far)) if self.speaking == update["sessionUpdate"] => *so_far += piece,
            _ => all.push(Words(piece.to_owned())),
        }
        self.speaking = update["sessionUpdate"].clone();
    }

    fn tool(&mut self, update: &Value, all: &mut Vec<TranscriptEntry>) {
        let place = *self.calls.entry(text(&update["toolCallId"])).or_insert_with(|| {
            all.push(Call { tool: text(&update["title"]), input: String::new() });
            all.len() - 1
        });
        let shown = |part: &Value| match part["type"].as_str() {
            Some("diff") => format!("{}\n{}", text(&part["path"]), text(&part["newText"])),
            _ => text(&part["content"]),
        };
        let content = Vec::from_iter(update["content"].as_array().into_iter().flatten().map(shown));
        if let Some(Call { input, .. }) = all.get_mut(place) {
            let told = text(&update["rawInput"]);
            if !told.is_empty() {
                *input = told;
            }
        }
        let has_ended = update["status"] == "completed" || update["status"] == "failed";
        if has_ended && !content.is_empty() {
            all.push(Output(content.join("\n")));
        }
    }
}
