//! The input `commit`.

use crate::handoff::task::*;
use crate::support::assert_has;

fn with_hook(name: &str, script: &str) -> Task {
    let task = Task::start_with(&[pass(), pass()], "commit=true");
    task.write_script(&format!(".git/hooks/{name}"), script);
    task.approve().expect(3);
    task
}

#[test]
fn the_commit_has_the_work_and_says_what_and_why() {
    let task = Task::start_with(&[pass()], "commit=true");
    task.approve().expect(3);
    task.approve().expect(0).says(&format!("committed as {}", task.git(&["rev-parse", "HEAD"])));
    assert_eq!(task.git(&["show", "--name-only", "--format=%s"]), "Do the work\n\nwork.txt");
    assert_has(&task.git(&["log", "-1", "--format=%b"]), &["Do it.", "I say PASS."]);
    assert_eq!(task.git(&["status", "--porcelain"]), "?? .handoff/");
}

#[test]
fn a_refused_commit_asks_and_takes_another_subject() {
    let task = with_hook("commit-msg", r#"grep -q ^feat: "$1" || { echo Name a type.; exit 1; }"#);
    task.approve().expect(3).says("its commit was refused").says("Name a type.");
    task.answer("retry", "").expect(3);
    task.answer("reword", "feat: work").expect(0);
    assert_eq!(task.git(&["log", "--format=%s"]), "feat: work\nStart");
}

#[test]
fn what_a_hook_changes_is_reviewed_before_the_run_is_done() {
    let task = with_hook("pre-commit", "echo tidy > work.txt; git add work.txt");
    task.approve().expect(0);
    task.is_at("DONE", [1, 2, 2]);
    assert_eq!(task.git(&["rev-parse", "HEAD^{tree}"]), task.fact("verified_candidate_ref"));
}
