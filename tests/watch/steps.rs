//! The `issue` steps, and `wf run --issue`.

use serde_json::json;

use super::board::{Board, label};
use crate::support::assert_has;

const STEPS: &str = r#"state "a" {
        issue "read" into="own"
        issue "read" id="2" into="other"
        issue "comment" body="Read {{own.title}} and {{other.title}}."
        issue "label" add="['seen']" remove="['WF', 'absent']"
        issue "close" id="2"
        on "done" max=1 goto="a"
        on "done" goto="ok"
        on "fail" goto="no"
    }"#;

#[test]
fn a_workflow_reads_comments_labels_and_closes_and_may_do_so_twice() {
    let board = Board::new(STEPS, "");
    board.open(1, json!({"labels": [label("wf", "a"), label("bug", "b")]}));
    board.open(2, json!({}));
    board.say(1, "stranger", "Unheard.");
    board.say(1, "maintainer", "Heard.");
    let vars = board.run(&["--issue", "#1"]).expect(0).vars();

    assert_eq!(vars["own"]["text"], "# Title 1\n\nBody 1.\n\n## Comment by maintainer\n\nHeard.");
    assert_eq!(
        (&vars["own"]["labels"], &vars["other"]["open"]),
        (&json!(["bug", "seen"]), &json!(false))
    );
    let [comment] = board.posted(1).try_into().unwrap();
    assert_has(&comment, &["Read Title 1 and Title 2."]);
    assert_eq!(board.issue(1)["open"], true);
}

#[test]
fn a_missing_issue_is_named() {
    let board = Board::new(STEPS, "");
    board.run(&["--issue", "1"]).expect(2).says("the issue 1 cannot be taken");
    board.run(&[]).expect(1).says("Start it with `--issue ID`");
    board.open(1, json!({}));
    board.wf(&["run", "../outside/flow.kdl", "--issue", "1"]).expect(1).says("has no issue 2");
}
