use serde_json::json;

use crate::support::harness::Sandbox;

fn asking() -> Sandbox {
    let sandbox = Sandbox::with(
        r#"role "helper"
        state "a" {
            ask "Ship {{run.id}}?" details="details.md" into="reply" {
                choice "again" doc="Think once more."
                choice "ship it"
            }
            on "again" goto="b"
            on "ship it" goto="ok"
        }
        state "b" { agent "helper" text="They said: {{last.message}}"; on "done" goto="a" }"#,
    );
    sandbox.write_outside("details.md", "All of {{run.id}} is ready.");
    sandbox
}

#[test]
fn with_no_terminal_a_question_parks_the_run_and_takes_no_default() {
    let sandbox = asking();
    let stop = sandbox
        .run(&[])
        .expect(3)
        .says("Ship r?")
        .says("All of r is ready.")
        .says("Think once more.");
    assert_eq!(stop.json()["status"], "waiting");
    let again = sandbox.type_in("echo 2 | wf resume --json").expect(3);
    assert_eq!(again.json()["question"], stop.json()["question"]);
    sandbox.type_in(stop.next_command()).expect(0);
    assert_eq!(sandbox.status()["vars"]["reply"]["choice"], "ship it");
}

#[test]
fn an_answer_carries_on_with_the_runs_own_agents_and_opens_one_visit() {
    let sandbox = asking();
    let first = sandbox.run(&[]).expect(3).json()["question"]["id"].as_str().unwrap().to_owned();
    let answer = ["answer", "r", "again", "--text", "-be bold", "--question", &first, "--json"];
    let reply = sandbox.wf(&answer).expect(3).vars()["reply"].take();
    assert_eq!([&reply["text"], &reply["id"]], [&json!("-be bold"), &json!(format!("r/{first}"))]);
    assert!(humantime::parse_rfc3339(reply["time"].as_str().unwrap()).is_ok());
    assert!(sandbox.read_outside("prompt").contains("They said: -be bold"));
    sandbox.wf(&answer).expect(2).says("is not the open one");
    assert_eq!(sandbox.logged("state", "state"), "a,b,a");
}

#[test]
fn a_wrong_answer_is_refused_and_changes_nothing() {
    let sandbox = asking();
    sandbox.run(&[]).expect(3);
    sandbox.wf(&["answer", "r", "agian"]).expect(2).says("did you mean `again`");
    sandbox.wf(&["answer", "nothing", "again"]).expect(2).says("there is no run");
    assert_eq!(sandbox.status()["status"], "waiting");
    sandbox.wf(&["cancel"]).expect(0);
    sandbox.wf(&["answer", "r", "again"]).expect(2).says("already ended");
}

#[test]
fn a_fault_after_an_answer_interrupts_and_is_not_tried_twice() {
    let sandbox = asking();
    sandbox.agent("note call; exit 1").run(&[]).expect(3);
    sandbox.wf(&["answer", "r", "again"]).expect(4);
    sandbox.wf(&["answer", "r", "again"]).expect(2).says("not waiting");
    assert_eq!(sandbox.trace(), "call");
}

#[test]
fn questions_inside_each_are_asked_one_at_a_time() {
    let sandbox = Sandbox::with(
        r#"
        state "a" {
            each "n" in="[1, 2]" { ask "Take {{n}}?" { choice "take" } }
            on "take" goto="ok"
            on "done" goto="no"
        }"#,
    );
    assert_eq!(sandbox.run(&[]).expect(3).json()["question"]["text"], "Take 1?");
    let second = sandbox.wf(&["answer", "r", "take", "--json"]).expect(3);
    assert_eq!(second.json()["question"]["text"], "Take 2?");
    sandbox.wf(&["answer", "r", "take"]).expect(0);
}
