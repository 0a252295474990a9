//! The page of `wf ui`, on runs that are really going.

use nix::sys::signal::Signal;
use serde_json::{Value, json};

use crate::real_browser::browse;
use crate::support::harness::{Sandbox, workflow};
use crate::support::ui::{ASKS, Ui};

fn visit(sandbox: &Sandbox, name: &str) -> Value {
    super::visit(sandbox, "ui.cjs", name)
}

#[test]
#[ignore = "needs Chromium; .ci/run installs it"]
fn the_transcript_and_the_graph_follow_a_live_run() {
    let sandbox = Sandbox::with(ASKS);
    sandbox.agent("echo first line; await more; echo second line; hold");
    let mut run = sandbox.spawn(sandbox.run_command(&[]));
    assert_eq!(
        visit(&sandbox, "watch"),
        json!({"transcript": true, "graph": true, "path": ["b", "a"]})
    );
    run.finish().expect(3);
}

#[test]
#[ignore = "needs Chromium; .ci/run installs it"]
fn edits_of_the_brief_reach_the_next_prompt_and_an_answer_finishes_the_run() {
    let sandbox = Sandbox::with(ASKS);
    sandbox.agent(r#"first call || exit 0; hold; "$WF_BIN" brief --set open="The agent's.""#);
    let _run = sandbox.held_run();
    let seen = visit(&sandbox, "edit");
    assert_eq!(seen, json!({"warnedEarly": false, "theirs": "The agent's.", "stayed": true}));
    let prompt = sandbox.read_outside("prompt");
    for text in ["Two.", "## user_constraints\n\nNo new dependency.", "## open\n\nMine, still."] {
        assert!(prompt.contains(text), "no {text:?} in {prompt}");
    }
    assert_eq!(sandbox.status()["status"], "success");
}

#[test]
#[ignore = "needs Chromium; .ci/run installs it"]
fn typed_text_outlasts_another_tab_and_an_answer_from_elsewhere() {
    let sandbox = Sandbox::with(ASKS);
    sandbox.run(&[]).expect(3);
    let mut elsewhere = sandbox.command("sh");
    elsewhere.args([
        "-c",
        r#". "$OUTSIDE/lib"; await typed; "$0" answer r yes"#,
        env!("CARGO_BIN_EXE_wf"),
    ]);
    let _elsewhere = sandbox.spawn(elsewhere);
    let seen = visit(&sandbox, "drafts");
    assert_eq!(
        seen,
        json!({"kept": ["Half an answer", "Half a field"], "unsent": "Half an answer"})
    );
}

#[test]
#[ignore = "needs Chromium; .ci/run installs it"]
fn the_keyboard_alone_changes_the_theme_comments_and_answers() {
    let sandbox = Sandbox::with(ASKS);
    sandbox.run(&[]).expect(3);
    assert_eq!(
        visit(&sandbox, "keyboard"),
        json!({"light": "rgb(246, 247, 249)", "dark": "rgb(14, 17, 22)"})
    );
    assert_eq!(sandbox.status()["message"], "Not like this.");
}

#[test]
#[ignore = "needs Chromium; .ci/run installs it"]
fn a_run_is_resumed_and_cancelled_and_lost_contact_is_shown() {
    let sandbox = Sandbox::with(ASKS);
    sandbox.agent("hold").held_run().stop(Signal::SIGKILL);
    visit(&sandbox, "cancel");
    assert_eq!(sandbox.status()["status"], "cancelled");
}

#[test]
#[ignore = "needs Chromium; .ci/run installs it"]
fn script_tags_from_an_agent_are_shown_as_text() {
    const SCRIPT: &str = "<script>window.ran=1</script> <img src=x onerror=window.ran=1>";
    let sandbox = Sandbox::with(
        r#"role "author" { writes "notes.md" }
        state "a" {
            agent "author" text="Go." into="said"
            ask "{{said}}" details="details.md" { choice "yes" }
            on "yes" goto="ok"
        }"#,
    );
    sandbox.write_outside("details.md", "{{said}}\n\n[a link](javascript:window.ran=1)");
    let script = format!(
        r#"echo '{SCRIPT}' | tee notes.md; "$WF_BIN" brief --set goal='{SCRIPT}' > /dev/null"#
    );
    sandbox.agent(&script).run(&[]).expect(3);
    let pages = visit(&sandbox, "read");
    assert_eq!(pages.as_array().unwrap().len(), 6);
    for page in pages.as_array().unwrap() {
        assert!(page["text"].as_str().unwrap().contains(SCRIPT), "{page}");
        assert_eq!((&page["active"], &page["ran"]), (&json!(0), &json!(false)), "{page}");
    }
}

/// Gives the demo this answer, if any, and tours its pages.
fn is_accessible_and_fits_a_phone(demo: &str, answer: Option<&str>, status: &str) {
    let sandbox = Sandbox::without_repository();
    let mut run = sandbox.wf(&["demo", demo, "--dir", "demo", "--json"]).json();
    if let Some(choice) = answer {
        run = sandbox
            .wf(&["-C", "demo", "answer", run["id"].as_str().unwrap(), choice, "--json"])
            .json();
    }
    assert_eq!(run["status"], status, "{run}");
    let ui = Ui::of(&mut sandbox.wf_command(&["-C", "demo", "ui", "--no-open"]));
    let pages = browse(&sandbox, "tour.cjs", &[demo, &ui.address]);
    let pages = pages.as_object().unwrap();
    assert_eq!(pages.len(), 20);
    assert!(pages.values().all(|faults| *faults == json!([])), "{pages:#?}");
}

#[test]
#[ignore = "needs Chromium and axe-core; .ci/run installs them"]
fn the_afk_demo_is_accessible_and_fits_a_phone() {
    is_accessible_and_fits_a_phone("afk", None, "success");
}

#[test]
#[ignore = "needs Chromium and axe-core; .ci/run installs them"]
fn the_handoff_demo_is_accessible_and_fits_a_phone() {
    is_accessible_and_fits_a_phone("handoff", Some("approve"), "waiting");
}

#[test]
#[ignore = "needs Chromium and axe-core; .ci/run installs them"]
fn the_legion_demo_is_accessible_and_fits_a_phone() {
    is_accessible_and_fits_a_phone("legion", Some("accept"), "success");
}

#[test]
#[ignore = "needs Chromium; .ci/run installs it"]
fn what_is_typed_for_one_question_outlasts_the_answer_to_another() {
    let sandbox = Sandbox::with(
        r#"state "a" {
            each "n" in="[1, 2]" parallel=2 { call "item.kdl" }
            on "done" "fail" goto="ok"
        }"#,
    );
    let item = r#"state "a" { ask "Take it?" { choice "take" }; on "take" goto="b" }
        state "b" { sh ". $OUTSIDE/lib; hold"; on "done" "fail" goto="ok" }"#;
    sandbox.write_outside("item.kdl", workflow(item).replace("sample", "item"));
    sandbox.run(&[]).expect(3);
    assert_eq!(visit(&sandbox, "questions"), "For the first");
    assert_eq!(sandbox.logged("ended", "message").trim_matches(','), "For the second");
}
