use std::time::SystemTime;

use nix::sys::signal::Signal;
use serde_json::json;

use super::{ONE_STEP, THREE_STEPS, calls, usage};
use crate::support::harness::{Background, Output, Sandbox, wait_until};

fn until_waiting(sandbox: &Sandbox, command: std::process::Command) -> Background {
    let mut run = sandbox.spawn(command);
    wait_until("the run waits", || {
        assert!(!run.has_ended(), "{}", run.stderr());
        run.stderr().contains("waits until")
    });
    run
}

#[test]
fn a_usage_limit_is_waited_out_and_spends_no_retry() {
    let sandbox = Sandbox::with(ONE_STEP);
    let script = json!([
        {"role": "author", "write": {"src/half": "half"}, "usage_limit": 1, "usage": usage(0.5)},
        {"role": "author", "text": "whole", "usage": usage(0.25)},
    ]);
    let agent = sandbox.replay("script", script);
    let summary = sandbox.run(&["--agent", &agent]).expect(0).says("at its usage limit").json();
    assert_eq!(summary["vars"]["x"], "whole");
    assert_eq!(summary["spending"]["cost_usd"], 0.75);
    assert_eq!(sandbox.logged("retry", "step"), "");
    assert_eq!(sandbox.read("src/half"), "half");
    let prompt = |dir: &str| sandbox.read(&format!(".git/wf/runs/r/tasks/{dir}/prompt.md"));
    assert!(prompt("1").contains("cut short") && !prompt("1.call-1").contains("cut short"));
}

#[test]
fn a_usage_limit_with_no_reset_backs_off_ever_longer_and_is_no_outage() {
    let sandbox = Sandbox::with(ONE_STEP);
    let script = r#"[ "$1" = auth ] && echo '{"loggedIn": true}' && exit
        echo '{"type": "result", "is_error": true, "terminal_reason": "api_error", "api_error_status": 429}'
        exit 1"#;
    let mut command = sandbox.run_command(&["--agent", "claude", "--max-outages", "0"]);
    command
        .args(["--max-calls", "3"])
        .env("WF_CLAUDE", sandbox.write_script("../outside/claude", script));
    let stop = Output::of(&mut command);
    stop.expect(4).says("at its usage limit").says("--max-calls");
    assert_eq!(calls(&sandbox), 3);
    let notes = sandbox.logged("note", "message");
    let ends = notes.split("waits until ").skip(1);
    let ends: Vec<_> = ends.map(|rest| humantime::parse_rfc3339(&rest[..20]).unwrap()).collect();
    assert!(ends[1].duration_since(ends[0]).unwrap().as_secs() >= 4, "{notes}");
}

#[test]
fn a_wait_is_shown_survives_a_kill_is_no_working_time_and_can_be_cancelled() {
    let sandbox = Sandbox::with(ONE_STEP);
    let agent = sandbox.replay("script", json!([{"role": "author", "usage_limit": 7200}]));
    let mut run = until_waiting(&sandbox, sandbox.run_command(&["--agent", &agent]));
    let status = sandbox.status();
    assert_eq!(status["status"], "running");
    let until = status["waits"][0]["until"].as_str().unwrap();
    let left = humantime::parse_rfc3339(until).unwrap().duration_since(SystemTime::now()).unwrap();
    assert!((6600..=7200).contains(&left.as_secs()), "{until}");
    assert!(run.stderr().contains(until));
    sandbox.wf(&["status"]).says(&format!("`author` waits until {until}"));

    run.stop(Signal::SIGKILL);
    let mut resumed = until_waiting(&sandbox, sandbox.wf_command(&["resume"]));
    assert!(resumed.stderr().contains(until));
    std::thread::sleep(std::time::Duration::from_millis(1500));
    sandbox.wf(&["cancel", "r"]).says("cancelled");
    resumed.finish().expect(1);
    let ended = sandbox.status();
    assert_eq!((calls(&sandbox), &ended["waits"]), (1, &json!([])));
    assert_eq!(sandbox.logged("ended", "outcome"), "");
    let worked = |status: &serde_json::Value| status["worked_seconds"].as_f64().unwrap();
    assert!(worked(&ended) - worked(&status) < 1.5);
}

#[test]
fn naming_the_agent_again_ends_a_wait() {
    let sandbox = Sandbox::with(ONE_STEP);
    let script = json!([{"role": "author", "usage_limit": 4_000_000_000u32}, {"role": "author"}]);
    let agent = sandbox.replay("script", script);
    until_waiting(&sandbox, sandbox.run_command(&["--agent", &agent])).stop(Signal::SIGINT);
    sandbox.wf(&["resume", "--agent", &agent]).expect(0);
}

#[test]
fn what_an_agent_did_before_its_limit_is_judged() {
    let sandbox = Sandbox::with(ONE_STEP);
    let script = json!([{"role": "author", "write": {"README.md": "mine"}, "usage_limit": 7200}]);
    let agent = sandbox.replay("script", script);
    sandbox.run(&["--agent", &agent]).expect(4).says("outside its write scope");
    assert_eq!([sandbox.read("README.md"), sandbox.read_work("README.md")], ["# Sample\n"; 2]);
}

