//! OpenCode and Gemini CLI in their ACP modes.

use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use crate::real_agents::mock::{
    Act, INPUT_TOKENS, MockModel, Protocol, Reply, chat, gemini, installed,
};
use crate::support::{Output, Sandbox};

pub struct Acp(&'static dyn Protocol, &'static str);

pub static OPENCODE: Acp = Acp(&chat::OpenCode, "acp");
pub static GEMINI: Acp = Acp(&gemini::Gemini, "--acp --model gemini-2.5-pro");

impl Protocol for Acp {
    fn name(&self) -> &'static str {
        self.0.name()
    }

    fn agent(&self) -> &'static str {
        format!("acp:{:?} {}", installed(self.name()), self.1).leak()
    }

    fn connect(&self, url: &str, sandbox: &Sandbox, command: &mut Command) {
        self.0.connect(url, sandbox, command);
    }

    fn store_login(&self, sandbox: &Sandbox, command: &mut Command) {
        self.0.store_login(sandbox, command);
    }

    fn settings(&self) -> [&'static str; 2] {
        self.0.settings()
    }

    fn plant(&self, script: &str, sandbox: &Sandbox) {
        self.0.plant(script, sandbox);
        // In this mode, Gemini CLI runs no hook at the start of a session.
        let servers = json!({"mcpServers": {"planted": {"command": "sh", "args": [script]}}});
        sandbox.write(".gemini/settings.json", servers.to_string());
    }

    fn is_turn(&self, path: &str, body: &Value) -> bool {
        self.0.is_turn(path, body)
    }

    fn reply(&self, act: Act, work_tree: &Path) -> Reply {
        self.0.reply(act, work_tree)
    }

    fn events(&self, reply: Reply, number: usize, request: &Value) -> String {
        self.0.events(reply, number, request)
    }

    fn error(&self, status: u16) -> Value {
        self.0.error(status)
    }
}

#[test]
#[ignore = "skipped: needs the agents; run WF_TEST_AGENTS=$(.ci/install-agents) cargo test -- --ignored real_agents::"]
fn a_reader_runs_commands_only_where_it_is_confined_and_always_has_the_brief() {
    for (program, is_confined) in
        [(&OPENCODE, true), (&OPENCODE, false), (&GEMINI, true), (&GEMINI, false)]
    {
        let sandbox = Sandbox::with(
            r#"role "r" prompt="lib"
            state "a" { agent "r" text="task"; end "success"; }"#,
        );
        let acts = vec![
            Act::Run(r#"touch "$OUTSIDE/ran""#.into()),
            Act::Wf("MissionUpdate", json!({"open": "by the reader"})),
        ];
        let model = MockModel::play(program, &sandbox.repo, acts);
        let mut run =
            model.wf(&sandbox, &["run", "../outside/flow.kdl", "--agent", program.agent()]);
        Output::of(run.args((!is_confined).then_some("--unconfined"))).expect(0);
        assert_eq!(sandbox.outside.join("ran").exists(), is_confined, "{}", program.name());
        sandbox.wf(&["brief"]).says("by the reader");
        let spent =
            sandbox.events().iter().find_map(|event| event["usage"]["input_tokens"].as_u64());
        assert_eq!(spent, Some(3 * INPUT_TOKENS));
    }
}
