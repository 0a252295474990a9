//! Cancelling, kills, a second service, and things that are broken.

use nix::sys::signal::{Signal, kill};
use serde_json::json;

use super::board::{ASKS, Board, WORKS, label};
use crate::support::{assert_has, wait_until};

#[test]
fn closing_the_issue_or_removing_the_label_cancels_the_run_and_keeps_its_work() {
    let board =
        Board::new(&WORKS.replace(r#"role "author""#, r#"role "author" { writes "**" }"#), "");
    board.agent("echo $WF_RUN > work.txt; note here; await go");
    (1..=2).for_each(|id| board.open(id, json!({})));
    let _service = board.serve();
    wait_until("both work", || board.trace() == "here,here");
    board.change(1, |issue| issue["open"] = false.into());
    board.change(2, |issue| issue["labels"] = json!([]));
    board.wait_for_post(1, "cancelled**, since the issue was closed. Its work is kept");
    board.wait_for_post(2, "cancelled**, since the label was removed. Its work is kept");
    assert!(!board.exists("work.txt"));
    board.wf(&["apply", "issue-2"]).expect(0);
    assert_eq!(board.read("work.txt"), "issue-2\n");

    board.change(2, |issue| issue["labels"] = json!([label("wf", "second")]));
    wait_until("a new run works", || board.trace() == "here,here,here");
    assert_eq!(board.runs(), ["issue-1 cancelled", "issue-2 cancelled", "issue-2.2 running"]);
}

#[test]
fn a_killed_run_is_resumed_so_many_times_and_then_only_on_request() {
    let board = Board::new(
        r#"input "task" type="string"
        state "a" {
            sh ". $OUTSIDE/lib; note here; await go"
            on "interrupted" max=9 goto="a"
            on "done" "fail" "interrupted" goto="ok"
        }"#,
        "max-resumes 2",
    );
    board.open(1, json!({}));
    let _service = board.serve();
    for life in 1..=3 {
        wait_until("the step runs", || {
            board.trace().split(',').filter(|it| *it == "here").count() == life
        });
        board.run_processes().into_iter().for_each(|pid| _ = kill(pid, Signal::SIGKILL));
    }
    board.wait_for_post(1, "comment `/wf resume`");
    assert_has(&board.posted(1)[0], &["The run is interrupted", "resumed after 2 interruptions"]);
    assert_eq!(board.runs(), ["issue-1 interrupted"]);

    board.release();
    board.say(1, "maintainer", "/wf resume");
    board.wait_for_post(1, "wf is done");
    assert_eq!(board.posted(1).len(), 1);
}

#[test]
fn a_second_service_in_the_clone_takes_over_when_the_first_is_killed() {
    let board = Board::new(ASKS, "");
    board.open(1, json!({}));
    let mut first = board.serve();
    board.wait_for_post(1, "Go on?");
    board.wf(&["watch", "--once"]).expect(0).says("Another `wf watch` is at work");
    let _second = board.serve();
    first.stop(Signal::SIGKILL);
    board.say(1, "maintainer", "/wf yes");
    board.wait_for_post(1, "wf is done");
    assert_eq!((board.runs().len(), board.posted(1).len()), (1, 2));
}

#[test]
fn services_in_two_clones_share_the_issues_out() {
    let boards = [Board::new(WORKS, ""), Board::new(WORKS, "")];
    (1..=6).for_each(|id| boards[0].open(id, json!({})));
    let issues = boards.each_ref().map(|it| it.repo.join(".git/wf/issues"));
    std::os::unix::fs::symlink(&issues[0], &issues[1]).unwrap();
    let services = boards.each_ref().map(|it| it.spawn(it.wf_command(&["watch", "--until-idle"])));
    for mut service in services {
        service.finish().expect(0);
    }

    let mut runs = [boards[0].runs(), boards[1].runs()].concat();
    runs.sort();
    assert_eq!(runs, (1..=6).map(|id| format!("issue-{id} success")).collect::<Vec<_>>());
    (1..=6).for_each(|id| assert_eq!(boards[0].posted(id).len(), 1));
}

#[test]
fn a_run_gives_way_to_one_that_began_while_its_status_comment_was_deleted() {
    let boards = [Board::new(ASKS, ""), Board::new(ASKS, "")];
    boards[0].open(1, json!({}));
    boards[0].settle();
    boards[0].change(1, |issue| issue["comments"] = json!([]));
    let issues = boards.each_ref().map(|it| it.repo.join(".git/wf/issues"));
    std::os::unix::fs::symlink(&issues[0], &issues[1]).unwrap();
    boards.iter().rev().for_each(|board| drop(board.settle()));
    assert_eq!(boards.each_ref().map(Board::runs), [["issue-1 cancelled"], ["issue-1 waiting"]]);
    assert_has(&boards[0].posted(1).concat(), &["in another clone has the issue"]);
}

#[test]
fn broken_settings_leave_the_last_good_ones_in_force() {
    let board = Board::new(WORKS, "");
    board.settle();
    board.settings(r#"tracker "local""#, "max-runs many");
    board.open(1, json!({}));
    let said = board.wf(&["watch", "--until-idle"]).expect(1);
    said.says("the last good ones stay in force").says("`max-runs` takes a whole number");
    assert_eq!(board.runs(), ["issue-1 success"]);
}

#[test]
fn one_bad_issue_stops_no_other() {
    let board = Board::new(WORKS, "");
    board.open(1, json!({"body": "x".repeat(100_001)}));
    board.write(".git/wf/issues/2.json", "{");
    board.write(
        ".git/wf/issues/задача 3.json",
        format!("\u{feff}{}\r\n", board.issue(1).to_string().replace("xx", "")),
    );
    board.open(4, json!({"title": "$(touch pwned) {{task}} \u{1b}[2J"}));
    board.wf(&["watch", "--until-idle"]).expect(1).says("issue 2: the local tracker cannot use");
    let runs = board.runs();
    assert!(runs.len() == 2 && runs.iter().all(|it| it.ends_with(" success")), "{runs:?}");
    assert_has(&board.posted(1)[0], &["over 100000 characters"]);
    assert!(!board.exists("pwned"));
}
