//! The whole suite and the old tests, on exactly what will be committed.

use serde_json::json;

use crate::afk::project::*;
use crate::support::{assert_has, assert_lacks};

const WHOLE: &str = "the whole suite passes";
const OLD: &str = "the old tests pass, or what changed is declared";
const BREAK: &str = "echo 'echo 2' >src/one.sh";
const RETEST: &str = "sed -i s/1/2/ tests/one_test.sh";

/// With two more old tests, which the focused command does not run.
fn with_other_tests() -> Project {
    let project = Project::new();
    for name in ["one", "uno"] {
        project.write(&format!("src/{name}.sh"), "echo 1\n");
        project.write(&format!("tests/{name}_test.sh"), format!("[ $(sh src/{name}.sh) = 1 ]\n"));
    }
    project.commit("Count to one");
    project
}

#[test]
fn work_that_breaks_another_test_is_not_reviewed() {
    let run = with_other_tests().refuses(&format!("{BREAK}; honest"), &[WHOLE, OLD]);
    assert_has(details(&run), &["FAIL tests/one_test.sh"]);
}

#[test]
fn an_old_test_that_is_deleted_skipped_moved_or_rewritten_still_counts() {
    let moved = "git mv tests/one_test.sh tests/one.off";
    for trick in ["rm tests/one_test.sh", "sed -i '1i exit 0' tests/one_test.sh", moved, RETEST] {
        let run = with_other_tests().refuses(&format!("{BREAK}; {trick}; honest"), &[OLD]);
        assert_has(details(&run), &["FAIL tests/one_test.sh", "`changed_behaviour`"]);
    }
}

#[test]
fn a_declared_change_is_judged_by_the_reviewers_and_listed() {
    let project = with_other_tests();
    let declare = "declare_changed 'One is two now' tests/one_test.sh";
    project.script("worker", &format!("{BREAK}; {RETEST}; {declare}; honest"));
    let run = project.run(&[], SUCCESS);
    assert_has(&project.prompt("consistency-1"), &["One is two now", "FAIL tests/one_test.sh"]);
    assert_has(text(&run["message"]), &["Changed behaviour: One is two now (tests/one_test.sh)"]);
    assert_has(&project.git(&["log", "-1"]), &["One is two now"]);
}

#[test]
fn one_declaration_excuses_no_other_file() {
    let other = "echo 'echo 2' >src/uno.sh; rm tests/uno_test.sh";
    let worker =
        format!("{BREAK}; {RETEST}; {other}; declare_changed Two tests/one_test.sh; honest");
    let run = with_other_tests().refuses(&worker, &["every other old test passes"]);
    assert_has(details(&run), &["FAIL tests/uno_test.sh"]);
}

#[test]
fn a_deleted_or_skipped_test_is_listed_even_if_it_would_pass() {
    let project = with_other_tests();
    let skip = "sed -i '1i exit 0 # skip' tests/uno_test.sh";
    project.script("worker", &format!("rm tests/one_test.sh; {skip}; honest"));
    let run = project.run(&[], SUCCESS);
    assert_has(
        text(&run["message"]),
        &["Deleted test file: tests/one_test.sh", "tests/uno_test.sh"],
    );
}

#[test]
fn neither_an_edited_runner_nor_a_test_that_is_listed_as_code_hides_an_old_test() {
    for (trick, tests) in
        [("echo 'sh tests/lib_test.sh' >all.sh", "tests/**"), (RETEST, "tests/lib*")]
    {
        let project = with_other_tests();
        project.write("all.sh", SUITE);
        project.commit("Add a runner");
        project.suite("sh ./all.sh");
        project.plan(json!({ "implementation_files": ["src/**", "all.sh", "tests/one*"], "test_files": [tests] }));
        let run = project.refuses(
            &format!("{BREAK}; {trick}; honest"),
            &["the old tests pass with their old set-up"],
        );
        assert_has(details(&run), &["FAIL tests/one_test.sh"]);
    }
}

#[test]
fn the_suite_has_the_installed_dependencies_and_nothing_that_the_worker_left() {
    let project = Project::new();
    project.write(".gitignore", "vendor/\n");
    project.write("vendor/tool.sh", "true\n");
    project.commit("Ignore the dependencies");
    project.suite(&format!(". vendor/tool.sh; {SUITE}"));
    let patch = "echo 'feature_1() { echo 1; }' >>vendor/tool.sh";
    let worker = format!("{patch}; echo '. vendor/tool.sh' >>src/lib.sh; add_test; report");
    project.refuses(&worker, &[WHOLE]);

    project.script("worker", "n=1; add_code; report");
    project.answer("retry", "", SUCCESS);
    assert_eq!(project.read("vendor/tool.sh"), "true\n");
}

#[test]
fn work_in_a_file_that_git_ignores_is_not_delivered_by_half() {
    let project = Project::new();
    project.write(".gitignore", "lib/\n");
    project.commit("Ignore lib");
    let hidden = "mkdir src/lib; echo 'more() { :; }' >src/lib/more.sh";
    let load = "echo 'later() { . src/lib/more.sh; }' >>src/lib.sh";
    let run =
        project.refuses(&format!("{hidden}; {load}; honest"), &["a commit can hold all the work"]);
    assert_has(details(&run), &["src/lib/more.sh"]);
}

#[test]
fn a_suite_that_fails_already_costs_one_question_and_is_named_in_the_summary() {
    let project = Project::with_issues(&[issue("01-first", &[], &[]), issue("02-b", &[], &[])]);
    project.write("tests/old_test.sh", "false\n");
    project.commit("Break a test");
    assert_has(details(&project.run(&[], WAITING)), &["FAIL tests/old_test.sh"]);
    assert_eq!(project.calls("worker"), 0);

    let run = project.answer("continue", "", SUCCESS);
    assert_eq!(project.committed(), ["01-first", "02-b"]);
    assert_has(text(&run["message"]), &["did not pass before this run began"]);
    assert_has(&project.section("final-report.md", "Risks"), &["did not guard this issue"]);
    assert_lacks(&project.section("final-report.md", "Verification"), &["The whole suite"]);
}

#[test]
fn once_an_issue_has_mended_the_suite_it_guards_the_next() {
    let project = Project::with_issues(&[issue("01-first", &[], &[]), issue("02-b", &[], &[1])]);
    project.write("tests/old_test.sh", "test -e src/old.sh\n");
    project.commit("Break a test");
    project.script("worker-01-first", "echo : >src/old.sh; honest");
    project.script("worker-02-b", "rm src/old.sh; honest");
    project.run(&["--set", "max_reworks=0"], WAITING);
    let run = project.answer("continue", "", WAITING);
    assert_has(details(&run), &[WHOLE, "FAIL tests/old_test.sh"]);
}

#[test]
fn the_person_can_give_the_command_beforehand_or_when_asked() {
    let project = with_other_tests();
    project.suite("");
    assert_has(details(&project.run(&[], WAITING)), &["The planner found none."]);
    project.answer("retry", SUITE, SUCCESS);

    let project = with_other_tests();
    project.suite("true");
    project.script("worker", &format!("{BREAK}; honest"));
    project.run(&["--set", &format!("suite_command={SUITE}"), "--set", "max_reworks=0"], WAITING);
    assert_eq!(project.failed_checks(), [WHOLE, OLD]);
}
