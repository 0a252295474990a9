//! What a team adds to the loop leaves its rules alone.

use crate::support::{Sandbox, project};

fn forked(edits: &str, scenarios: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    let base = project("workflows/handoff.kdl");
    sandbox.write("ours.kdl", format!("workflow ours format=1 extends={base:?}\n{edits}"));
    sandbox.write("ours.test.kdl", scenarios);
    sandbox
}

#[test]
fn a_command_can_join_any_gate() {
    let edits = ["execute", "bind", "record", "accept", "complete"].map(|state| {
        format!(
            "edit state {state} {{ edit gate {{ append {{ check lint {{ run make lint }} }} }} }}\n"
        )
    });
    let scenario = r#"scenario "our check is the root cause" {
        step run state=accept exit=1
        holds "causes.map(c, c.summary) == ['The check fails: lint']"
        end success
    }"#;
    forked(&edits.concat(), scenario)
        .wf(&["test", "ours.kdl"])
        .expect(0)
        .says("ok      our check is the root cause");
}

#[test]
fn a_question_can_stand_before_the_start_or_after_an_approval_and_can_stop_the_run() {
    let edits = r#"
        state ready before=start { ask "Ready?" { choice yes }; on yes goto=start }
        state sign after="approve-plan:approve" { ask "Signed?" { choice yes }; on yes goto=execute }"#;
    let scenario = r#"
        scenario "it is not signed" {
            answer yes state=ready
            answer stop state=sign text="No budget."
            calls "agent/executor" times=0
            holds "approval_cycle != ''"
            end failure message="You stopped the run. No budget."
        }"#;
    let tested = forked(edits, scenario).wf(&["test", "ours.kdl", "--only", "not signed"]);
    tested.expect(0).says("ok      it is not signed");
}
