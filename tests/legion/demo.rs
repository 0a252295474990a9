//! `wf demo legion`.

use crate::support::{Output, Sandbox};

#[test]
fn the_demo_fails_a_real_check_once_and_is_squash_merged() {
    let sandbox = Sandbox::without_repository();
    let stop =
        sandbox.wf(&["demo", "legion", "--dir", "list", "--json"]).expect(3).says("replayed");
    let id = stop.json()["id"].as_str().unwrap().to_owned();
    sandbox
        .wf(&["-C", "list", "answer", &id, "accept"])
        .expect(0)
        .says("README.md does not name the command remove")
        .says("Merged");

    let sh = |line: &str| Output::of(sandbox.command("sh").args(["-ec", line])).expect(0);
    sh("cd list; sh ci.sh").says("passed: tests/remove_test.sh");
    assert_eq!(
        sh("cd list; git status --porcelain; git rev-list --count origin/main main").stdout,
        "2\n"
    );
}
