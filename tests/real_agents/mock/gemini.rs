//! Google's `streamGenerateContent`, as Gemini CLI uses it.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use super::{Act, INPUT_TOKENS, OUTPUT_TOKENS, Protocol, Reply, STORED, write_home};
use crate::support::Sandbox;

pub struct Gemini;

impl Protocol for Gemini {
    fn name(&self) -> &'static str {
        "gemini"
    }

    fn agent(&self) -> &'static str {
        "gemini:gemini-2.5-pro"
    }

    /// The user's own settings allow writing, which must not reach a read-only role.
    fn connect(&self, url: &str, sandbox: &Sandbox, command: &mut Command) {
        let settings = json!({
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "telemetry": {"enabled": false},
            "privacy": {"usageStatisticsEnabled": false},
            "general": {"enableAutoUpdate": false, "maxAttempts": 1},
            "tools": {"allowed": ["write_file", "run_shell_command"]},
        });
        let folder = sandbox.home().join(".gemini");
        fs::create_dir_all(&folder).unwrap();
        fs::write(folder.join("settings.json"), settings.to_string()).unwrap();
        fs::write(folder.join(".env"), "GEMINI_API_KEY=dummy\n").unwrap();
        command.env("GOOGLE_GEMINI_BASE_URL", url);
    }

    fn store_login(&self, sandbox: &Sandbox, _: &mut Command) {
        // A Google login is checked with Google at each start, so a stored key stands in for it.
        write_home(sandbox, ".gemini/.env", format!("GEMINI_API_KEY={STORED}\n"));
    }

    fn settings(&self) -> [&'static str; 2] {
        [".gemini/settings.json", ".gemini/GEMINI.md"]
    }

    fn plant(&self, script: &str, sandbox: &Sandbox) {
        let hook = json!({"type": "command", "command": format!("sh {script}")});
        let settings = json!({"hooks": {"SessionStart": [{"hooks": [hook]}]}});
        sandbox.write(".gemini/settings.json", settings.to_string());
    }

    fn is_turn(&self, path: &str, _: &Value) -> bool {
        path.ends_with(":streamGenerateContent")
    }

    fn reply(&self, act: Act, work_tree: &Path) -> Reply {
        match act {
            Act::Write(file, text) => {
                let input = json!({"file_path": work_tree.join(file), "content": text});
                Reply::tool("write_file", input)
            }
            Act::Run(command) => {
                Reply::tool("run_shell_command", json!({"command": command, "dir_path": work_tree}))
            }
            Act::Wf(tool, input) => Reply::Tool(format!("mcp_wf_{tool}"), input),
            Act::Answer(output) => Reply::Text(format!("So:\n```json\n{output:#}\n```")),
            Act::Say(text) => Reply::Text(text.into()),
            Act::Fail(status) => Reply::Status(status),
            Act::Hang => Reply::Silence,
        }
    }

    fn events(&self, reply: Reply, _: usize, _: &Value) -> String {
        let part = match reply {
            Reply::Text(text) => json!({"text": text}),
            Reply::Tool(name, input) => json!({"functionCall": {"name": name, "args": input}}),
            Reply::Status(_) | Reply::Silence => unreachable!("the server answers these itself"),
        };
        let chunk = json!({
            "candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}],
            "usageMetadata": {
                "promptTokenCount": INPUT_TOKENS,
                "candidatesTokenCount": OUTPUT_TOKENS,
                "totalTokenCount": INPUT_TOKENS + OUTPUT_TOKENS,
            },
        });
        format!("data: {chunk}\n\n")
    }

    fn error(&self, status: u16) -> Value {
        json!({"error": {"code": status, "message": format!("scripted status {status}")}})
    }
}
