//! Fix rounds: their checks, their reviewers, and when they stop.

use serde_json::json;

use crate::afk::project::*;
use crate::support::{assert_has, assert_lacks};

const SIMPLIFY: &str = "echo '# simpler' >>src/lib.sh; log_green; report";

fn with_findings_from(roles: &[&str]) -> Project {
    let project = Project::new();
    for role in roles {
        project.finds(&format!("{role}-1"), &findings(role, 2));
    }
    project
}

#[test]
fn a_fresh_worker_fixes_appends_to_the_log_and_writes_a_fix_report() {
    let project = with_findings_from(&["correctness"]);
    project.run(&[], SUCCESS);
    assert_has(&project.prompt("worker-2"), &["# Fix round 1 of 01-first", "correctness 2"]);
    assert_has(&project.note("tdd-log.md"), &["RED: feature_1", "RED: feature_2"]);
    assert_has(&project.note("fix-report-r1.md"), &["Built it.", "`src/lib.sh`"]);
    assert_has(&project.git(&["show", "HEAD:src/lib.sh"]), &["feature_1", "feature_2"]);
}

#[test]
fn a_fix_passes_the_checks_on_its_own_evidence() {
    let cases: [(&str, &[&str]); 5] = [
        ("log_slice; report", &["something changed"]),
        ("add_code; log_slice; report", &["a test changed"]),
        (
            "add_test; echo : >>src/lib.sh; log_slice; report",
            &["the focused tests pass, or a blocker is recorded"],
        ),
        (
            "echo true >>tests/lib_test.sh; add_code; log_slice; report",
            &["the tests fail without the production change"],
        ),
        ("untidy", &["whitespace is clean"]),
    ];
    for (worker, failed) in cases {
        let project = with_findings_from(&["correctness"]);
        project.script("worker-2", worker);
        project.run(&["--set", "max_reworks=0"], WAITING);
        assert_eq!(project.failed_checks(), failed);
        assert_eq!(project.reviews(), [1, 1, 1], "{worker}");
    }
}

#[test]
fn a_fix_that_only_simplifies_needs_green_alone() {
    let project = with_findings_from(&["simplicity"]);
    let harmless = finding_with("stale comment", json!({ "keeps_behaviour": true }));
    project.finds("consistency-1", &[harmless]);
    project.script("worker-2", SIMPLIFY);
    project.run(&[], SUCCESS);
    assert_eq!(project.calls("worker"), 2);
}

#[test]
fn a_simplification_beside_a_bug_fix_does_not_excuse_red() {
    let project = with_findings_from(&["simplicity", "correctness"]);
    project.script("worker-2", SIMPLIFY);
    project.run(&["--set", "max_reworks=0"], WAITING);
    assert_eq!(project.failed_checks(), ["a test changed"]);
}

#[test]
fn a_fix_to_tests_and_documents_alone_needs_no_red() {
    let project = with_findings_from(&["consistency"]);
    project.plan(json!({ "other_files": ["README.md"] }));
    let edits = "echo greet >>tests/lib_test.sh; echo More. >>README.md";
    project.script("worker-2", &format!("{edits}; log_green; report"));
    project.run(&[], SUCCESS);
    assert_eq!(project.calls("worker"), 2);
}

#[test]
fn only_the_sources_of_one_or_two_dimensions_review_a_fix() {
    for (sources, reviews) in [
        (&["simplicity"][..], [1, 1, 2]),
        (&["consistency", "correctness"], [2, 2, 1]),
        (&REVIEWERS, [2, 2, 2]),
    ] {
        let project = with_findings_from(sources);
        project.run(&[], SUCCESS);
        assert_eq!(project.reviews(), reviews);
    }
}

#[test]
fn everyone_reviews_a_fix_that_adds_or_deletes_a_file() {
    for edit in ["echo : >src/new.sh", "rm src/extra.sh"] {
        let project = with_findings_from(&["correctness"]);
        project.script("worker-1", "honest; echo : >src/extra.sh");
        project.script("worker-2", &format!("honest; {edit}"));
        project.run(&[], SUCCESS);
        assert_eq!(project.reviews(), [2, 2, 2], "{edit}");
    }
}

#[test]
fn the_rerun_table_gives_all_from_three_dimensions_up() {
    let rows = Project::new().eval("[1, 2, 3, 4].map(n, rerun(n, false).reviewers)");
    assert_eq!(rows, json!(["sources", "sources", "all", "all"]));
}

#[test]
fn a_rerun_reviewer_gets_the_fix_diff_and_the_other_reports_are_reused() {
    let project = with_findings_from(&["correctness"]);
    project.finds("simplicity-1", &[finding_with("wordy", json!({ "severity": "recommended" }))]);
    project.finds("correctness-2", &[finding_with("slow", json!({ "severity": "deferred" }))]);
    project.run(&[], SUCCESS);
    assert_has(&project.prompt("correctness-2"), &["+feature_2()"]);
    assert_lacks(&project.prompt("correctness-2"), &["+feature_1()"]);
    assert_eq!(project.calls("simplicity"), 1);
    assert_has(&project.section("triage-r1.md", "Deferred"), &["wordy", "slow"]);
}

