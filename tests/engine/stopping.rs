//! Signals, `cancel`, locks, and going on afterwards.

use nix::sys::signal::Signal;
use serde_json::json;

use crate::engine::commands::steps;
use crate::support::harness::{Sandbox, wait_until, workflow};

/// An agent that holds, with a descendant in a session of its own.
fn holding() -> Sandbox {
    let sandbox =
        Sandbox::with(r#"role "slow"; state "a" { agent "slow" text="Go."; on "done" goto="ok" }"#);
    sandbox.agent(
        r#"note call
        setsid sh -c '. $OUTSIDE/lib; echo $$ > $OUTSIDE/child; first child; await never' &
        await once-child; hold"#,
    );
    sandbox
}

#[test]
fn a_signal_interrupts_the_run_and_ends_every_descendant() {
    for (signal, code) in [(Signal::SIGINT, 130), (Signal::SIGTERM, 4)] {
        let sandbox = holding();
        let stop = sandbox.held_run().stop(signal).expect(code);
        assert_eq!(stop.json()["status"], "interrupted");
        assert!(!sandbox.is_alive("held") && !sandbox.is_alive("child"));
        sandbox.release();
        sandbox.type_in(stop.next_command()).expect(0).says("Resumed the run `r`, in `a`.");
        assert_eq!(sandbox.trace(), "call,call");
    }
}

#[test]
fn a_killed_run_leaves_no_process_and_shows_as_interrupted() {
    let sandbox = holding();
    let mut run = sandbox.held_run();
    assert_eq!(sandbox.status()["status"], "running");
    run.stop(Signal::SIGKILL);
    wait_until("its processes end", || !sandbox.is_alive("held") && !sandbox.is_alive("child"));
    assert_eq!(sandbox.status()["status"], "interrupted");
    sandbox.release();
    let status = sandbox.wf(&["status"]).expect(0).stdout;
    sandbox.type_in(status.lines().last().unwrap()).expect(0);
}

#[test]
fn a_kill_at_any_step_repeats_that_step_alone_inside_each_and_call_too() {
    let order = ["start", "x1", "x2", "y1", "y2", "finish"];
    for (place, victim) in order.iter().enumerate() {
        let step = |name: &str| {
            format!(
                r#"sh ". $OUTSIDE/lib; n={name}; note $n; if [ $n = {victim} ] && first hold; then hold; fi; printf $n""#
            )
        };
        let each = r#"each "item" in="['x', 'y']" into="all" { call "part.kdl" }"#;
        let sandbox = steps("", &format!("{}\n{each}\n{}", step("start"), step("finish")));
        let callee = format!(
            r#"state "a" {{ {} into="one"; {}; on "done" "fail" goto="b" }}
            state "b" {{ end "success" value="one.stdout" }}"#,
            step("${WF_ITEM}1"),
            step("${WF_ITEM}2"),
        );
        sandbox.write_outside("part.kdl", workflow(&callee));
        sandbox.held_run().stop(Signal::SIGKILL);
        assert_eq!(sandbox.resume().expect(0).vars()["all"], json!(["x1", "y1"]));
        assert_eq!(sandbox.trace(), [&order[..=place], &order[place..]].concat().join(","));
    }
}

#[test]
fn a_kill_among_parallel_agents_keeps_the_finished_answers() {
    let sandbox = Sandbox::with(
        r#"role "judge"
        state "a" {
            each "n" in="[1, 2, 3]" parallel=2 into="all" { agent "judge" text="Go." }
            on "done" goto="ok"
        }"#,
    );
    sandbox.agent("case $WF_ITEM in 1) await go;; 2) note two;; 3) hold;; esac; printf $WF_ITEM");
    sandbox.held_run().stop(Signal::SIGKILL);
    sandbox.release();
    assert_eq!(sandbox.resume().expect(0).vars()["all"], json!(["1", "2", "3"]));
    assert_eq!(sandbox.trace(), "two");
}

#[test]
fn counts_carry_over_a_kill() {
    let sandbox = Sandbox::with(
        r#"state "a" {
            sh ". $OUTSIDE/lib; note try; if ! first try && first hold; then hold; fi"
            on "done" max=2 goto="a"
            on "done" "fail" goto="ok"
        }"#,
    );
    sandbox.held_run().stop(Signal::SIGKILL);
    sandbox.resume().expect(0);
    assert_eq!(sandbox.trace(), "try,try,try,try");
}

#[test]
fn a_workflow_may_route_an_interruption() {
    let sandbox = Sandbox::with(
        r#"state "a" { sh ". $OUTSIDE/lib; hold"; on "done" "fail" goto="ok"; on "interrupted" goto="no" }"#,
    );
    sandbox.held_run().stop(Signal::SIGKILL);
    sandbox.resume().expect(1).says("wf was stopped during this step");
}

#[test]
fn cancel_ends_a_live_run_for_good() {
    let sandbox = holding();
    let mut run = sandbox.held_run();
    assert_eq!(sandbox.wf(&["cancel", "--json"]).expect(0).json()["status"], "cancelled");
    assert!(!sandbox.is_alive("held") && !sandbox.is_alive("child"));
    assert_eq!(run.finish().expect(1).json()["status"], "cancelled");
    assert_eq!(sandbox.resume().expect(1).json()["status"], "cancelled");
    sandbox.wf(&["cancel"]).expect(2).says("already ended");
    assert_eq!(sandbox.trace(), "call");
}

#[test]
fn of_two_resumes_at_once_one_is_refused() {
    let sandbox = holding();
    sandbox.held_run().stop(Signal::SIGKILL);
    let mut both = [(); 2].map(|()| sandbox.spawn(sandbox.wf_command(&["resume"])));
    wait_until("one is refused", || both.iter_mut().any(|resume| resume.has_ended()));
    sandbox.release();
    let mut outputs = both.map(|mut resume| resume.finish());
    outputs.sort_by_key(|output| output.code);
    let [winner, loser] = outputs;
    winner.expect(0);
    loser.expect(2).says("already going");
    assert_eq!(sandbox.trace(), "call,call");
}

#[test]
fn more_runs_start_in_the_same_checkout_and_in_another() {
    let sandbox = holding();
    sandbox.git(&["worktree", "add", "-q", "../other"]);
    let mut run = sandbox.held_run();
    let second = "wf run ../outside/flow.kdl --agent cmd:true";
    sandbox.type_in(second).expect(0);
    sandbox.type_in(&format!("cd ../other && {second}")).expect(0);
    sandbox.release();
    run.finish().expect(0);
    assert_eq!(sandbox.wf(&["list", "--json"]).json()["runs"].as_array().unwrap().len(), 3);
}
