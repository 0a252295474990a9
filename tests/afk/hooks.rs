//! Commit hooks that change what was verified.

use crate::afk::project::*;
use crate::support::{assert_has, assert_lacks};

#[test]
fn code_that_a_hook_rewrites_is_named_in_the_summary() {
    let project = Project::new();
    project.hook("pre-commit", "echo '# formatted' >>src/lib.sh; git add -A");
    let run = project.run(&[], SUCCESS);
    assert_has(text(&run["message"]), &["Changed by a hook, and not reviewed: src/lib.sh\n"]);
    assert_eq!(project.git(&["status", "--porcelain"]), "");
}

#[test]
fn a_hook_that_breaks_the_tests_is_put_to_the_person() {
    for (choice, code) in [("continue", SUCCESS), ("stop", FAILURE)] {
        let project = Project::new();
        project.hook("pre-commit", "echo 'echo mangled; exit 1' >>src/lib.sh; git add src");
        let run = project.run(&[], WAITING);
        assert_has(text(&run["question"]["details"]), &["src/lib.sh", "mangled"]);
        let run = project.answer(choice, "", code);
        assert_has(text(&run["message"]), &["src/lib.sh. ITS TESTS FAIL."]);
    }
}

#[test]
fn a_local_edit_that_git_overlooks_is_not_blamed_on_a_hook() {
    let project = Project::new();
    project.git(&["update-index", "--skip-worktree", "README.md"]);
    project.write("README.md", "Mine.\n");
    assert_lacks(text(&project.run(&[], SUCCESS)["message"]), &["hook"]);
}

#[test]
fn a_hook_that_trims_the_workers_words_and_refuses_costs_one_retry() {
    let project = Project::new();
    project.script("worker", "add_test; add_code; slice 'it fails ' 'it passes '; report 'Done. '");
    let trim = "git diff --cached --name-only | xargs sed -i 's/ *$//'; exit 1";
    project.hook("pre-commit", &format!("git diff --cached --check || {{ {trim}; }}"));
    assert_eq!(project.run(&[], WAITING)["state"], "refused");
    project.answer("retry", "", SUCCESS);
    assert_eq!(project.committed(), ["01-first"]);
}
