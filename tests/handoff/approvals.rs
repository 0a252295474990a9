//! What the person approves, and how an approval is named.

use crate::handoff::task::*;
use crate::support::assert_has;

#[test]
fn no_work_starts_until_the_requirement_and_then_the_plan_are_approved() {
    let task = Task::start(&[pass()]);
    for phase in ["REQUIREMENT_PENDING", "PLAN_PENDING"] {
        task.wf(&["resume", "t"]).expect(3);
        task.wf(&["answer", "t", "continue"]).expect(2);
        task.shows(&[("state", phase)]);
        assert!(!task.exists("work.txt") && !task.exists(&task.in_work("work.txt")));
        task.approve();
    }
    task.is_at("DONE", [1, 1, 1]);
}

#[test]
fn a_change_request_shows_a_new_revision_with_its_diff_and_an_answer_to_the_old_one_is_refused() {
    let (old, new) = ("Keep this.\nUse red.", "Keep this.\nUse blue.");
    let task = Task::start(&[requirement(old), requirement(new), plan(old), plan(new), pass()]);
    for (letter, phase, digest) in
        [("R", "REQUIREMENT_PENDING", "requirement_digest"), ("P", "PLAN_PENDING", "plan_digest")]
    {
        let (id, about) = (task.question("id"), task.question("about"));
        assert_eq!(about, format!("{letter}1 {}", task.fact(digest)));
        assert!(!task.question("details").contains("What changed"));
        task.wf(&["answer", "t", "revise"]).expect(2).says("--text");
        task.answer("revise", "Blue, please.").expect(3).says("-Use red.").says("+Use blue.");

        task.wf(&["answer", "t", "approve", "--question", &id]).expect(2);
        task.wf(&["answer", "t", "approve", "--about", &about]).expect(2);
        task.shows(&[("state", phase)]);
        let about = format!("{letter}2 {}", task.fact(digest));
        task.wf(&["answer", "t", "approve", "--about", &about]);
    }
    task.shows(&[("state", "DONE"), ("requirement_rev", "R2"), ("plan_rev", "P2")]);
}

#[test]
fn a_digest_is_the_same_however_the_text_was_saved() {
    let untidy = "Cafe\u{301}  \r\n  two\t\rthree\r\n\r\n";
    let task = Task::start(&[requirement("plan"), requirement(untidy), plan(untidy)]);
    let known = "req1:1b4025dc7b8d27cf38df85e77b20ed44a00851a2c28b338560560d85deded8e3";
    task.shows(&[("requirement_digest", known)]);

    task.answer("revise", "Again.").expect(3);
    task.approve().expect(3);
    let clean = "Caf\u{e9}\n  two\nthree\n";
    let shown = task.read(".handoff/t/P1.md");
    let (_, routes_and_checks) = shown.split_once("three\n").unwrap();
    assert_has(routes_and_checks, &["test -f work.txt"]);
    task.shows(&[
        ("requirement_digest", &format!("req1:{}", task.sha256(clean))),
        ("plan_digest", &format!("plan1:{}", task.sha256(&format!("{clean}{routes_and_checks}")))),
    ]);
}

#[test]
fn each_approval_of_a_plan_starts_a_cycle_with_its_own_hash_and_counts() {
    let task =
        Task::approved(&[fail("a"), review("BLOCKED", "ruling", "", "b"), fail("a"), pass()]);
    let cycle_worked_out = || {
        let keys = [
            "plan_approval_event_id",
            "plan_digest",
            "plan_rev",
            "requirement_approval_event_id",
            "requirement_digest",
            "requirement_rev",
            "schema_version",
            "task_id",
        ];
        let pairs = keys.map(|key| format!(r#""{key}":"{}""#, task.fact(key)));
        format!("ac1:{}", task.sha256(&format!("{{{}}}", pairs.join(","))))
    };
    let earlier = cycle_worked_out();
    task.shows(&[("approval_cycle", &earlier)]);
    task.is_at("BLOCKED", [2, 2, 2]);

    task.answer("replan", "Once more.").expect(3);
    task.approve().expect(0);
    task.is_at("DONE", [2, 2, 2]);
    task.shows(&[("approval_cycle", &cycle_worked_out())]);
    assert_ne!(task.fact("approval_cycle"), earlier);
}

#[test]
fn a_check_is_shown_as_typed_unless_something_in_it_could_hide() {
    let plans =
        [r#"test "$(cat a)" = b"#, "rm a\rtrue"].map(|check| plan_with("Go.", &["main"], check));
    let task = Task::start(&plans);
    task.approve().expect(3).says(r#"test "$(cat a)" = b"#);
    task.answer("revise", "Again.").expect(3).says(r#""rm a\rtrue""#);
}
