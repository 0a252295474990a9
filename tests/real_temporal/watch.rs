//! `wf watch` starts its runs on the workers.

use serde_json::json;

use super::team::Team;
use crate::support::assert_has;
use crate::watch::board::{ASKS, Board, RULE};

#[test]
#[ignore = "needs WF_TEST_TEMPORAL"]
fn an_issue_is_taken_through_a_question_to_its_end_on_a_worker() {
    let team = Team::new(ASKS);
    team.agent("note $WF_RUN $WF_STATE $MACHINE");
    let _worker = team.worker("worker", 1);
    let board = Board(team.clone_as("watcher"));
    let rule = RULE.replace("../outside", team.outside.to_str().unwrap());
    let settings =
        format!("tracker \"local\"\nwatch {{ {rule}; poll \"300ms\"; run-on \"remote\" }}");
    board.write(".git/wf/config.kdl", settings);
    board.open(1, json!({}));
    let _service = board.serve();

    board.wait_for_post(1, "`/wf yes`");
    assert_has(&team.read_outside("prompt"), &["Body 1."]);
    board.say(1, "maintainer", "/wf yes With care.");
    board.wait_for_post(1, "wf is done");
    assert_has(&team.read_outside("prompt"), &["Then: With care."]);
    assert_eq!(team.trace(), "issue-1 a worker,issue-1 c worker");
    assert_eq!(team.status("issue-1")["status"], "success");
}
