//! Blockers that no worker has fixed.

use serde_json::{Value, json};

use crate::afk::project::*;
use crate::support::{assert_has, assert_lacks, merged};

fn blocker(differences: Value) -> Value {
    merged(finding_with("data loss", json!({ "severity": "blocker" })), differences)
}

fn miscited() -> Value {
    blocker(json!({ "evidence": evidence("lib.sh", 2, "", "") }))
}

#[test]
fn a_blocker_that_was_deferred_or_rejected_is_committed_only_on_the_persons_word() {
    let no_evidence = blocker(json!({ "evidence": evidence("", 0, "", "") }));
    for (found, args) in [
        (blocker(json!({ "fix": "" })), &[][..]),
        (no_evidence, &[]),
        (miscited(), &[]),
        (blocker(json!({})), &["--set", "max_rounds=0"]),
    ] {
        let project = Project::new();
        project.finds("correctness", &[found]);
        assert_has(details(&project.run(args, WAITING)), &["(blocker) data loss"]);
        assert!(project.committed().is_empty());

        let run = project.answer("accept", "", SUCCESS);
        let named = ["Serious, and not fixed: data loss", "accepted by the person"];
        assert_has(text(&run["message"]), &named);
    }
}

#[test]
fn the_person_can_have_it_fixed() {
    let project = Project::new();
    project.finds("correctness-1", &[blocker(json!({ "fix": "" }))]);
    project.run(&[], WAITING);
    let run = project.answer("fix", "Keep the rows.", SUCCESS);
    assert_has(&project.prompt("worker-2"), &["The problem of data loss.", "Keep the rows."]);
    assert_lacks(text(&run["message"]), &["Serious"]);
}

#[test]
fn a_reviewer_who_cites_a_missing_file_gets_to_correct_it() {
    let project = Project::new();
    project.finds("correctness-1", &[miscited()]);
    project.finds("correctness-2", &[blocker(json!({}))]);
    project.finds("simplicity-1", &[finding_with("wordy", json!({ "severity": "recommended" }))]);
    project.run(&[], SUCCESS);
    assert_has(&project.prompt("correctness-2"), &["do not exist", "data loss"]);
    assert_lacks(&project.prompt("correctness-2"), &["wordy"]);
    assert_has(&project.note("final-report.md"), &["data loss: fixed in round 1", "wordy"]);
}

#[test]
fn a_second_look_drops_no_finding() {
    let project = Project::new();
    project.finds("correctness-1", &[miscited()]);
    assert_has(details(&project.run(&[], WAITING)), &["data loss"]);
    assert_eq!(project.reviews(), [1, 2, 1]);
}

#[test]
fn a_required_finding_that_is_left_costs_no_question_and_is_in_the_summary() {
    let project = Project::new();
    project.finds("correctness-1", &[finding_with("slow", json!({ "fix": "" }))]);
    assert_has(text(&project.run(&[], SUCCESS)["message"]), &["Serious, and not fixed: slow"]);
}
