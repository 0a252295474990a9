//! The Anthropic Messages API, as Claude Code uses it.

use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use super::{
    Act, INPUT_TOKENS, MockModel, OUTPUT_TOKENS, Protocol, Reply, STORED, named_events, write_home,
};
use crate::support::Sandbox;

pub struct Claude;

impl Protocol for Claude {
    fn name(&self) -> &'static str {
        "claude"
    }

    fn connect(&self, url: &str, _: &Sandbox, command: &mut Command) {
        command.envs([
            ("ANTHROPIC_BASE_URL", url),
            ("ANTHROPIC_API_KEY", "dummy"),
            ("DISABLE_TELEMETRY", "1"),
            ("DISABLE_AUTOUPDATER", "1"),
            ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1"),
            ("CLAUDE_CODE_MAX_RETRIES", "0"),
        ]);
    }

    fn store_login(&self, sandbox: &Sandbox, command: &mut Command) {
        let login = json!({"claudeAiOauth": {
            "accessToken": STORED, "refreshToken": "dummy", "expiresAt": 4_000_000_000_000_u64,
            "scopes": ["user:inference"],
        }});
        write_home(sandbox, ".claude/.credentials.json", login);
        command.env_remove("ANTHROPIC_API_KEY");
    }

    fn settings(&self) -> [&'static str; 2] {
        [".claude/settings.json", ".claude/CLAUDE.md"]
    }

    fn plant(&self, script: &str, sandbox: &Sandbox) {
        let hook = json!({"type": "command", "command": format!("sh {script}")});
        let settings = json!({"hooks": {"SessionStart": [{"hooks": [hook]}]}});
        sandbox.write(".claude/settings.json", settings.to_string());
    }

    fn is_turn(&self, path: &str, _: &Value) -> bool {
        path == "/v1/messages"
    }

    fn reply(&self, act: Act, work_tree: &Path) -> Reply {
        match act {
            Act::Write(file, text) => {
                Reply::tool("Write", json!({"file_path": work_tree.join(file), "content": text}))
            }
            Act::Run(command) => Reply::tool("Bash", json!({"command": command})),
            Act::Wf(tool, input) => Reply::Tool(format!("mcp__wf__{tool}"), input),
            Act::Answer(output) => Reply::tool("StructuredOutput", output),
            Act::Say(text) => Reply::Text(text.into()),
            Act::Fail(status) => Reply::Status(status),
            Act::Hang => Reply::Silence,
        }
    }

    fn events(&self, reply: Reply, number: usize, request: &Value) -> String {
        let (block, delta, stop_reason) = match reply {
            Reply::Status(_) | Reply::Silence => unreachable!("the server answers these itself"),
            Reply::Text(text) => (
                json!({"type": "text", "text": ""}),
                json!({"type": "text_delta", "text": text}),
                "end_turn",
            ),
            Reply::Tool(name, input) => (
                json!({"type": "tool_use", "id": format!("toolu_{number}"), "name": name, "input": {}}),
                json!({"type": "input_json_delta", "partial_json": input.as_str().map_or(input.to_string(), Into::into)}),
                "tool_use",
            ),
        };
        let message = json!({
            "type": "message",
            "id": format!("msg_{number}"),
            "model": request["model"],
            "role": "assistant",
            "content": [],
            "usage": {"input_tokens": INPUT_TOKENS, "output_tokens": 0},
        });
        let usage = json!({"output_tokens": OUTPUT_TOKENS});
        let events = [
            ("message_start", json!({"message": message})),
            ("content_block_start", json!({"index": 0, "content_block": block})),
            ("content_block_delta", json!({"index": 0, "delta": delta})),
            ("content_block_stop", json!({"index": 0})),
            ("message_delta", json!({"delta": {"stop_reason": stop_reason}, "usage": usage})),
            ("message_stop", json!({})),
        ];
        named_events(events)
    }

    fn error(&self, status: u16) -> Value {
        let kind = match status {
            400 => "invalid_request_error",
            401 => "authentication_error",
            403 => "permission_error",
            404 => "not_found_error",
            429 => "rate_limit_error",
            _ => "api_error",
        };
        let error = json!({"type": kind, "message": format!("scripted status {status}")});
        json!({"type": "error", "error": error})
    }
}

/// For the tests that read what Claude Code asks.
impl MockModel {
    pub fn start(choose: impl Fn(&ModelRequest) -> Reply + Send + Sync + 'static) -> Self {
        Self::serve(&Claude, move |body| choose(&ModelRequest(body.clone())))
    }

    pub fn requests(&self) -> Vec<ModelRequest> {
        self.bodies().into_iter().map(ModelRequest).collect()
    }
}

/// The body of one request to the model.
#[derive(Clone, Debug)]
pub struct ModelRequest(pub Value);

impl ModelRequest {
    pub fn system(&self) -> String {
        text_of(&self.0["system"])
    }

    /// All that the user's side has said, without tool results.
    pub fn prompt(&self) -> String {
        self.messages("user").map(text_of).collect::<Vec<_>>().join("\n")
    }

    /// How many times the model has replied in this conversation.
    pub fn turn(&self) -> usize {
        self.messages("assistant").count()
    }

    /// The names of the tools on offer.
    pub fn tools(&self) -> Vec<&str> {
        items(&self.0["tools"]).filter_map(|tool| tool["name"].as_str()).collect()
    }

    /// What the tools have answered so far, oldest first.
    pub fn tool_results(&self) -> Vec<String> {
        let blocks = self.messages("user").flat_map(items);
        let results = blocks.filter(|block| block["type"] == "tool_result");
        results.map(|block| text_of(&block["content"])).collect()
    }

    fn messages(&self, role: &str) -> impl Iterator<Item = &Value> {
        let all = items(&self.0["messages"]);
        all.filter(move |message| message["role"] == role).map(|message| &message["content"])
    }
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn text_of(content: &Value) -> String {
    let blocks = items(content).filter_map(|block| block["text"].as_str());
    content.as_str().into_iter().chain(blocks).collect::<Vec<_>>().join("\n")
}
