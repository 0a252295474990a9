use serde_json::json;

use super::{COMMIT, OPEN, cloned};
use crate::support::assert_has;

fn rebase_after(script: &str, options: &str) -> String {
    format!(
        r#"{OPEN}; {COMMIT}; sh ". $OUTSIDE/lib; {script}"
        git "fetch" into="fetched"; git "rebase" onto="fetched.head" {options} into="rebased""#
    )
}

#[test]
fn a_rebase_moves_only_its_own_branch_and_only_when_it_must() {
    let again = r#"git "rebase" onto="fetched.head" into="again""#;
    let sandbox =
        cloned(&format!("{}; {again}", rebase_after("git branch twin; theirs trunk new 1", "")));
    sandbox.git(&["config", "rebase.updateRefs", "true"]);
    let (vars, head) = (sandbox.vars(), sandbox.git(&["rev-parse", "topic"]));
    assert_eq!(vars["rebased"], json!({"head": head, "moved": true, "files": []}));
    assert_eq!(vars["again"]["moved"], false);
    assert_eq!(sandbox.sh("git log --format=%s topic"), "Ours\nTheirs: new\nStart");
    assert_eq!(sandbox.sh("git -C trees/t log --format=%s twin"), "Ours\nStart");
}

#[test]
fn a_conflict_changes_nothing() {
    let sandbox = cloned(&rebase_after("theirs trunk file theirs", ""));
    assert_eq!(sandbox.failure(), "conflict: there are conflicts in file");
    let state = sandbox.sh("cd trees/t; git status -sb; git log --format=%s; cat file");
    assert_eq!(state, "## topic\nOurs\nStart\nours");
}

#[test]
fn marked_conflicts_of_all_commits_are_plain_changes_on_the_newer_commit() {
    let script = "echo ours > 文; echo ours > calm; git add -A; git commit -qm More; theirs trunk file theirs; theirs trunk 文 theirs";
    let sandbox = cloned(&rebase_after(script, "mark=#true"));
    let rebased = sandbox.run(&[]).expect(1).vars()["rebased"].take();
    let head = sandbox.on_remote("rev-parse trunk");
    assert_eq!(rebased, json!({"head": head, "moved": true, "files": ["file", "文"]}));
    assert_has(&sandbox.read("trees/t/文"), &["<<<<<<< HEAD\nours\n=======\ntheirs\n>>>>>>> "]);
    let status = sandbox.sh("cd trees/t; git -c core.quotePath=off status -sb");
    assert_eq!(status, "## topic\nA  calm\nM  file\nM  文");
    let parents = sandbox.sh("cd trees/t; git commit -qm Resolved; git log -1 --format=%P");
    assert_eq!(parents, head);
}

#[test]
fn uncommitted_changes_and_a_hook_stop_a_rebase() {
    let sandbox = cloned(&rebase_after("echo more >> file; theirs trunk new 1", ""));
    sandbox.git(&["config", "rebase.autoStash", "true"]);
    assert_eq!(sandbox.failure(), "fail: there are uncommitted changes: file");
    assert_eq!(sandbox.read("trees/t/file"), "ours\nmore\n");

    let sandbox = cloned(&rebase_after("theirs trunk new 1", ""));
    sandbox.program(".git/hooks/pre-rebase", "echo not today; exit 1");
    assert_has(&sandbox.failure(), &["fail: not today"]);
}

#[test]
fn a_rebase_that_the_person_has_begun_is_left_alone() {
    let sandbox = cloned(r#"git "rebase" onto="'origin/trunk'" mark=#true"#);
    sandbox.sh("theirs trunk file theirs; echo ours > file; git add file; git commit -qm Ours
        git pull -q --rebase origin trunk || echo resolved > file");
    assert_has(&sandbox.failure(), &["`git rebase` is under way"]);
    assert_eq!(sandbox.read("file"), "resolved\n");
}
