//! A queue in a called workflow.

use super::{BOTH, LAND, body, queued};
use crate::support::harness::{Sandbox, workflow};

fn called(keys: &str, agent: &str, states: &str) -> Sandbox {
    let sandbox = queued(keys, agent, states);
    sandbox.write_outside("inner.kdl", workflow(&body(keys, states)));
    sandbox.spec(
        r#"state a { call inner.kdl; on done fail goto=after }
        state after { sh "echo caller $(ls) >> $OUTSIDE/trace"; on done fail goto="ok" }"#,
    );
    sandbox
}

#[test]
fn the_caller_goes_on_with_what_the_items_have_landed() {
    let sandbox = called(BOTH, "echo $job > $job", LAND);
    sandbox.run(&[]).expect(0);
    assert_eq!(sandbox.sh("cat x y; git rev-list --count main"), "x\ny\n3");
    assert_eq!(sandbox.trace(), "caller README.md x y");
}

#[test]
fn after_an_end_the_other_items_finish_their_steps_and_are_closed_before_the_caller_goes_on() {
    let states = r#"state next {
            ask "Take it?" when="job == 'z'" { choice take }
            on take goto=a
            on done goto="no"
        }"#;
    let agent = "case $job in x) await held;; y) hold; note y;; esac; echo $job > $job";
    let sandbox = called(r#"in="['z', 'x', 'y']" max=9 parallel=2"#, agent, states);
    let mut run = sandbox.held_run();
    crate::support::wait_until("x has ended it", || {
        sandbox.logged("state", "state").contains("no")
    });
    sandbox.release();
    run.finish().expect(0);
    assert_eq!(sandbox.trace(), "y,caller README.md");
    assert_eq!(["x", "y", "z"].map(|job| sandbox.kept_file(job, job)), ["x", "y", "z"]);
    sandbox.wf(&["log", "--why"]).expect(0).says("▸ after  ");
}
