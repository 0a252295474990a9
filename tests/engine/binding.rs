//! What ties an answer or a verdict to one exact thing.

use serde_json::json;

use crate::support::harness::Sandbox;

const ASK: &str = r#"var "stage" type="string" default="WAITING"
    state "a" {
        ask "Ship?" about="v2 abc" into="answer" { choice "ship"; choice "change" needs-text=#true }
        on "ship" "change" goto="ok" { set "stage" to="'OVER'" }
    }"#;

#[test]
fn an_answer_records_what_it_was_about_and_is_refused_for_anything_else() {
    let sandbox = Sandbox::with(ASK);
    assert_eq!(sandbox.run(&[]).expect(3).says("v2 abc").json()["question"]["about"], "v2 abc");
    sandbox.wf(&["answer", "r", "ship", "--about", "v1 abc"]).expect(2).says("is about \"v2 abc\"");
    let run = sandbox.wf(&["answer", "r", "ship", "--about", "v2 abc", "--json"]).expect(0);
    assert_eq!(run.vars()["answer"]["about"], "v2 abc");
}

#[test]
fn a_choice_that_needs_text_is_refused_without_it() {
    let sandbox = Sandbox::with(ASK);
    sandbox.run(&[]).expect(3).says("change --question q1 --text \"…\"");
    sandbox.wf(&["answer", "r", "change", "--text", " "]).expect(2).says("needs your words");
    sandbox.wf(&["answer", "r", "change", "--text", "\u{feff}"]).expect(2).says("needs your words");
    sandbox.wf(&["answer", "r", "change", "--text", "Later."]).expect(0);
}

#[test]
fn the_phase_is_shown_beside_the_state() {
    let sandbox = Sandbox::with(ASK);
    let spec = sandbox.read_outside("flow.kdl").replace("start=", "phase=\"stage\" start=");
    sandbox.write_outside("flow.kdl", spec);
    sandbox.run(&[]).expect(3).says("in `a` (WAITING)");
    assert_eq!(sandbox.wf(&["answer", "r", "ship", "--json"]).json()["phase"], "OVER");
}

#[test]
fn each_nonce_is_new_and_a_snapshot_can_leave_files_out() {
    let sandbox = Sandbox::with(
        r#"state "a" {
            nonce into="one"; nonce into="two"
            git "snapshot" into="clean"
            write "notes/n.md" text="x"
            git "snapshot" except="['notes']" into="without"
            git "snapshot" into="whole"
            end "success"
        }"#,
    );
    let vars = sandbox.vars();
    assert!(vars["one"] != vars["two"] && vars["one"].as_str().unwrap().len() == 32);
    assert!(vars["without"] == vars["clean"] && vars["whole"] != vars["clean"]);
}

#[test]
fn an_exception_in_a_write_scope_is_enforced() {
    let sandbox = Sandbox::with(
        r#"role "maker" { writes "**" "!README.md" }
        state "a" { agent "maker" text="x"; on "done" goto="ok"; on "violation" goto="no" }"#,
    );
    sandbox
        .agent("echo new > new.txt; echo spoilt > README.md")
        .run(&[])
        .expect(1)
        .says("- README.md");
    assert_eq!(
        (sandbox.read_work("README.md"), sandbox.read_work("new.txt")),
        ("# Sample\n".into(), "new\n".into())
    );
}

#[test]
fn a_step_can_neither_answer_nor_cancel_in_the_persons_place() {
    let sandbox = Sandbox::with(ASK);
    sandbox.run(&[]).expect(3);
    let wf = env!("CARGO_BIN_EXE_wf");
    let other = format!(
        r#"workflow "other" format=1 start="a"; role "maker"
        state "a" {{ agent "maker" text="x"; sh "'{wf}' cancel r" expect="any" into="cancel"
            sh "'{wf}' resume r --reload" expect="any" into="reload"; end "success" }}"#
    );
    let other = sandbox.write_outside("other.kdl", other);
    sandbox.agent(&format!("'{wf}' answer r ship 2> \"$OUTSIDE/said\"; note $?"));
    let run =
        sandbox.wf(&["run", &other, "--agent", "cmd:sh ../outside/agent.sh", "--json"]).expect(0);
    assert_eq!((sandbox.trace(), &run.vars()["cancel"]["code"]), ("2".into(), &json!(2)));
    assert_eq!(run.vars()["reload"]["code"], 2);
    assert!(
        sandbox.read_outside("said").contains("only the person"),
        "{}",
        sandbox.read_outside("said")
    );
    assert_eq!(sandbox.wf(&["status", "r", "--json"]).json()["status"], "waiting");
}

#[test]
fn what_changes_while_a_command_runs_at_a_snapshot_is_saved_before_it_is_dropped() {
    let sandbox = Sandbox::with(
        r#"state "a" { sh "echo mine > mine.txt" at="'HEAD'" expect="any"; end "success" }"#,
    );
    let run = sandbox.run(&[]).expect(0);
    assert!(!sandbox.exists("mine.txt"));
    let patch = run.stderr.split_whitespace().find(|word| word.ends_with(".patch")).unwrap();
    sandbox.git(&["apply", patch]);
    assert_eq!(sandbox.read("mine.txt"), "mine\n");
}
