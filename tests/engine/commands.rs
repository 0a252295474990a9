//! `run`, `sh` and `wait`.

use std::time::{Duration, Instant};

use nix::sys::signal::Signal;
use serde_json::json;

use crate::support::harness::{Output, Sandbox, wait_until};

/// One state with these steps, from which `done` is a success and `fail` a failure.
pub fn steps(declarations: &str, steps: &str) -> Sandbox {
    Sandbox::with(&format!(
        "{declarations}\nstate \"a\" {{\n{steps}\non \"done\" goto=\"ok\"\non \"fail\" goto=\"no\"\n}}"
    ))
}

#[test]
fn a_failing_command_still_gives_its_code_and_streams() {
    let sandbox = steps("", r#"sh "echo out; echo err >&2; exit 7" into="x""#);
    let vars = sandbox.run(&[]).expect(1).vars();
    assert_eq!(vars["x"], json!({"code": 7, "stdout": "out\n", "stderr": "err\n"}));
}

#[test]
fn expect_turns_the_verdict_round_or_drops_it() {
    for (expect, script, code) in [("fail", "false", 0), ("fail", "true", 1), ("any", "false", 0)] {
        steps("", &format!(r#"sh "{script}" expect="{expect}"; run "true""#)).run(&[]).expect(code);
    }
}

#[test]
fn a_command_ended_by_a_signal_has_128_plus_its_number() {
    let sandbox = steps("", r#"sh "kill -KILL $$" expect="any" into="x"; run "true""#);
    assert_eq!(sandbox.vars()["x"]["code"], 137);
}

#[test]
fn commands_run_at_the_root_and_never_get_the_standard_input() {
    let sandbox = steps("", r#"sh "pwd; cat" into="x""#);
    let run = "mkdir sub && cd sub && echo private | wf run ../../outside/flow.kdl --json";
    let vars = sandbox.type_in(run).expect(0).vars();
    assert_eq!(vars["x"]["stdout"], format!("{}\n", sandbox.repo.display()));
}

#[test]
fn eval_runs_the_command_that_the_user_set() {
    let sandbox = steps(r#"input "command" type="string""#, r#"sh eval="command" into="x""#);
    let vars = sandbox.run(&["--set", "command=echo $((6 * 7))"]).expect(0).vars();
    assert_eq!(vars["x"]["stdout"], "42\n");
}

#[test]
fn a_commands_json_is_checked() {
    let good = steps("", r#"sh "echo '{\"ok\": false}'" output="verdict" into="x""#);
    assert_eq!(good.vars()["x"]["ok"], false);
    for script in ["true", "echo fine", r#"echo '{\"ok\": 1}'"#] {
        let bad = steps("", &format!(r#"sh "{script}" output="verdict" into="x""#));
        bad.run(&[]).expect(4).says("ended in `error`");
    }
}

#[test]
fn a_timeout_is_a_fault_and_ends_the_command() {
    let sandbox = Sandbox::with(
        r#"state "a" {
            sh ". $OUTSIDE/lib; hold" timeout="2s"
            on "done" "fail" goto="ok"
            on "timeout" goto="no"
        }"#,
    );
    sandbox.run(&[]).expect(1).says("still running after 2s");
    assert!(!sandbox.is_alive("held"));
}

#[test]
fn odd_bytes_in_output_become_text() {
    let sandbox = steps("", r#"sh "printf 'a\\000b\\377\\033[31m中'; exit 1" into="x""#);
    let run = Output::of(sandbox.run_command(&[]).env("LC_ALL", "C")).expect(1);
    assert_eq!(run.vars()["x"]["stdout"], "a\0b\u{fffd}\u{1b}[31m中");
    assert!(!run.stderr.contains(['\u{1b}', '\0']), "{:?}", run.stderr);
}

#[test]
fn megabytes_pass_whole_through_a_command() {
    let sandbox = steps(
        "",
        r#"sh "yes 1234567 | head -c 5000000" into="big"
        sh "wc -c" stdin="{{big.stdout}}" into="count""#,
    );
    assert_eq!(sandbox.vars()["count"]["stdout"].as_str().unwrap().trim(), "5000000");
}

#[test]
fn a_result_past_the_limit_is_an_error_that_names_it() {
    let script = r#"sh "head -c 17000000 /dev/zero""#;
    steps("", &format!(r#"{script} into="x""#)).run(&[]).expect(4).says("`sh`").says("16 MiB");
    steps("", script).run(&[]).expect(0);
}

const WAIT: &str = r#"input "pause" type="string"
    state "a" { wait "{{pause}}"; on "done" goto="ok" }"#;

#[test]
fn wait_lets_the_time_pass() {
    let (sandbox, begun) = (Sandbox::with(WAIT), Instant::now());
    sandbox.run(&["--set", "pause=1s"]).expect(0);
    assert!(begun.elapsed() >= Duration::from_secs(1));
}

#[test]
fn wait_keeps_its_deadline_across_a_restart() {
    let sandbox = Sandbox::with(WAIT);
    let mut run = sandbox.spawn(sandbox.run_command(&["--set", "pause=1h"]));
    let folder = sandbox.repo.join(".git/wf/runs/r");
    wait_until("the run exists", || folder.join("started").exists());
    // Moving the stored deadline into the past stands in for the hour.
    let database = rusqlite::Connection::open(folder.join("run.db")).unwrap();
    let age =
        "UPDATE tasks SET memo = json_set(memo, '$.secs_since_epoch', 1) WHERE memo IS NOT NULL";
    wait_until("the deadline is stored", || database.execute(age, []) == Ok(1));
    run.stop(Signal::SIGKILL);
    sandbox.spawn(sandbox.wf_command(&["resume"])).finish().expect(0);
}
