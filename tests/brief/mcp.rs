//! `wf mcp`, spoken to in plain JSON-RPC.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, ChildStdout, Command, Stdio};

use nix::sys::signal::{Signal, killpg};
use nix::unistd::Pid;
use serde_json::{Value, json};

use crate::brief::{TWO_STEPS, brief, parked, scripted};
use crate::support::assert_has;
use crate::support::harness::{Sandbox, wait_until};

struct Client {
    server: Child,
    output: BufReader<ChildStdout>,
}

impl Client {
    fn of(mut command: Command) -> Self {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).process_group(0);
        let mut server = command.spawn().unwrap();
        let mut client = Self { output: BufReader::new(server.stdout.take().unwrap()), server };
        let who = json!({"name": "test", "version": "1"});
        let hello = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": who});
        assert_eq!(client.ask("initialize", hello)["result"]["serverInfo"]["name"], "wf");
        client.send(json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        client
    }

    fn outside(sandbox: &Sandbox) -> Self {
        Self::of(sandbox.wf_command(&["mcp"]))
    }

    fn send(&mut self, message: Value) {
        writeln!(self.server.stdin.as_ref().unwrap(), "{message}").unwrap();
    }

    /// Anything on standard output but the reply fails the test.
    fn ask(&mut self, method: &str, params: Value) -> Value {
        self.send(json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}));
        let mut line = String::new();
        self.output.read_line(&mut line).unwrap();
        let reply: Value = serde_json::from_str(&line).unwrap();
        assert_eq!(reply["id"], 1);
        reply
    }

    fn tools(&mut self) -> String {
        let reply = self.ask("tools/list", json!({}));
        let tools = reply["result"]["tools"].as_array().unwrap().iter();
        tools.map(|tool| tool["name"].as_str().unwrap()).collect::<Vec<_>>().join(" ")
    }

    fn call(&mut self, name: &str, arguments: Value) -> Result<String, String> {
        let reply = self.ask("tools/call", json!({"name": name, "arguments": arguments}));
        match reply["result"]["content"][0]["text"].as_str().map(str::to_owned) {
            Some(text) if reply["result"]["isError"] == false => Ok(text),
            text => Err(text.unwrap_or_else(|| reply["error"].to_string())),
        }
    }

    fn json(&mut self, name: &str, arguments: Value) -> Value {
        serde_json::from_str(&self.call(name, arguments).unwrap()).unwrap()
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        let _ = killpg(Pid::from_raw(self.server.id() as i32), Signal::SIGKILL);
        let _ = self.server.wait();
    }
}

