//! `wf mcp` under the official Python client.

use serde_json::{Value, json};

use crate::real_tools::installed;
use crate::support::{Output, Sandbox, wait_until};

/// Starts the server, makes the calls that it is given, and prints the tools and the results.
const CLIENT: &str = r#"
import asyncio, json, os, sys, mcp
async def main(program, calls):
    async with mcp.Client(mcp.StdioServerParameters(command=program, args=["mcp"], env=dict(os.environ))) as client:
        tools = [tool.name for tool in (await client.list_tools()).tools]
        results = [await client.call_tool(*call) for call in json.loads(calls)]
    print(json.dumps({"tools": tools, "results": [[it.is_error, it.content[0].text] for it in results]}))
asyncio.run(main(*sys.argv[1:]))
"#;

const WORKFLOW: &str = r#"workflow "w" format=1 start="a"
role "reader"
state "a" { agent "reader" text="Go." into="said"; end "success"; }
"#;

/// It waits until the chat is over, and is then a client too.
const AGENT: &str = r#"
while [ ! -e "$OUTSIDE/go" ] && [ -d "$OUTSIDE" ]; do sleep 0.05; done
python3 "$OUTSIDE/client.py" "$WF_BIN" '[["MissionUpdate", {"done": "完了"}], ["SearchTaskConversation", {"query": "設計"}]]'
"#;

#[test]
#[ignore = "needs the MCP client for Python; .ci/run installs it"]
fn the_official_client_starts_a_run_from_outside_and_updates_its_brief_from_inside() {
    let sandbox = Sandbox::new();
    sandbox.write("w.kdl", WORKFLOW);
    let client = sandbox.write_outside("client.py", CLIENT);
    let agent = format!("cmd:sh {}", sandbox.write_outside("agent.sh", AGENT));
    let calls = json!([
        ["ListWorkflows", {}],
        ["ValidateWorkflow", {"workflow": "w.kdl"}],
        ["StartWorkflow", {"workflow": "w.kdl", "agent": agent}],
        ["RunStatus", {}],
        ["MissionUpdate", {"goal": "x"}],
    ]);
    let mut python = sandbox.command("python3");
    python.args([&client, env!("CARGO_BIN_EXE_wf"), &calls.to_string()]);
    let chat = Output::of(python.env("PYTHONPATH", installed("python"))).expect(0).json();
    let expected = ["w.kdl", "\"diagnostics\":[]", "running", "running", "inside an agent step"];
    for (index, text) in expected.into_iter().enumerate() {
        let result = &chat["results"][index];
        assert!(
            result[0] == (index == 4) && result[1].as_str().unwrap().contains(text),
            "{result}"
        );
    }

    sandbox.wf(&["comment", "この設計で"]).expect(0);
    sandbox.write_outside("go", "");
    let status = || sandbox.wf(&["status", "--json"]).expect(0).json();
    wait_until("the run stops", || status()["status"] != "running");
    let ended = status();
    assert_eq!([&ended["status"], &ended["brief"]["done"]], ["success", "完了"], "{ended}");
    let step: Value = serde_json::from_str(ended["vars"]["said"].as_str().unwrap()).unwrap();
    assert_eq!(step["tools"], json!(["MissionUpdate", "SearchTaskConversation", "RecordLessons"]));
    assert_eq!(step["results"][1], json!([false, "comment:1 (the person): この設計で"]));
}