#[test]
fn as_many_findings_as_before_or_more_have_diverged_and_all_go_to_the_person() {
    for count in [2, 3] {
        let project = with_findings_from(&["correctness"]);
        project.finds("correctness-2", &findings("again", count));
        let run = project.run(&[], WAITING);
        assert_eq!(project.calls("worker"), 2);
        assert_has(details(&run), &["diverged", "again 1", "again 2"]);
        assert_has(&project.section("triage-r1.md", "For the person"), &["again 1", "again 2"]);

        project.answer("defer", "", SUCCESS);
        assert_has(&project.section("final-report.md", "Risks"), &["again 1"]);
    }
}

/// A project whose reviews have these numbers of findings, one after another.
pub fn with_counts(counts: &[usize]) -> Project {
    let project = Project::new();
    for (round, &count) in counts.iter().enumerate() {
        let call = format!("correctness-{}", round + 1);
        project.finds(&call, &findings(&format!("round {round} bug"), count));
    }
    project
}

#[test]
fn after_three_fix_rounds_the_rest_is_deferred() {
    let project = with_counts(&[5, 4, 3, 2, 1]);
    project.run(&[], SUCCESS);
    assert_eq!((project.calls("worker"), project.reviews()), (4, [1, 4, 1]));
    let left = "round 3 bug 2: deferred, as the fix rounds were used up";
    assert_has(&project.note("final-report.md"), &[left]);
    assert_has(&project.note("triage-r3.md"), &[left]);
}

#[test]
fn divergence_in_the_last_round_comes_before_the_cap() {
    let project = with_counts(&[4, 3, 2, 2]);
    assert_eq!(project.run(&[], WAITING)["state"], "decide");
    assert_eq!(project.calls("worker"), 4);
}

#[test]
fn rounds_and_reworks_are_counted_for_each_issue() {
    let project =
        Project::with_issues(&["1-a", "2-b", "3-c", "4-d", "5-e"].map(|id| issue(id, &[], &[])));
    for index in 0..5 {
        project.script(&format!("worker-{}", 3 * index + 1), "untidy");
        project.script(&format!("worker-{}", 3 * index + 2), "tidy");
        project.finds(&format!("correctness-{}", 2 * index + 1), &[finding("bug")]);
    }
    project.run(&[], SUCCESS);
    assert_eq!((project.calls("worker"), project.reviews()), (15, [5, 10, 5]));
    assert_eq!(project.committed().len(), 5);
}

/// Makes a review hold a human item and this many fix-now items.
fn finds_a_decision_and_bugs(project: &Project, call: &str, bugs: usize) {
    let decision = finding_with("which", json!({ "needs_decision": true }));
    project.finds(call, &[findings(call, bugs), vec![decision]].concat());
}

#[test]
fn a_fix_that_the_person_ordered_can_diverge() {
    let project = with_counts(&[0, 5]);
    finds_a_decision_and_bugs(&project, "correctness-1", 1);
    project.run(&[], WAITING);
    let run = project.answer("fix", "", WAITING);
    assert_has(details(&run), &["diverged"]);
    assert_eq!(project.calls("worker"), 2);
}

#[test]
fn progress_is_measured_from_the_ordered_fix_and_not_from_the_round_before_it() {
    let project = with_counts(&[1, 0, 2]);
    finds_a_decision_and_bugs(&project, "correctness-2", 3);
    project.run(&[], WAITING);
    project.answer("fix", "", SUCCESS);
    assert_eq!(project.calls("worker"), 4);
}

#[test]
fn the_final_report_tells_a_fixed_finding_from_one_that_was_raised_again() {
    let project = with_counts(&[2]);
    project.finds("correctness-2", &[finding("round 0 bug 2")]);
    project.run(&[], SUCCESS);
    let fates =
        ["bug 1: fixed in round 1", "bug 2: raised again after round 1", "bug 2: fixed in round 2"];
    assert_has(&project.section("final-report.md", "Findings"), &fates);
}

#[test]
fn a_worker_that_declines_every_fix_is_quoted_and_the_person_may_agree() {
    let project = with_counts(&[1]);
    project.script("worker-2", "blocked 'the reviewer misread line 2'");
    let run = project.run(&[], WAITING);
    assert_has(&project.prompt("worker-2"), &["nothing to change, give it in `blockers`"]);
    assert_has(details(&run), &["misread line 2", "round 0 bug 1"]);

    project.answer("defer", "", SUCCESS);
    assert_eq!((project.calls("worker"), project.reviews()), (2, [1, 1, 1]));
    let report = ["bug 1: deferred by the person", "in round 1: the reviewer misread line 2"];
    assert_has(&project.note("final-report.md"), &report);
}

#[test]
fn an_edit_made_while_deferring_declined_fixes_is_still_checked() {
    let project = with_counts(&[1]);
    project.script("worker-2", "blocked 'the reviewer is wrong'");
    project.run(&[], WAITING);
    project.write_work("src/lib.sh", project.read_work("src/lib.sh") + "untested() { :; }\n");
    assert_eq!(project.answer("defer", "", WAITING)["state"], "stuck");
    assert!(project.committed().is_empty());
}

#[test]
fn two_reports_of_one_place_reach_the_worker_as_one_item() {
    let project = Project::new();
    let elsewhere = json!({ "evidence": evidence("tests/lib_test.sh", 2, "", "") });
    project.finds("consistency-1", &[finding("wrong sum"), finding_with("no test", elsewhere)]);
    project.finds("correctness-1", &[finding("off by one")]);
    project.run(&[], SUCCESS);
    let prompt = project.prompt("worker-2");
    assert_has(&prompt, &["### wrong sum", "### no test", "The problem of off by one."]);
    assert_lacks(&prompt, &["### off by one"]);
}
