//! A clone that is moved or copied while a run waits, and a workspace or a checkout that is gone.

use nix::sys::signal::Signal;

use crate::support::harness::Sandbox;
use crate::workspace::{ASK, COMMIT, editing};

/// With a commit, an uncommitted file and a snapshot, all of which the rest of the run needs.
fn waiting() -> Sandbox {
    let sandbox = editing(
        "echo new >> src/c",
        &format!(
            r#"{COMMIT}; sh "echo draft > src/d"; git "snapshot" into="tree"; sh "echo final > src/d"; {ASK}
            agent "author" text="Again."; sh "grep -q draft src/d" at="tree"; git "commit" message="More""#
        ),
    );
    sandbox.sh("cp ../outside/agent.sh .; git add -A; git commit -q --amend -m 'Add files'");
    sandbox.run(&["--agent", "cmd:sh agent.sh"]).expect(3);
    sandbox
}

#[track_caller]
fn finish_in(sandbox: &Sandbox, folder: &str) {
    sandbox.wf(&["-C", folder, "answer", "r", "done"]).expect(0);
    let seen = sandbox.sh(&format!("cd {folder}; git log --format=%s | xargs; cat src/c src/d | xargs; git status -s; git fsck --no-dangling"));
    assert_eq!(seen, "More Work Add files Start\nnew new final");
}

#[test]
fn a_moved_clone_goes_on_with_its_workspace() {
    let mut sandbox = waiting();
    sandbox.write_work("src/by-hand", "");
    sandbox.sh("mv ../repo ../moved");
    sandbox.repo.set_file_name("moved");
    assert_eq!(sandbox.status()["checkout"], serde_json::json!(sandbox.repo));
    finish_in(&sandbox, ".");
    assert!(sandbox.exists("src/by-hand") && sandbox.workspaces() == 0);
}

#[test]
fn a_copy_and_its_original_each_finish_by_themselves_in_either_order() {
    for (first, second) in [(".", "../copy"), ("../copy", ".")] {
        let sandbox = waiting();
        sandbox.sh("cp -a . ../copy");
        finish_in(&sandbox, first);
        assert_eq!(
            sandbox.sh(&format!("cd {second}; git status -s; git log --format=%s | xargs")),
            "Add files Start"
        );
        finish_in(&sandbox, second);
        assert_eq!(sandbox.workspaces(), 0);
    }
}

#[test]
fn cancelling_applying_and_removing_a_run_in_a_copy_leave_the_original_alone() {
    let sandbox = waiting();
    sandbox.type_in("set -e; cp -a . ../copy; cd ../copy; wf cancel; wf apply; wf gc r").expect(0);
    assert_eq!(sandbox.read("../copy/src/d"), "final\n");
    finish_in(&sandbox, ".");
}

#[test]
fn a_copy_of_a_run_at_work_is_refused_and_does_not_end_the_originals_agent() {
    let sandbox = editing("echo new > src/c; hold", "");
    let mut run = sandbox.held_run();
    sandbox
        .type_in("cp -a . ../copy; cd ../copy; wf resume")
        .expect(2)
        .says("belongs to the original");
    assert!(sandbox.is_alive("held"));
    sandbox.release();
    run.finish().expect(0);
    assert!(sandbox.exists("src/c") && !sandbox.exists("../copy/src/c"));
}

#[test]
fn a_copy_of_a_run_in_a_worktree_gets_a_worktree_of_its_own() {
    let open = r#"git "worktree" path="t" branch="topic" from="'HEAD'"; sh "echo 1 > src/c""#;
    let sandbox = editing("", &format!(r#"{open}; {ASK}; sh "echo 2 >> src/c"; {COMMIT}"#));
    sandbox.run(&[]).expect(3);
    sandbox.type_in("cp -a . ../copy; cd ../copy; wf answer r done").expect(0);
    assert_eq!(
        sandbox.sh("git -C ../copy show topic:src/c | xargs; cat ../copy/t/src/c t/src/c | xargs"),
        "1 2\n1 2 1"
    );
    assert_eq!(sandbox.subjects("topic"), "Add files, Start");
}

#[test]
fn a_missing_workspace_is_named_and_its_work_can_still_be_applied() {
    let sandbox = waiting();
    let workspace = sandbox.work_tree();
    std::fs::remove_dir_all(&workspace).unwrap();
    sandbox
        .wf(&["answer", "r", "done"])
        .expect(2)
        .says(workspace.to_str().unwrap())
        .says("wf apply r");
    assert_eq!(sandbox.status()["status"], "waiting");
    sandbox.wf(&["cancel"]).expect(0);
    sandbox.wf(&["apply"]).expect(0);
    assert_eq!(
        sandbox.sh("git log -1 --format=%s; git status -s; cat src/d"),
        "Work\n?? src/d\nfinal"
    );
    assert_eq!(sandbox.workspaces(), 0);
}

#[test]
fn a_run_whose_linked_worktree_was_removed_is_not_carried_on_in_another() {
    let sandbox = editing("hold", "");
    sandbox.git(&["worktree", "add", "-q", "../second"]);
    let mut command = sandbox.run_command(&[]);
    command.current_dir(sandbox.repo.with_file_name("second"));
    sandbox.until_held(command).stop(Signal::SIGKILL);
    sandbox.git(&["worktree", "remove", "--force", "../second"]);
    sandbox.wf(&["resume", "r"]).expect(2).says("is gone; bring it back, or cancel the run");
    sandbox.wf(&["cancel", "r"]).expect(0);
}

#[test]
fn the_person_can_edit_and_answer_from_inside_the_workspace() {
    let sandbox = editing("", &format!("{ASK}; {COMMIT}"));
    sandbox.run(&[]).expect(3);
    let workspace = sandbox.work_tree();
    sandbox
        .type_in(&format!(
            "cd {}/src; echo mine > c; git status -s; wf answer r done",
            workspace.display()
        ))
        .expect(0)
        .says("?? c");
    assert_eq!(sandbox.git(&["show", "HEAD:src/c"]), "mine");
}

#[test]
fn a_run_follows_its_linked_worktree() {
    let sandbox = editing("", ASK);
    let start = "git worktree add -q ../linked; cd ../linked; wf run ../outside/flow.kdl --id r";
    sandbox.type_in(&format!(r#"{start} --agent "cmd:sh -c 'echo new > src/c'""#)).expect(3);
    sandbox.sh("git worktree move ../linked ../moved");
    sandbox.wf(&["answer", "r", "done"]).expect(0);
    assert!(sandbox.exists("../moved/src/c") && !sandbox.exists("src/c"));
}
