//! Runs that are killed outright, and resumed.

use std::process::Stdio;

use serde_json::{Value, json};

use crate::afk::project::*;
use crate::support::{assert_has, wait_until};

/// Starts a run, and kills `wf` with SIGKILL once an agent hangs.
fn kill_during_the_hang(project: &Project, args: &[&str]) {
    let mut command = project.run_command(args);
    let mut wf = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    wait_until("an agent hangs", || {
        assert_eq!(wf.try_wait().unwrap(), None, "the run ended first");
        project.outside.join("hanging").exists()
    });
    wf.kill().unwrap();
    wf.wait().unwrap();
    assert_eq!(project.wf(&["status", "--json"]).json()["status"], "interrupted");
}

#[track_caller]
fn resume(project: &Project, code: i32) -> Value {
    project.wf(&["resume", "--json"]).expect(code).json()
}

#[test]
fn a_kill_during_a_worker_repeats_no_finished_step() {
    let project = Project::with_issues(&[issue("01-first", &[], &[]), issue("02-b", &[], &[])]);
    project.script("worker-2", "hang");
    kill_during_the_hang(&project, &[]);
    resume(&project, SUCCESS);
    assert_eq!(project.committed(), ["01-first", "02-b"]);
    assert_eq!((project.calls("planner"), project.calls("worker")), (3, 3));
    assert_eq!(project.reviews(), [2, 2, 2]);
    assert_has(&project.prompt("worker-3"), &["# Take over 02-b"]);
    assert_eq!(project.git(&["status", "--porcelain"]), "");
}

#[test]
fn a_kill_during_a_worker_that_has_changed_files_asks_and_loses_nothing() {
    let project = Project::new();
    project.finds("correctness-1", &[finding("real bug")]);
    project.script("worker-2", "honest; hang");
    kill_during_the_hang(&project, &[]);
    assert_eq!(resume(&project, WAITING)["state"], "orphan");
    assert_has(&project.note("review-r0-correctness.md"), &["real bug"]);
    project.answer("review", "", SUCCESS);
    assert_eq!((project.calls("worker"), project.reviews()), (2, [1, 2, 1]));
}

#[test]
fn a_kill_during_the_reviews_repeats_only_the_unfinished_one() {
    let project = Project::new();
    project.finds("consistency-1", &[finding("missing option")]);
    project.script("simplicity-1", "hang");
    kill_during_the_hang(&project, &["--set", "parallel=1"]);
    resume(&project, SUCCESS);
    assert_has(&project.prompt("worker-2"), &["missing option"]);
    assert_eq!((project.calls("planner"), project.calls("worker")), (2, 2));
    assert_eq!(project.reviews(), [2, 1, 2]);
}

#[test]
fn a_kill_while_red_is_observed_gives_the_production_change_back() {
    let project = Project::new();
    let hang_once = r#"[ -e "$OUTSIDE/hanging" ] || { : >"$OUTSIDE/hanging"; sleep 300; }"#;
    let tests = format!("test_command=sh tests/lib_test.sh || {{ {hang_once}; exit 1; }}");
    kill_during_the_hang(&project, &["--set", &tests]);
    resume(&project, SUCCESS);
    assert_eq!(project.calls("worker"), 1);
    assert_has(&project.git(&["show", "HEAD:src/lib.sh"]), &["feature_1"]);
}

fn with_ignored_reports() -> Project {
    let project = Project::new();
    project.write(".gitignore", "afk-running/\n");
    project.commit("Ignore the reports");
    project
}

/// Takes all that the run has finished, and expects a new run to do the issue.
fn start_over(project: &Project) {
    project.wf(&["cancel"]).expect(0);
    project.wf(&["apply"]);
    assert!(!project.exists(&format!("{NOTES}/final-report.md")));
    project.run(&[], SUCCESS);
    assert_eq!((project.calls("worker"), project.committed().len()), (2, 1));
}

#[test]
fn an_issue_whose_commit_broke_is_not_finished() {
    let project = with_ignored_reports();
    project.finds("consistency-1", &[finding_with("which", json!({ "needs_decision": true }))]);
    project.run(&[], WAITING);
    project.git(&["config", "user.name", ""]);
    assert_eq!(project.answer("defer", "", 4)["state"], "commit");
    project.git(&["config", "--unset", "user.name"]);
    start_over(&project);
}

#[test]
fn a_kill_between_the_final_report_and_the_commit_leaves_the_issue_unfinished() {
    let project = with_ignored_reports();
    let hang = r#": >"$OUTSIDE/hanging"; sleep 20; exit 1"#;
    project.hook("pre-commit", &format!(r#"[ -e "$OUTSIDE/hanging" ] || {{ {hang}; }}"#));
    kill_during_the_hang(&project, &[]);
    start_over(&project);
}
