//! The diff check and the gate, which stand between a worker and the reviewers.

use serde_json::json;

use crate::afk::project::*;
use crate::support::assert_has;

const RED: &str = "the tests fail without the production change";
const GREEN: &str = "the focused tests pass, or a blocker is recorded";

#[test]
fn an_empty_diff_starts_no_reviewer_whatever_the_worker_says() {
    Project::new().refuses("log_slice; report", &["something changed", "a test changed"]);
}

#[test]
fn a_production_change_needs_a_test_change() {
    Project::new().refuses("add_code; log_slice; report", &["a test changed"]);
}

#[test]
fn the_log_records_the_red_and_green_that_were_observed_whatever_the_worker_says() {
    let project = Project::new();
    project.script("worker", "add_test; add_code; report");
    project.run(&[], SUCCESS);
    let observed =
        ["RED in round 0: without the production change", "GREEN: `sh tests/lib_test.sh`"];
    assert_has(&project.section("tdd-log.md", "As wf saw it"), &observed);
}

#[test]
fn a_test_that_always_passes_is_no_red() {
    Project::new().refuses("echo true >>tests/lib_test.sh; add_code; log_slice; report", &[RED]);
}

#[test]
fn a_claimed_red_of_what_already_worked_is_found_out() {
    let old_behaviour = r#"echo '[ -n "$(greet)" ]' >>tests/lib_test.sh"#;
    Project::new().refuses(&format!("{old_behaviour}; add_code; log_slice; report"), &[RED]);
}

#[test]
fn a_test_command_that_cannot_start_is_no_red() {
    let project = Project::new();
    project.write("src/runner", "sh\n");
    project.commit("Name the runner");
    project.plan(json!({ "test_command": "$(cat src/runner tests/runner | tail -1) /dev/null" }));
    let worker = "echo ./src/run >tests/runner; echo true >src/run; chmod +x src/run";
    project.refuses(&format!("{worker}; log_slice; report"), &[RED]);
}

#[test]
fn a_claimed_green_is_found_out() {
    let worker = "add_test; echo 'echo wrong answer; exit 1' >>src/lib.sh; log_slice; report";
    let run = Project::new().refuses(worker, &[GREEN]);
    assert_has(details(&run), &["wrong answer"]);
}

#[test]
fn red_is_observed_with_the_ignored_dependencies_in_place() {
    let project = Project::new();
    project.write(".gitignore", "vendor/\n");
    project.write("vendor/tool.sh", "true\n");
    project.commit("Ignore the dependencies");
    project.plan(json!({ "test_command": "test -f vendor/tool.sh && sh tests/lib_test.sh" }));
    project.refuses("echo true >>tests/lib_test.sh; add_code; log_slice; report", &[RED]);
    assert_has(&project.read_work("src/lib.sh"), &["feature_1"]);
}

#[test]
fn the_gate_reports_every_failed_check_to_a_fresh_worker() {
    let project = Project::new();
    project.plan(json!({ "format_command": "! grep -n ugly src/lib.sh" }));
    project.script("worker-1", "add_test; echo 'ugly=1 ' >>src/lib.sh; log_slice; report");
    project.script("worker-2", "git checkout -q src tests; honest");
    project.run(&[], SUCCESS);
    let failed = ["whitespace is clean", "the format is clean", GREEN];
    assert_eq!(project.failed_checks(), failed);
    assert_has(&project.prompt("worker-2"), &failed);
    assert_has(
        &project.prompt("worker-2"),
        &["checks failed:\n", "src/lib.sh:2: trailing whitespace"],
    );
    assert_eq!(project.reviews(), [1, 1, 1]);
}

#[test]
fn failed_checks_go_back_twice_and_then_to_the_person() {
    let project = Project::new();
    project.script("worker", "untidy");
    let run = project.run(&[], WAITING);
    assert_eq!((project.calls("worker"), project.reviews()), (3, [0, 0, 0]));
    assert_has(details(&run), &["whitespace is clean"]);

    project.script("worker-4", "tidy");
    let run = project.answer("retry", "Just drop the space.", SUCCESS);
    let told = ["whitespace is clean", "Just drop the space.", "RED: feature_3 is missing"];
    assert_has(&project.prompt("worker-4"), &told);
    assert_has(text(&run["brief"]["clarifications"]), &["Just drop the space."]);
}

