//! `wf apply`, and what `wf gc` keeps for it.

use serde_json::json;

use crate::workspace::{ASK, COMMIT, editing};

const FIRST_LINE: &str = "sed -i 1s/1/theirs/ src/a; hold";

#[test]
fn commits_go_on_top_of_the_persons_and_uncommitted_work_is_merged_into_theirs() {
    let sandbox = editing(FIRST_LINE, &format!(r#"{COMMIT}; sh "sed -i 3s/3/later/ src/a""#));
    let mine = "sed -i 9s/9/mine/ src/a; git commit -qam Mine; sed -i 6s/6/draft/ src/a";
    sandbox.run_while_editing(mine).expect(0).says("was not delivered");
    assert_eq!(sandbox.wf(&["apply", "r", "--json"]).expect(0).json()["outcome"], "applied");
    assert_eq!(sandbox.subjects("main"), "Work, Mine, Add files, Start");
    assert_eq!(sandbox.sh("git show :src/a | xargs"), "theirs 2 3 4 5 6 7 8 mine");
    assert_eq!(
        sandbox.sh("xargs < src/a; git status --porcelain"),
        "theirs 2 later 4 5 draft 7 8 mine\n M src/a"
    );
    assert_eq!((sandbox.git(&["branch"]).as_str(), sandbox.workspaces()), ("* main", 0));
    sandbox.wf(&["apply", "r"]).expect(0).says("no work that your checkout lacks");
    sandbox.git(&["fsck", "--strict"]);
}

#[test]
fn history_that_the_person_has_rewritten_does_not_come_back() {
    let sandbox = editing(FIRST_LINE, COMMIT);
    sandbox.run_while_editing("git rm -q src/b; git commit -q --amend -m Amended").expect(0);
    sandbox.sh("git reflog expire --expire=now --all; git gc -q --prune=now");
    sandbox.wf(&["apply"]).expect(0);
    assert_eq!(sandbox.subjects("main"), "Work, Amended, Start");
    assert_eq!(sandbox.sh("ls src; head -1 src/a; git status --porcelain"), "a\ntheirs");
}

#[test]
fn a_branch_that_the_person_has_merged_is_not_applied_twice() {
    let sandbox = editing(FIRST_LINE, COMMIT);
    sandbox.run_while_editing("git commit -q --allow-empty -m Mine").expect(0);
    let merged = sandbox.sh("git merge -q --no-edit wf/r; git rev-parse HEAD");
    sandbox.wf(&["apply"]).expect(0);
    assert_eq!(sandbox.sh("git status --porcelain; git rev-parse HEAD"), merged);
}

#[test]
fn a_clash_changes_nothing_unless_markers_are_asked_for() {
    for (steps, script) in [(COMMIT, "git commit -qam Mine"), (COMMIT, ":"), ("", ":")] {
        let sandbox = editing(&format!("echo new > src/c; {FIRST_LINE}"), steps);
        sandbox.run_while_editing(&format!("sed -i 1s/1/mine/ src/a; {script}")).expect(0);
        let before = sandbox.checkout();
        let refused = sandbox.wf(&["apply", "--json"]).expect(1);
        assert_eq!(
            (refused.next_command(), &refused.json()["files"]),
            ("wf apply r --markers", &json!(["src/a"]))
        );
        assert_eq!(sandbox.checkout(), before);
        sandbox.wf(&["apply", "--markers"]).expect(1).says("- src/a");
        assert_eq!(
            sandbox.sh("cut -c-6 src/a | head -5 | xargs; cat src/c"),
            "<<<<<< mine ====== theirs >>>>>>\nnew"
        );
    }
}

#[test]
fn work_that_was_applied_while_the_run_waited_arrives_only_once() {
    let again = r#"sh "echo more > src/d"; git "commit" message="More""#;
    let sandbox = editing("echo new > src/c", &format!("{COMMIT}; {ASK}; {again}"));
    sandbox.run(&[]).expect(3);
    sandbox.wf(&["apply"]).expect(0);
    assert_eq!(sandbox.subjects("main"), "Work, Add files, Start");
    sandbox.wf(&["answer", "r", "done"]).expect(0);
    assert_eq!(sandbox.subjects("main"), "More, Work, Add files, Start");
}

#[test]
fn a_run_that_is_at_work_is_not_applied() {
    let sandbox = editing("echo new > src/c; hold", "");
    let _run = sandbox.held_run();
    sandbox.wf(&["apply"]).expect(2).says("is already going");
    assert!(!sandbox.exists("src/c"));
}

#[test]
fn gc_keeps_the_only_copy_of_work_until_it_is_told_to_discard_it() {
    let sandbox = editing("echo new > src/c", r#"sh "false""#);
    sandbox.run(&[]).expect(1);
    sandbox.wf(&["gc", "--older-than=0s"]).expect(0).says("wf apply r");
    sandbox.wf(&["gc", "r"]).expect(1).says("wf gc r --discard");
    assert_eq!(sandbox.read_work("src/c"), "new\n");
    sandbox.wf(&["gc", "r", "--discard"]).expect(0);
    assert_eq!(
        (sandbox.workspaces(), sandbox.git(&["for-each-ref", "refs/wf/"]).as_str()),
        (0, "")
    );
}

#[test]
fn gc_removes_a_run_whose_work_is_on_a_branch_only_while_that_branch_is_there() {
    let sandbox = editing(FIRST_LINE, COMMIT);
    sandbox.run_while_editing("git switch -qc side").expect(0);
    let tip = sandbox.sh("git rev-parse wf/r; git branch -qD wf/r");
    sandbox.wf(&["gc", "r"]).expect(1);
    sandbox.git(&["branch", "wf/r", &tip]);
    sandbox.wf(&["gc", "r"]).expect(0);
    assert_eq!(sandbox.subjects("wf/r"), "Work, Add files, Start");
}

#[test]
fn work_that_was_applied_and_undone_can_be_applied_again_until_it_is_removed() {
    let sandbox = editing(FIRST_LINE, COMMIT);
    sandbox.run_while_editing("git switch -qc wrong").expect(0);
    sandbox.wf(&["apply"]).expect(0);
    assert!(!sandbox.wf(&["status"]).expect(0).stdout.contains("wf/r"));
    sandbox.sh(
        "git switch -q main; git branch -qD wrong; sed -i 9s/9/mine/ src/a; git commit -qam Mine
        git reflog expire --expire=now --all; git gc -q --prune=now",
    );
    sandbox.wf(&["resume"]).expect(0);
    sandbox.wf(&["apply"]).expect(0).says("is in your checkout");
    sandbox.wf(&["apply"]).expect(0).says("no work");
    assert_eq!(sandbox.subjects("main"), "Work, Mine, Add files, Start");
    sandbox.wf(&["gc", "r"]).expect(0);
    assert_eq!(sandbox.git(&["for-each-ref", "refs/wf"]), "");
}

#[test]
fn a_success_delivers_what_the_person_had_applied_for_a_look_and_undone() {
    let sandbox = editing("echo new | tee src/b > src/c", ASK);
    sandbox.run(&[]).expect(3);
    sandbox.wf(&["apply"]).expect(0);
    sandbox.sh("git checkout -q .");
    sandbox.wf(&["answer", "r", "done"]).expect(0);
    assert_eq!(sandbox.sh("cat src/b src/c"), "new\nnew");
}

#[test]
fn it_goes_to_the_work_tree_where_it_is_typed_also_if_the_runs_own_is_gone() {
    let sandbox = editing("echo new > src/c", ASK);
    let start = "git worktree add -q ../linked; cd ../linked; wf run ../outside/flow.kdl --id r";
    sandbox.type_in(&format!(r#"{start} --agent "cmd:sh -c 'echo new > src/c'""#)).expect(3);
    sandbox.sh("git worktree remove ../linked");
    sandbox.wf(&["answer", "r", "done"]).expect(2).says("`wf apply` in another");
    sandbox.wf(&["apply"]).expect(0);
    assert_eq!(sandbox.read("src/c"), "new\n");
}
