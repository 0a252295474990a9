//! `kill -9` in the middle of an item.

use nix::sys::signal::Signal;

use super::{BOTH, LAND, queued};

#[test]
fn an_agent_that_was_cut_off_finds_its_items_files_again() {
    let agent = "echo $job >> $job; [ $job = x ] || { await landed-x; ! first y || hold; }";
    let sandbox = queued(BOTH, agent, LAND);
    sandbox.held_run().stop(Signal::SIGKILL);
    sandbox.resume().expect(0);
    assert_eq!(sandbox.commits_on("main"), "y x Start");
    assert_eq!(sandbox.sh("cat x y"), "x\ny\ny");
}

#[test]
fn a_catch_up_and_a_landing_that_were_cut_off_are_finished() {
    let sandbox = queued(BOTH, "echo $job > $job", LAND);
    let agent = "cmd:sh ../outside/agent.sh";
    let run = ["run", "../outside/flow.kdl", "--id", "r", "--agent", agent];
    sandbox.wf_with_kills(&run, &["update-ref", "reset", "commit-tree"]).expect(0);
    assert_eq!(
        sandbox.sh("cat x y; git status -s; git rev-list --count main; git branch"),
        "x\ny\n3\n* main"
    );
}
