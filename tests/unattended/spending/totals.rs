use nix::sys::signal::Signal;
use serde_json::json;

use super::{ONE_STEP, THREE_STEPS, usage};
use crate::support::assert_lacks;
use crate::support::harness::Sandbox;

#[test]
fn totals_are_by_step_role_and_run_and_unknown_cost_stays_unknown() {
    let sandbox = Sandbox::with(THREE_STEPS);
    let script = json!([
        {"role": "author", "usage": usage(0.1)},
        {"role": "author", "usage": usage(0.2)},
        {"role": "judge", "usage": usage(())},
    ]);
    let report = sandbox.run(&["--agent", &sandbox.replay("script", script)]).expect(0);
    let spent = &sandbox.status()["spending"];
    assert_eq!(spent["steps"]["b"]["author"]["cost_usd"], 0.2);
    assert_eq!(spent["roles"]["author"]["cost_usd"], 0.3);
    assert_eq!(spent["roles"]["judge"]["cost_usd"], json!(null));
    assert_eq!((&spent["cost_usd"], &spent["known_cost_usd"]), (&json!(null), &json!(0.3)));
    for text in [report, sandbox.wf(&["status"])] {
        text.says("3 calls, 300 tokens in, 30 out, $0.30 and 1 of unknown cost")
            .says("  author: 2 calls, 200 tokens in, 20 out, $0.30")
            .says("    in `a`: 1 call, 100 tokens in, 10 out, $0.10")
            .says("  judge in `b`: 1 call, 100 tokens in, 10 out\n");
    }
    let log = sandbox.wf(&["log"]).says("author spent: 100 tokens in, 10 out, $0.20");
    log.says("judge spent: 100 tokens in, 10 out\n");
}

#[test]
fn a_killed_call_counts_and_its_cost_is_unknown() {
    let sandbox = Sandbox::with(ONE_STEP);
    sandbox.agent("hold").held_run().stop(Signal::SIGKILL);
    let agent = sandbox.replay("script", json!([{"role": "author", "usage": usage(1)}]));
    let end = sandbox.wf(&["resume", "--agent", &agent]).expect(0);
    end.says("2 calls, at least 100 tokens in, 10 out, $1.00 and 1 of unknown cost");
}

#[test]
fn nothing_is_said_where_nothing_is_known() {
    let sandbox = Sandbox::with(ONE_STEP);
    let report = sandbox.run(&[]).expect(0).says("of work: 1 call\n").stderr;
    for text in [report, sandbox.wf(&["log"]).stdout, sandbox.wf(&["log", "--why"]).stdout] {
        assert_lacks(&text, &["unknown", "spent:", "tokens", "author in"]);
    }
}
