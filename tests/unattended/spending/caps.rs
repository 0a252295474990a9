use serde_json::json;

use super::{ONE_STEP, THREE_STEPS, calls, usage};
use crate::support::harness::Sandbox;

#[test]
fn a_cost_cap_parks_the_run_survives_a_resume_and_is_raised_by_the_printed_command() {
    let sandbox = Sandbox::with(THREE_STEPS);
    let script = json!([
        {"role": "author", "usage": usage(0.1)},
        {"role": "author", "usage": usage(0.7)},
        {"role": "judge", "usage": usage(0.1)},
    ]);
    let agent = sandbox.replay("script", script);
    sandbox.run(&["--agent", &agent, "--max-cost", "0.8"]).expect(4).says("its cap is $0.80");
    let again = sandbox.resume().expect(4);
    assert_eq!((calls(&sandbox), again.next_command()), (2, "wf resume r --max-cost 2"));
    sandbox.type_in(again.next_command()).expect(0).says("Caps: cost $2.00");
    assert_eq!(sandbox.logged("ended", "outcome"), "done,done,done");
}

#[test]
fn a_cost_cap_alone_does_not_let_an_agent_of_unknown_cost_go_on() {
    let sandbox = Sandbox::with(THREE_STEPS);
    let stop = sandbox.run(&["--max-cost", "5"]).expect(4).says("at an unknown cost");
    assert_eq!(calls(&sandbox), 1);
    sandbox.type_in(stop.next_command()).expect(0);
}

#[test]
fn parallel_calls_do_not_overshoot_the_cap_on_calls() {
    let sandbox = Sandbox::with(
        r#"role "judge"
        state "a" {
            each "n" in="['p', 'q', 'r', 's']" parallel=4 { agent "judge" text="On {{n}}." }
            on "done" goto="ok"
        }"#,
    );
    sandbox.agent("note $WF_ITEM").run(&["--max-calls", "2"]).expect(4);
    assert_eq!(sandbox.trace().split(',').count(), 2);
    sandbox.wf(&["resume", "--max-calls", "4"]).expect(0);
    let mut items: Vec<_> = sandbox.trace().split(',').map(str::to_owned).collect();
    items.sort();
    assert_eq!(items, ["p", "q", "r", "s"]);
}

#[test]
fn a_time_cap_counts_the_work_of_earlier_sittings_and_an_answer_can_set_it() {
    let sandbox = Sandbox::with(
        r#"role "author"
        state "a" { agent "author" text="Draft."; ask "More?" { choice "yes" }; on "yes" goto="b" }
        state "b" { agent "author" text="Mend."; on "done" goto="ok" }"#,
    );
    sandbox.agent("if first call; then sleep 1; fi").run(&[]).expect(3);
    let stop = sandbox.wf(&["answer", "r", "yes", "--max-time", "1s"]).expect(4);
    assert!(stop.next_command().starts_with("wf resume r --max-time "), "{stop:?}");
    assert_eq!(calls(&sandbox), 1);
    sandbox.wf(&["resume", "--max-time", "none"]).expect(0);
}

#[test]
fn caps_come_from_the_settings_unless_a_flag_gives_them() {
    let sandbox = Sandbox::with(ONE_STEP);
    sandbox.write(
        ".wf/config.kdl",
        "max-cost 2.5\nmax-time \"1h\"\nworkflow \"flow\" { max-calls 0 }\n",
    );
    let caps = sandbox.run(&["--max-time", "2h"]).expect(4).json()["caps"].take();
    assert_eq!(caps, json!({"cost_usd": 2.5, "calls": 0, "seconds": 7200.0, "outages": 6}));
}

#[test]
fn a_cap_that_makes_no_sense_is_refused() {
    let sandbox = Sandbox::with(ONE_STEP);
    for flag in ["--max-cost=NaN", "--max-cost=-1", "--max-calls=1.5", "--max-time=8"] {
        sandbox.run(&[flag]).expect(2).says("takes");
    }
    sandbox.write(".wf/config.kdl", "max-cost \"lots\"\n");
    sandbox.run(&[]).expect(2).says("config.kdl:1").says("US dollars");
}

