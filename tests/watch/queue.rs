//! Which issues start, in what order, and within what limits.

use serde_json::json;

use super::board::{ASKS, Board, WORKS, label};
use crate::support::ui::Ui;
use crate::support::{assert_has, wait_until};

#[test]
fn issues_go_by_priority_and_then_by_age_and_only_once() {
    let board = Board::new(WORKS, r#"max-runs 1; priority "urgent" "soon""#);
    board.open(1, json!({"created": "2026-03-02T00:00:00Z"}));
    board.open(2, json!({"created": "2026-03-01T00:00:00Z"}));
    board.open(3, json!({"labels": [label("WF", "a"), label("soon", "b")]}));
    board.open(4, json!({"labels": [label("wf", "a"), label("Urgent", "b")]}));
    board.open(5, json!({"labels": [label("urgent", "a")]}));
    board.open(6, json!({"open": false}));
    board.settle();
    board.settle();
    assert_eq!(board.trace(), "issue-4,issue-3,issue-2,issue-1");
    assert_has(&board.read_outside("prompt"), &["# Title 1\n\nBody 1."]);
}

#[test]
fn a_dry_run_says_what_would_start_and_changes_nothing() {
    let board = Board::new(WORKS, "max-runs 1");
    board.open(1, json!({"blocked_by": ["2"]}));
    board.open(2, json!({}));
    board.open(3, json!({}));
    let said = board.wf(&["watch", "--dry-run"]).expect(0).stdout;
    assert_eq!(
        said,
        "Issue 2 (Title 2) would start ../outside/flow.kdl.\n\
         Issue 1 (Title 1) does not start: it waits for issue 2.\n\
         Issue 3 (Title 3) does not start: no slot is free.\n"
    );
    assert!(board.runs().is_empty() && board.posted(2).is_empty());
    assert!(!board.exists(".git/wf/watch"));
}

#[test]
fn an_issue_starts_once_its_blocker_is_closed() {
    let board = Board::new(WORKS, "");
    board.open(1, json!({"blocked_by": ["2"]}));
    board.open(2, json!({"labels": []}));
    board.settle().says("it waits for issue 2");
    assert_eq!(board.trace(), "");
    board.change(2, |issue| issue["open"] = false.into());
    board.settle();
    assert_eq!(board.trace(), "issue-1");
}

#[test]
fn one_pass_fills_the_slots_and_the_runs_outlive_it() {
    let board = Board::new(WORKS, "max-runs 2");
    board.agent("note $WF_RUN; await go");
    (1..=3).for_each(|id| board.open(id, json!({"url": format!("https://tracker.invalid/{id}")})));
    for _ in 0..2 {
        board.wf(&["watch", "--once"]).expect(0).says("Issue 3 (Title 3) does not start");
    }
    assert_eq!(board.runs(), ["issue-1 running", "issue-2 running"]);

    let page = Ui::start(&board).page("/");
    page.shows(&["Queued", "Title 3", "Issue 3", "no slot is free"]);
    let mut links = page.all(r#"href="https://tracker.invalid/(\d)""#);
    links.sort();
    assert_eq!(links, ["1", "2", "3"]);

    board.release();
    board.settle();
    assert_eq!(board.runs(), ["issue-1 success", "issue-2 success", "issue-3 success"]);
}

#[test]
fn a_run_that_waits_for_a_person_holds_no_slot_and_needs_one_to_go_on() {
    let board = Board::new(ASKS, "max-runs 1");
    board.agent(r#"note $WF_RUN $WF_STATE; [ "$WF_RUN" = issue-1 ] || await go"#);
    (1..=2).for_each(|id| board.open(id, json!({})));
    let _service = board.serve();
    wait_until("the second run works", || board.trace() == "issue-1 a,issue-2 a");

    board.wait_for_post(1, "Go on?");
    board.say(1, "maintainer", "/wf yes");
    board.wait_for_post(1, "The answer was `yes`.");
    assert_eq!(board.trace(), "issue-1 a,issue-2 a");
    board.release();
    board.wait_for_post(1, "wf is done");
}

#[test]
fn the_days_limit_holds_back_new_runs_and_the_calls_of_those_under_way() {
    for (limit, why) in [
        ("max-cost-per-day", "today's limit of $1.00 is spent"),
        ("max-calls-per-day", "today's limit on agent calls, which is 1, is reached"),
    ] {
        let board = Board::new(ASKS, &format!("max-runs 1; {limit} 1"));
        board.agent(r#"note $WF_RUN; echo '{"cost_usd": 1}' > "$WF_USAGE""#);
        (1..=2).for_each(|id| board.open(id, json!({})));
        board.settle().says(&format!("Issue 2 (Title 2) does not start: {why}"));

        board.say(1, "maintainer", "/wf yes");
        let _service = board.serve();
        board.wait_for_post(1, "**wf is waiting**, since today");
        assert_eq!(board.trace(), "issue-1");

        board.settings(r#"tracker "local""#, &format!("{limit} 9"));
        board.wait_for_post(1, "wf is done");
        board.wait_for_post(2, "Go on?");
    }
}

#[test]
fn settings_under_which_no_run_could_start_are_refused_before_an_issue_is_claimed() {
    let board = Board::new(WORKS, "");
    board.open(1, json!({}));
    let rule = r#"label "wf" workflow="../outside/flow.kdl""#;
    for (settings, why) in [
        ("".into(), "have no `watch` block"),
        (format!("watch {{ {rule} }}"), "task"),
        (format!("watch {{ {rule} {{ fill task from=text }} }}"), "no run could start"),
        (format!("watch {{ {rule}; poll \"1ms\" }}"), "a time from `50ms` to `24h`"),
        (r#"watch { label "wf" workflow="tickt" }"#.into(), "ticket"),
        (format!("tracker jira; watch {{ {rule} }}"), "a tracker is `github`"),
    ] {
        board.write(".git/wf/config.kdl", settings);
        board.wf(&["watch", "--once"]).expect(2).says(why);
    }
    assert!(board.posted(1).is_empty());
}
