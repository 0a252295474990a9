//! What stands between a PASS and the end.

use std::process::Stdio;

use crate::handoff::task::*;
use crate::support::{assert_has, wait_until};

#[test]
fn a_pass_whose_acceptance_check_fails_is_a_fail() {
    let check = "echo too short; test $(wc -l < work.txt) -eq 2";
    let task = Task::approved(&[plan_with("Two lines.", &["main"], check), pass(), pass()]);
    task.is_at("DONE", [2, 2, 2]);
    assert_has(&task.read_outside("executor"), &["it works exits with 1:\n  too short"]);
}

#[test]
fn the_end_records_the_verified_candidate_and_cycle() {
    let task = Task::approved(&[pass()]);
    task.git(&["add", "work.txt"]);
    let tree = task.git(&["write-tree"]);
    task.shows(&[
        ("state", "DONE"),
        ("candidate_ref", &tree),
        ("verification_result", "PASS"),
        ("verification_evidence_ref", &task.evidence("review", "1-attempt-1")),
        ("verified_candidate_ref", &tree),
        ("verified_approval_cycle", &task.fact("approval_cycle")),
    ]);
}

#[test]
fn an_edit_after_the_pass_clears_the_verification_and_is_reviewed() {
    let hold_once = r#"test -e "$OUTSIDE/held" || { touch "$OUTSIDE/held"; sleep 120; }"#;
    let second = review("BLOCKED", "ruling", "", "Whose edit is this");
    let task = Task::start(&[plan_with("Wait.", &["main"], hold_once), pass(), second]);
    task.approve().expect(3);
    let mut command = task.wf_command(&["answer", "t", "approve"]);
    let mut run = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    wait_until("the acceptance check runs", || task.outside.join("held").exists());
    run.kill().unwrap();
    run.wait().unwrap();

    task.write_work("work.txt", "edited by hand\n");
    task.wf(&["resume", "t"]).expect(3);
    assert_eq!(task.read_work("work.txt"), "edited by hand\n");
    assert_has(&task.read_outside("reviewer"), &["+edited by hand"]);
    task.is_at("BLOCKED", [1, 2, 2]);
    task.shows(&[("verification_result", ""), ("verified_candidate_ref", "")]);
}

#[test]
fn an_edit_during_a_check_is_saved_and_the_end_is_still_the_reviewed_candidate() {
    let check = "echo edited >> work.txt; echo junk > leftover";
    let task = Task::start(&[plan_with("Go.", &["main"], check), pass()]);
    task.approve().expect(3);
    let end = task.approve().expect(0);
    task.is_at("DONE", [1, 1, 1]);
    assert_eq!(task.read("work.txt"), "work\n");
    assert!(!task.exists("leftover"));

    let shown = end.stdout + &end.stderr;
    let (_, rest) = shown.split_once("The changes are in ").expect(&shown);
    task.git(&["apply", rest.lines().next().unwrap()]);
    assert_eq!(task.read("work.txt"), "work\nedited\n");
}

#[test]
fn a_check_that_does_not_end_is_a_fail_and_is_on_record() {
    let plan = plan_with("Go.", &["main"], "sleep 120");
    let calls = [plan, pass(), execution("none"), execution("ruling")];
    let task = Task::start_with(&calls, "check_timeout=200ms");
    task.approve().expect(3);
    task.approve().expect(3);
    task.is_at("BLOCKED", [2, 1, 1]);
    assert_has(&task.read(&task.evidence("acceptance", "1-attempt-1")), &["still running after"]);
    assert_has(&task.read_outside("executor"), &["still running after"]);
}

#[test]
fn the_status_file_is_in_the_checkout_throughout_and_a_pass_names_the_tree_that_it_covers() {
    let task = Task::start(&[plan("Go."), pass()]);
    task.approve().expect(3);
    assert_has(&task.read(".handoff/CURRENT.md"), &["state: PLAN_PENDING"]);
    task.write("README.md", "mine\n");
    let done = task.approve().expect(0).says("what has changed since in these files:\n- README.md");
    let tree = task.fact("verified_candidate_ref");
    done.says(&format!("The PASS covers the tree {tree}"));
    assert_eq!(
        task.sh(&format!("git show {tree}:README.md {tree}:work.txt")).trim(),
        "# Sample\nwork"
    );
    assert_eq!([task.read("README.md"), task.read("work.txt")], ["mine\n", "work\n"]);
}
