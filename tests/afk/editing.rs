//! The process is in the spec: editing a copy changes what happens, with the same binary.

use std::fs;

use crate::afk::fixing::with_counts;
use crate::afk::project::*;
use crate::support::{assert_has, project};

#[test]
fn the_bundled_workflow_validates_with_no_diagnostic() {
    let spec = project("workflows/afk.kdl");
    let output = Project::new().wf(&["validate", spec.to_str().unwrap(), "--format", "json"]);
    assert_eq!(output.expect(0).json()["diagnostics"], serde_json::json!([]));
}

#[test]
fn the_round_cap_is_one_edit() {
    let mut project = with_counts(&[3, 2, 1]);
    project.edit_spec("afk.kdl", "max_rounds type=int default=3", "max_rounds type=int default=1");
    project.run(&[], SUCCESS);
    assert_eq!(project.calls("worker"), 2);
}

#[test]
fn a_row_of_the_rerun_table_is_one_edit() {
    let mut project = with_counts(&[1]);
    project.edit_spec("afk.kdl", r#"row dimensions="1..2""#, r#"row dimensions="2""#);
    project.run(&[], SUCCESS);
    assert_eq!(project.reviews(), [2, 2, 2]);
}

fn with_a_security_reviewer() -> Project {
    let mut project = Project::new();
    let role = r#"role "security" prompt="../../prompts/security.md""#;
    project.edit_spec(
        "afk/roles.kdl",
        "enum dimension ",
        &format!("{role}\nenum dimension security "),
    );
    project.write_outside("copy/prompts/security.md", "You look for leaked secrets.\n");
    project
}

#[test]
fn a_fourth_reviewer_is_a_name_and_a_role() {
    let project = with_a_security_reviewer();
    project.finds("security-1", &[finding("leaked key")]);
    project.run(&[], SUCCESS);
    assert_has(&project.prompt("security-1"), &["You look for leaked secrets."]);
    assert_has(&project.prompt("worker-2"), &["leaked key"]);
    assert_eq!((project.calls("security"), project.reviews()), (2, [1, 1, 1]));
}

#[test]
fn a_fourth_reviewer_is_rerun_with_the_others_after_fixes_from_three_dimensions() {
    let project = with_a_security_reviewer();
    for role in REVIEWERS {
        project.finds(&format!("{role}-1"), &[finding(role)]);
    }
    project.run(&[], SUCCESS);
    assert_eq!((project.calls("security"), project.reviews()), (2, [2, 2, 2]));
}

#[test]
fn a_reviewer_is_dropped_by_removing_its_name() {
    let mut project = Project::new();
    project.edit_spec("afk/roles.kdl", "correctness simplicity doc", "correctness doc");
    project.run(&[], SUCCESS);
    assert_eq!(project.reviews(), [1, 1, 0]);
}

#[test]
fn the_interpreter_names_nothing_of_this_process() {
    // A worker is also a machine for remote runs, so only the role's spellings count.
    let role = r#"agent[ /]"?worker|`workers?`"#;
    let words = format!(r"(?i)\b(afk|tdd|prd|hitl|triage|planner|reviewers?)\b|{role}");
    let words = regex::Regex::new(&words).unwrap();
    let files = walkdir::WalkDir::new(project("src")).into_iter().map(Result::unwrap);
    let mut scanned = 0;
    for file in files.filter(|entry| entry.file_type().is_file()) {
        let source = fs::read_to_string(file.path()).unwrap().replace('_', " ");
        let found = words.find(&source).map(|word| word.as_str());
        assert_eq!(found, None, "in {}", file.path().display());
        scanned += 1;
    }
    assert!(scanned > 0);
}
