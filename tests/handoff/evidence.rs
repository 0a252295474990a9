//! The files that a run leaves.

use crate::handoff::task::*;
use crate::support::{assert_has, with};

#[test]
fn each_round_has_its_own_task_book_executor_and_files() {
    let task = Task::approved(&[with(execution("none"), "resumable", true), fail("a"), pass()]);
    let executors = ["1", "2"].map(|round| {
        assert_has(
            &task.read(&task.evidence("task-book", round)),
            &[&format!("round {round} of t")],
        );
        let review = task.evidence("review", &format!("{round}-attempt-{round}"));
        assert_has(&task.read(&review), &[&format!("Review {round} of t")]);
        let report = task.read(&task.evidence("execution", round));
        report.lines().find(|line| line.starts_with("- Executor")).unwrap().to_owned()
    });
    assert_ne!(executors[0], executors[1]);
}

#[test]
fn a_task_book_report_or_review_that_is_already_there_is_never_overwritten() {
    for (kind, round) in [("task-book", "2"), ("execution", "2"), ("review", "2-attempt-1")] {
        let task = Task::approved(&[execution("information"), pass()]);
        let path = task.evidence(kind, round);
        task.write(&path, "Mine.\n");
        task.answer("continue", "Go on.").expect(1).says("never overwritten");
        assert_eq!(task.read(&path), "Mine.\n");
    }
}

#[test]
fn an_executor_cannot_change_the_evidence() {
    let task = Task::approved(&[first("echo more >> .handoff/t/P1.md", execution("none")), pass()]);
    task.is_at("BLOCKED", [1, 0, 0]);
    assert!(!task.read(".handoff/t/P1.md").contains("more"));
    assert!(!task.read_work(".handoff/t/P1.md").contains("more"));
}

#[test]
fn there_is_one_status_file_and_a_handoff_is_written_only_on_request() {
    let task = Task::approved(&[fail("a"), execution("none"), execution("permission"), pass()]);
    assert_eq!(task.sh("LC_ALL=C ls .handoff"), "CURRENT.md\nt");
    task.write(".handoff/CURRENT.md", "state: DONE\n");
    task.answer("hand-over", "Back on Monday.").expect(3);
    task.is_at("BLOCKED", [2, 1, 1]);
    let handoff = task.read(".handoff/handoffs/t-1.md");
    for part in ["Back on Monday.", "I met permission.", &task.fact("approval_cycle"), ".handoff/t"]
    {
        assert_has(&handoff, &[part]);
    }
}

#[test]
fn the_work_of_an_executor_that_is_not_a_new_agent_is_not_reviewed() {
    for id in ["old", ""] {
        let [one, two] = ["old", id].map(|id| with(execution("none"), "session", id));
        let task = Task::approved(&[one, two, fail("a"), pass()]);
        task.is_at("BLOCKED", [2, 1, 1]);
        assert_has(&task.question("details"), &["the executor is a new agent"]);
    }
}
