//! One whole issue, with a fix round. The mock model gives the demo's answers, through Claude Code's tools.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::process::Stdio;
use std::sync::Mutex;

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use serde_json::{Value, json};

use crate::real_agents::mock::anthropic::ModelRequest;
use crate::real_agents::mock::{MockModel, Reply};
use crate::real_agents::{one_issue, run_afk};
use crate::support::{Output, Sandbox, project, wait_until};

fn demo_file(name: &str) -> String {
    fs::read_to_string(project("fixtures/demos/afk").join(name)).unwrap()
}

fn role(request: &ModelRequest) -> String {
    let system = request.system();
    let named = system.lines().find_map(|line| line.strip_prefix("# Your role: "));
    named.unwrap_or_default().to_owned()
}

/// What the model says, turn by turn, to act out one call of the demo.
fn conversation(call: &Value, workspace: &Path) -> Vec<Reply> {
    let read = |file: &str| Reply::tool("Read", json!({"file_path": file}));
    let write = |file: &str, text: String| {
        Reply::tool("Write", json!({"file_path": file, "content": text}))
    };
    let mut replies = vec![read("lib/time.sh")];
    let mut output = call["output"].clone();
    if call["role"] != "worker" {
        if let Some(issues) = output.get_mut("issues").and_then(Value::as_array_mut) {
            issues.truncate(1);
        }
        replies.push(write("meddling.txt", "A read-only role has no such tool.".into()));
        replies.push(Reply::tool("StructuredOutput", output));
        return replies;
    }
    let old = |file: &str| fs::read_to_string(workspace.join(file)).ok();
    for (file, source) in call["copy"].as_object().unwrap() {
        // Claude Code overwrites only a file that it has read.
        replies.extend(old(file).map(|_| read(file)));
        replies.push(write(file, demo_file(source.as_str().unwrap())));
    }
    replies.push(Reply::tool("Bash", json!({"command": "sh tests/run.sh"})));
    replies.push(Reply::tool("StructuredOutput", output));
    replies
}

/// Each new conversation of a role acts out that role's next call.
fn demo_model(sandbox: &Sandbox) -> MockModel {
    let mut script: Value = serde_json::from_str(&demo_file("replay.json")).unwrap();
    let calls = std::mem::take(script["calls"].as_array_mut().unwrap());
    let status = Mutex::new(sandbox.wf_command(&["status", "--json"]));
    let state = Mutex::new((calls, BTreeMap::new()));
    MockModel::start(move |request| {
        let (role, (calls, playing)) = (role(request), &mut *state.lock().unwrap());
        if request.turn() == 0 {
            let Some(next) = calls.iter().position(|call| call["role"] == role) else {
                return Reply::Status(404);
            };
            let status = Output::of(&mut status.lock().unwrap()).json();
            let workspace = Path::new(status["work_tree"].as_str().unwrap());
            playing.insert(role.clone(), conversation(&calls.remove(next), workspace));
        }
        playing[&role].get(request.turn()).cloned().unwrap_or(Reply::Text("Done.".into()))
    })
}

#[test]
#[ignore = "skipped: needs Claude Code; run WF_TEST_AGENTS=$(.ci/install-agents) cargo test -- --ignored real_agents::"]
fn claude_code_takes_an_issue_through_review_and_a_fix_to_a_commit() {
    let sandbox = one_issue();
    let model = demo_model(&sandbox);
    let run = Output::of(&mut run_afk(&sandbox, &model)).expect(0);
    assert_eq!(run.json()["status"], "success");

    assert_eq!(
        sandbox.git(&["log", "--format=%s"]),
        "Tell the length of a shift\nAdd the project\nStart"
    );
    assert_eq!(
        sandbox.git(&["show", "HEAD:lib/time.sh"]),
        demo_file("edits/span-fix/time.sh").trim_end()
    );
    let span = Output::of(sandbox.command("sh").args(["timesheet.sh", "span", "08:00", "17:00"]));
    assert_eq!(span.expect(0).stdout, "9h 00m\n");
    assert!(!sandbox.exists("meddling.txt"));

    let requests = model.requests();
    let openings: Vec<&ModelRequest> =
        requests.iter().filter(|request| request.turn() == 0).collect();
    let mut roles: Vec<String> = openings.iter().map(|request| role(request)).collect();
    roles[3..6].sort();
    assert_eq!(
        roles.join(" "),
        "planner planner worker consistency correctness simplicity worker correctness"
    );
    for request in &openings {
        let may = |tool| request.tools().contains(&tool);
        assert_eq!([may("Write"), may("Bash")], [role(request) == "worker", true]);
        assert!(request.system().contains("# Mission Brief"));
    }
    assert!(openings[6].prompt().contains("A shift that starts at 08:00 or 09:00 fails"));
    let saw = |who: &str, text: &str| {
        let results = requests
            .iter()
            .filter(|request| role(request) == who)
            .flat_map(ModelRequest::tool_results);
        results.into_iter().any(|result| result.contains(text))
    };
    assert!(saw("worker", "6 passed, 0 failed") && saw("simplicity", "span_minutes"));
}

#[test]
#[ignore = "skipped: needs Claude Code; run WF_TEST_AGENTS=$(.ci/install-agents) cargo test -- --ignored real_agents::"]
fn a_run_that_is_stopped_while_the_model_thinks_resumes_to_its_commit() {
    let (sandbox, silent) = (one_issue(), MockModel::start(|_| Reply::Silence));
    let run =
        run_afk(&sandbox, &silent).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    wait_until("the model is asked", || !silent.requests().is_empty());
    kill(Pid::from_raw(run.id() as i32), Signal::SIGINT).unwrap();
    Output::from(run.wait_with_output().unwrap()).expect(130).says("wf resume");

    Output::of(&mut demo_model(&sandbox).wf(&sandbox, &["resume"])).expect(0);
    assert_eq!(sandbox.git(&["log", "-1", "--format=%s"]), "Tell the length of a shift");
}
