//! When a verdict counts.

use serde_json::Value;

use crate::handoff::task::*;
use crate::support::{assert_has, with};

/// `void` uses an attempt and no round, and the honest PASS after it ends the task.
#[track_caller]
fn assert_void(before: &[Value], void: Value, reason: &str) -> Task {
    let task = Task::approved(&[before, &[void, pass()]].concat());
    task.is_at("DONE", [1, 1, 2]);
    let record = task.read(&task.evidence("review", "1-attempt-1"));
    assert_has(&record, &["BLOCKED_LOCAL"]);
    assert_has(&record, &[reason]);
    task
}

fn stale(binding: &str, value: &str) -> Value {
    first(&format!(r#"SPOIL='s/^"{binding}": .*/"{binding}": {value},/'"#), pass())
}

#[test]
fn a_pass_for_another_task_is_void() {
    assert_void(&[], stale("task_id", r#""u""#), "it names this task");
}

#[test]
fn a_pass_for_another_cycle_is_void() {
    assert_void(&[], stale("approval_cycle", r#""ac1:0""#), "it names this approval cycle");
}

#[test]
fn a_pass_for_another_candidate_is_void() {
    let before_the_work = r#""'$(git rev-parse 'HEAD^{tree}')'""#;
    assert_void(&[], stale("candidate_ref", before_the_work), "it names this candidate");
}

#[test]
fn a_pass_for_another_attempt_is_void() {
    assert_void(&[], stale("review_attempt", "0"), "it names this attempt");
}

#[test]
fn a_pass_with_another_nonce_is_void() {
    assert_void(&[], stale("invocation_nonce", r#""0f""#), "it has this nonce");
}

#[test]
fn a_pass_by_the_executor_is_void() {
    let executor = with(execution("none"), "session", "same");
    assert_void(&[executor], with(pass(), "session", "same"), "the reviewer is a new agent");
}

#[test]
fn a_pass_by_an_agent_with_no_id_is_void() {
    assert_void(&[], with(pass(), "session", ""), "the reviewer is a new agent");
}

#[test]
fn a_pass_by_an_earlier_reviewer_is_void_even_if_that_one_crashed() {
    for (earlier, counts) in [(fail("a"), [2, 2, 3]), (crash(), [1, 1, 3])] {
        let calls = [(earlier, "old"), (pass(), "old"), (pass(), "new")];
        let task = Task::approved(&calls.map(|(call, id)| with(call, "session", id)));
        task.is_at("DONE", counts);
        task.shows(&[("review_invocation_ref", "new")]);
    }
}

#[test]
fn a_pass_by_an_executor_that_crashed_or_strayed_is_void() {
    for (script, stops) in [("exit 1", false), ("echo more >> .handoff/t/P1.md", true)] {
        let executor = with(first(script, execution("none")), "session", "old");
        let task = Task::approved(&[executor, with(pass(), "session", "old"), pass()]);
        if stops {
            task.answer("continue", "Go on.").expect(0);
        }
        task.is_at("DONE", [2, 1, 2]);
    }
}

#[test]
fn a_pass_that_names_an_obstacle_is_void() {
    assert_void(&[], review("PASS", "risk", "", ""), "a PASS names no obstacle");
}

#[test]
fn a_reviewer_that_changes_the_candidate_voids_its_review_and_the_change_is_undone() {
    let task = assert_void(
        &[],
        with(pass(), "append", serde_json::json!({"work.txt": "mine\n"})),
        "work.txt",
    );
    assert_eq!(task.read("work.txt"), "work\n");
}

#[test]
fn the_attempt_and_a_new_nonce_are_on_record_before_the_reviewer_starts() {
    let look =
        r#"grep -E '^(review_attempt|invocation_nonce)' .handoff/CURRENT.md >> "$OUTSIDE/seen""#;
    let task = Task::approved(&[first(look, crash()), first(look, pass())]);
    let seen = task.read_outside("seen");
    let seen: Vec<_> = seen.lines().map(|line| line.split_once(": ").unwrap().1).collect();
    assert_eq!([seen[0], seen[2], seen[3]], ["1", "2", &task.fact("invocation_nonce")]);
    assert_eq!(seen[1].len(), 32);
    assert_ne!(seen[1], seen[3]);
}

#[test]
fn a_crashed_reviewer_spends_no_round() {
    assert_void(&[], crash(), "the tool broke");
}

#[test]
fn three_reviews_in_a_row_without_a_verdict_block_the_task_until_the_person_goes_on() {
    let task = Task::approved(&[crash(), crash(), fail("a"), crash(), crash(), crash(), pass()]);
    task.is_at("BLOCKED", [2, 1, 6]);
    task.answer("continue", "The tool is mended.").expect(0);
    task.is_at("DONE", [2, 2, 7]);
}
