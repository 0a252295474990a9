//! A base's scenarios, played on its fork.

use crate::forks::overlays::fork;
use crate::support::Sandbox;

const SCENARIOS: &str = r#"
defaults { step "run" check="format" text="Formatted." }
fragment "red" { step "run" check="tests" exit=1 times="always" }
scenario "green" { path "work" "test" "finished" }
scenario "red" { use "red"; calls "agent" times=2 }
"#;

fn tested(edits: &str) -> Sandbox {
    let sandbox = fork(edits);
    sandbox.write("lib/base.test.kdl", SCENARIOS);
    sandbox
}

/// The standing of each inherited scenario.
fn standings(sandbox: &Sandbox, file: &str, code: i32) -> Vec<String> {
    let report = sandbox.wf(&["test", file, "--json"]).expect(code).json();
    let inherited = report["inherited"].as_array().unwrap().iter();
    inherited.map(|it| it["standing"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn a_change_fails_until_it_is_stated_and_the_statement_fails_when_it_is_stale() {
    let sandbox = tested(r#"edit input "tries" default=2"#);
    sandbox.wf(&["test", "fork.kdl"]).expect(1).says("CHANGED red (lib/base.test.kdl:5)");
    assert_eq!(standings(&sandbox, "fork.kdl", 1), ["same", "changed"]);

    sandbox.write("fork.test.yaml", "changes: {red: {reason: One more try.}}");
    assert_eq!(standings(&sandbox, "fork.kdl", 0), ["same", "meant"]);
    sandbox.write("top.kdl", "workflow \"top\" format=1 extends=\"fork.kdl\"");
    assert_eq!(standings(&sandbox, "top.kdl", 0), ["same", "meant"]);

    sandbox.write("fork.test.yaml", "changes: {red: {reason: a}, green: {reason: b}}");
    assert_eq!(standings(&sandbox, "fork.kdl", 1), ["unchanged", "meant"]);
    sandbox.write("fork.test.yaml", "changes: {rde: {reason: a}}");
    sandbox.wf(&["test", "fork.kdl"]).expect(2).says("did you mean `red`");
}

#[test]
fn a_forks_own_failure_and_one_of_the_base_are_told_from_a_change() {
    let sandbox = tested("");
    sandbox.write("fork.test.kdl", r#"scenario "mine" { use "red"; end "success" }"#);
    sandbox.wf(&["test", "fork.kdl"]).expect(1).says("FAILED  mine").says("2 of 2 inherited");
    sandbox.write("lib/base.test.kdl", SCENARIOS.replace("times=2", "times=7"));
    assert_eq!(standings(&sandbox, "fork.kdl", 1), ["same", "broken"]);
}

#[test]
fn only_the_scenarios_that_name_what_was_dropped_are_changed() {
    assert_eq!(standings(&tested(r#"drop check "format""#), "fork.kdl", 0), ["same", "same"]);
    assert_eq!(standings(&tested(r#"drop check "tests""#), "fork.kdl", 1), ["same", "changed"]);
}

#[test]
fn a_forks_defaults_serve_the_inherited_scenarios() {
    let sandbox = tested(r#"input "team" type="string"; before agent { show "{{team}}" }"#);
    sandbox.wf(&["test", "fork.kdl"]).expect(1).says("the input `team` has no value");
    sandbox.write("fork.test.kdl", r#"defaults { inputs team="Payments" }"#);
    assert_eq!(standings(&sandbox, "fork.kdl", 0), ["same", "same"]);
}

#[test]
fn with_no_file_named_a_fork_plays_its_bases_scenarios_once() {
    let sandbox = tested(r#"edit input "tries" default=2"#);
    sandbox.wf(&["test"]).expect(1).says("CHANGED red").says("1 of 2 inherited");
    sandbox.write("fork.test.kdl", r#"changes "red" reason="One more try.""#);
    let report = sandbox.wf(&["test", "--json"]).expect(0).json();
    assert_eq!(report["inherited"].as_array().unwrap().len(), 2);

    let broken = "workflow \"top\" format=1 extends=\"../../fork.kdl\"\ndrop check \"gone\"";
    sandbox.write(".wf/workflows/top.kdl", broken);
    sandbox.wf(&["test"]).expect(2).says("bad-anchor");
}
