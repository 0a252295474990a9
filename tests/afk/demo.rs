//! The demo's project and its replayed agents.

use serde_json::Value;

use crate::afk::project::text;
use crate::support::{Output, Sandbox, assert_has, project};

#[test]
fn the_demo_commits_two_issues_and_fixes_a_real_bug_with_one_reviewer_rerun() {
    let sandbox = Sandbox::new();
    let demo = project("fixtures/demos/afk");
    Output::of(sandbox.command("cp").arg("-R").arg(demo.join("project/.")).arg(".")).expect(0);
    sandbox.commit("Add the project");
    let agent = format!("replay:{}", demo.join("replay.json").display());
    let run = sandbox.wf(&["run", "afk", "--agent", &agent, "--json"]).expect(0).json();

    assert_has(text(&run["message"]), &["Skipped 03-rounding: it is marked ready-for-human"]);
    let subjects = sandbox.git(&["log", "-2", "--format=%s"]);
    assert_eq!(subjects, "Add up a file of shifts\nTell the length of a shift");
    assert_eq!(sandbox.git(&["status", "--porcelain"]), "");
    Output::of(sandbox.command("sh").arg("tests/run.sh")).expect(0).says("9 passed, 0 failed");

    let events = sandbox.events();
    let calls = |role| {
        let is_call = |event: &&Value| event["kind"] == "started" && event["step"] == role;
        events.iter().filter(is_call).count()
    };
    assert_eq!(
        ["agent/consistency", "agent/correctness", "agent/simplicity"].map(calls),
        [2, 3, 2]
    );
    let log = sandbox.read("docs/changes/working-hours/afk-running/01-span/tdd-log.md");
    assert_has(&log, &["RED in round 1", "FAIL span 08:08 09:09"]);
}
