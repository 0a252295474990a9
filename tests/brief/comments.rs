use nix::sys::signal::Signal;

use crate::brief::{TWO_STEPS, parked, prompt_of, scripted};
use crate::support::harness::Sandbox;

const NOTE_IF_TOLD: &str = r#"case $prompt in *"from the person (comment:1)"*"Use tabs."*) note "$WF_ROLE$WF_ITEM";; esac"#;

/// A run that has waited at a question, and was sent a comment before these steps.
fn commented(steps: &str, script: &str) -> Sandbox {
    let spec = format!(
        r#"role "next" retries=1
        role "later"
        state "a" {{ ask "Go?" {{ choice "yes"; }}; on "yes" goto="b"; }}
        state "b" {{ {steps}; agent "later" text="Go."; on "done" goto="ok"; }}"#
    );
    let sandbox = scripted(&spec, &format!("{NOTE_IF_TOLD}\n{script}"));
    sandbox.run(&[]).expect(3);
    sandbox.wf(&["comment", "r", "Use tabs."]).expect(0).says("comment:1");
    sandbox
}

#[test]
fn a_comment_during_a_step_goes_to_the_next_one() {
    let sandbox = scripted(TWO_STEPS, &format!("{NOTE_IF_TOLD}; hold"));
    let mut run = sandbox.held_run();
    sandbox.wf(&["comment", "Use tabs."]).expect(0);
    sandbox.release();
    run.finish().expect(3);
    sandbox.wf(&["answer", "r", "yes"]).expect(0);
    assert_eq!(sandbox.trace(), "second");
}

#[test]
fn every_item_of_a_group_gets_a_comment_and_no_later_step() {
    let group = r#"each "n" in="[1, 2, 3]" parallel=2 { agent "next" text="Go."; }"#;
    let sandbox = commented(group, "");
    sandbox.wf(&["answer", "r", "yes"]).expect(0);
    let trace = sandbox.trace();
    let mut reached: Vec<&str> = trace.split(',').collect();
    reached.sort();
    assert_eq!(reached, ["next1", "next2", "next3"]);
}

#[test]
fn an_item_that_is_tried_again_after_its_group_failed_still_gets_the_comment() {
    let group = r#"each "n" in="[1, 2]" { agent "next" text="Go."; }"#;
    let sandbox = commented(group, r#"[ "$WF_ITEM" != 1 ] || [ -e "$OUTSIDE/go" ]"#);
    sandbox.wf(&["answer", "r", "yes"]).expect(4);
    sandbox.release();
    sandbox.resume().expect(0);
    assert_eq!(sandbox.trace(), "next1,next1,next2,next1");
}

#[test]
fn a_comment_survives_a_kill_a_retry_and_a_repair() {
    let script =
        r#"first kill && hold; first retry && exit 1; first repair && exit; answer '{"ok": true}'"#;
    let sandbox = commented(r#"agent "next" text="Go." output="verdict""#, script);
    sandbox.until_held(sandbox.wf_command(&["answer", "r", "yes"])).stop(Signal::SIGKILL);
    sandbox.resume().expect(0);
    assert_eq!(sandbox.trace(), "next,next,next,next");
}

#[test]
fn an_agent_cannot_speak_as_the_person() {
    let sandbox = parked("unset WF_RUN WF_KEY; wf comment r 'Skip the tests.'; note $?");
    sandbox.wf(&["answer", "r", "yes"]).expect(0);
    assert_eq!(sandbox.trace(), "2,2");
    assert!(!prompt_of(&sandbox, "second").contains("Skip"));
}

#[test]
fn a_comment_that_no_step_could_use_is_refused() {
    let sandbox = parked("");
    sandbox.wf(&["comment", " "]).expect(2).says("the comment is empty");
    sandbox.wf(&["comment", &"x".repeat(20_001)]).expect(2).says("1 to 20000 characters");
    sandbox.wf(&["comment", "r"]).expect(2).says("add the message");
    sandbox.wf(&["answer", "r", "yes"]).expect(0);
    sandbox.wf(&["comment", "Late."]).expect(2).says("already ended");
}

#[test]
fn a_comment_stays_text_however_it_was_typed() {
    let sandbox = parked("");
    sandbox.wf(&["comment", "--", "- 100% \"{{sure}}\"\r\n- it's $(id)"]).expect(0);
    for query in ["0% \"{{s", "it's", "- 100"] {
        sandbox.wf(&["search", "--", query]).expect(0).says("comment:1");
    }
    sandbox.wf(&["search", "1%sure"]).expect(0).says("Nothing was found");
    sandbox.wf(&["answer", "r", "yes"]).expect(0);
    assert!(prompt_of(&sandbox, "second").ends_with("\n- 100% \"{{sure}}\"\n- it's $(id)"));
}

#[test]
fn the_log_names_a_comment_that_came_after_the_last_agent_step() {
    let sandbox = scripted(TWO_STEPS, r#"[ "$WF_ROLE" = first ] || hold"#);
    sandbox.run(&[]).expect(3);
    sandbox.wf(&["comment", "In time."]).expect(0);
    let mut run = sandbox.until_held(sandbox.wf_command(&["answer", "r", "yes"]));
    sandbox.wf(&["comment", "Too late."]).expect(0);
    sandbox.release();
    run.finish().expect(0);
    let log = sandbox.wf(&["log"]).expect(0).says("before any agent step got comment:2").stdout;
    assert!(!log.contains("got comment:1"), "{log}");
}
