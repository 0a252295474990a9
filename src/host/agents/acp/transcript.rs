//! The protocol's messages as a conversation.

use std::collections::HashMap;

use serde_json::Value;

use crate::host::agents::transcript::TranscriptEntry::{
    self, Call, Command, Output, Printed, Words,
};
use crate::host::agents::transcript::{action, edit, text};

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
            let title = text(&update["title"]);
            all.push(if update["kind"] == "execute" {
                Command(title)
            } else {
                Call { tool: title, input: String::new() }
            });
            all.len() - 1
        });
        let content = update["content"].as_array().into_iter().flatten();
        let (diffs, rest): (Vec<_>, Vec<_>) = content.partition(|part| part["type"] == "diff");
        let (input, mut edits) =
            (&update["rawInput"], diffs.iter().map(|it| edit(&text(&it["path"]), it)));
        if let Some(entry) = all.get_mut(place) {
            match (edits.next(), &*entry) {
                (Some(edit), _) => *entry = edit,
                (_, Call { tool, .. }) if !text(input).is_empty() => *entry = action(tool, input),
                (_, Command(_)) if let Some(command) = input["command"].as_str() => {
                    *entry = Command(command.to_owned())
                }
                _ => {}
            }
        }
        if update["status"] == "completed" || update["status"] == "failed" {
            all.extend(edits);
            let output = Vec::from_iter(rest.iter().map(|part| text(&part["content"])));
            all.extend((!output.is_empty()).then(|| Output(output.join("\n"))));
        }
    }
}
