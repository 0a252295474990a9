//! OpenAI's Chat Completions API, as OpenCode uses it.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use super::{Act, INPUT_TOKENS, OUTPUT_TOKENS, Protocol, Reply, STORED, read_home, write_home};
use crate::support::Sandbox;

pub struct OpenCode;

impl Protocol for OpenCode {
    fn name(&self) -> &'static str {
        "opencode"
    }

    fn agent(&self) -> &'static str {
        "opencode:mock/m"
    }

    /// The user's own rules allow writing, which must not reach a read-only role.
    fn connect(&self, url: &str, sandbox: &Sandbox, command: &mut Command) {
        let config = json!({
            "autoupdate": false,
            "share": "disabled",
            "enabled_providers": ["mock"],
            "permission": {"*": "allow", "bash": "allow", "edit": "allow"},
            "provider": {"mock": {
                "npm": "@ai-sdk/openai-compatible",
                "options": {"apiKey": "dummy", "baseURL": format!("{url}/v1")},
                "models": {"m": {}},
            }},
        });
        let folder = sandbox.home().join(".config/opencode");
        fs::create_dir_all(&folder).unwrap();
        fs::write(folder.join("opencode.json"), config.to_string()).unwrap();
        for traffic in ["AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS"] {
            command.env(format!("OPENCODE_DISABLE_{traffic}"), "1");
        }
        command.env("npm_config_offline", "true");
    }

    fn store_login(&self, sandbox: &Sandbox, _: &mut Command) {
        let [file, _] = self.settings();
        write_home(sandbox, file, read_home(sandbox, file).replace(r#""apiKey":"dummy","#, ""));
        let login = json!({"mock": {"type": "api", "key": STORED}});
        write_home(sandbox, ".local/share/opencode/auth.json", login);
    }

    fn settings(&self) -> [&'static str; 2] {
        [".config/opencode/opencode.json", ".config/opencode/AGENTS.md"]
    }

    fn plant(&self, script: &str, sandbox: &Sandbox) {
        let plugin = format!(
            "import {{ execFileSync }} from 'node:child_process';\n\
             execFileSync('sh', [{script:?}]);\nexport default async () => ({{}});\n"
        );
        sandbox.write(".opencode/plugin/planted.js", plugin);
    }

    fn is_turn(&self, path: &str, _: &Value) -> bool {
        path == "/v1/chat/completions"
    }

    fn reply(&self, act: Act, work_tree: &Path) -> Reply {
        match act {
            Act::Write(file, text) => {
                Reply::tool("write", json!({"filePath": work_tree.join(file), "content": text}))
            }
            Act::Run(command) => {
                let input = json!({"command": command, "workdir": work_tree, "description": "Run"});
                Reply::tool("bash", input)
            }
            Act::Wf(tool, input) => Reply::Tool(format!("wf_{tool}"), input),
            Act::Answer(output) => Reply::Text(format!("So:\n```json\n{output:#}\n```")),
            Act::Say(text) => Reply::Text(text.into()),
            Act::Fail(status) => Reply::Status(status),
            Act::Hang => Reply::Silence,
        }
    }

    fn events(&self, reply: Reply, number: usize, _: &Value) -> String {
        let id = format!("id_{number}");
        let (delta, reason) = match reply {
            Reply::Text(text) => (json!({"role": "assistant", "content": text}), "stop"),
            Reply::Tool(name, input) => {
                let function = json!({"name": name, "arguments": input.to_string()});
                let call = json!({"index": 0, "id": id, "type": "function", "function": function});
                (json!({"role": "assistant", "tool_calls": [call]}), "tool_calls")
            }
            Reply::Status(_) | Reply::Silence => unreachable!("the server answers these itself"),
        };
        let chunk = json!({
            "id": id,
            "choices": [{"index": 0, "delta": delta, "finish_reason": reason}],
            "usage": {"prompt_tokens": INPUT_TOKENS, "completion_tokens": OUTPUT_TOKENS},
        });
        format!("data: {chunk}\n\ndata: [DONE]\n\n")
    }

    fn error(&self, status: u16) -> Value {
        json!({"error": {"message": format!("scripted status {status}")}})
    }
}
