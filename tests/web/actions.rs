//! Editing the brief, commenting, answering, resuming and cancelling.

use nix::sys::signal::Signal;
use serde_json::{Value, json};

use crate::support::harness::{Sandbox, THREE_QUESTIONS, wait_until};
use crate::support::ui::{Page, Ui};
use crate::web::{ASKS, waiting};

fn version(ui: &Ui, field: &str) -> String {
    let pattern = format!(r#"(?s)id="field-{field}".*?data-version="(\w+)""#);
    ui.page("/runs/r").all(&pattern).remove(0)
}

fn edit(ui: &Ui, field: &str, text: &str, replaces: &str) -> Page {
    ui.post("/runs/r/brief", json!({"field": field, "text": text, "replaces": replaces}))
}

fn hidden(ui: &Ui, name: &str) -> String {
    ui.page("/runs/r").all(&format!(r#"name="{name}" value="([^"]*)""#)).remove(0)
}

fn answer(ui: &Ui, choice: &str, text: &str) -> Page {
    let question = hidden(ui, "question");
    ui.post("/runs/r/answer", json!({"question": question, "choice": choice, "text": text}))
}

fn ends_in(sandbox: &Sandbox, status: &str) -> Value {
    wait_until("the run stops", || sandbox.status()["status"] != "running");
    let now = sandbox.status();
    assert_eq!(now["status"], status, "{now:#}");
    now
}

#[test]
fn an_edit_is_refused_only_if_its_own_field_has_changed_meanwhile() {
    let sandbox = Sandbox::with(ASKS);
    sandbox.agent(r#"hold; "$WF_BIN" brief --set open="The agent's.""#);
    let (mut run, ui) = (sandbox.held_run(), Ui::start(&sandbox));
    let (open, decisions) = (version(&ui, "open"), version(&ui, "decisions"));
    sandbox.release();
    run.finish().expect(3);

    edit(&ui, "open", "Mine.", &open).expect(409).shows(&["Nothing was saved"]);
    edit(&ui, "decisions", "Keep\r\nthe 認証.", &decisions).expect(204);
    let brief = sandbox.status()["brief"].take();
    assert_eq!(
        (&brief["open"], &brief["decisions"]),
        (&json!("The agent's."), &json!("Keep\nthe 認証."))
    );
    edit(&ui, "open", "Mine.", &version(&ui, "open")).expect(204);
    assert_eq!(sandbox.status()["brief"]["open"], "Mine.");
    let changes = ["author changed the brief: open.", "The person changed the brief: decisions."];
    ui.page("/runs/r/timeline").shows(&changes);

    edit(&ui, "mood", "Fine.", &open).expect(400).shows(&["mood"]);
    edit(&ui, "done", &"需".repeat(2001), &version(&ui, "done")).expect(204);
    assert_eq!(sandbox.status()["brief"]["done"], "需".repeat(2000) + "…[truncated]");
}

#[test]
fn an_answer_carries_the_run_on_with_the_comment_and_outlives_the_page() {
    let (sandbox, ui) = waiting(r#"[ "$WF_STATE" = a ] || hold"#);
    let shown = ["Go on?", "yes", "It is fine.", "no", "needs your words", "Mission Brief"];
    ui.page("/runs/r").shows(&shown);
    ui.post("/runs/r/comments", json!({"text": " \n"})).expect(400);
    ui.post("/runs/r/comments", json!({"text": "Mind the latch."})).expect(204);
    ui.page("/runs/r").shows(&["waits for the next agent step", "Mind the latch."]);

    answer(&ui, "yes", "").expect(204);
    wait_until("the agent works", || !sandbox.read_outside("held").is_empty());
    ui.page("/runs/r").shows(&["running", "At work", "author"]);
    drop(ui);
    sandbox.release();
    ends_in(&sandbox, "success");
    assert!(sandbox.read_outside("prompt").contains("Mind the latch."));
    Ui::start(&sandbox).post("/runs/r/comments", json!({"text": "Late."})).expect(400);
}

#[test]
fn a_wrong_or_stale_answer_is_refused_and_a_text_stays_text() {
    let (sandbox, ui) = waiting("");
    answer(&ui, "perhaps", "").expect(400).shows(&["perhaps", "yes"]);
    answer(&ui, "--help", "").expect(400).shows(&["--help"]);
    answer(&ui, "no", "").expect(400);
    answer(&ui, "no", "a\0b").expect(400).shows(&["NUL"]);
    answer(&ui, "no", &"x".repeat(100_001)).expect(400).shows(&["100000 bytes"]);
    ui.post("/runs/r/answer", json!({"question": "r/99", "choice": "yes"})).expect(400);
    ui.post("/runs/r/answer", json!({"choice": "yes"})).expect(422);
    ui.post("/runs/gone/answer", json!({"question": "", "choice": "yes"})).expect(404);
    assert_eq!(sandbox.status()["status"], "waiting");

    let (question, text) = (hidden(&ui, "question"), "--json $(touch x) `y`\n'z\" 認証");
    answer(&ui, "no", text).expect(204);
    assert_eq!(ends_in(&sandbox, "failure")["message"], text);
    ui.post("/runs/r/answer", json!({"question": question, "choice": "yes"})).expect(400);
}

#[test]
fn a_killed_run_is_resumed_and_a_working_one_is_cancelled() {
    let sandbox = Sandbox::with(ASKS);
    sandbox.agent("note called; hold").held_run().stop(Signal::SIGKILL);
    let ui = Ui::start(&sandbox);
    ui.page("/runs/r").shows(&["interrupted", "Resume", "Cancel run"]);
    ui.post("/runs/r/resume", json!({})).expect(204);
    wait_until("the step is tried again", || sandbox.trace() == "called,called");
    ui.post("/runs/r/resume", json!({})).expect(400);

    ui.post("/runs/r/cancel", json!({})).expect(204);
    ends_in(&sandbox, "cancelled");
    assert!(!sandbox.is_alive("held"));
    ui.page("/runs/r").shows(&["Cancelled"]).lacks("Resume").lacks("Cancel run");
}

#[test]
fn the_page_outlasts_the_worktree_that_it_was_started_in() {
    let (sandbox, _) = waiting("");
    sandbox.git(&["worktree", "add", "-q", "../second"]);
    let ui = Ui::of(&mut sandbox.wf_command(&["-C", "../second", "ui", "--no-open"]));
    sandbox.git(&["worktree", "remove", "../second"]);
    ui.page("/workflows").lacks("second");
    answer(&ui, "yes", "").expect(204);
    ends_in(&sandbox, "success");
}

#[test]
fn a_cap_is_raised_only_as_the_page_has_offered() {
    let sandbox = Sandbox::with(ASKS);
    sandbox.run(&["--max-calls", "1"]).expect(3);
    sandbox.wf(&["answer", "r", "yes"]).expect(4);
    let ui = Ui::start(&sandbox);
    let offered = hidden(&ui, "raise");
    ui.page("/runs/r")
        .shows(&[&format!("Resume with {offered}"), "reached its cap on agent calls"]);
    for raise in ["", "--max-calls none", "--reload"] {
        ui.post("/runs/r/resume", json!({"raise": raise})).expect(400);
    }
    ui.post("/runs/r/resume", json!({"raise": offered})).expect(204);
    ends_in(&sandbox, "success");
}

#[test]
fn each_open_question_has_a_form_of_its_own() {
    let sandbox = Sandbox::with(THREE_QUESTIONS);
    sandbox.run(&[]).expect(3);
    let ui = Ui::start(&sandbox);
    ui.page("/").shows(&["Take x?", "And 2 more questions."]);
    let page = ui.page("/runs/r");
    assert_eq!(page.all(r#"data-draft="answer (\w+)""#), ["q2", "q3", "q4"]);
    assert_eq!(page.all(r#"textarea id="answer-text-(\w+)""#), ["q2", "q3", "q4"]);
    ui.post("/runs/r/answer", json!({"question": "q3", "choice": "take"})).expect(204);
    ends_in(&sandbox, "waiting");
    ui.page("/runs/r").shows(&["Take x?", "Take z?"]).lacks("Take y?");
}
