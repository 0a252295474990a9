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
    let stop = sandbox.run(&["--max-cost", "5"]).expect(4).says("does not say what it costs");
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
