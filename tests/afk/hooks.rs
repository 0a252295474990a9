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
    for (choice, code, message) in
        [("continue", SUCCESS, "ITS TESTS FAIL."), ("skip", SUCCESS, "Skipped 01-first")]
    {
        let project = Project::new();
        project.hook("pre-commit", "echo 'echo mangled; exit 1' >>src/lib.sh; git add src");
        let run = project.run(&[], WAITING);
        assert_has(details(&run), &["src/lib.sh", "mangled"]);
        assert_has(text(&project.answer(choice, "", code)["message"]), &[message]);
        assert_eq!(project.read("src/lib.sh").contains("mangled"), choice == "continue");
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
fn a_hook_that_repairs_a_file_and_fails_costs_no_question() {
    for file in ["src/lib.sh".to_owned(), format!("{NOTES}/final-report.md")] {
        let project = Project::new();
        let repair = format!("grep -q mended {file} || {{ echo '# mended' >>{file}; exit 1; }}");
        project.hook("pre-commit", &repair);
        project.run(&[], SUCCESS);
        assert_has(&project.git(&["show", &format!("HEAD:{file}")]), &["# mended"]);
        assert_eq!(project.git(&["status", "--porcelain"]), "");
    }
}

#[test]
fn a_hook_that_is_never_done_repairing_is_put_to_the_person() {
    let project = Project::new();
    project.hook("pre-commit", "echo '# again' >>src/lib.sh; exit 1");
    assert_eq!(project.run(&[], WAITING)["state"], "refused");
}
