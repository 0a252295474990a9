//! What the person types or clicks is neither lost nor taken for something else.

use serde_json::{Value, json};

use crate::support::assert_has;
use crate::support::harness::Sandbox;
use crate::support::ui::ASKS;

const TWO_QUESTIONS: &str = r#"
    state "a" { ask "First?" details="details.md" { choice "yes" goto="b" } }
    state "b" {
        ask "Second?" details="details.md" {
            choice "yes" goto="ok"
            choice "stop" goto="no" doc="End the run."
            choice "abort" goto="no" confirm=#true
        }
    }"#;

fn visit(sandbox: &Sandbox, name: &str) -> Value {
    super::visit(sandbox, "words.cjs", name)
}

fn asked_twice(details: &str) -> Sandbox {
    let sandbox = Sandbox::with(TWO_QUESTIONS);
    sandbox.write_outside("details.md", details);
    sandbox.run(&[]).expect(3);
    sandbox
}

#[test]
#[ignore = "needs Chromium; .ci/run installs it"]
fn a_saved_field_reaches_the_next_agent_whoever_writes_to_it_meanwhile() {
    let sandbox =
        Sandbox::with(&ASKS.replace(r#"state "c" {"#, r#"state "c" { brief done="Approved.";"#));
    sandbox.agent(r#"first call || exit 0; hold; "$WF_BIN" brief --set open="The agent's.""#);
    let _run = sandbox.held_run();
    let logged = [
        "The person changed the brief: open. My open.",
        "author changed the brief: open. The agent's.",
        "The person changed the brief: done. My done.",
    ];
    assert_eq!(visit(&sandbox, "overwritten"), json!(logged));
    assert_has(
        &sandbox.read_outside("prompt"),
        &["Two.", "My open.", "The agent's.", "My done.", "Approved."],
    );
}

#[test]
#[ignore = "needs Chromium; .ci/run installs it"]
fn a_clash_in_the_editor_can_keep_both_texts() {
    let sandbox = Sandbox::with(ASKS);
    let _run = sandbox.agent(r#"hold; "$WF_BIN" brief --set open="The agent's.""#).held_run();
    visit(&sandbox, "both");
    assert_eq!(sandbox.status()["brief"]["open"], "The agent's.\n\nMine.");
}

#[test]
#[ignore = "needs Chromium; .ci/run installs it"]
fn a_second_click_does_not_answer_the_next_question_and_stop_asks_first() {
    let sandbox = asked_twice("");
    let stop = "Answer “stop”? End the run.";
    assert_eq!(visit(&sandbox, "twice"), json!([stop, "Answer “abort”? ", stop]));
    assert_eq!(sandbox.logged("ended", "outcome"), "yes,stop");
}

#[test]
#[ignore = "needs Chromium; .ci/run installs it"]
fn all_the_evidence_of_a_question_is_on_the_page_at_a_phones_width() {
    let details =
        format!("{}      rm -rf {}", "A line of the plan.\n\n".repeat(80), "build/".repeat(40));
    assert_eq!(visit(&asked_twice(&details), "evidence"), json!({"cut": [], "text": details}));
}

#[test]
#[ignore = "needs Chromium; .ci/run installs it"]
fn what_is_typed_while_sending_is_kept_and_an_ended_run_has_no_editor() {
    let sandbox = Sandbox::with(ASKS);
    sandbox.run(&[]).expect(3);
    let expected = json!({
        "comment": "First. Second.", "kept": "One. Two.", "canSave": true, "editors": 0, "unsent": ["brief open: One. Two.", "comment: First. Second."],
    });
    assert_eq!(visit(&sandbox, "typing"), expected);
}

#[test]
#[ignore = "needs Chromium; .ci/run installs it"]
fn an_answer_by_keyboard_leads_to_the_start_of_the_next_question() {
    let sandbox = asked_twice(&"A line of the plan.\n".repeat(80));
    assert_eq!(visit(&sandbox, "landing"), json!({"isInSight": true, "isFocused": true}));
}
