//! No work of an item is lost, however the run ends.

use super::{ASK, BOTH, LAND, queued};
use crate::support::harness::Sandbox;

/// `x` has landed, and `y` waits for an answer.
fn half_done(agent: &str) -> Sandbox {
    let states = format!(
        r#"state next {{ ask "Take it?" when="job == 'y'" {{ choice take }}; on take done goto=land }}
        {}"#,
        LAND.replace("state next", "state land")
    );
    let sandbox = queued(BOTH, &format!("echo $job > $job; {agent}"), &states);
    sandbox.run(&[]).expect(3);
    sandbox
}

#[test]
fn an_end_in_one_item_stops_the_others_and_keeps_their_work() {
    let agent = "echo $job > $job; [ $job = x ] && await held || hold";
    let sandbox = queued(BOTH, agent, r#"state next { end failure message="Enough of {{job}}." }"#);
    let run = sandbox.spawn(sandbox.run_command(&[])).finish().expect(1).says("Enough of x.");
    assert!(!sandbox.is_alive("held"));
    run.says(&format!("The unfinished work on y is on the branch {}.", sandbox.kept_branch("y")));
    assert_eq!([sandbox.kept_file("x", "x"), sandbox.kept_file("y", "y")], ["x", "y"]);
    assert_eq!(sandbox.workspaces(), 0);
}

#[test]
fn cancel_and_gc_leave_what_has_landed_and_what_has_not_on_branches() {
    let sandbox = half_done("");
    sandbox.wf(&["gc", "r"]).expect(1);
    sandbox.wf(&["cancel", "r"]).says(&sandbox.kept_branch("y"));
    sandbox.wf(&["gc", "r"]).expect(0);
    sandbox.sh("git gc -q --prune=now");
    assert_eq!(sandbox.commits_on("wf/r"), "x Start");
    assert_eq!(sandbox.kept_file("y", "y"), "y");
    assert_eq!((sandbox.commits_on("main"), sandbox.workspaces()), ("Start".into(), 0));
}

#[test]
fn a_waiting_run_has_its_commits_on_a_branch_and_can_be_applied_and_finished() {
    let sandbox = half_done("");
    assert_eq!(sandbox.commits_on("wf/r"), "x Start");
    sandbox.wf(&["apply", "r"]).expect(0);
    assert_eq!(sandbox.commits_on("main"), "x Start");
    sandbox.wf(&["answer", "r", "take"]).expect(0);
    assert_eq!(sandbox.commits_on("main"), "y x Start");
    assert_eq!(sandbox.sh("git status -s; git branch"), "* main");
}

#[test]
fn a_secret_reaches_no_branch_and_gc_does_not_throw_that_work_away_unasked() {
    let sandbox = queued(r#"in="['x']" max=1"#, "cp .env settings", ASK);
    sandbox.write(".git/info/exclude", ".env\n");
    sandbox.write(".env", "PAY_KEY=sample0secret1\n");
    sandbox.run(&[]).expect(3);
    sandbox.wf(&["cancel", "r"]).says("The unfinished work on x is at the ref refs/wf/r/kept/x-");
    assert_eq!(sandbox.sh("git branch"), "* main");
    sandbox.wf(&["gc", "r"]).expect(1).says("refs/wf/r/kept/x-");
    assert_eq!(
        sandbox.sh("git show $(git for-each-ref --format='%(refname)' refs/wf/r/kept):settings"),
        "PAY_KEY=sample0secret1"
    );
    sandbox.wf(&["gc", "r", "--discard"]).expect(0);
    assert_eq!(sandbox.sh("git for-each-ref refs/wf"), "");
}

#[test]
fn a_stash_and_a_branch_in_an_items_workspace_are_kept() {
    let sandbox = queued(r#"in="['x']" max=1"#, "", ASK);
    sandbox.run(&[]).expect(3);
    sandbox.sh(&format!(
        "cd {}; git switch -qc idea; echo idea > idea; git add idea; git commit -qm Idea; git switch -q main
        echo stashed > README.md; git stash -q",
        sandbox.work_tree().display()
    ));
    sandbox
        .wf(&["answer", "r", "take"])
        .expect(0)
        .says("A branch or stash of x is kept as wf/r-idea-");
    assert_eq!(sandbox.kept_file("idea", "idea"), "idea");
    assert_eq!(sandbox.kept_file("stash", "README.md"), "stashed");
}

#[test]
fn a_copy_of_the_clone_goes_on_with_copies_of_the_items() {
    let sandbox = half_done("");
    sandbox.sh("cp -a . ../copy");
    sandbox.type_in("cd ../copy && wf answer r take").expect(0);
    assert_eq!(sandbox.sh("cd ../copy; cat x y"), "x\ny");
    assert_eq!(sandbox.read_work("y"), "y\n");
}
