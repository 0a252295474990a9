//! The examples of `docs/reference/forking.md`, each written to the file that its fence names.

use std::fs;

use crate::support::{Sandbox, project};

fn guide() -> String {
    fs::read_to_string(project("docs/reference/forking.md")).unwrap()
}

fn team() -> Sandbox {
    let sandbox = Sandbox::new();
    for block in guide().split("\n```").skip(1).step_by(2) {
        let (info, text) = block.split_once('\n').unwrap();
        if let Some((_, file)) = info.split_once(' ') {
            sandbox.write(file, format!("{text}\n"));
        }
    }
    sandbox
}

#[test]
fn afk_gets_a_fourth_reviewer_and_a_lint_gate_in_a_dozen_lines() {
    let team = team();
    assert!(team.read(".wf/workflows/afk.kdl").lines().count() <= 12);
    let tested = team.wf(&["test", "afk"]).expect(0);
    tested.says("ok      a fix for three reviewers goes to all four").says("changed as stated: 3");
}

#[test]
fn the_example_of_each_kind_of_edit_applies_with_no_warning() {
    let validated = team().wf(&["validate", "combined.kdl", "--json"]).expect(0).json();
    assert_eq!(validated["diagnostics"], serde_json::json!([]));
}

#[test]
fn legion_gets_a_risk_rule() {
    team().wf(&["validate", "legion"]).expect(0).says("changes the table `escalation`");
    let tested = team().wf(&["test", ".wf/workflows/legion.test.kdl", "--only", "risk is"]);
    tested.expect(0).says("Inherited by .wf/workflows/legion.kdl");
    let tested = team().wf(&["test", ".wf/workflows/legion.test.kdl", "--only", "billing"]);
    tested.expect(0).says("ok      a change to billing is strict");
}

#[test]
fn the_handoff_loop_is_forked_in_yaml() {
    let tested = team().wf(&["test", "handoff", "--require-coverage"]).expect(0);
    tested.says("ok      a forbidden licence costs a round").says("changed as stated: 1");
}

#[test]
fn a_way_around_review_is_refused_with_its_path_until_it_is_waived() {
    let team = team();
    let refused = team.wf(&["validate", "shortcut.kdl"]).expect(1);
    let refused = refused.says("a path breaks the requirement `work is reviewed`");
    let refused =
        refused.says("6. `complete-report` → `verify`").says("this fork's changes cause it");
    let refused =
        refused.says("the path: implement (done) → diff-check (done) → review-gate (done)");
    let refused = refused.stdout + &refused.stderr;
    assert!(!refused.contains("let \"strays\""), "lines far from the path are drawn");

    let waivers =
        guide().lines().filter(|line| line.starts_with("waive ")).collect::<Vec<_>>().join("\n");
    team.write("shortcut.kdl", team.read("shortcut.kdl") + &waivers);
    let waived = team.wf(&["validate", "shortcut.kdl", "--json"]).json();
    let found = waived["diagnostics"].as_array().unwrap();
    assert!(
        !found.is_empty() && found.iter().all(|it| it["code"] == "unset-variable"),
        "{found:?}"
    );
}
