use serde_json::json;

use crate::engine::commands::steps;
use crate::support::harness::{Sandbox, workflow};

#[test]
fn each_call_has_its_own_inputs_variables_and_counts() {
    let sandbox = steps(
        r#"var "n" type="int" default=5"#,
        r#"call "parts/double.kdl" into="x" { with "from" value="n" }
        call "parts/double.kdl" into="y" { with "from" value="x + 1" }
        sh "true""#,
    );
    let callee = r#"input "from" type="int"
        var "n" type="int" default=0
        state "a" { on "done" max=2 goto="a" { set "n" to="n + from" }; on "done" goto="b" }
        state "b" { end "success" value="n" }"#;
    sandbox.write_outside("parts/double.kdl", workflow(callee));
    assert_eq!(sandbox.vars(), json!({"n": 5, "x": 10, "y": 22}));
}

#[test]
fn the_caller_sees_the_callees_outcome_and_message() {
    for (end, outcome) in
        [(r#"end "failure""#, "fail"), (r#"end "success" outcome="later""#, "later")]
    {
        let sandbox =
            Sandbox::with(&format!(r#"state "a" {{ call "part.kdl"; on "{outcome}" goto="no" }}"#));
        sandbox.write_outside(
            "part.kdl",
            workflow(&format!(r#"state "a" {{ {end} message="Not now." }}"#)),
        );
        assert_eq!(sandbox.run(&[]).expect(1).json()["message"], "Not now.");
    }
}

#[test]
fn a_fault_that_the_callee_does_not_route_is_the_calls() {
    let sandbox = Sandbox::with(
        r#"state "a" { call "part.kdl"; on "done" goto="ok"; on "error" goto="no" }"#,
    );
    let callee = r#"state "a" { run "no-such-program"; on "done" "fail" goto="ok" }"#;
    sandbox.write_outside("part.kdl", workflow(callee));
    sandbox.run(&[]).expect(1).says("no-such-program");
}

#[test]
fn a_question_in_a_callee_parks_the_whole_run() {
    let sandbox = Sandbox::with(r#"state "a" { call "part.kdl" into="x"; on "done" goto="ok" }"#);
    let callee = r#"state "a" { ask "Name?" into="reply" { choice "tell" }; on "tell" goto="b" }
        state "b" { end "success" value="reply.text" }"#;
    sandbox.write_outside("part.kdl", workflow(callee));
    sandbox.run(&[]).expect(3);
    let done = sandbox.wf(&["answer", "r", "tell", "--text", "blue", "--json"]).expect(0);
    assert_eq!(done.vars(), json!({"x": "blue"}));
}

#[test]
fn the_run_s_own_value_is_in_its_json_and_the_count_of_a_group_s_starts_is_not() {
    let sandbox = Sandbox::with(
        r#"group "G" start="a" { var "n" type="int" }
        state "a" group="G" { on "done" goto="b" }
        state "b" { on "done" max=2 goto="b" { set n="n + 1" }; on "done" goto="c" }
        state "c" { end "success" value="{total: n}" }"#,
    );
    let ended = sandbox.run(&[]).expect(0).json();
    assert_eq!([&ended["value"], &ended["vars"]], [&json!({"total": 2}), &json!({"n": 2})]);
    assert_eq!(sandbox.wf(&["status", "--json"]).json()["value"], json!({"total": 2}));
    assert!(!sandbox.wf(&["log", "--why"]).expect(0).stdout.contains("starts of"));
}
