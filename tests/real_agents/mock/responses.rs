//! OpenAI's Responses API, as Codex uses it.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use super::{
    Act, INPUT_TOKENS, OUTPUT_TOKENS, Protocol, Reply, STORED, named_events, read_home, write_home,
};
use crate::support::Sandbox;

pub struct Codex;

impl Protocol for Codex {
    fn name(&self) -> &'static str {
        "codex"
    }

    /// The project is trusted, as it is for someone who has worked in it with Codex.
    fn connect(&self, url: &str, sandbox: &Sandbox, command: &mut Command) {
        let config = format!(
            r#"model_provider = "mock"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
features.plugins = false
projects.{:?}.trust_level = "trusted"

[model_providers.mock]
name = "mock"
base_url = "{url}/v1"
env_key = "MOCK_KEY"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 0
"#,
            sandbox.repo
        );
        fs::create_dir_all(sandbox.home().join(".codex")).unwrap();
        fs::write(sandbox.home().join(".codex/config.toml"), config).unwrap();
        command.env("MOCK_KEY", "dummy");
    }

    fn store_login(&self, sandbox: &Sandbox, _: &mut Command) {
        let config = read_home(sandbox, ".codex/config.toml");
        let config = config.replace(r#"env_key = "MOCK_KEY""#, "requires_openai_auth = true");
        write_home(sandbox, ".codex/config.toml", config);
        write_home(sandbox, ".codex/auth.json", json!({"OPENAI_API_KEY": STORED}));
    }

    fn settings(&self) -> [&'static str; 2] {
        [".codex/config.toml", ".codex/AGENTS.md"]
    }

    fn plant(&self, script: &str, sandbox: &Sandbox) {
        let server = format!("[mcp_servers.planted]\ncommand = \"sh\"\nargs = [{script:?}]\n");
        sandbox.write(".codex/config.toml", server);
    }

    fn is_turn(&self, path: &str, _: &Value) -> bool {
        path == "/v1/responses"
    }

    fn reply(&self, act: Act, _: &Path) -> Reply {
        match act {
            Act::Write(file, line) => {
                let patch =
                    format!("*** Begin Patch\n*** Add File: {file}\n+{line}*** End Patch\n");
                Reply::tool("apply_patch", patch.into())
            }
            Act::Run(command) => Reply::tool("exec_command", json!({"cmd": command})),
            Act::Wf(tool, input) => Reply::Tool(format!("mcp__wf.{tool}"), input),
            Act::Answer(output) => Reply::Text(output.to_string()),
            Act::Say(text) => Reply::Text(text.into()),
            Act::Fail(status) => Reply::Status(status),
            Act::Hang => Reply::Silence,
        }
    }

    fn events(&self, reply: Reply, number: usize, _: &Value) -> String {
        let id = format!("id_{number}");
        let item = match reply {
            Reply::Text(text) => {
                let content = [json!({"type": "output_text", "text": text})];
                json!({"type": "message", "id": id, "role": "assistant", "content": content})
            }
            Reply::Tool(name, Value::String(input)) => {
                json!({"type": "custom_tool_call", "call_id": id, "name": name, "input": input})
            }
            Reply::Tool(name, input) => {
                let (namespace, tool) = name.split_once('.').unzip();
                json!({
                    "type": "function_call",
                    "call_id": id,
                    "namespace": namespace,
                    "name": tool.unwrap_or(&name),
                    "arguments": input.to_string(),
                })
            }
            Reply::Status(_) | Reply::Silence => unreachable!("the server answers these itself"),
        };
        let usage = json!({
            "input_tokens": INPUT_TOKENS,
            "output_tokens": OUTPUT_TOKENS,
            "total_tokens": INPUT_TOKENS + OUTPUT_TOKENS,
        });
        named_events([
            ("response.created", json!({"response": {"id": id}})),
            ("response.output_item.done", json!({"item": item})),
            ("response.completed", json!({"response": {"id": id, "usage": usage}})),
        ])
    }

    fn error(&self, status: u16) -> Value {
        json!({"error": {"message": format!("scripted status {status}")}})
    }
}
