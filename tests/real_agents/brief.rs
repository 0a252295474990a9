//! Claude Code reaches `wf mcp` with no set-up.

use serde_json::json;

use crate::real_agents::mock::anthropic::ModelRequest;
use crate::real_agents::mock::{MockModel, Reply};
use crate::support::{Output, Sandbox, wait_until};

const WORKFLOW: &str = r#"workflow "w" format=1 start="a"
type "verdict" is="{ok: bool}"
role "writer" prompt="role.md" { writes "notes/**"; }
role "reader" prompt="role.md"
state "a" {
    agent "writer" text="step-write" session="talk"
    agent "reader" text="step-read" output="verdict"
    each "n" in="[1]" { agent "reader" text="step-item"; }
    agent "writer" text="step-again" continues="talk"
    end "success"
}
"#;

fn step(request: &ModelRequest) -> &'static str {
    let steps = ["step-again", "step-write", "step-read", "step-item"];
    steps.into_iter().find(|step| request.prompt().contains(step)).unwrap_or_default()
}

#[test]
#[ignore = "skipped: needs Claude Code; run WF_TEST_AGENTS=$(.ci/install-agents) cargo test -- --ignored real_agents::"]
fn every_role_updates_the_brief_and_the_next_request_has_it_ahead_of_its_instructions() {
    let model = MockModel::start(|request| {
        let update = |fields| Reply::tool("mcp__wf__MissionUpdate", fields);
        match (step(request), request.turn()) {
            ("step-write", 0) => update(json!({"done": "by the writer"})),
            ("step-write", 1) => Reply::Text("認証を直した".into()),
            ("step-read", 0) => update(json!({"open": "by the reader"})),
            ("step-read", 1) => {
                Reply::tool("mcp__wf__SearchTaskConversation", json!({"query": "認証"}))
            }
            ("step-read", 2) => {
                Reply::tool("mcp__wf__RecordLessons", json!({"lessons": ["Mind it."]}))
            }
            ("step-read", 3) => Reply::tool("StructuredOutput", json!({"ok": true})),
            ("step-item", 0) => update(json!({"open": "by the item"})),
            _ => Reply::Text("Done.".into()),
        }
    });
    let sandbox = Sandbox::new();
    sandbox.write_outside("role.md", "Standing instructions.");
    let file = sandbox.write_outside("w.kdl", WORKFLOW);
    Output::of(&mut model.wf(&sandbox, &["run", &file, "--agent", "claude"])).expect(0);

    let requests = model.requests();
    let last = |name| requests.iter().rfind(|request| step(request) == name).unwrap();
    let heads = |name, brief: &str| {
        let system = last(name).system();
        let (_, rest) = system.split_once(brief).unwrap_or_else(|| panic!("{name}: {system}"));
        assert!(rest.starts_with("\n\n# Your role") && rest.contains("Standing instructions."));
    };
    heads("step-read", "# Mission Brief\n\n## done\n\nby the writer");
    heads("step-item", "## done\n\nby the writer\n\n## open\n\nby the reader");
    heads("step-again", "## done\n\nby the writer\n\n## open\n\nby the reader");
    assert!(last("step-again").turn() > 0 && last("step-again").system().contains("- Mind it."));

    let reader = last("step-read");
    assert!(
        reader.tools().contains(&"mcp__wf__MissionUpdate") && !reader.tools().contains(&"Write")
    );
    assert!(reader.tool_results()[1].contains("transcript:1 (writer in a): 認証を直した"));
    assert!(last("step-item").tool_results()[0].contains("a subtask"));
}

/// Its agent starts only once the test has seen the chat end.
const HANDED_OVER: &str = r##"workflow "w" format=1 start="a" goal="task"
input "task" type="string"
role "reader"
state "a" {
    sh #"while [ ! -e "$OUTSIDE/go" ] && [ -d "$OUTSIDE" ]; do sleep 0.05; done"#
    on "done" "fail" goto="b"
}
state "b" { agent "reader" text="step-read"; end "success"; }
"##;

#[test]
#[ignore = "skipped: needs Claude Code; run WF_TEST_AGENTS=$(.ci/install-agents) cargo test -- --ignored real_agents::"]
fn a_run_that_a_chat_starts_calls_its_own_agent_after_the_chat_has_ended() {
    let model = MockModel::start(|request| match (step(request), request.turn()) {
        ("", 0) => Reply::tool(
            "mcp__wf__StartWorkflow",
            json!({"workflow": "w.kdl", "inputs": {"task": "直して"}, "agent": "claude"}),
        ),
        _ => Reply::Text("Done.".into()),
    });
    let sandbox = Sandbox::new();
    sandbox.write("w.kdl", HANDED_OVER);
    let server = model.wf(&sandbox, &[]);
    let env = || server.get_envs().filter_map(|(name, value)| Some((name, value?)));
    let (_, claude) = env().find(|(name, _)| *name == "WF_CLAUDE").unwrap();
    let servers = json!({"mcpServers": {"wf": {
        "command": env!("CARGO_BIN_EXE_wf"), "args": ["mcp"], "alwaysLoad": true,
    }}});
    let mut chat = sandbox.command(claude);
    chat.envs(env()).args(["-p", "Hand it over.", "--model", "sonnet", "--strict-mcp-config"]);
    chat.args(["--allowedTools", "mcp__wf", "--mcp-config", &servers.to_string()]);
    Output::of(&mut chat).expect(0);

    let status = || sandbox.wf(&["status", "--json"]).expect(0).json();
    assert_eq!(status()["status"], "running");
    sandbox.write_outside("go", "");
    wait_until("the run stops", || status()["status"] != "running");
    assert_eq!(status()["status"], "success", "{}", status());
    let requests = model.requests();
    let reader = requests.iter().find(|request| step(request) == "step-read").unwrap();
    assert!(reader.system().contains("## goal\n\n直して"));
}
