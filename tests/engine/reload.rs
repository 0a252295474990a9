//! A spec that changes under a run.

use crate::support::harness::Sandbox;

const SPEC: &str = r#"role "talker"
    state "a" {
        sh ". $OUTSIDE/lib; note before"
        agent "talker" prompt="task.md"
        sh ". $OUTSIDE/lib; note old"
        on "done" "fail" goto="ok"
    }"#;

/// A run that is interrupted at its agent step.
fn interrupted() -> Sandbox {
    let sandbox = Sandbox::with(SPEC);
    sandbox.write_outside("task.md", "Old task.");
    sandbox.agent("! first call").run(&[]).expect(4);
    sandbox
}

#[test]
fn a_run_keeps_its_spec_when_files_are_edited_or_deleted_and_says_so() {
    let sandbox = interrupted();
    sandbox.spec(&SPEC.replace("note old", "note new"));
    std::fs::remove_file(sandbox.outside.join("task.md")).unwrap();
    sandbox
        .resume()
        .expect(0)
        .says("flow.kdl")
        .says("task.md")
        .says("keeps the spec that it started with");
    assert_eq!(sandbox.trace(), "before,old");
    assert!(sandbox.read_outside("prompt").contains("Old task."));
}

#[test]
fn an_unchanged_spec_draws_no_remark() {
    assert!(!interrupted().resume().expect(0).stderr.contains("--reload"));
}

#[test]
fn reload_goes_on_from_the_same_step_with_the_corrected_files() {
    let sandbox = interrupted();
    sandbox.spec(&SPEC.replace("note old", "note new"));
    sandbox.write_outside("task.md", "New task.");
    sandbox.type_in("mkdir sub && cd sub && wf resume --reload").expect(0);
    assert_eq!(sandbox.trace(), "before,new");
    assert!(sandbox.read_outside("prompt").contains("New task."));
}

#[test]
fn a_spec_that_the_run_cannot_use_is_refused_and_loses_nothing() {
    let sandbox = interrupted();
    sandbox.spec(&SPEC.replace("goto", "gotto"));
    sandbox.wf(&["resume", "--reload"]).expect(2).says("gotto");
    sandbox.spec(&format!("input \"extra\" type=\"int\"\n{SPEC}"));
    sandbox.wf(&["resume", "--reload"]).expect(2).says("`extra` needs a default");
    sandbox.resume().expect(0);
    assert_eq!(sandbox.trace(), "before,old");
}

#[test]
fn a_resume_may_bind_another_agent() {
    let sandbox = interrupted();
    sandbox.agent("exit 1");
    sandbox.wf(&["resume", "--agent", "cmd:no-such-program"]).expect(2).says("no-such-program");
    sandbox.resume().expect(4).says("ended in `error`");
    sandbox.wf(&["resume", "--agent", "cmd:true"]).expect(0);
}
