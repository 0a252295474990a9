//! What waits for the person, and what happens to a pull request meanwhile.

use crate::legion::task::{Task, needs_attention};
use crate::support::assert_has;

fn waiting_for_the_sign_off() -> Task {
    let task = Task::new();
    task.accepted(&[needs_attention("review")], &[]).expect(3).says("Do you sign off");
    task
}

#[test]
fn at_review_the_pull_request_is_opened_and_the_merge_waits() {
    let task = waiting_for_the_sign_off();
    let branch = format!("legion/{}", task.id());
    assert_eq!(task.origin(&format!("show {branch}:src/app.txt")), "one\ntwo");
    assert_eq!(task.origin("show main:src/app.txt"), "one");

    task.answer("sign-off").expect(0);
    assert_has(&task.read(&format!(".legion/tasks/{}/tasks.md", task.id())), &["sign-off"]);
    task.assert_cleaned_up();
}

#[test]
fn at_decide_nothing_moves_and_the_decision_is_recorded() {
    let task = Task::new();
    task.accepted(&[needs_attention("decide")], &[]).expect(3).says("Look at the app.");
    assert_eq!(task.origin("branch"), "* main");
    assert_has(&task.record("tasks.md"), &["- Attention: decide"]);

    task.answer("repeat").expect(0);
    assert_eq!(task.stages(), "classify brainstorm engineer verify-change verify-change");
    for file in ["log.md", "tasks.md"] {
        assert_has(&task.read(&format!(".legion/tasks/{}/{file}", task.id())), &["So be it."]);
    }
}

#[test]
fn a_pull_request_that_someone_else_merged_gets_nothing_more() {
    let task = waiting_for_the_sign_off();
    task.someone_else(r#"pr "merge" number="1""#);
    let merge = task.origin("rev-parse main");
    task.answer("sign-off").expect(0);
    assert_eq!(task.origin("for-each-ref --format='%(objectname)' refs/heads"), merge);
    task.assert_cleaned_up();
}

#[test]
fn a_pull_request_that_someone_else_closed_is_not_done_and_keeps_its_branch() {
    let task = waiting_for_the_sign_off();
    let branches = task.origin("for-each-ref refs/heads");
    task.someone_else(r#"pr "close" number="1""#);
    task.answer("sign-off").expect(1).says("without a merge");
    assert_eq!(task.origin("for-each-ref refs/heads"), branches);
    task.assert_cleaned_up();
}

#[test]
fn a_change_after_the_merge_needs_permission_and_takes_a_new_branch() {
    let task = waiting_for_the_sign_off();
    task.someone_else(r#"pr "merge" number="1""#);
    let before = task.stages();
    task.answer("engineer").expect(3).says("on a new branch");
    assert_eq!(task.stages(), before);
    assert_eq!(task.sh(&format!("git -C .worktrees/{} status --porcelain", task.id())), "");
}
