//! `--detach`, `log --follow` and tracing.

use nix::sys::signal::Signal;
use serde_json::{Value, json};

use crate::support::harness::{Output, Sandbox, wait_until};

const SPEC: &str = r#"state "a" { sh ". $OUTSIDE/lib; hold"; on "done" "fail" goto="b" }
    state "b" { ask "Well?" { choice "again"; choice "stop" }; on "again" goto="a"; on "stop" goto="no" }"#;
const QUICK: &str = r#"state "a" { run "echo" "hush"; on "done" "fail" goto="ok" }"#;

#[test]
fn a_detached_run_goes_on_and_is_followed_to_each_stop() {
    let sandbox = Sandbox::with(SPEC);
    // This reads both streams to their end, so it returns only if the run has let go of them.
    let started = sandbox.wf(&["run", "../outside/flow.kdl", "--id", "r", "--detach"]).expect(0);
    assert_eq!((started.stdout.as_str(), started.next_command()), ("r\n", "wf log r --follow"));
    assert_eq!(sandbox.status()["status"], "running");
    sandbox.wf(&["resume", "--detach"]).expect(2).says("already going");

    let mut follower = sandbox.spawn(sandbox.wf_command(&["log", "--follow", "--json"]));
    wait_until("the step holds", || !sandbox.read_outside("held").is_empty());
    assert!(!follower.has_ended());
    sandbox.release();
    let lines = follower.finish().expect(3).stdout;
    let mut lines: Vec<Value> = lines.lines().map(|it| serde_json::from_str(it).unwrap()).collect();
    assert_eq!(lines.pop().unwrap(), sandbox.status());
    assert_eq!(lines, sandbox.events());
    assert!(sandbox.read(".git/wf/runs/r/detached.log").contains("wf answer r"));

    sandbox.wf(&["answer", "r", "agian", "--detach"]).expect(2).says("did you mean `again`");
    let answered = sandbox.wf(&["answer", "r", "again", "--detach", "--json"]).expect(0);
    assert_eq!(answered.json(), json!({"id": "r", "status": "running"}));
    sandbox.type_in(answered.next_command()).expect(3);
    assert_eq!(sandbox.logged("state", "state"), "a,b,a,b");
    sandbox.wf(&["answer", "r", "stop", "--detach"]).expect(1).says("ended in failure");
    sandbox.wf(&["log", "--follow"]).expect(1);
}

#[test]
fn a_killed_run_ends_its_follower_and_resumes_detached() {
    let sandbox = Sandbox::with(SPEC);
    let mut run = sandbox.held_run();
    let mut follower = sandbox.spawn(sandbox.wf_command(&["log", "--follow"]));
    run.stop(Signal::SIGKILL);
    follower.finish().expect(4).says("wf resume r");
    sandbox.wf(&["resume", "--detach"]).expect(0);
    assert_eq!(sandbox.status()["status"], "running");
    sandbox.wf(&["cancel"]).expect(0);
    sandbox.wf(&["log", "--follow"]).expect(1).says("was cancelled");
}

#[test]
fn a_refusal_comes_before_detach_returns() {
    let sandbox = Sandbox::with(SPEC);
    let refused = sandbox.run(&["--detach", "--set", "nope=1"]).expect(2);
    assert!(refused.stderr.contains("no input `nope`"));
    assert!(refused.json()["error"].as_str().unwrap().contains("no input `nope`"));
    sandbox.run(&["--detach", "--dry-run"]).expect(2);
    assert_eq!(sandbox.wf(&["list", "--json"]).json()["runs"], json!([]));
}

#[test]
fn spans_are_shown_only_when_asked_for_and_hold_no_values() {
    let sandbox = Sandbox::with(QUICK);
    let run = |flags: &[&str], filter: &str| {
        let mut command = sandbox.wf_command(&["run", "../outside/flow.kdl", "--json"]);
        let output = Output::of(command.args(flags).env("RUST_LOG", filter)).expect(0);
        assert_eq!(output.json()["status"], "success");
        output.stderr
    };
    for traced in [run(&["-v"], ""), run(&[], "wf=info")] {
        let closed = traced.lines().find(|line| line.contains(":step{") && line.contains("close"));
        let closed = closed.expect(&traced);
        assert!(closed.contains("run{id=") && closed.contains(r#":state{name="a"}:step{name="#));
        assert!(!traced.lines().any(|line| line.contains("run{") && line.contains("hush")));
    }
    assert!(!run(&[], "").contains("run{") && !run(&[], "other=debug").contains("run{"));
    assert!(run(&[], "wf=loud").contains("RUST_LOG is left out"));
}