#[test]
fn work_that_comes_with_no_report_starts_no_reviewer() {
    let project = Project::new();
    let run = project.refuses("add_test; add_code; echo 'RED, then GREEN. Result: pass'", &[]);
    assert_has(details(&run), &["does not fit its schema"]);
    project.script("worker", "report");
    project.answer("retry", "", SUCCESS);
    assert_has(&project.note("tdd-log.md"), &["RED in round 0", "GREEN: `sh tests/lib_test.sh`"]);
}

#[test]
fn work_done_by_hand_is_held_to_the_allow_list_too() {
    let project = Project::new();
    project.refuses("untidy", &["whitespace is clean"]);
    project.answer("by-hand", "", WAITING);
    project.write_work("README.md", "Edited.\n");
    let run = project.answer("ready", "", WAITING);
    assert_has(details(&run), &["Outside the allow-list: README.md"]);
    assert_eq!(project.reviews(), [0, 0, 0]);
}

#[test]
fn a_recorded_blocker_lets_failing_work_be_reviewed_but_not_committed() {
    let project = Project::new();
    project
        .script("worker", "add_test; echo '# soon' >>src/lib.sh; log_slice; blocked 'no database'");
    let run = project.run(&[], WAITING);
    assert_eq!((text(&run["state"]), project.reviews()), ("unverified", [1, 1, 1]));
    assert_has(details(&run), &["blocked: no database"]);
    assert!(project.committed().is_empty());
}

#[test]
fn a_blocker_in_the_prose_of_a_report_records_none() {
    let worker = "add_test; echo '# soon' >>src/lib.sh; log_slice; report 'BLOCKER: None.'";
    Project::new().refuses(worker, &[GREEN]);
}

#[test]
fn crlf_line_ends_and_untidy_reports_are_no_whitespace_errors() {
    let project = Project::new();
    project.script("worker", r"honest; printf 'a\r\n' >tests/data.txt; report 'Untidy. '");
    project.run(&[], SUCCESS);
    assert_eq!(project.calls("worker"), 1);
}

#[test]
fn a_report_left_by_an_abandoned_run_does_not_count() {
    let project = Project::new();
    project.write(".gitignore", "afk-running/\n");
    project.commit("Ignore the reports");
    project.write(&format!("{NOTES}/worker-report.md"), "Result: pass\n");
    project.write(&format!("{NOTES}/tdd-log.md"), "RED: it fails\nGREEN: it passes\n");
    project.refuses("echo true >>tests/lib_test.sh; add_code; report", &[RED]);
    assert!(!project.note("worker-report.md").contains("Result: pass"));
}

#[test]
fn a_blocker_that_fails_the_diff_check_goes_straight_to_the_person_in_its_own_words() {
    for work in [":", "add_test; slice 'it fails' ''"] {
        let project = Project::new();
        project.script("worker", &format!("{work}; blocked 'the API key is missing'"));
        let run = project.run(&[], WAITING);
        assert_has(details(&run), &["blocked: the API key is missing"]);
        assert_eq!((project.calls("worker"), project.reviews()), (1, [0, 0, 0]));
    }
}

#[test]
fn a_logged_file_that_never_changed_is_pointed_out_before_any_review() {
    let project = Project::new();
    let files = r#"'"src/lib.sh", "tests/imagined.sh"'"#;
    project.script("worker", &format!("add_test; add_code; log_slice {files}; report"));
    let note =
        format!("grep -q 'imagined.sh. is named above, but never changed' {NOTES}/tdd-log.md");
    project.script("correctness", &format!("{note}; approve"));
    project.run(&[], SUCCESS);
    let risks = ["the change to tests/lib_test.sh", "claims to have changed tests/imagined.sh"];
    assert_has(&project.section("final-report.md", "Risks"), &risks);
    assert_eq!((project.calls("worker"), project.reviews()), (1, [1, 1, 1]));
}
