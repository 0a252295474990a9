//! From the worktree to the merge, and the cleanup.

use std::process::Stdio;

use serde_json::json;

use crate::legion::task::{Task, call, colleague_pushes, engineer, terms};
use crate::support::{Output, assert_has, with};

#[test]
fn the_work_starts_from_the_remotes_latest_and_arrives_as_one_commit() {
    let task = Task::new();
    task.sh(&colleague_pushes("echo theirs > theirs.txt"));
    let edit = r#"echo two >> src/app.txt; { git branch --show-current; cat theirs.txt; } > "$OUTSIDE/seen""#;
    task.accepted(&[engineer(edit)], &[]).expect(0).says("Merged");

    let id = task.id();
    assert_has(
        &task.wf(&["log"]).stdout,
        &[&format!("Working in {}/.worktrees/{id},", task.repo.display())],
    );
    assert_eq!(task.read_outside("seen"), format!("legion/{id}\ntheirs\n"));
    assert_eq!(task.stages(), "classify brainstorm engineer verify-change");
    assert_has(&task.origin("log -1 --format=%s"), &["Change the app"]);
    assert_eq!(task.origin("log -1 --format=%s main^"), "Other work");
    assert_eq!(task.origin("branch"), "* main");
    assert_has(&task.read(&format!(".legion/tasks/{id}/tasks.md")), &["- Status: delivery-ready"]);
    task.assert_cleaned_up();
}

#[test]
fn a_failed_check_returns_to_the_engineer_and_is_verified_and_reviewed_again() {
    let task = Task::new();
    task.git(&[
        "config",
        "wf.check",
        "grep -q three src/app.txt || { echo three is missing; exit 1; }",
    ]);
    let calls = [engineer("echo two >> src/app.txt"), engineer("echo three >> src/app.txt")];
    task.accepted(&calls, &["risk=medium"]).expect(0);
    assert_eq!(
        task.stages(),
        format!("classify brainstorm{}", " engineer verify-change review-change".repeat(2))
    );
    assert_has(&task.read_outside("engineer"), &["three is missing"]);
    assert_eq!(task.read("src/app.txt"), "one\ntwo\nthree\n");
    assert_eq!(task.origin("rev-list --count main"), "3");
    task.assert_cleaned_up();
}

#[test]
fn a_conflict_returns_to_the_engineer_on_the_same_branch() {
    let task = Task::new();
    let meanwhile =
        format!("echo two >> src/app.txt; {}", colleague_pushes("echo theirs >> src/app.txt"));
    let resolve = r"grep -q '^<<<<<<<' src/app.txt; printf 'one\ntheirs\ntwo\n' > src/app.txt";
    task.accepted(&[engineer(&meanwhile), engineer(resolve)], &[]).expect(0);
    assert_has(&task.read_outside("engineer"), &["- src/app.txt"]);
    assert_eq!(task.read("src/app.txt"), "one\ntheirs\ntwo\n");
    task.assert_cleaned_up();
}

#[test]
fn a_dirty_main_workspace_is_left_untouched_and_the_task_is_not_done() {
    let task = Task::new();
    task.write("README.md", "Half a thought\n");
    let head = task.git(&["rev-parse", "HEAD"]);
    task.accepted(&[], &[]).expect(3).says("is merged, but the task is not done");
    assert_eq!(task.read("README.md"), "Half a thought\n");
    assert_eq!(task.git(&["rev-parse", "HEAD"]), head);

    task.git(&["checkout", "README.md"]);
    task.answer("retry").expect(0);
    task.assert_cleaned_up();
}

#[test]
fn a_delivery_that_cannot_reach_the_remote_is_resumed() {
    let task = Task::new();
    task.start(&[], &[]).expect(3);
    task.sh(r#"mv "$OUTSIDE/origin.git" "$OUTSIDE/away.git""#);
    task.answer("accept").expect(4);
    task.sh(r#"mv "$OUTSIDE/away.git" "$OUTSIDE/origin.git""#);
    task.wf(&["resume", "t"]).expect(0).says("Merged");
    assert_eq!(task.stages(), "classify brainstorm engineer verify-change");
    task.assert_cleaned_up();
}

#[test]
fn a_repository_with_no_remote_is_served_by_the_local_forge() {
    let task = Task::new();
    task.git(&["remote", "remove", "origin"]);
    task.accepted(&[], &[]).expect(0);
    assert_eq!(task.read("src/app.txt"), "one\ntwo\n");
    assert_eq!(task.git(&["status", "--porcelain"]), "");
}

#[test]
fn two_runs_work_at_once_each_in_its_own_worktree() {
    let task = Task::new();
    let spawn = |args: &[String]| {
        task.wf_command(&[])
            .args(args)
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap()
    };
    let finish = |run: std::process::Child| Output::from(run.wait_with_output().unwrap());
    // Each engineer goes on only once the other is at work.
    let starts = [("a", "b"), ("b", "a")].map(|(own, other)| {
        let edit = format!(
            r#"echo {own} > src/{own}.txt; git branch --show-current > "$OUTSIDE/{own}"; until [ -e "$OUTSIDE/{other}" ]; do sleep 0.05; done"#
        );
        spawn(&task.arguments(own, &[engineer(&edit)], &["agent_timeout=2m"]))
    });
    starts.into_iter().for_each(|run| drop(finish(run).expect(3)));
    let answers = ["a", "b"].map(|id| spawn(&["answer", id, "accept"].map(String::from)));
    answers.into_iter().for_each(|run| drop(finish(run).expect(0)));

    assert_ne!(task.read_outside("a"), task.read_outside("b"));
    assert_eq!(task.git(&["ls-files", "src"]), "src/a.txt\nsrc/app.txt\nsrc/b.txt");
    assert_eq!(task.origin("rev-list --count main"), "4");
    task.assert_cleaned_up();
}

#[test]
fn an_ignored_source_returns_to_the_engineer_and_build_output_does_not() {
    let task = Task::new();
    task.write(".git/info/exclude", "lib/\nbuild/\n");
    let half =
        "mkdir src/lib; echo double > src/lib/double.sh; echo '. src/lib/double.sh' > src/main.sh";
    let whole = "echo '!lib/' > src/.gitignore; mkdir build; cp src/main.sh build; echo build >> src/app.txt";
    task.accepted(&[engineer(half), engineer(whole)], &[]).expect(0);
    assert_has(&task.read_outside("engineer"), &["- src/lib/double.sh"]);
    assert_eq!(task.origin("show main:src/lib/double.sh"), "double");
    task.assert_cleaned_up();
}

#[test]
fn a_change_that_spans_a_submodule_is_never_pushed() {
    let task = Task::new();
    task.add_submodule();
    task.git(&["push", "-q", "origin", "main"]);
    let terms = with(terms(), "scope", json!(["src/**", "vendor/**"]));
    let contract = call("analyst", "brainstorm", json!({"question": "", "contract": terms}));
    let calls = [contract, engineer("echo two >> src/app.txt; echo two > vendor/dep/dep.sh")];
    task.accepted(&calls, &["max_returns=1"]).expect(3).says("- vendor/dep/dep.sh");
    assert_eq!(task.origin("log --all -1 --format=%s"), "Add dep");
    assert_eq!(task.origin("branch"), "* main");
}

#[test]
fn a_change_of_700_000_lines_is_merged() {
    let task = Task::new();
    task.accepted(&[engineer("seq 700000 > src/table.txt")], &["risk=medium"]).expect(0);
    assert!(task.read_outside("review-change").len() < 50_000);
    assert_eq!(task.read("src/table.txt").lines().count(), 700_000);
}
