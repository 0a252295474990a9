//! A transcript as a conversation. The vendors' programs print an event a line, each in its own way.

use serde_json::Value;

use self::TranscriptEntry::{Call, Command, Edit, Output, Printed, Words};
use super::acp;

const OLD_TEXT: [&str; 3] = ["old_string", "oldString", "oldText"];
const NEW_TEXT: [&str; 4] = ["new_string", "newString", "newText", "content"];

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum TranscriptEntry {
    /// What the agent said or thought.
    Words(String),
    Command(String),
    /// `old` and `new` are the part that changed, as far as the program tells it.
    Edit {
        file: String,
        old: String,
        new: String,
    },
    /// The use of any other tool.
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
                (Some(Command(begun)), Command(it))
                    if *begun == it && event["type"] == "item.completed" => {}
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
            event["message"]["content"].as_array()?.iter().flat_map(block).collect()
        }
        "system" | "rate_limit_event" | "result" => Vec::new(),
        // Codex
        "item.started" if item["type"] == "command_execution" => {
            vec![Command(text(&item["command"]))]
        }
        "item.completed" => match item["type"].as_str()? {
            "agent_message" | "reasoning" => vec![Words(text(&item["text"]))],
            "command_execution" => tool_use("Run", item, &item["aggregated_output"]),
            "file_change" => {
                item["changes"].as_array()?.iter().map(|it| edit(&text(&it["path"]), it)).collect()
            }
            "mcp_tool_call" => {
                tool_use(&text(&item["tool"]), &item["arguments"], &item["result"]["content"])
            }
            "error" => vec![Output(text(&item["message"]))],
            "web_search" => tool_use("Search", &item["query"], &Value::Null),
            "todo_list" => tool_use("Plan", &item["items"], &Value::Null),
            other => tool_use(other, item, &Value::Null),
        },
        "thread.started" | "turn.started" | "turn.completed" | "item.started" | "item.updated" => {
            Vec::new()
        }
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
        // Any of them
        "error" | "turn.failed" | "retry" => {
            vec![Output(text(event.get("message").or(event.get("error")).unwrap_or(event)))]
        }
        _ if event["session_id"].is_string() || event["sessionID"].is_string() => Vec::new(),
        _ => return None,
    })
}

fn block(block: &Value) -> Vec<TranscriptEntry> {
    match block["type"].as_str() {
        Some(kind @ ("text" | "thinking")) => vec![Words(text(&block[kind]))],
        Some("tool_use") => tool_use(&text(&block["name"]), &block["input"], &Value::Null),
        Some("tool_result") => vec![Output(text(&block["content"]))],
        _ => Vec::new(),
    }
}

fn tool_use(tool: &str, input: &Value, output: &Value) -> Vec<TranscriptEntry> {
    vec![action(tool, input), Output(text(output))]
}

/// The programs name their tools differently, but give them much the same input.
pub(super) fn action(tool: &str, input: &Value) -> TranscriptEntry {
    let file = first_of(input, &["file_path", "filePath"]);
    match (first_of(input, &["command"]), file) {
        (Some(command), _) => Command(command.to_owned()),
        (_, Some(file)) if first_of(input, &NEW_TEXT).is_some() => edit(file, input),
        _ => Call { tool: tool.to_owned(), input: text(input) },
    }
}

pub(super) fn edit(file: &str, input: &Value) -> TranscriptEntry {
    let [old, new] =
        [&OLD_TEXT[..], &NEW_TEXT].map(|keys| first_of(input, keys).unwrap_or_default().into());
    Edit { file: file.to_owned(), old, new }
}

fn first_of<'a>(input: &'a Value, keys: &[&str]) -> Option<&'a str> {
    keys.iter().find_map(|key| input[key].as_str())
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
