//! Final verification, the final report and the commit.

use serde_json::json;

use crate::afk::project::*;
use crate::support::{assert_has, assert_lacks};

fn with_two_issues() -> Project {
    Project::with_issues(&[issue("01-first", &[], &[]), issue("02-b", &[], &[1])])
}

#[test]
fn the_tests_run_again_after_the_review() {
    let project = Project::new();
    project
        .plan(json!({ "test_command": r#"test ! -e "$OUTSIDE/broken" && sh tests/lib_test.sh"# }));
    project.script("simplicity", r#": >"$OUTSIDE/broken"; approve"#);
    assert_eq!(project.run(&[], WAITING)["state"], "unverified");
    assert!(project.committed().is_empty());
    assert!(!project.exists(&project.in_work(&format!("{NOTES}/final-report.md"))));

    std::fs::remove_file(project.outside.join("broken")).unwrap();
    project.answer("retry", "", SUCCESS);
    assert_eq!((project.committed().len(), project.reviews()), (1, [1, 1, 1]));
}

#[test]
fn a_log_that_is_falsified_after_the_review_is_not_verified() {
    let project = Project::new();
    project.finds("consistency-1", &[finding_with("which", json!({ "needs_decision": true }))]);
    project.run(&[], WAITING);
    let log = project.note("tdd-log.md") + "Files: tests/imagined_test.sh\n";
    project.write_work(&format!("{NOTES}/tdd-log.md"), log);
    let run = project.answer("defer", "", WAITING);
    assert_eq!(project.failed_checks(), ["the TDD log matches the diff"]);
    assert_has(details(&run), &["tests/imagined_test.sh"]);
}

#[test]
fn an_edit_after_the_review_is_not_committed_until_it_is_reviewed() {
    let project = Project::new();
    project.finds("consistency-1", &[finding_with("which", json!({ "needs_decision": true }))]);
    project.run(&[], WAITING);
    project.write_work("src/lib.sh", project.read_work("src/lib.sh") + "# by hand\n");
    let run = project.answer("defer", "", WAITING);
    assert_has(details(&run), &["Changed since the review: src/lib.sh"]);

    project.script("worker-2", "log_green; report");
    project.answer("tidy", "Keep my comment.", SUCCESS);
    assert_eq!(project.reviews(), [2, 2, 2]);
    assert_has(&project.prompt("simplicity-2"), &["+# by hand"]);
}

#[test]
fn the_final_report_gives_the_evidence_and_the_fate_of_each_finding() {
    let project = Project::new();
    project.plan(json!({ "test_command": r"printf '\033[31mred'; sh tests/lib_test.sh" }));
    let remarks = r#"risks='"slow on big input"'; blocked 'no staging server'"#;
    project.script("worker-1", &format!("honest; echo : >src/quiet.sh; {remarks}"));
    let coloured =
        json!({ "severity": "recommended", "problem": "It is \u{1b}[1mlong\u{1b}[0m. " });
    let minor = finding_with("wordy", coloured);
    let hunch = finding_with("a hunch", json!({ "evidence": evidence("", 0, "", "") }));
    project.finds("correctness-1", &[finding("real bug"), minor, hunch]);
    project.run(&[], SUCCESS);

    let section = |heading| project.section("final-report.md", heading);
    let fates = ["real bug: fixed in round 1", "wordy: deferred", "a hunch: rejected"];
    assert_has(&section("Findings"), &fates);
    assert_has(&section("Findings"), &["The problem of real bug.", "It is long.\n"]);
    assert_has(&section("Files"), &["`src/lib.sh`"]);
    let seen = [
        "RED in round 0",
        "RED in round 1",
        "GREEN",
        "The whole suite",
        "as they were before pass",
    ];
    assert_has(&section("Verification"), &seen);
    let risks =
        ["in round 0: no staging server", "slow on big input", "the change to src/quiet.sh"];
    assert_has(&section("Risks"), &risks);
    assert_lacks(&project.note("final-report.md"), &["\u{1b}", "feature_1"]);
}

#[test]
fn each_issue_becomes_one_local_commit_through_the_hooks_and_nothing_is_pushed() {
    let project = with_two_issues();
    let remote = project.outside.join("remote.git");
    project.git(&["init", "-q", "--bare", remote.to_str().unwrap()]);
    project.git(&["remote", "add", "origin", remote.to_str().unwrap()]);
    project.git(&["push", "-q", "-u", "origin", "main"]);
    project.hook("pre-commit", r#"echo ran >>"$OUTSIDE/hook"; git diff --cached --check"#);
    project.finds("correctness-1", &[finding("real bug")]);
    let run = project.run(&[], SUCCESS);

    assert_eq!(
        project.git(&["log", "--format=%s", "origin/main.."]),
        "Add a feature\nAdd a feature"
    );
    assert_eq!(project.read_outside("hook"), "ran\nran\n");
    let first = project.git(&["show", "--name-only", "--format=", "HEAD~"]);
    assert_eq!(first, format!("{NOTES}/final-report.md\nsrc/lib.sh\ntests/lib_test.sh"));
    let body = format!("People asked for it.\n\nImplements {CHANGE}/issues/02-b.md.");
    assert_eq!(project.git(&["log", "-1", "--format=%b"]), body);
    assert_eq!(project.git(&["status", "--porcelain"]), "");
    assert_has(text(&run["message"]), &["01-first (fix rounds: 1", "02-b (fix rounds: 0"]);
}

#[test]
fn what_the_test_command_leaves_behind_stays_out_of_the_tree() {
    let project = Project::new();
    project.plan(json!({ "test_command": "date >coverage.txt; sh tests/lib_test.sh" }));
    project.run(&[], SUCCESS);
    assert!(!project.exists("coverage.txt"));
    assert_eq!(project.calls("worker"), 1);
}

#[test]
fn a_refused_commit_asks_and_leaves_the_issue_unfinished() {
    let project = Project::new();
    project.hook("commit-msg", r#"grep -q '^feat:' "$1" || { echo 'Start with feat:'; exit 1; }"#);
    let run = project.run(&[], WAITING);
    assert_has(details(&run), &["Start with feat:"]);
    assert!(!project.exists(&project.in_work(&format!("{NOTES}/final-report.md"))));

    project.answer("retry", "feat: add a feature", SUCCESS);
    assert_eq!(project.git(&["log", "-1", "--format=%s"]), "feat: add a feature");
    assert_eq!(project.git(&["status", "--porcelain"]), "");
}

#[test]
fn without_commits_the_issues_pile_up_in_the_tree_and_are_reviewed_apart() {
    let project = with_two_issues();
    let run = project.run(&["--set", "commit=false"], SUCCESS);
    assert!(project.committed().is_empty());
    assert_has(&project.read("src/lib.sh"), &["feature_1", "feature_2"]);
    assert_has(&project.prompt("correctness-2"), &["+feature_2()"]);
    assert_lacks(&project.prompt("correctness-2"), &["+feature_1()"]);
    assert_has(text(&run["message"]), &["2, left uncommitted"]);
}

#[test]
fn ignored_reports_stay_out_of_the_commits_and_still_mark_issues_as_finished() {
    let project = with_two_issues();
    project.write(".gitignore", "afk-running/\n");
    project.commit("Ignore the reports");
    project.finds("correctness-1", &[finding("real bug")]);
    project.script("worker-2", &format!("test ! -e {NOTES}/review-r0-correctness.md; honest"));
    project.run(&[], SUCCESS);
    assert_lacks(&project.git(&["ls-files"]), &["afk-running"]);
    assert!(project.exists(&format!("{NOTES}/worker-report.md")));
    project.run(&[], SUCCESS);
    assert_eq!((project.calls("worker"), project.committed().len()), (3, 2));
}

#[test]
fn an_edit_between_two_issues_does_not_slip_into_a_commit() {
    let project = with_two_issues();
    project.run(&["--set", "max_issues=1"], WAITING);
    project.write_work("src/lib.sh", project.read_work("src/lib.sh") + "# mine\n");
    let run = project.answer("continue", "", FAILURE);
    assert_has(text(&run["message"]), &["Done: 01-first", "src/lib.sh"]);
    assert_eq!(project.calls("worker"), 1);
}

#[test]
fn a_secret_in_the_code_goes_back_to_a_worker_and_one_in_a_report_is_masked() {
    let secret = "sample0secret1sample0";
    for (leak, workers) in [(r##"echo "# $PAY_KEY" >>src/lib.sh"##, 2), (r#"report "$PAY_KEY""#, 1)]
    {
        let project = Project::new();
        project.write(".git/info/exclude", ".env\n");
        project.write(".env", format!("PAY_KEY={secret}\n"));
        project.script("worker-1", &format!("honest; . ./.env; {leak}"));
        project.script("worker-2", "sed -i /sample0/d src/lib.sh; log_green; report");
        project.run(&[], SUCCESS);
        assert_eq!(project.calls("worker"), workers);
        if workers == 2 {
            assert_has(&project.prompt("worker-2"), &["holds the value of PAY_KEY"]);
            assert_lacks(&project.prompt("worker-2"), &[secret]);
        }
        assert_eq!(project.committed(), ["01-first"]);
        assert_eq!(project.git(&["log", "--all", "--format=%h", "-S", secret]), "");
    }
}
