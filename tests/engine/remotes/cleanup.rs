use serde_json::json;

use super::{COMMIT, OPEN, cloned};
use crate::support::assert_has;
use crate::support::harness::Sandbox;

fn cleaning_after(script: &str) -> Sandbox {
    cloned(&format!(
        r#"{OPEN}; {COMMIT}; git "push"; sh ". $OUTSIDE/lib; {script}"
        git "cleanup" remote-branch="true" into="cleaned"; sh "pwd > $OUTSIDE/place""#
    ))
}

#[test]
fn cleanup_leaves_no_trace_and_the_run_moves_back() {
    let sandbox = cleaning_after("touch built");
    sandbox.write(".git/info/exclude", "built\n");
    assert_eq!(
        sandbox.vars()["cleaned"],
        json!({"path": sandbox.repo.join("trees/t"), "removed": true})
    );
    assert_eq!(sandbox.read_outside("place").trim(), sandbox.repo.to_str().unwrap());
    assert_eq!(sandbox.status()["work_tree"], json!(sandbox.repo));
    assert_eq!(sandbox.sh("ls; git branch; cat .git/info/exclude"), "README.md\n* trunk\nbuilt");
    assert_eq!(
        sandbox.sh("git for-each-ref --format='%(refname)'"),
        "refs/heads/trunk\nrefs/remotes/origin/trunk"
    );
    assert_eq!(sandbox.remote_branches(), "trunk");
}

#[test]
fn work_that_exists_nowhere_else_stays() {
    for (script, reason) in [
        ("echo more > file", "uncommitted changes: file"),
        ("git config status.showUntrackedFiles no; touch new", "uncommitted changes: new"),
        ("git update-index --assume-unchanged file; echo more > file", "uncommitted changes: file"),
        ("git commit -q --allow-empty -m More", "never pushed"),
        (
            "git checkout -q --detach; git commit -q --allow-empty -m More",
            "no longer on the branch",
        ),
        ("echo more > file; git stash -q", "it has a stash"),
    ] {
        let sandbox = cleaning_after(script);
        assert_has(&sandbox.failure(), &[reason]);
        assert!(sandbox.exists("trees/t/file"));
        assert_eq!(sandbox.remote_branches(), "topic trunk");
    }
}

#[test]
fn a_commit_that_only_a_submodule_has_stays() {
    let sandbox = cleaning_after(
        "git -C lib commit -q --allow-empty -m More; git commit -qam Lib; git push -q origin topic",
    );
    sandbox.sh(r#"git config --global protocol.file.allow always
        git submodule -q add "$OUTSIDE/other" lib; git commit -qm Lib; git push -q origin trunk"#);
    assert_has(&sandbox.failure(), &["the submodule lib has commits"]);
    sandbox.forget_runs();
    sandbox.sh("git -C trees/t/lib push -q origin HEAD:refs/heads/more");
    sandbox.steps("", &format!(r#"{OPEN}; git "cleanup""#));
    sandbox.run(&[]).expect(0);
    assert!(!sandbox.exists("trees"));
}

#[test]
fn a_branch_that_the_forge_has_deleted_still_counts_as_pushed() {
    let sandbox = cleaning_after("git -C $OUTSIDE/remote.git branch -D topic; git fetch --prune");
    assert_eq!(sandbox.vars()["cleaned"]["removed"], true);
}

#[test]
fn a_remote_branch_with_commits_of_others_stays() {
    let sandbox = cleaning_after("theirs topic new 1; git fetch");
    sandbox.run(&[]).expect(0).says("someone else has pushed to it");
    assert_eq!(sandbox.remote_branches(), "topic trunk");
}

#[test]
fn a_run_that_was_never_moved_removes_nothing() {
    let sandbox = cloned(r#"git "cleanup" remote-branch="true" into="cleaned""#);
    assert_eq!(sandbox.vars()["cleaned"], json!({"path": "", "removed": false}));
}

#[test]
fn the_main_workspace_is_fast_forwarded_also_from_a_worktree() {
    let sandbox = cloned(&format!(
        r#"{OPEN}; git "fast-forward" into="once"; git "fast-forward" into="twice""#
    ));
    sandbox.sh("theirs trunk new 1; touch notes");
    sandbox.program(".git/hooks/post-merge", "note merged");
    let (vars, head) = (sandbox.vars(), sandbox.on_remote("rev-parse trunk"));
    assert_eq!(vars["once"], json!({"head": head, "moved": true}));
    assert_eq!(vars["twice"], json!({"head": head, "moved": false}));
    assert_eq!((sandbox.read("new"), sandbox.trace()), ("1\n".into(), "merged".into()));
}

#[test]
fn a_dirty_or_diverged_main_workspace_is_untouched() {
    for (script, reason) in [
        (
            "git config merge.autoStash true; echo mine > README.md",
            "uncommitted changes: README.md",
        ),
        ("git commit -q --allow-empty -m Mine", "has diverged"),
        ("git checkout -qb mine", "not on the branch `trunk`"),
        ("echo mine > new", "would be overwritten"),
        ("echo mine > new; echo new > .git/info/exclude", "would be overwritten"),
    ] {
        let sandbox = cloned(r#"git "fast-forward""#);
        sandbox.sh(&format!("theirs trunk new 1; {script}"));
        let state = || sandbox.sh("git rev-parse HEAD trunk; git status -sb; cat *");
        let before = state();
        assert_has(&sandbox.failure(), &[reason]);
        assert_eq!(state(), before);
    }
}

#[test]
fn a_run_that_is_answered_from_inside_its_worktree_outlives_that_folder() {
    let sandbox = cloned("");
    sandbox.spec(&format!(
        r#"state "a" {{ {OPEN}; ask "Go?" {{ choice "yes" }}; on "yes" goto="b"; on "fail" goto="no" }}
        state "b" {{ git "cleanup"; git "fast-forward"; sh "touch after"; on "done" goto="ok"; on "fail" goto="no" }}"#
    ));
    sandbox.run(&[]).expect(3);
    sandbox.type_in("cd trees/t; wf answer r yes").expect(0);
    assert_eq!(sandbox.sh("ls"), "README.md\nafter");
}

#[test]
fn an_agent_whose_new_workspace_cannot_be_set_up_spends_no_call() {
    let sandbox = cloned("");
    let steps = r#"sh "touch $OUTSIDE/broken"; git "cleanup"; agent "reader" text="Go.""#;
    sandbox.steps(r#"role "reader""#, &format!("{OPEN}; {steps}"));
    sandbox.write(".git/wf/config.kdl", r#"setup "[ ! -e $OUTSIDE/broken ]""#);
    let stopped = sandbox.run(&["--max-calls", "1"]).expect(4).says("The `setup` command");
    assert_eq!(stopped.json()["spending"]["calls"], 0);
    sandbox.sh(r#"rm "$OUTSIDE/broken""#);
    sandbox.resume().expect(0);
}
