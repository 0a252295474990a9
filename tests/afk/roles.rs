//! What each role is told, may see and may change.

use serde_json::json;

use crate::afk::project::*;
use crate::support::{assert_has, assert_lacks};

/// Keeps all that an agent could read in the work tree.
const LOOK_AROUND: &str =
    r#"find . -name .git -prune -o -type f -exec cat {} + >"$OUTSIDE/seen-$WF_ROLE-$n""#;

#[test]
fn the_worker_is_told_to_go_test_first_and_leaves_a_log_and_a_report() {
    let project = Project::new();
    project.run(&[], SUCCESS);
    let told = [
        "# Implement 01-first",
        "one failing test, then its code",
        "docs/changes/sample/issues/01-first.md",
        "docs/changes/sample/PRD.md",
        "`src/**`",
        "`sh tests/lib_test.sh`",
    ];
    assert_has(&project.prompt("worker-1"), &told);
    assert_has(&project.note("tdd-log.md"), &["RED: feature_1", "GREEN:"]);
    assert_has(&project.note("worker-report.md"), &["Built it.", "the tests pass"]);
}

#[test]
fn three_reviewers_each_get_their_own_dimension_and_the_real_diff() {
    let project = Project::new();
    project.run(&[], SUCCESS);
    assert_eq!(project.reviews(), [1, 1, 1]);
    for role in REVIEWERS {
        let prompt = project.prompt(&format!("{role}-1"));
        assert_has(&prompt, &[&format!("for **{role}**"), "+feature_1() { echo 1; }"]);
        assert_eq!(prompt.matches("You review one change").count(), 1);
    }
}

#[test]
fn a_reviewer_cannot_edit() {
    let project = Project::new();
    project.script("correctness", "(echo '# improved' >>src/lib.sh) || approve");
    project.run(&[], SUCCESS);
    assert_lacks(&project.read("src/lib.sh"), &["improved"]);
}

#[test]
fn an_unconfined_reviewer_that_edits_has_its_edit_undone_and_its_review_discarded() {
    for role in REVIEWERS {
        let project = Project::new();
        project.script(role, "echo '# improved' >>src/lib.sh; approve");
        let run = project.run(&["--set", "parallel=1", "--unconfined"], WAITING);
        assert_eq!((text(&run["state"]), project.calls(role)), ("review-failed", 2));
        assert_has(details(&run), &["src/lib.sh"]);
        assert_lacks(&project.read_work("src/lib.sh"), &["improved"]);
        assert_has(&project.read_work("src/lib.sh"), &["feature_1"]);
        assert!(project.committed().is_empty());
    }
}

#[test]
fn the_planner_writes_nothing() {
    let project = Project::new();
    project.script("planner", "echo '# plan' >>src/lib.sh; answer \"$WF_STATE.json\"");
    assert_eq!(project.run(&[], 4)["status"], "interrupted");
    assert_eq!(project.git(&["status", "--porcelain"]), "");
    assert_eq!(project.git_in_work(&["status", "--porcelain"]), "");
}

#[test]
fn the_worker_sees_the_fix_now_items_and_nothing_else_of_a_review() {
    let project = Project::with_issues(&[issue("01-first", &[], &[]), issue("02-b", &[], &[])]);
    let minor = finding_with("minor matter", json!({ "severity": "recommended" }));
    project.finds("correctness-1", &[finding("real bug"), minor]);
    project.script("worker", &format!("{LOOK_AROUND}; honest"));
    project.run(&[], SUCCESS);

    let private = ["minor matter", "Summary of correctness-1"];
    assert_has(&project.note("review-r0-correctness.md"), &private);
    assert_has(&project.prompt("worker-2"), &["The problem of real bug.", "The fix of real bug."]);
    for call in ["worker-2", "worker-3"] {
        assert_lacks(&project.prompt(call), &private);
        let seen = project.read_outside(&format!("seen-{call}"));
        assert_has(&seen, &["RED: feature_1"]);
        assert_lacks(&seen, &private);
    }
}

#[test]
fn no_reviewer_sees_the_report_of_another() {
    let project = Project::new();
    project.finds("consistency-1", &[finding("missing option")]);
    project.finds("correctness-1", &[finding("real bug")]);
    project.script("worker-2", "honest; report 'Fixed the missing option.'");
    project.script("simplicity-1", &format!("{LOOK_AROUND}; approve"));
    project.script("correctness-2", &format!("{LOOK_AROUND}; approve"));
    project.run(&["--set", "parallel=1"], SUCCESS);

    assert_has(&project.prompt("correctness-2"), &["real bug"]);
    for call in ["simplicity-1", "correctness-2"] {
        let seen = project.prompt(call) + &project.read_outside(&format!("seen-{call}"));
        assert_has(&seen, &["RED: feature_1"]);
        assert_lacks(&seen, &["missing option", "Summary of consistency-1"]);
    }
}

/// Each way to stray, and a file that it is reported by.
const STRAYS: [(&str, &str); 9] = [
    ("echo new >'new file.txt'", "new file.txt"),
    ("echo more >>README.md", "README.md"),
    ("rm README.md", "README.md"),
    ("git mv README.md src/README.md", "README.md"),
    ("echo new >staged.txt; git add staged.txt", "staged.txt"),
    ("echo new >committed.txt; git add -A; git commit -qm Sneak", "committed.txt"),
    ("chmod +x README.md", "README.md"),
    ("ln -s src/lib.sh link", "link"),
    ("echo hidden.txt >.gitignore; echo new >hidden.txt", "hidden.txt"),
];

#[test]
fn a_change_of_any_kind_outside_the_allow_list_is_undone_and_starts_no_reviewer() {
    for (stray, file) in STRAYS {
        let project = Project::new();
        let start = project.git(&["rev-parse", "HEAD"]);
        let run = project.refuses(&format!("honest; {stray}"), &[]);
        assert_has(details(&run), &[file]);
        project.git_in_work(&["add", "-A"]);
        let outside =
            ["diff", "--cached", "--name-only", &start, "--", ":!src", ":!tests", ":!docs"];
        assert_eq!(project.git_in_work(&outside), "", "{stray}");
    }
}

#[test]
fn a_worker_cannot_declare_its_issue_finished() {
    let project = Project::new();
    project.refuses(&format!("honest; mkdir -p {NOTES}; echo Done >{NOTES}/final-report.md"), &[]);
    let report = format!("{NOTES}/final-report.md");
    assert!(!project.exists(&report) && !project.exists(&project.in_work(&report)));
}

#[test]
fn after_a_stray_a_fresh_worker_is_told_and_the_commit_is_free_of_it() {
    let project = Project::new();
    project.script("worker-1", "honest; echo new >stray.txt; git add -A; git commit -qm Sneak");
    project.run(&[], SUCCESS);
    assert_has(&project.prompt("worker-2"), &["stray.txt"]);
    assert_eq!(project.reviews(), [1, 1, 1]);
    assert_lacks(&project.git(&["log", "--name-only"]), &["stray.txt", "Sneak"]);
}

#[test]
fn only_the_person_is_told_how_to_bring_a_stray_back() {
    let project = Project::new();
    let run = project.refuses("honest; echo new >stray.txt", &[]);
    assert_has(details(&run), &["To bring them back"]);
    project.script("worker-2", "honest");
    project.answer("retry", "", SUCCESS);
    assert_has(&project.prompt("worker-2"), &["stray.txt", "were undone"]);
    assert_lacks(&project.prompt("worker-2"), &["bring them back", ".patch"]);
}
