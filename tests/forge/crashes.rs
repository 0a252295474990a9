//! `kill -9` in the middle of a step, and then `wf resume`.

use std::time::Duration;

use crate::forge::{MERGE, OPEN, opened, pushed};
use crate::support::pr_step::{Running, StepResult};
use crate::support::{Sandbox, wait_until};

/// Stops for good, the first time that it is reached.
const HOLD: &str = "! mkdir $OUTSIDE/held 2>/dev/null || sleep 600";

fn kill_when_held(sandbox: &Sandbox, step: &str) {
    let _run = Running::start(sandbox.pr_command(step));
    wait_until("the step is held", || sandbox.outside.join("held").exists());
}

fn resume(sandbox: &Sandbox) -> StepResult {
    StepResult::of(sandbox.wf(&["resume", "--json"]))
}

#[test]
fn a_kill_just_before_or_after_the_base_moves_gives_one_merge() {
    for moment in ["prepared", "committed"] {
        let sandbox = opened();
        let hook = format!("[ $1 != {moment} ] || {HOLD}");
        sandbox.write_script("../outside/origin.git/hooks/reference-transaction", &hook);
        kill_when_held(&sandbox, MERGE);
        resume(&sandbox).done();
        assert_eq!(sandbox.merged_subjects(), ["Add a (#1)", "Start"], "{moment}");
    }
}

#[test]
fn a_pull_request_that_appeared_during_a_killed_open_is_taken_as_made() {
    let sandbox = pushed();
    sandbox.write_script("../outside/upload-pack", &format!("{HOLD}\nexec git upload-pack \"$@\""));
    sandbox.git(&["config", "remote.origin.uploadpack", "$OUTSIDE/upload-pack"]);
    kill_when_held(&sandbox, OPEN);
    sandbox.git(&["clone", "-q", "-b", "work", "../outside/origin.git", "../outside/twin"]);
    let mut twin = sandbox.pr_command(OPEN);
    twin.current_dir(sandbox.outside.join("twin"));
    Running::start(twin).finish().done();
    let pull = resume(&sandbox).done();
    assert!(pull["number"] == 1 && pull["made"] == true, "{pull}");
}

#[test]
fn a_waits_limit_runs_on_while_wf_is_down() {
    let sandbox = opened();
    sandbox.git(&["config", "wf.check", HOLD]);
    kill_when_held(&sandbox, r#""wait" number="1" limit="2s" until="finished" poll="1h""#);
    std::thread::sleep(Duration::from_secs(2));
    // With a fresh limit, this check would have the time to fail.
    sandbox.git(&["config", "wf.check", "sleep 0.5; false"]);
    resume(&sandbox).is("stalled", "pending");
}