const ENDLESS: &str = r#"role "author" timeout="300ms"
    state "a" { agent "author" text="Go."; on "timeout" "error" max=30 goto="a"; on "done" "timeout" "error" goto="ok" }"#;

fn scripted(sandbox: &Sandbox, script: &str) -> String {
    format!("cmd:{}", sandbox.write_script("../outside/own", script))
}

#[test]
fn calls_that_time_out_or_fail_at_an_unknown_cost_park_the_run() {
    for script in ["sleep 60", "exit 1"] {
        let sandbox = Sandbox::with(ENDLESS);
        let agent = scripted(&sandbox, script);
        sandbox.run(&["--agent", &agent, "--max-cost", "1"]).expect(4).says("at an unknown cost");
        assert_eq!(calls(&sandbox), 1);
    }
}

#[test]
fn what_a_call_reported_before_it_was_cut_off_counts_at_the_price_of_the_settings() {
    let sandbox = Sandbox::with(&ENDLESS.replace("300ms", "2s"));
    let report =
        r#"echo '{"input_tokens": 100000, "output_tokens": 10000}' >"$WF_USAGE"; sleep 60"#;
    let agent = scripted(&sandbox, report);
    sandbox.write(".wf/config.kdl", format!("price \"{agent}\" input=2.5 output=30"));
    sandbox.run(&["--agent", &agent, "--max-cost", "1"]).expect(4).says("It has spent $1.10");
    assert_eq!(calls(&sandbox), 2);
}

#[test]
fn a_report_of_usage_that_cannot_be_read_is_an_error() {
    let sandbox = Sandbox::with(THREE_STEPS);
    let agent = scripted(&sandbox, r#"echo '{"tokens": 5}' >"$WF_USAGE""#);
    sandbox.run(&["--agent", &agent]).expect(4).says("WF_USAGE is invalid").says("input_tokens");
}

#[test]
fn a_cost_can_be_reported_without_tokens() {
    let sandbox = Sandbox::with(super::ONE_STEP);
    let agent = scripted(&sandbox, r#"echo '{"cost_usd": 0.4}' >"$WF_USAGE""#);
    assert_eq!(sandbox.run(&["--agent", &agent]).expect(0).json()["spending"]["cost_usd"], 0.4);
}

#[test]
fn exit_code_78_stops_the_run_and_takes_no_route() {
    let sandbox = Sandbox::with(
        r#"role "r" retries=3; state "a" { agent "r" text="Go."; on "done" "error" goto="ok" }"#,
    );
    sandbox.agent("note called; echo top up your account >&2; exit 78");
    sandbox.run(&[]).expect(4).says("top up your account");
    assert_eq!(sandbox.trace(), "called");
}

#[test]
fn exit_code_75_is_waited_out_and_costs_nothing() {
    let sandbox = Sandbox::with(super::ONE_STEP);
    let once = r#"mkdir "$OUTSIDE/tried" 2>/dev/null || exit 0; echo busy >&2; exit 75"#;
    let agent = scripted(&sandbox, once);
    sandbox
        .run(&["--agent", &agent, "--max-cost", "1"])
        .expect(0)
        .says("has an outage")
        .says("busy");
    assert_eq!(sandbox.logged("ended", "outcome"), "done");
}

#[test]
fn mistakes_in_prices_and_servers_are_named() {
    let sandbox = Sandbox::with(THREE_STEPS);
    for (line, problem) in [
        ("price codex input=-1 output=2", "a price is US dollars"),
        ("price codx input=1 output=2", "did you mean `codex`"),
        ("price codex input=1", "output"),
        ("mcp judge name=wf command=serve", "choose another name"),
        ("mcp judge name=\"a.b\" command=serve", "a server's name"),
        ("mcp judge name=docs command=\"'serve\"", "quoted as in a shell"),
    ] {
        sandbox.write(".wf/config.kdl", line);
        sandbox.run(&[]).expect(2).says(problem);
    }
}
