//! Work that the person orders after a failed verification or a refused commit.

use crate::afk::project::*;
use crate::support::assert_has;

const RED: &str = "the tests fail without the production change";
const GREEN: &str = "the focused tests pass, or a blocker is recorded";
const UNTESTED: &str = "add_code; log_green; report";

/// A run whose commit a linter refuses until the next worker has changed the code.
fn refused() -> Project {
    let project = Project::new();
    project.hook("pre-commit", "grep -q feature_2 src/lib.sh");
    assert_eq!(project.run(&["--set", "max_reworks=0"], WAITING)["state"], "refused");
    project
}

/// A run whose new test still fails at final verification.
fn unverified() -> Project {
    let project = Project::new();
    project.script("worker-1", "add_test; echo : >>src/lib.sh; log_slice; blocked 'hard'");
    assert_eq!(project.run(&["--set", "max_reworks=0"], WAITING)["state"], "unverified");
    project
}

#[test]
fn a_rework_commits_no_production_code_without_red() {
    for (project, failed) in [(refused(), [RED]), (unverified(), [GREEN])] {
        project.script("worker-2", UNTESTED);
        let before = project.failed_checks().len();
        assert_eq!(project.answer("rework", "", WAITING)["state"], "stuck");
        assert_eq!(&project.failed_checks()[before..], failed);
        assert!(project.committed().is_empty());
    }
}

#[test]
fn a_rework_may_take_its_red_from_a_test_that_already_fails() {
    let project = unverified();
    project.script("worker-2", "n=1; add_code; log_slice; report");
    project.answer("rework", "", SUCCESS);
    assert_has(&project.note("final-report.md"), &["RED in round 1"]);
}

#[test]
fn a_tidy_up_needs_green_alone_and_everyone_reviews_it() {
    let project = refused();
    project.script("worker-2", "echo '# feature_2' >>src/lib.sh; log_green; report");
    project.answer("tidy", "", SUCCESS);
    assert_has(&project.prompt("worker-2"), &["Change no behaviour"]);
    assert_eq!((project.committed().len(), project.reviews()), (1, [2, 2, 2]));
}
