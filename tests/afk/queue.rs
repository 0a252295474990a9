//! Issues that are set aside, and issues side by side.

use serde_json::json;

use crate::afk::project::*;
use crate::support::{assert_has, assert_lacks};

/// The first two are stuck, the third waits for the first, and the last is done.
fn morning(args: &[&str]) -> (Project, serde_json::Value) {
    let project = Project::apart(&[
        issue("01-first", &[], &[]),
        issue("02-b", &[], &[]),
        issue("03-c", &[], &[1]),
        issue("04-d", &[], &[]),
    ]);
    for id in ["01-first", "02-b"] {
        let once = format!(r#""$OUTSIDE/tried-{id}""#);
        let stuck = format!(": >{once}; echo half >src/half-{id}; blocked 'no key for {id}'");
        project.script(
            &format!("worker-{id}"),
            &format!("if [ -e {once} ]; then apart; else {stuck}; fi"),
        );
    }
    let run = project.run(&[&["--id", "night"], args].concat(), WAITING);
    (project, run)
}

#[test]
fn hard_issues_are_set_aside_with_their_work_and_answered_in_any_order() {
    let (project, run) = morning(&[]);
    let asked = run["questions"].as_array().unwrap().iter().map(|it| text(&it["about"]));
    assert_eq!(asked.collect::<Vec<_>>(), ["01-first", "02-b"]);
    assert_eq!(project.git(&["show", "wf/night:src/04-d.sh"]), "echo 04-d");

    project.answer_about("02-b", "retry", WAITING);
    project.answer_about("01-first", "retry", SUCCESS);
    assert_eq!(project.committed(), ["04-d", "02-b", "01-first", "03-c"]);
    assert_eq!(project.read("src/half-01-first"), "half\n");
}

#[test]
fn a_skipped_issue_is_named_and_its_work_is_on_a_branch() {
    let (project, _) = morning(&[]);
    project.answer_about("01-first", "skip", WAITING);
    let run = project.answer_about("02-b", "retry", SUCCESS);
    assert_eq!(project.committed(), ["04-d", "02-b"]);
    assert!(!project.exists("src/half-01-first"));

    let branch = project.git(&["branch", "--list", "--format=%(refname:short)", "*01-first*"]);
    assert_eq!(project.git(&["show", &format!("{branch}:src/half-01-first")]), "half");
    let said =
        ["Skipped 01-first", "no key for 01-first", "03-c: it waits for issue 01-first", &branch];
    assert_has(text(&run["message"]), &said);
}

#[test]
fn the_morning_says_what_was_delivered_what_waits_and_what_never_started() {
    let (project, _) = morning(&["--notify", r#"sh -c 'cat >>"$OUTSIDE/told"'"#]);
    let told = project.read_outside("told");
    for said in [told, project.wf(&["list"]).stdout, project.wf(&["status"]).stdout] {
        assert_has(&said, &["Done: 04-d", "no key for 02-b", "Still to do: 03-c"]);
        assert_lacks(&said, &["cost unknown"]);
    }
}

#[test]
fn every_question_about_an_issue_offers_skip() {
    let project = Project::apart(&["1-a", "2-b", "3-c", "4-d"].map(|id| issue(id, &[], &[])));
    project.script(
        "planner-1-a",
        r#"sed 's/"testable":true/"testable":false/' "$OUTSIDE/plan.json" >"$WF_OUTPUT""#,
    );
    project.script("worker-2-b", "apart; exit 1");
    project.finds("correctness-3-c", &[finding_with("which", json!({ "needs_decision": true }))]);
    project.hook("pre-commit", "false");
    project.run(&[], WAITING);
    for id in ["4-d", "2-b", "3-c"] {
        project.answer_about(id, "skip", WAITING);
    }
    assert_has(text(&project.answer_about("1-a", "skip", SUCCESS)["message"]), &["this run: 0"]);
}

/// Both workers have begun before either ends, and the first issue is committed first.
fn side_by_side(first: &str, second: &str) -> Project {
    let project = Project::apart(&[issue("01-first", &[], &[]), issue("02-b", &[], &[])]);
    project.hook("post-commit", r#": >"$OUTSIDE/committed""#);
    project.script("worker-01-first", &format!("await begun; {first}"));
    let second = format!(
        r#"if [ $WF_STATE = implement ]; then : >"$OUTSIDE/begun"; await committed; {second}; else . "$OUTSIDE/mend"; fi"#
    );
    project.script("worker-02-b", &second);
    project
}

#[test]
fn independent_issues_are_worked_on_at_once_and_committed_in_a_line() {
    let project = side_by_side("apart", "test ! -e src/01-first.sh; apart");
    project.run(&["--set", "workers=2"], SUCCESS);
    assert_eq!(project.committed(), ["01-first", "02-b"]);
    assert_eq!((project.calls("worker"), project.reviews()), (2, [2, 2, 2]));
    assert_lacks(&project.git(&["show", "--stat", "HEAD"]), &["01-first"]);
    assert_eq!(project.git(&["status", "--porcelain"]), "");
}

#[test]
fn a_conflict_goes_to_a_worker_and_its_resolution_is_reviewed() {
    let project = side_by_side("honest", "honest");
    project.write_outside("mend", "sed -i '/^[<=>]\\{7\\}/d' src/lib.sh tests/lib_test.sh; report");
    project.run(&["--set", "workers=2"], SUCCESS);
    assert_has(&project.prompt("worker-3"), &["conflicts in src/lib.sh"]);
    assert_has(&project.prompt("simplicity-3"), &["on top of other issues", "+feature_"]);
    assert_has(&project.read("src/lib.sh"), &["feature_1", "feature_2"]);
    assert_eq!(project.committed(), ["01-first", "02-b"]);
}

#[test]
fn a_resolution_that_drops_the_other_issue_is_not_committed() {
    let project = side_by_side("honest", "honest");
    project.write_outside(
        "mend",
        "sed -i '/^<<<<<<</,/^=======/d; /^>>>>>>>/d' src/lib.sh tests/lib_test.sh; report",
    );
    project.run(&["--set", "workers=2", "--set", "max_reworks=0"], WAITING);
    assert_eq!(project.failed_checks(), ["the old tests pass, or what changed is declared"]);
}

#[test]
fn issues_that_pass_apart_and_fail_together_go_back_to_a_worker() {
    let project = side_by_side(
        "echo 'test ! -e src/clash' >tests/z_test.sh; apart",
        "echo : >src/clash; apart",
    );
    project.write_outside("mend", "rm src/clash; report");
    project.run(&["--set", "workers=2"], SUCCESS);
    assert_has(&project.prompt("worker-3"), &["FAIL tests/z_test.sh"]);
    assert_eq!((project.exists("src/clash"), project.reviews()), (false, [3, 3, 3]));
}
