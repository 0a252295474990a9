//! Where each obstacle leads.

use crate::handoff::task::*;
use crate::support::assert_has;

#[test]
fn what_the_plan_does_not_allow_needs_a_new_plan() {
    let obstacles = ["new_route", "model", "outside_effect", "risk", "irreversible_step"];
    let task = Task::start(&obstacles.map(execution));
    task.approve().expect(3);
    for obstacle in obstacles {
        task.approve().expect(3).says(&format!("I met {obstacle}."));
        task.shows(&[("state", "PLAN_PENDING"), ("approval_cycle", ""), ("requirement_rev", "R1")]);
    }
}

#[test]
fn a_change_to_what_is_wanted_needs_a_new_requirement() {
    let obstacles = ["goal", "scope", "red_line", "acceptance"];
    let task = Task::start(&obstacles.map(execution));
    for obstacle in obstacles {
        task.approve().expect(3);
        task.approve().expect(3).says(&format!("I met {obstacle}."));
        task.shows(&[("state", "REQUIREMENT_PENDING"), ("requirement_approval_event_id", "none")]);
    }
}

#[test]
fn a_blocked_route_is_noted_and_the_next_is_taken_unasked() {
    let plan = plan_with("Either.", &["main", "spare"], "true");
    let task = Task::approved(&[plan, execution("route_blocked"), pass()]);
    task.is_at("DONE", [2, 1, 1]);
    assert_has(&task.read_outside("executor"), &["Route `spare`"]);
    assert_has(&task.read(".handoff/BLOCKED.md"), &["The route `main`"]);
}

#[test]
fn what_only_the_person_can_settle_blocks_the_task() {
    let obstacles =
        ["information", "permission", "ruling", "contradiction", "cannot_rebuild", "route_blocked"];
    let task = Task::approved(&[&obstacles.map(execution)[..], &[pass()]].concat());
    for (round, obstacle) in (1..).zip(obstacles) {
        task.is_at("BLOCKED", [round, 0, 0]);
        assert_has(&task.question("details"), &[&format!("I met {obstacle}.")]);
        task.answer("continue", "Use port 81.");
    }
    task.is_at("DONE", [7, 1, 1]);
    assert_has(&task.read(&task.evidence("task-book", "7")), &["Use port 81."]);
}

#[test]
fn a_blocked_verdict_goes_straight_to_the_stop_that_answers_it() {
    for (obstacle, phase) in [("risk", "PLAN_PENDING"), ("scope", "REQUIREMENT_PENDING")] {
        Task::approved(&[review("BLOCKED", obstacle, "", "a")]).shows(&[("state", phase)]);
    }
}

#[test]
fn a_blocked_verdict_for_a_defect_waits_for_the_person() {
    Task::approved(&[review("BLOCKED", "defect", "", "a"), pass()]).is_at("BLOCKED", [1, 1, 1]);
}
