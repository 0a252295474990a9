//! What a step may do to the brief.

use nix::sys::signal::Signal;

use crate::brief::{TWO_STEPS, brief, parked, prompt_of, scripted};
use crate::support::harness::{Output, Sandbox};

#[test]
fn a_read_only_role_updates_the_brief_for_the_next_step_from_any_folder() {
    let sandbox = parked("cd / && wf brief --set \"done=by $WF_ROLE\"");
    assert!(prompt_of(&sandbox, "first").contains(r#""$WF_BIN" brief --set FIELD=TEXT"#));
    sandbox.wf(&["answer", "r", "yes"]).expect(0);
    assert!(prompt_of(&sandbox, "second").contains("## done\n\nby first"));
}

#[test]
fn a_subtask_reads_the_brief_and_cannot_change_it_whatever_it_claims() {
    let spec = r#"
        role "item"
        state "a" {
            brief goal="kept"
            each "n" in="[1]" { agent "item" text="Go."; }
            call "inner.kdl"
            on "done" goto="ok"
        }"#;
    let script = r#"
        unset WF_ITEM
        WF_ROLE=other wf brief --set goal=lost 2>> "$OUTSIDE/errors"; note $?
        (unset WF_KEY WF_STORE WF_RUN; wf brief r --set goal=lost); note $?"#;
    let sandbox = scripted(spec, script);
    sandbox.write_outside(
        "inner.kdl",
        r#"workflow "inner" format=1 start="a"
        role "callee"
        state "a" { agent "callee" text="Go."; end "success"; }"#,
    );
    sandbox.run(&[]).expect(0);
    assert_eq!(sandbox.trace(), "2,2,2,2");
    assert_eq!(sandbox.read_outside("errors").matches("a subtask").count(), 2);
    assert_eq!(brief(&sandbox)["goal"], "kept");
    assert!(
        ["item", "callee"].iter().all(|role| prompt_of(&sandbox, role).contains("## goal\n\nkept"))
    );
}

fn as_the_first_step(sandbox: &Sandbox, args: &[&str]) -> Output {
    let mut command = sandbox.wf_command(args);
    command.env("WF_KEY", sandbox.read_outside("key").trim());
    Output::of(command.env("WF_STORE", sandbox.repo.join(".git/wf/runs/r")))
}

#[test]
fn a_step_that_has_finished_or_was_killed_can_no_longer_call() {
    let script = r#"if first try; then echo "$WF_KEY" > "$OUTSIDE/key"; fi; hold"#;
    let sandbox = scripted(TWO_STEPS, script);
    let calls: [&[&str]; 3] =
        [&["brief", "--set", "done=x"], &["search", "x"], &["lessons", "--add", "x"]];
    let mut run = sandbox.held_run();
    calls.iter().for_each(|args| drop(as_the_first_step(&sandbox, args).expect(0)));
    let all_are_refused = || {
        for args in calls {
            as_the_first_step(&sandbox, args).expect(2).says("no longer at work");
        }
    };
    run.stop(Signal::SIGKILL);
    all_are_refused();
    let _resumed = sandbox.until_held(sandbox.wf_command(&["resume"]));
    all_are_refused();
}
