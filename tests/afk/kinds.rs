//! Refactors and documentation issues.

use serde_json::json;

use crate::afk::project::*;
use crate::support::{assert_has, assert_lacks};

const CHANGE_GREETING: &str = "sed -i s/hello/hi/ src/lib.sh tests/lib_test.sh";

fn refactor() -> Project {
    let project = Project::new();
    project.plan(json!({ "kind": "refactor", "testable": false }));
    project
}

fn docs() -> Project {
    let project = Project::new();
    project.plan(json!({
        "kind": "docs", "other_files": ["README.md"], "test_files": [], "test_command": "", "testable": false,
    }));
    project
}

#[test]
fn a_refactor_is_reviewed_and_committed_with_no_new_test() {
    let project = refactor();
    project.script("worker-1", "sed -i s/echo/printf/ src/lib.sh; report");
    project.finds("correctness-1", &[finding("odd layout")]);
    project.script("worker-2", "echo '# greets' >>src/lib.sh; report");
    project.run(&[], SUCCESS);
    assert_eq!((project.committed().len(), project.reviews()), (1, [1, 2, 1]));
    assert_has(&project.prompt("correctness-1"), &["This is a refactor"]);
    assert_lacks(&project.prompt("worker-1"), &["**RED.**"]);
}

#[test]
fn a_refactor_must_pass_the_old_tests_unchanged() {
    let old = "the old tests pass, or what changed is declared";
    refactor().refuses(&format!("{CHANGE_GREETING}; report"), &[old]);

    let project = refactor();
    let declare = "declare_changed 'It says hi' tests/lib_test.sh";
    project.script("worker-1", &format!("{CHANGE_GREETING}; {declare}; report"));
    let run = project.run(&[], WAITING);
    assert_has(details(&run), &["This is a refactor", "It says hi"]);

    project
        .script("worker-2", "git checkout -q src tests; sed -i s/echo/printf/ src/lib.sh; report");
    let run = project.answer("fix", "", SUCCESS);
    assert_has(&project.read("src/lib.sh"), &["printf hello"]);
    assert_lacks(text(&run["message"]), &["It says hi"]);
}

#[test]
fn a_docs_issue_is_reviewed_and_committed_with_no_tests() {
    let project = docs();
    project.script("worker", "echo Usage. >>README.md; report");
    project.run(&[], SUCCESS);
    assert_eq!((project.committed().len(), project.reviews()), (1, [1, 1, 1]));
    assert_has(&project.read("README.md"), &["Usage."]);
}

#[test]
fn a_docs_issue_changes_no_code_whatever_the_allow_list_says() {
    for args in [&[][..], &["--set", r#"allow=["**"]"#]] {
        let project = docs();
        project.script("worker", "echo Usage. >>README.md; add_code; report");
        let run = project.run(&[args, &["--set", "max_reworks=0"]].concat(), WAITING);
        assert_has(details(&run), &["src/lib.sh"]);
        assert_eq!(project.reviews(), [0, 0, 0]);
    }
}

#[test]
fn a_docs_issue_changes_no_code_that_the_planner_takes_for_a_document() {
    let project = Project::new();
    project
        .plan(json!({ "kind": "docs", "implementation_files": [], "other_files": ["src/lib.sh"] }));
    project.refuses("add_code; report", &["a docs issue changes only documents"]);
}

#[test]
fn a_worker_cannot_make_a_refactor_of_a_feature() {
    let worker = "add_code; report 'Kind: refactor. This needs no test.'";
    Project::new().refuses(worker, &["a test changed"]);
}
