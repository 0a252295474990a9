//! A transcript as a conversation. The vendors' programs print an event a line, each in its own way.

use serde_json::Value;

use self::TranscriptEntry::{Call, Output, Printed, Words};
use super::acp;

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum TranscriptEntry {
    /// What the agent said or thought.
    Words(String),
    Call {
        tool: String,
        input: String,
    },
    /// What a tool gave back, or an error.
    Output(String),
    /// A line that is no event, as it was printed.
    Printed(String),
}

/// Events that only keep the program's books are left out.
pub(crate) fn parse_transcript(transcript: &str) -> Vec<TranscriptEntry> {
    let mut all: Vec<TranscriptEntry> = Vec::new();
    let mut acp = acp::transcript::Reader::default();
    for line in transcript.lines() {
        let event: Value = serde_json::from_str(line).unwrap_or_default();
        if event["jsonrpc"] == "2.0" {
            acp.read(&event, &mut all);
            continue;
        }
        let found = read(&event).unwrap_or_else(|| vec![Printed(line.to_owned())]);
        for entry in found {
            match (all.last_mut(), entry) {
                (Some(Printed(so_far)), Printed(more)) => so_far.extend(["\n", &more]),
                (Some(Words(so_far)), Words(more)) if event["delta"] == true => *so_far += &more,
                (_, Words(text) | Output(text)) if text.is_empty() => {}
                (_, entry) => all.push(entry),
            }
        }
    }
    all
}

fn read(event: &Value) -> Option<Vec<TranscriptEntry>> {
    let (item, part) = (&event["item"], &event["part"]);
    Some(match event["type"].as_str()? {
        // Claude Code
        "assistant" | "user" => {
            event["message"]["content"].as_array()?.iter().filter_map(block).collect()
        }
        "system" | "rate_limit_event" | "result" => Vec::new(),
        // Codex
        "item.completed" => match item["type"].as_str()? {
            "agent_message" | "reasoning" => vec![Words(text(&item["text"]))],
            "command_execution" => tool_use("Run", &item["command"], &item["aggregated_output"]),
            "file_change" => tool_use("Edit", &item["changes"], &Value::Null),
            "mcp_tool_call" => {
                tool_use(&text(&item["tool"]), &item["arguments"], &item["result"]["content"])
            }
            "error" => vec![Output(text(&item["message"]))],
            _ => return None,
        },
        "thread.started" | "turn.started" | "turn.completed" | "item.started" => Vec::new(),
        // OpenCode
        "text" | "reasoning" => vec![Words(part["text"].as_str()?.to_owned())],
        "tool_use" if part.is_object() => {
            let state = &part["state"];
            let output = state.get("output").unwrap_or(&state["error"]);
            tool_use(&text(&part["tool"]), &state["input"], output)
        }
        "step_start" | "step_finish" => Vec::new(),
        // Gemini CLI
        "message" if event["role"] == "assistant" => vec![Words(text(&event["content"]))],
        "tool_use" => tool_use(event["tool_name"].as_str()?, &event["parameters"], &Value::Null),
        "tool_result" => vec![Output(text(event.get("output").unwrap_or(&event["error"])))],
        "init" | "message" => Vec::new(),
        _ => return None,
    })
}

fn block(block: &Value) -> Option<TranscriptEntry> {
    Some(match block["type"].as_str()? {
        kind @ ("text" | "thinking") => Words(text(&block[kind])),
        "tool_use" => Call { tool: text(&block["name"]), input: text(&block["input"]) },
        "tool_result" => Output(text(&block["content"])),
        _ => return None,
    })
}

fn tool_use(tool: &str, input: &Value, output: &Value) -> Vec<TranscriptEntry> {
    vec![Call { tool: tool.to_owned(), input: text(input) }, Output(text(output))]
}

/// Without JSON's quotes and escapes, which would make a file's contents unreadable.
pub(super) fn text(value: &Value) -> String {
    let lines: Vec<String> = match value {
        Value::Null => Vec::new(),
        Value::String(words) => vec![words.clone()],
        Value::Array(items) => items.iter().map(text).collect(),
        Value::Object(_) if value["type"] == "text" => vec![text(&value["text"])],
        Value::Object(fields) => {
            fields.iter().map(|(name, value)| format!("{name}: {}", text(value))).collect()
        }
        other => vec![other.to_string()],
    };
    lines.join("\n")
}
