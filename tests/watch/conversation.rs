//! The status comment, questions, and what people write back.

use serde_json::json;

use super::board::{ASKS, Board};
use crate::support::ui::Ui;
use crate::support::{assert_has, assert_lacks};

fn asking() -> Board {
    let board = Board::new(ASKS, "");
    board.open(1, json!({}));
    board.settle();
    board
}

#[test]
fn a_question_is_answered_on_the_issue_and_one_comment_has_the_status() {
    let board = asking();
    let [status, question] = board.posted(1).try_into().unwrap();
    assert_has(&status, &["waiting for an answer", "Run `issue-1`"]);
    assert_has(&question, &["Go on?", "`/wf yes` It is fine.", "`/wf no YOUR WORDS`"]);

    board.say(1, "maintainer", "Mind the gap.");
    board.say(1, "maintainer", "\u{feff}/WF Yes: in two\r\nlines");
    board.say(1, "maintainer", "/wf no Too late.");
    board.settle();
    assert_has(&board.read_outside("prompt"), &["Then: in two\nlines", "Mind the gap."]);
    let [status, question] = board.posted(1).try_into().unwrap();
    assert_has(&status, &["wf is done", "2 agent calls"]);
    assert_has(&question, &["The answer was `yes`."]);
    assert_lacks(&question, &["/wf"]);
}

#[test]
fn a_command_that_does_not_fit_gets_one_reply() {
    let board = asking();
    board.say(1, "maintainer", "/wf perhaps");
    board.say(1, "maintainer", "/wf no");
    board.settle();
    board.settle();
    let posted = board.posted(1);
    assert_eq!(posted.len(), 4);
    posted[2..].iter().for_each(|it| assert_has(it, &["does not answer", "`/wf q2 yes`"]));
    assert_eq!(board.runs(), ["issue-1 waiting"]);
}

#[test]
fn an_earlier_answer_in_the_terminal_or_on_the_page_counts() {
    for is_on_page in [false, true] {
        let board = asking();
        if is_on_page {
            let answer = json!({"question": "q2", "choice": "yes", "text": ""});
            Ui::start(&board).post("/runs/issue-1/answer", answer).expect(204);
        } else {
            board.wf(&["answer", "issue-1", "yes"]).expect(0);
        }
        board.say(1, "maintainer", "/wf no Stop.");
        board.settle();
        assert_eq!(board.runs(), ["issue-1 success"]);
        assert_has(&board.posted(1)[1], &["The answer was `yes`."]);
    }
}

#[test]
fn a_command_does_not_answer_a_question_that_came_after_it() {
    let board = Board::new(ASKS, "");
    board.agent("await go");
    board.open(1, json!({}));
    board.say(1, "maintainer", "/wf yes");
    board.wf(&["watch", "--once"]).expect(0);
    board.say(1, "maintainer", "/wf yes");
    board.release();
    board.settle();
    assert_eq!(board.runs(), ["issue-1 waiting"]);
    assert_has(&board.posted(1).concat(), &["no question for that command"]);
}
