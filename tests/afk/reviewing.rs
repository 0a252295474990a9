//! Running the reviewers, and what happens when one fails.

use serde_json::json;

use crate::afk::project::*;
use crate::support::assert_has;

#[test]
fn the_reviewers_work_at_the_same_time() {
    let project = Project::new();
    for role in REVIEWERS {
        let meet = "await here-consistency; await here-correctness; await here-simplicity";
        project.script(role, &format!(": >\"$OUTSIDE/here-$WF_ROLE\"; {meet}; approve"));
    }
    project.run(&[], SUCCESS);
    assert_eq!((project.reviews(), project.calls("substitute")), ([1, 1, 1], 0));
}

#[test]
fn with_a_parallelism_of_one_they_take_turns() {
    let project = Project::new();
    for role in REVIEWERS {
        let turn = r#"echo in >>"$OUTSIDE/turns"; sleep 0.2; echo out >>"$OUTSIDE/turns""#;
        project.script(role, &format!("{turn}; approve"));
    }
    project.run(&["--set", "parallel=1"], SUCCESS);
    assert_eq!(project.read_outside("turns"), "in\nout\n".repeat(3));
}

#[test]
fn a_finding_that_lacks_a_field_or_has_an_unknown_severity_goes_back() {
    let mut malformed = vec![(finding_with("bug", json!({ "severity": "urgent" })), "urgent")];
    for field in ["id", "severity", "evidence", "fix", "needs_decision"] {
        let mut incomplete = finding("bug");
        incomplete.as_object_mut().unwrap().remove(field);
        malformed.push((incomplete, field));
    }
    for (finding, complaint) in malformed {
        let project = Project::new();
        project.finds("correctness-1", &[finding]);
        project.run(&[], SUCCESS);
        assert_eq!((project.reviews(), project.calls("worker")), ([1, 2, 1], 1), "{complaint}");
        assert_has(&project.prompt("correctness-2"), &[&format!("\"{complaint}\"")]);
    }
}

#[test]
fn a_failed_reviewer_is_retried_alone() {
    for (position, role) in REVIEWERS.into_iter().enumerate() {
        let project = Project::new();
        project.script(&format!("{role}-1"), "exit 1");
        project.run(&[], SUCCESS);
        let mut expected = [1, 1, 1];
        expected[position] = 2;
        assert_eq!((project.reviews(), project.calls("substitute")), (expected, 0));
    }
}

#[test]
fn after_a_second_failure_a_substitute_reviews_that_dimension() {
    let project = Project::new();
    project.script("simplicity", "exit 1");
    project.finds("substitute-1", &[finding_with("wordy", json!({ "severity": "deferred" }))]);
    project.run(&[], SUCCESS);
    assert_eq!((project.reviews(), project.calls("substitute")), ([1, 1, 2], 1));
    assert_has(&project.prompt("substitute-1"), &["for **simplicity**"]);
    assert_has(&project.note("review-r0-simplicity.md"), &["wordy"]);
}

#[test]
fn when_the_substitute_fails_too_the_person_is_asked_and_the_other_reviews_are_kept() {
    let project = Project::new();
    project.finds("consistency-1", &[finding("missing option")]);
    for call in ["correctness-1", "correctness-2", "substitute"] {
        project.script(call, "exit 1");
    }
    assert_eq!(project.run(&[], WAITING)["state"], "review-failed");
    assert_eq!((project.reviews(), project.calls("worker")), ([1, 2, 1], 1));

    project.answer("retry", "", SUCCESS);
    assert_has(&project.prompt("worker-2"), &["missing option"]);
    assert_eq!(project.reviews(), [2, 3, 1]);
}

#[test]
fn prose_is_no_approval() {
    let project = Project::new();
    for role in ["correctness", "substitute"] {
        project.script(role, "echo 'Looks good to me.'");
    }
    assert_eq!(project.run(&[], WAITING)["state"], "review-failed");
    assert!(project.committed().is_empty());
}

#[test]
fn a_reviewer_who_could_not_review_gives_no_pass() {
    let project = Project::new();
    let answer = json!({ "summary": "", "findings": [], "could_not_review": "No command starts." });
    project.write_outside("blind.json", answer.to_string());
    project.script("correctness", "answer blind.json");
    assert_has(details(&project.run(&[], WAITING)), &["correctness: No command starts."]);
    assert_eq!((project.reviews(), project.committed().len()), ([1, 2, 1], 0));
}
