//! Getting a run's work, and removing what was saved of it.

use super::team::{COMMITS, Team};
use crate::support::{assert_has, assert_lacks};

const TWO_PARTS: &str = r#"
    state "a" {
        sh "echo one > one.txt"
        git "commit" message="One"
        sh "echo early > draft.txt"
        write "reports/one.md" text="First report."
        ask "Go on?" { choice "yes" }
        on "yes" goto="b"
        on "fail" goto="no"
    }
    state "b" {
        sh "echo two > two.txt; echo late >> draft.txt"
        git "commit" message="Two" paths="['two.txt']"
        write "reports/two.md" text="Second report."
        on "done" goto="ok"
        on "fail" goto="no"
    }
"#;

#[test]
#[ignore = "needs WF_TEST_TEMPORAL"]
fn another_clone_applies_commits_uncommitted_changes_and_reports_midway_and_at_the_end() {
    let team = Team::new(TWO_PARTS);
    team.add_line(".gitignore", "reports");
    let (_worker, other) = (team.worker("worker", 1), team.machine("other"));
    let commits = || other.git(&["log", "--format=%s", "origin/main.."]);
    assert_eq!(team.run("r", &[]).expect(3).json()["branch"], "wf/r");
    assert_eq!(team.on_remote(&["log", "--format=%s", "main..wf/r"]), "One");

    other.wf(&["apply", "r"]).expect(0);
    assert_eq!(commits(), "One");
    assert_eq!(
        ["draft.txt", "reports/one.md"].map(|it| other.read(it)),
        ["early\n", "First report."]
    );

    team.wf(&["answer", "r", "yes"]).expect(0);
    assert_eq!(team.sh("ls"), "README.md");
    other.wf(&["apply", "r"]).expect(0);
    assert_eq!(commits(), "Two\nOne");
    let files = ["draft.txt", "reports/two.md"].map(|it| other.read(it));
    assert_eq!(files, ["early\nlate\n", "Second report."]);
    assert_eq!(other.git(&["status", "--porcelain"]), "?? draft.txt");
    assert_eq!(other.wf(&["apply", "r", "--json"]).expect(0).json()["outcome"], "nothing");
}

#[test]
#[ignore = "needs WF_TEST_TEMPORAL"]
fn a_run_starts_from_an_unpushed_commit_and_without_uncommitted_changes() {
    let team = Team::new(COMMITS);
    team.agent("ls > seen.txt");
    let _worker = team.worker("worker", 1);
    team.write("unpushed.txt", "");
    team.commit("Unpushed");
    team.write("uncommitted.txt", "");
    team.run("r", &[]).expect(0).says("uncommitted.txt");
    assert_eq!(team.on_remote(&["show", "wf/r:seen.txt"]), "README.md\nseen.txt\nunpushed.txt");
    assert_eq!(team.on_remote(&["rev-parse", "wf/r^"]), team.git(&["rev-parse", "HEAD"]));
}

#[test]
#[ignore = "needs WF_TEST_TEMPORAL"]
fn gc_removes_what_was_saved_keeps_the_branch_and_refuses_the_only_copy_of_work() {
    let team = Team::new(COMMITS);
    team.agent("echo work > work.txt");
    let (_worker, other) = (team.worker("worker", 1), team.machine("other"));
    team.run("committed", &[]).expect(0);
    team.spec(TWO_PARTS);
    team.run("draft", &[]).expect(3);
    other.wf(&["gc", "draft"]).expect(1).says("ancel");
    team.wf(&["cancel", "draft"]).expect(0);

    other.wf(&["gc", "committed"]).expect(0);
    other.wf(&["gc", "draft"]).expect(1).says("--discard");
    assert_has(&team.remote_refs(), &["refs/heads/wf/committed ", "refs/wf-runs/draft "]);
    assert_lacks(&team.remote_refs(), &["refs/wf-runs/committed"]);
    let listed = team.wf(&["list", "--json"]).expect(0).stdout;
    assert_has(&listed, &[r#""id":"draft""#]);
    assert_lacks(&listed, &[r#""id":"committed""#]);

    other.wf(&["apply", "draft"]).expect(0);
    other.wf(&["gc", "draft"]).expect(0);
    assert_lacks(&team.remote_refs(), &["refs/wf-runs/"]);
    assert_has(&team.remote_refs(), &["refs/heads/wf/draft "]);
}

#[test]
#[ignore = "needs WF_TEST_TEMPORAL"]
fn a_submodule_commit_that_no_worker_could_fetch_is_refused() {
    let team = Team::new(COMMITS);
    team.add_submodule();
    team.git(&["-C", "vendor/dep", "commit", "-q", "--allow-empty", "-m", "Unpushed"]);
    team.commit("Use it");
    team.run("r", &["--detach"]).expect(2).says("vendor/dep");
    assert_lacks(&team.remote_refs(), &["refs/wf-runs/"]);
}