#[test]
fn changes_from_before_a_limit_rule_out_starting_over() {
    let sandbox = Sandbox::with(&ONE_STEP.replacen("{", "retries=1 {", 1));
    let first = json!([{"role": "author", "write": {"src/half": ""}, "usage_limit": 7200}]);
    let second = json!([{"role": "author", "error": "lost"}, {"role": "author"}]);
    let fallback = format!("author={}", sandbox.replay("second", second));
    let agent = sandbox.replay("first", first);
    sandbox.run(&["--agent", &agent, "--fallback", &fallback]).expect(4).says("lost");
}

#[test]
fn words_about_rate_limits_are_no_limit() {
    let sandbox = Sandbox::with(ONE_STEP);
    sandbox
        .agent("echo 'HTTP 429: usage limit reached, rate limit resets at 5pm' | tee /dev/stderr");
    let run = sandbox.run(&[]).expect(0);
    assert!(run.vars()["x"].as_str().unwrap().contains("429"));
    assert!(!run.stderr.contains("waits until"));
    assert_eq!(calls(&sandbox), 1);
}

#[test]
fn outages_are_tried_again_up_to_a_bound_and_then_park_the_run() {
    let sandbox = Sandbox::with(ONE_STEP);
    let script = json!([{"role": "author", "outage": true, "times": 2}, {"role": "author"}]);
    let agent = sandbox.replay("script", script);
    sandbox.run(&["--agent", &agent, "--max-outages", "1"]).expect(4).says("given up waiting");
    assert_eq!(calls(&sandbox), 2);
    assert!(!sandbox.resume().expect(0).stderr.contains("waits until"));
    assert_eq!(sandbox.logged("ended", "outcome"), "done");
}

#[test]
fn an_agent_that_cannot_work_stops_the_run_at_once_and_its_usage_is_kept() {
    let sandbox = Sandbox::with(&ONE_STEP.replacen("{", "retries=3 {", 1));
    let script = r#"case "$*" in "auth status") echo '{"loggedIn": true}'; exit;; --version) echo 1.0.0; exit;; esac
        echo '{"type": "result", "subtype": "success", "is_error": true, "api_error_status": 401, "result": "no",
            "terminal_reason": "api_error",
            "model_usage_since_last_result": {"m": {"inputTokens": 7, "outputTokens": 1, "costUSD": 0.5}}}' | tr -d '\n'; echo; exit 1"#;
    let mut command = sandbox.run_command(&["--agent", "claude", "--fallback", "author=cmd:true"]);
    let stop =
        Output::of(command.env("WF_CLAUDE", sandbox.write_script("../outside/claude", script)));
    let spent = &stop.expect(4).says("login was refused").json()["spending"];
    assert_eq!((&spent["calls"], &spent["cost_usd"]), (&json!(1), &json!(0.5)));
}

#[test]
fn a_silent_agent_times_out() {
    let sandbox = Sandbox::with(
        r#"role "author" idle="200ms"
        state "a" { agent "author" text="Write."; on "done" goto="ok"; on "timeout" goto="no" }"#,
    );
    sandbox.agent("sleep 600").run(&[]).expect(1).says("printed nothing for 200ms");
}

#[test]
fn a_fallback_takes_over_for_as_long_as_the_limit_lasts() {
    let sandbox = Sandbox::with(THREE_STEPS);
    let agent = sandbox.replay("script", json!([{"role": "author", "usage_limit": 7200}]));
    sandbox.agent("note $WF_ROLE");
    sandbox.write(".wf/config.kdl", r#"fallback "author" agent="cmd:sh ../outside/agent.sh""#);
    let unknown = sandbox.run(&["--fallback", "autor=cmd:true"]);
    unknown.expect(2).says("did you mean `author`");
    sandbox.run(&["--agent", &agent, "--role", "judge=cmd:true"]).expect(0).says("falls back on");
    assert_eq!((sandbox.trace().as_str(), calls(&sandbox)), ("author,author", 4));
}

#[test]
fn a_conversation_stays_with_the_fallback_that_began_it() {
    let sandbox = Sandbox::with(
        r#"role "judge"
        state "a" { agent "judge" text="Judge." output="verdict" into="x"; on "done" goto="ok" }"#,
    );
    let agent = sandbox.replay("first", json!([{"role": "judge", "outage": true}]));
    // By the time of the repair, the first agent is no longer held back.
    let second = json!([
        {"role": "judge", "say": ["hm"], "pause_ms": 1100, "output": {}, "resumable": true},
        {"role": "judge", "output": {"ok": true}},
    ]);
    let fallback = format!("judge={}", sandbox.replay("second", second));
    let run = sandbox.run(&["--agent", &agent, "--fallback", &fallback]).expect(0);
    assert_eq!(run.vars()["x"]["ok"], true);
}
