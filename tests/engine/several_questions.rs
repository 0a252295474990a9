//! Questions that are open at the same time.

use nix::sys::signal::Signal;
use serde_json::Value;

use crate::support::harness::{Sandbox, THREE_QUESTIONS};

fn open(status: &Value) -> Vec<&str> {
    assert_eq!(status["question"], status["questions"][0]);
    status["questions"].as_array().unwrap().iter().map(|it| it["text"].as_str().unwrap()).collect()
}

#[test]
fn they_are_all_shown_and_are_answered_in_any_order() {
    let sandbox = Sandbox::with(THREE_QUESTIONS);
    let stop = sandbox.run(&[]).expect(3).says("Question 2 of 3 (q3)");
    let stop = stop.says("wf answer r take --question q2").says("wf answer r take --question q3");
    assert_eq!(open(&stop.json()), ["Take x?", "Take y?", "Take z?"]);
    sandbox.type_in(stop.next_command()).expect(3);
    assert_eq!(open(&sandbox.status()), ["Take x?", "Take y?"]);
    sandbox.wf(&["answer", "r", "take", "--about", "issue-y"]).expect(3);
    assert_eq!(open(&sandbox.status()), ["Take x?"]);
    sandbox.wf(&["answer", "r", "take"]).expect(0);
    assert!(open(&sandbox.status()).is_empty());
}

#[test]
fn a_bare_answer_is_for_the_first_and_a_stale_one_is_refused() {
    let sandbox = Sandbox::with(THREE_QUESTIONS);
    sandbox.run(&[]).expect(3);
    sandbox.wf(&["answer", "r", "take"]).expect(3);
    for (flags, why) in [
        (&["--question", "q2"][..], r#"none of the open questions is "q2""#),
        (&["--about", "issue-x"], r#"none of the open questions is about "issue-x""#),
        (&["--question", "q3", "--about", "issue-z"], r#"is about "issue-y", not "issue-z""#),
    ] {
        sandbox.wf(&[&["answer", "r", "take"], flags].concat()).expect(2).says(why);
    }
    assert_eq!(open(&sandbox.status()), ["Take y?", "Take z?"]);
}

#[test]
fn those_that_an_interruption_leaves_open_are_asked_again() {
    let sandbox = Sandbox::with(
        r#"state "a" {
            each "n" in="[1, 2, 3]" parallel=3 {
                sh ". $OUTSIDE/lib; hold" when="n == 1"
                ask "Take {{n}}?" { choice "take" }
            }
            on "take" "done" "fail" goto="ok"
        }"#,
    );
    sandbox.held_run().stop(Signal::SIGTERM).expect(4);
    assert!(open(&sandbox.status()).is_empty());
    sandbox.release();
    assert_eq!(open(&sandbox.resume().expect(3).json())[..2], ["Take 2?", "Take 3?"]);
}

#[test]
fn an_end_outranks_them() {
    let sandbox = Sandbox::with(THREE_QUESTIONS);
    sandbox.run(&[]).expect(3);
    // As if a kill had come between an end that left them open and the stop that follows it.
    let store = rusqlite::Connection::open(sandbox.repo.join(".git/wf/runs/r/run.db")).unwrap();
    let end = r#"UPDATE run SET value = json_set(value, '$.phase', json('{"ended": {"success": true, "message": ""}}'))
        WHERE key = 'machine'"#;
    assert_eq!(store.execute(end, []).unwrap(), 1);
    assert!(open(&sandbox.resume().expect(0).json()).is_empty());
}
