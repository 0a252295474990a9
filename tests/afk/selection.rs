//! Which issue comes next, and when the run ends.

use crate::afk::project::*;
use crate::support::assert_has;

#[test]
fn the_lowest_numbered_issue_whose_blockers_are_finished_comes_next() {
    let issues = [issue("10-ten", &[], &[]), issue("1-one", &[], &[2]), issue("2-two", &[], &[])];
    let project = Project::with_issues(&issues);
    project.run(&[], SUCCESS);
    assert_eq!(project.committed(), ["2-two", "1-one", "10-ten"]);
}

#[test]
fn issues_for_a_human_are_skipped_and_reported_with_those_that_wait_for_them() {
    let project = Project::with_issues(&[
        issue("01-a", &["HITL"], &[]),
        issue("02-b", &["ready-for-human"], &[]),
        issue("03-c", &["Needs-Info"], &[]),
        issue("04-d", &["wontfix"], &[]),
        issue("05-e", &[], &[1]),
        issue("06-f", &["done"], &[]),
        issue("07-g", &["enhancement"], &[6]),
    ]);
    let run = project.run(&[], SUCCESS);
    assert_eq!(project.committed(), ["07-g"]);
    let reasons = [
        "01-a: it is marked HITL",
        "02-b: it is marked ready-for-human",
        "03-c: it is marked Needs-Info",
        "04-d: it is marked wontfix",
        "05-e: it waits for issue 01-a",
    ];
    assert_has(text(&run["message"]), &reasons);
}

#[test]
fn a_later_run_takes_up_only_what_is_unfinished() {
    let project = Project::with_issues(&[issue("01-first", &[], &[]), issue("02-b", &[], &[1])]);
    project.run(&["--set", "max_issues=1"], WAITING);
    assert_has(text(&project.answer("stop", "", SUCCESS)["message"]), &["Not started: 02-b"]);

    project.run(&[], SUCCESS);
    assert_eq!(project.committed(), ["01-first", "02-b"]);

    let planner_calls = project.calls("planner");
    project.run(&[], SUCCESS);
    assert_eq!((project.calls("worker"), project.calls("planner")), (2, planner_calls));
}

#[test]
fn past_the_issue_cap_it_asks_and_then_does_as_many_again() {
    let issues = ["1-a", "2-b", "3-c", "4-d"].map(|id| issue(id, &[], &[]));
    let project = Project::with_issues(&issues);
    let run = project.run(&["--set", "max_issues=2"], WAITING);
    assert_eq!(project.committed(), ["1-a", "2-b"]);
    assert_has(details(&run), &["Done: 2-b", "Ready: 3-c"]);
    project.answer("continue", "", SUCCESS);
    assert_eq!(project.committed(), ["1-a", "2-b", "3-c", "4-d"]);
}

#[test]
fn the_mission_brief_says_what_is_done_open_and_in_hand() {
    let project = Project::with_issues(&[issue("01-first", &[], &[]), issue("02-b", &[], &[])]);
    let run = project.run(&["--set", "max_issues=1"], WAITING);
    assert_has(text(&run["brief"]["goal"]), &["docs/changes"]);
    assert_eq!(run["brief"]["done"], "01-first");
    assert_eq!(text(&run["brief"]["open"]).trim(), "- 02-b: Title of 02-b");
    project.answer("continue", "Keep it small.", SUCCESS);
    assert_has(&project.prompt("worker-2"), &["02-b: implementing it.", "Keep it small."]);
}

#[test]
fn the_mission_brief_keeps_the_persons_reason_for_ending_early() {
    let project = Project::with_issues(&[issue("01-first", &[], &[]), issue("02-b", &[], &[])]);
    project.run(&["--set", "max_issues=1"], WAITING);
    project.answer("stop", "Enough for today.", SUCCESS);
    let status = project.wf(&["status", "--json"]).json();
    assert_has(text(&status["brief"]["decisions"]), &["chose stop. Enough for today."]);
}
