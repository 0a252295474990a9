//! How many reviews a cycle and a root cause get.

use crate::handoff::task::*;
use crate::support::assert_has;

#[test]
fn a_defect_in_the_first_two_reviews_goes_to_the_next_executor_unasked() {
    let task = Task::approved(&[fail("the sum"), fail("the sign"), pass()]);
    task.is_at("DONE", [3, 3, 3]);
    assert_has(&task.read_outside("executor"), &["Mend the sign."]);
}

#[test]
fn one_root_cause_gets_two_tries_on_a_route_whatever_it_is_called() {
    let renamed = review("FAIL", "defect", "C1", "Other words");
    let task = Task::approved(&[fail("The sum is off"), renamed, pass()]);
    assert_has(&task.read_outside("reviewer"), &["- C1: The sum is off"]);
    task.answer("continue", "Try again.").expect(3);
    task.is_at("BLOCKED", [2, 2, 2]);
}

#[test]
fn after_two_tries_the_approved_alternative_is_taken() {
    let plan = plan_with("Either.", &["main", "spare"], "true");
    let task = Task::approved(&[plan, fail("a"), fail("a"), pass()]);
    task.is_at("DONE", [3, 3, 3]);
    task.shows(&[("route", "spare")]);
}

#[test]
fn the_third_fail_blocks_whatever_its_cause() {
    for obstacle in ["defect", "risk", "scope", "route_blocked"] {
        let plan = plan_with("Either.", &["main", "spare"], "true");
        let third = review("FAIL", obstacle, "", "c");
        Task::approved(&[plan, fail("a"), fail("b"), third, pass()]).is_at("BLOCKED", [3, 3, 3]);
    }
}

#[test]
fn only_a_different_plan_lifts_the_block_of_the_third_fail() {
    let plans = [plan("Old."), plan("Old.  \r\n"), plan("New.")];
    let task = Task::approved(&[&plans[..], &[fail("a"), fail("b"), fail("c"), pass()]].concat());
    task.answer("continue", "Use another agent.").expect(3).says("have had all their tries");
    task.is_at("BLOCKED", [3, 3, 3]);

    task.answer("replan", "The same again.").expect(3);
    task.approve().expect(2);
    task.answer("continue", "Go on.").expect(3);
    task.shows(&[("state", "BLOCKED"), ("plan_rev", "P2")]);
    assert_eq!(task.read_work("work.txt").lines().count(), 3);

    task.answer("replan", "Something else.").expect(3).says("+New.");
    task.approve().expect(0);
    task.is_at("DONE", [1, 1, 1]);
}

#[test]
fn a_different_requirement_lifts_the_block_too() {
    let texts = [requirement("Much."), requirement("Less.")];
    let task = Task::approved(&[&texts[..], &[fail("a"), fail("b"), fail("c"), pass()]].concat());
    task.answer("restate", "Ask for less.").expect(3);
    assert_has(&task.question("details"), &["Mend c."]);
    task.approve().expect(3);
    task.approve().expect(0);
    task.is_at("DONE", [1, 1, 1]);
}

#[test]
fn a_blocked_verdict_uses_a_round() {
    let blocked = review("BLOCKED", "information", "", "c");
    let task = Task::approved(&[blocked, fail("a"), fail("b"), pass()]);
    task.is_at("BLOCKED", [1, 1, 1]);
    task.answer("continue", "Here it is.").expect(3);
    task.is_at("BLOCKED", [3, 3, 3]);
}
