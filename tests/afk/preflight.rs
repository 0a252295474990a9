//! What must hold before any worker starts.

use serde_json::json;

use crate::afk::project::*;
use crate::support::{assert_has, assert_lacks};

fn add_second_change(project: &Project) {
    for file in ["PRD.md", "PLAN.md", "issues/01-other.md"] {
        project.write(&format!("docs/changes/other/{file}"), "Other.\n");
    }
    project.commit("Plan more");
}

#[test]
fn uncommitted_files_are_left_out_and_named() {
    let project = Project::new();
    project.write("README.md", "Edited.\n");
    project.write("notes/新 file.txt", "New.\n");
    project.script("worker", "! grep -q Edited README.md; test ! -e notes; honest");
    let run = project.run(&[], SUCCESS);
    assert_has(text(&run["message"]), &["Left out", "README.md", "notes/新 file.txt"]);
    assert_eq!((project.committed().len(), project.read("README.md")), (1, "Edited.\n".into()));
}

#[test]
fn uncommitted_files_of_the_change_start_no_agent() {
    for (file, change) in [
        ("sample/PRD.md", "sample"),
        ("sample/issues/02-b.md", "sample"),
        ("new/issues/1.md", "new"),
    ] {
        let project = Project::new();
        project.write(&format!("docs/changes/{file}"), "Edited.\n");
        let run = project.run(&["--set", &format!("change={change}")], FAILURE);
        assert_has(text(&run["message"]), &["Commit or stash", file]);
        assert_eq!(project.calls("planner"), 0);
    }
}

#[test]
fn several_changes_are_listed_and_none_is_guessed() {
    let project = Project::new();
    add_second_change(&project);
    let run = project.run(&[], FAILURE);
    assert_has(text(&run["message"]), &[CHANGE, "docs/changes/other", "--set change="]);
    assert_eq!(project.calls("planner"), 0);
}

#[test]
fn a_change_is_named_by_its_folder_or_its_name() {
    for name in ["sample", CHANGE, "./docs/changes/sample/"] {
        let project = Project::new();
        add_second_change(&project);
        project.run(&["--set", &format!("change={name}")], SUCCESS);
        assert_eq!(project.committed(), ["01-first"], "{name}");
        assert_eq!(project.git(&["status", "--porcelain"]), "", "{name}");
    }
}

#[test]
fn a_missing_change_or_document_is_named() {
    let project = Project::with_issues(&[]);
    assert_has(text(&project.run(&[], FAILURE)["message"]), &["Found no docs/changes/"]);
    project.write("work/begun/PRD.md", "A start.\n");
    project.commit("Begin a change");
    let run = project.run(&["--set", "change=work/begun"], FAILURE);
    let missing = ["work/begun/PLAN.md", "work/begun/issues/"];
    assert_has(text(&run["message"]), &missing);
    assert_eq!(project.calls("planner"), 0);
}

#[test]
fn every_blocker_is_reported_at_once_and_no_worker_starts() {
    let project = Project::new();
    project.plan(json!({
        "implementation_files": [],
        "test_files": [],
        "test_command": "no-such-test-runner",
        "testable": false,
        "blockers": ["The PRD contradicts the plan."],
    }));
    let run = project.run(&[], WAITING);
    let blockers = [
        "the allow-list has implementation files",
        "the allow-list has test files",
        "`no-such-test-runner` cannot be run",
        "through a public interface",
        "The PRD contradicts the plan.",
    ];
    assert_has(details(&run), &blockers);
    assert_eq!(project.calls("worker"), 0);
    assert_eq!(project.git(&["status", "--porcelain"]), "");
    assert_eq!(project.git_in_work(&["status", "--porcelain"]), "");

    project.plan(json!({}));
    project.answer("retry", "The plan is right.", SUCCESS);
    assert_has(&project.prompt("planner-3"), &["The plan is right."]);
}

#[test]
fn an_empty_test_command_is_not_runnable() {
    let project = Project::new();
    project.plan(json!({ "test_command": " " }));
    project.run(&[], WAITING);
    assert_eq!(project.failed_checks(), ["the focused test command runs"]);
}

#[test]
fn an_allow_list_of_the_person_needs_tests_too() {
    let project = Project::new();
    project.run(&["--set", r#"allow=["src/lib.sh"]"#], WAITING);
    assert_eq!(project.failed_checks(), ["the allow-list has test files"]);
}

#[test]
fn inputs_override_the_planner() {
    let project = Project::new();
    project.plan(json!({ "test_command": "no-such-test-runner", "format_command": "false" }));
    project.script("worker-1", "honest; echo more >src/more.sh");
    let inputs = [
        ["--set", "test_command=sh tests/lib_test.sh"],
        ["--set", "format_command=touch \"$OUTSIDE/formatted\""],
        ["--set", r#"allow=["src/lib.sh", "tests/lib_test.sh"]"#],
    ];
    project.run(inputs.as_flattened(), SUCCESS);
    assert!(project.outside.join("formatted").exists());
    assert!(!project.exists("src/more.sh"));
}

#[test]
fn a_planner_that_drops_an_issue_is_not_believed() {
    let project = Project::new();
    project.write(&format!("{CHANGE}/issues/02-forgotten.md"), "More.\n");
    project.commit("Add an issue");
    project.survey(&[], SUITE);
    assert_has(text(&project.run(&[], FAILURE)["message"]), &["01-first, 02-forgotten"]);
    project.suite(SUITE);
    assert_has(text(&project.run(&[], SUCCESS)["message"]), &["Skipped 02-forgotten"]);
    assert_eq!(project.committed(), ["01-first"]);
}

#[test]
fn a_change_that_does_not_exist_is_answered_with_those_that_do() {
    let project = Project::new();
    add_second_change(&project);
    let run = project.run(&["--set", "change=cc"], FAILURE);
    assert_has(text(&run["message"]), &["There is no change cc.", CHANGE, "docs/changes/other"]);
    assert_lacks(text(&run["message"]), &["PRD.md"]);
}

#[test]
fn a_test_runner_that_is_missing_starts_no_worker_whatever_its_exit_code() {
    let project = Project::new();
    let command = "printf 'No module named %s' pytest >&2; exit 1";
    project.plan(json!({ "test_command": command, "blockers": ["The plan is torn."] }));
    project.write_outside("diagnosis.json", r#"{"can_run": false, "reason": "Install it."}"#);
    let run = project.run(&[], WAITING);
    assert_has(&project.prompt("planner-3"), &["No module named pytest"]);
    assert_has(details(&run), &["Install it.", "No module named pytest", "is torn"]);
    assert_eq!(project.calls("worker"), 0);
}

#[test]
fn a_test_file_that_does_not_exist_yet_stops_nothing() {
    let project = Project::new();
    project.plan(json!({ "test_command": "cat tests/new_test.sh && sh tests/new_test.sh" }));
    project.script("worker", "honest; cp tests/lib_test.sh tests/new_test.sh");
    project.run(&[], SUCCESS);
    assert_eq!((project.calls("planner"), project.committed().len()), (3, 1));
}
