//! Several runs in one repository.

use std::process::Command;

use nix::sys::signal::Signal;

use super::{OPEN, cloned};
use crate::support::harness::{Output, Sandbox, wait_until};

const AUTHOR: &str = r#"role "author" { writes "**" }"#;
const WORK: &str = r#"agent "author" text="{{run.id}}""#;
const OWN_TREE: &str =
    r#"git "worktree" path="trees/{{run.id}}" branch="{{run.id}}" from="'trunk'""#;

pub fn start(sandbox: &Sandbox, id: &str) -> Command {
    sandbox.wf_command(&[
        "run",
        "../outside/flow.kdl",
        "--id",
        id,
        "--agent",
        "cmd:sh ../outside/agent.sh",
    ])
}

#[test]
fn two_runs_work_at_once_each_in_its_own_worktree() {
    let sandbox = cloned("");
    sandbox
        .steps(AUTHOR, &format!(r#"{OWN_TREE}; {WORK}; git "commit" message="Work"; git "push""#));
    sandbox.agent(r#"touch "by-$WF_RUN" "$OUTSIDE/$WF_RUN"; await one; await two"#);
    let mut one = sandbox.until_working("one");
    let mut two = sandbox.spawn(start(&sandbox, "two"));
    one.finish().expect(0);
    two.finish().expect(0);
    for id in ["one", "two"] {
        assert_eq!(
            sandbox.on_remote(&format!("ls-tree --name-only {id}")),
            format!("README.md\nby-{id}")
        );
    }
    assert_eq!(sandbox.git(&["status", "--porcelain"]), "");
}

#[test]
fn a_run_that_has_left_work_in_its_own_workspace_delivers_that_too() {
    let sandbox = cloned("");
    sandbox.steps(AUTHOR, &format!(r#"{WORK}; {OWN_TREE}; sh "touch made""#));
    sandbox.agent("touch early").run(&[]).expect(0);
    assert_eq!(
        sandbox.sh("ls . trees/r/"),
        ".:\nREADME.md\nearly\ntrees\n\ntrees/r/:\nREADME.md\nmade"
    );
}

#[test]
fn a_worktree_has_one_run_at_a_time_and_a_killed_one_goes_on_there() {
    let sandbox = cloned(&format!(
        r#"{OPEN}; sh ". $OUTSIDE/lib; if first held; then hold; fi; touch made""#
    ));
    let mut held = sandbox.held_run();
    Output::of(&mut start(&sandbox, "two")).expect(1).says("the run `r` is at work in");
    held.stop(Signal::SIGKILL);
    sandbox.wf(&["resume", "r"]).expect(0);
    assert!(sandbox.exists("trees/t/made") && !sandbox.exists("made"));
}

impl Sandbox {
    fn until_working(&self, id: &str) -> crate::support::harness::Background {
        let mut run = self.spawn(start(self, id));
        wait_until("the agent works", || {
            assert!(!run.has_ended(), "it ended early: {:#?}", run.finish());
            self.outside.join(id).exists()
        });
        run
    }
}