#[test]
fn a_step_has_its_three_tools_and_no_way_to_start_a_run() {
    let sandbox = scripted(TWO_STEPS, r#"echo "$WF_KEY" > "$OUTSIDE/key"; hold"#);
    let _run = sandbox.held_run();
    let mut command = sandbox.wf_command(&["mcp"]);
    command.env("WF_KEY", sandbox.read_outside("key").trim());
    command.env("WF_STORE", sandbox.repo.join(".git/wf/runs/r"));
    let mut client = Client::of(command);
    assert_eq!(client.tools(), "MissionUpdate SearchTaskConversation RecordLessons");
    assert_has(
        &client.call("StartWorkflow", json!({"workflow": "afk"})).unwrap_err(),
        &["no tool"],
    );

    client.call("MissionUpdate", json!({"done": "one", "open": "two"})).unwrap();
    client.call("MissionUpdate", json!({"open": "", "done": null})).unwrap();
    client.call("RecordLessons", json!({"lessons": ["Mind the gap."]})).unwrap();
    sandbox.wf(&["lessons"]).says("Mind the gap.");
    sandbox.wf(&["comment", "设计"]).expect(0);
    let found = client.call("SearchTaskConversation", json!({"query": "设计"}));
    assert_eq!(found.unwrap(), "comment:1 (the person): 设计");

    for (arguments, reason) in [
        (json!({}), "names no field"),
        (json!({"done": "lost", "focus": ""}), "no field \"focus\""),
        (json!({"done": 1}), "do not fit"),
    ] {
        assert_has(&client.call("MissionUpdate", arguments).unwrap_err(), &[reason]);
    }
    assert_eq!([&brief(&sandbox)["done"], &brief(&sandbox)["open"]], ["one", ""]);
}

#[test]
fn outside_a_run_nothing_changes_a_brief_or_answers_a_question() {
    let sandbox = parked("");
    let mut client = Client::outside(&sandbox);
    let all = "ListWorkflows ValidateWorkflow StartWorkflow RunStatus MissionUpdate";
    assert_eq!(client.tools(), all);
    let refusal = client.call("MissionUpdate", json!({"goal": "x"})).unwrap_err();
    assert_has(&refusal, &["only from inside an agent step"]);
    let status = client.json("RunStatus", json!({}));
    assert_eq!([&status["question"]["text"], &status["brief"]["goal"]], ["Go on?", ""]);
    assert_eq!(status["questions"], json!([status["question"]]));
}

#[test]
fn a_chat_lists_and_validates_workflows() {
    let sandbox = Sandbox::new();
    sandbox.write("-bad.kdl", "workflow \"bad\" format=1 start=\"gone\"\n");
    let mut client = Client::outside(&sandbox);
    let listed = client.json("ListWorkflows", json!({}));
    assert_eq!(
        listed["workflows"][0],
        json!({"file": "-bad.kdl", "run_as": "-bad.kdl", "valid": false})
    );
    assert_has(&listed["workflows"][1].to_string(), &["afk.kdl", "max_rounds", "planner"]);
    let purpose = "AFK implements a folder of confirmed issues while you are away, and makes a tested, reviewed commit for each.";
    assert_eq!(listed["workflows"][1]["doc"], purpose);
    sandbox.wf(&["workflows"]).expect(0).says(purpose);
    let found = client.json("ValidateWorkflow", json!({"workflow": "-bad.kdl"}));
    assert_eq!(found["diagnostics"][0]["severity"], "error");
    assert_eq!(
        client.json("ValidateWorkflow", json!({"workflow": "afk"})),
        json!({"diagnostics": []})
    );
}

#[test]
fn a_started_run_outlives_the_server_and_a_refused_start_says_why() {
    let spec = r#"input "words" type="list<string>"
        role "first"
        state "a" { agent "first" text="{{join words \"+\"}}"; on "done" goto="ok"; }"#;
    let sandbox = scripted(spec, "hold");
    let mut client = Client::outside(&sandbox);
    let mut start = json!({"workflow": "../outside/flow.kdl"});
    assert_has(&client.call("StartWorkflow", start.clone()).unwrap_err(), &["words="]);
    start["inputs"] = json!({"words": ["$(a)", "--b"]});
    assert_has(&client.call("StartWorkflow", start.clone()).unwrap_err(), &["no agent is set"]);
    start["agent"] = "cmd:sh ../outside/agent.sh".into();
    assert_eq!(client.json("StartWorkflow", start)["status"], "running");

    drop(client);
    sandbox.release();
    wait_until("the run stops", || sandbox.status()["status"] != "running");
    assert_eq!(sandbox.status()["status"], "success");
    assert!(crate::brief::prompt_of(&sandbox, "first").ends_with("$(a)+--b"));
}

#[test]
fn an_input_that_cannot_be_handed_on_is_refused_by_name() {
    let spec = r#"input "task" type="string"
        state "a" { brief goal="{{task}}"; on "done" goto="ok"; }"#;
    let sandbox = scripted(spec, "");
    let mut client = Client::outside(&sandbox);
    let mut start = |inputs| {
        client.call("StartWorkflow", json!({"workflow": "../outside/flow.kdl", "inputs": inputs}))
    };
    for (inputs, reason) in [
        (json!({"task=a": "b"}), "\"task=a\" is no name"),
        (json!({"task": "a\0b"}), "`task` holds a NUL"),
        (json!({"task": "x".repeat(100_001)}), "`task` is longer than 100000 bytes"),
    ] {
        assert_has(&start(inputs).unwrap_err(), &[reason]);
    }
    assert!(!sandbox.exists(".git/wf/runs"));
    start(json!({"task": "x".repeat(100_000)})).unwrap();
    wait_until("the run ends", || sandbox.status()["status"] == "success");
}

#[test]
fn an_agent_that_cannot_be_handed_on_is_refused_and_no_run_is_found() {
    let sandbox = scripted(r#"state "a" { brief goal="x"; on "done" goto="ok"; }"#, "");
    let mut client = Client::outside(&sandbox);
    let start = json!({"workflow": "../outside/flow.kdl", "agent": "cmd:sh a\0b"});
    assert_has(&client.call("StartWorkflow", start).unwrap_err(), &["`agent` holds a NUL"]);
    let refusal = client.call("RunStatus", json!({})).unwrap_err();
    assert_eq!(refusal, sandbox.wf(&["status", "--json"]).expect(2).json().to_string());
}
