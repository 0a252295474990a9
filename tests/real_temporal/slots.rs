//! What holds a slot, and what a step in it may do.

use serde_json::json;

use super::machine::poll_until;
use super::team::{ASKS, COMMITS, Team};
use crate::support::assert_lacks;

#[test]
#[ignore = "needs WF_TEST_TEMPORAL"]
fn waiting_runs_hold_no_slot_and_working_runs_take_turns() {
    let team = Team::new(ASKS);
    let _worker = team.worker("worker", 1);
    team.run("asking", &[]).expect(3);
    let limited = team.replay("limited.json", json!([{"role": "author", "usage_limit": 7200}]));
    team.run("limited", &["--agent", &limited, "--detach"]).expect(0);
    poll_until("the limit is met", || team.status("limited")["waits"][0].is_object());

    team.spec(COMMITS);
    team.agent("note start; await go; sleep 1; note end");
    let ids = ["first", "second", "third"];
    team.start(ids[0]);
    team.wait_for_note("start");
    ids[1..].iter().for_each(|id| drop(team.start(id)));
    poll_until("a run is said to wait for a slot", || {
        let status = team.wf(&["status", "third"]).expect(0);
        (status.stdout + &status.stderr).contains("waits for a worker with a free slot")
    });
    team.release();
    ids.iter().for_each(|id| drop(team.follow(id).expect(0)));
    assert_eq!(team.trace(), "start,end,start,end,start,end");
    assert_eq!(
        ["asking", "limited"].map(|id| team.status(id)["status"].take()),
        ["waiting", "running"]
    );
}

#[test]
#[ignore = "needs WF_TEST_TEMPORAL"]
fn a_run_goes_on_when_its_usage_limit_is_over() {
    let team = Team::new(COMMITS);
    let _worker = team.worker("worker", 1);
    let calls = json!([
        {"role": "author", "append": {"work.txt": "before\n"}, "usage_limit": 2},
        {"role": "author", "append": {"work.txt": "after\n"}},
    ]);
    team.run("r", &["--agent", &team.replay("limited.json", calls)]).expect(0);
    assert_eq!(team.on_remote(&["show", "wf/r:work.txt"]), "before\nafter");
}

#[test]
#[ignore = "needs WF_TEST_TEMPORAL"]
fn a_step_on_a_worker_is_confined() {
    let team = Team::new(
        r#"role "author" { writes "**" }
        state "a" {
            sh "sh $OUTSIDE/agent.sh"
            agent "author" text="Go."
            on "done" goto="ok"
            on "fail" goto="no"
        }"#,
    );
    let mut worker = team.machine("worker");
    worker.env.insert("TEMPORAL_NAMESPACE", "default".into());
    worker.sh("cd; mkdir -p .ssh .config/temporalio; echo sample > .ssh/sample; echo plain > plain
        echo '[profile.default]' > .config/temporalio/temporal.toml");
    worker.serve(1);
    let (clone, home) = (worker.repo.display(), worker.home());
    team.agent(&format!(
        r#"cd '{}'
        for file in plain .ssh/sample .config/temporalio/temporal.toml; do
            if cat $file; then note read $file; fi
        done
        if echo stray > '{clone}/stray'; then note wrote; fi
        env > "$OUTSIDE/env""#,
        home.display()
    ));
    team.run("r", &[]).expect(0);
    assert_eq!(team.trace(), "read plain,read plain");
    assert!(!worker.exists("stray"));
    assert!(team.read_outside("env").contains("MACHINE=worker"));
    assert_lacks(&team.read_outside("env"), &["TEMPORAL_"]);
}
