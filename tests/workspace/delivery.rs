//! What a run leaves in the checkout when it stops.

use nix::sys::signal::Signal;

use crate::support::harness::{Output, wait_until};
use crate::workspace::{ASK, COMMIT, editing};

const WORK: &str = "echo new > src/c; rm src/b; chmod +x src/a";

#[test]
fn commits_arrive_by_a_fast_forward_beside_the_persons_edits_and_nothing_is_left() {
    let sandbox = editing(&format!("{WORK}; hold"), COMMIT);
    sandbox
        .run_while_editing("echo staged > README.md; git add README.md; echo mine > notes")
        .expect(0);
    assert_eq!(sandbox.subjects("main"), "Work, Add files, Start");
    assert_eq!(
        sandbox.sh("git status --porcelain; ls src; test -x src/a"),
        "M  README.md\n?? notes\na\nc"
    );
    assert_eq!(sandbox.git(&["for-each-ref", "--format=%(refname)"]), "refs/heads/main");
    assert_eq!((sandbox.workspaces(), sandbox.work_tree()), (0, sandbox.repo.clone()));
    sandbox.git(&["fsck", "--strict"]);
}

#[test]
fn uncommitted_work_arrives_on_whatever_the_person_has_done_to_other_files() {
    let sandbox = editing(&format!("{WORK}; hold"), "");
    let output = sandbox
        .run_while_editing("git switch -qc side; echo mine > README.md; git commit -qam Mine");
    output.expect(0).says("what has changed since in these files:\n- README.md");
    assert_eq!(sandbox.sh("git status -sb"), "## side\n M src/a\n D src/b\n?? src/c");
}

#[test]
fn where_the_person_is_in_the_way_the_commits_go_to_a_branch_and_nothing_is_touched() {
    for (script, reason) in [
        ("git commit -q --allow-empty -m Mine", "your branch has moved"),
        ("git commit -q --amend -m Amended", "your branch has moved"),
        ("git switch -qc side", "on another branch"),
        ("git switch -q --detach", "on another branch"),
        ("echo mine >> src/b", "changed too:\n- src/b"),
        ("echo mine > src/c", "changed too:\n- src/c"),
        ("echo mine > src/c; echo src/c > .git/info/exclude", "in the way of src/c"),
        ("mkdir src/c; echo mine > src/c/x", "in the way of src/c"),
        ("echo mine > src/b; git add src/b; echo b > src/b", "you have staged a change to src/b"),
        ("git rev-parse HEAD > .git/MERGE_HEAD", "`git merge` is under way"),
    ] {
        let sandbox = editing(&format!("{WORK}; hold"), COMMIT);
        let mut run = sandbox.held_run();
        sandbox.sh(script);
        let before = sandbox.checkout();
        sandbox.release();
        let output = run.finish().expect(0).says(reason).says("on the branch wf/r");
        assert_eq!(output.next_command(), "wf apply r");
        assert_eq!(sandbox.checkout(), before, "{script}");
        assert_eq!(sandbox.subjects("wf/r"), "Work, Add files, Start");
        assert_eq!(sandbox.workspaces(), 0);
    }
}

#[test]
fn a_clash_in_one_file_holds_back_all_uncommitted_work_and_the_workspace_stays() {
    let sandbox = editing(&format!("{WORK}; hold"), "");
    let output = sandbox.run_while_editing("echo mine > src/b").expect(0).says("wf apply r");
    assert_eq!(sandbox.sh("git status --porcelain"), " M src/b");
    output.says(sandbox.work_tree().to_str().unwrap());
    assert_eq!(sandbox.read_work("src/c"), "new\n");
}

#[test]
fn a_run_that_fails_waits_or_is_stopped_touches_nothing_and_says_where_its_work_is() {
    for (steps, signal, code) in [
        (r#"sh "false""#, None, 1),
        (ASK, None, 3),
        (r#"sh ". $OUTSIDE/lib; hold""#, Some(Signal::SIGINT), 130),
        (r#"sh ". $OUTSIDE/lib; hold" at="'HEAD~'""#, Some(Signal::SIGKILL), -1),
    ] {
        let sandbox = editing(WORK, &format!("{COMMIT}; {steps}"));
        let before = sandbox.checkout();
        signal
            .map_or_else(|| sandbox.run(&[]), |signal| sandbox.held_run().stop(signal))
            .expect(code);
        let workspace = sandbox.work_tree();
        sandbox.wf(&["status"]).says(workspace.to_str().unwrap()).says("wf apply r");
        if code != 1 {
            assert_eq!(sandbox.wf(&["cancel"]).expect(0).next_command(), "wf apply r");
        }
        assert_eq!(sandbox.checkout(), before, "{steps}");
        sandbox.wf(&["apply"]).expect(0);
        assert_eq!(
            (sandbox.subjects("main").as_str(), sandbox.workspaces()),
            ("Work, Add files, Start", 0)
        );
        assert_eq!(sandbox.sh("git status --porcelain"), "");
    }
}

#[test]
fn a_run_that_fails_without_work_leaves_no_workspace() {
    let sandbox = editing("", r#"sh "false""#);
    assert_eq!(sandbox.run(&[]).expect(1).next_command(), "wf log r");
    assert_eq!(sandbox.workspaces(), 0);
}

#[test]
fn several_runs_work_in_one_clone_and_all_deliver() {
    let sandbox =
        editing(r#"echo > "src/$WF_RUN"; touch "$OUTSIDE/$WF_RUN"; await one; await two"#, "");
    let start =
        |id| ["run", "../outside/flow.kdl", "--id", id, "--agent", "cmd:sh ../outside/agent.sh"];
    let runs = ["one", "two"].map(|id| sandbox.spawn(sandbox.wf_command(&start(id))));
    runs.into_iter().for_each(|mut run| drop(run.finish().expect(0)));
    assert_eq!(sandbox.sh("git status --porcelain"), "?? src/one\n?? src/two");
}

#[test]
fn a_file_that_the_run_only_ignores_is_not_deleted() {
    let sandbox = editing("echo data > src/.gitignore", "");
    sandbox.write("src/data", "mine");
    sandbox.run(&[]).expect(0);
    assert_eq!(sandbox.sh("cat src/data src/.gitignore"), "minedata");
}

#[test]
fn a_file_becomes_a_folder_and_odd_names_and_links_arrive() {
    let sandbox =
        editing("rm src/b; mkdir src/b; echo 1 > 'src/b/-é 中\nx'; ln -s a src/link", COMMIT);
    sandbox.run(&[]).expect(0);
    assert_eq!(sandbox.sh("git status --porcelain; cat src/b/*; readlink src/link"), "1\na");
}

#[test]
fn the_first_commit_of_a_repository_and_one_on_no_branch_arrive() {
    for script in ["rm -rf .git; git init -qb main", "git switch -q --detach"] {
        let sandbox = editing("echo new > src/c", COMMIT);
        sandbox.sh(script);
        sandbox.run(&[]).expect(0);
        assert_eq!(
            sandbox.sh("git status --porcelain; git log -1 --format=%s; cat src/c"),
            "Work\nnew"
        );
    }
}

#[test]
fn a_commands_commits_tags_and_branches_arrive() {
    let sandbox = editing(
        "",
        r#"sh "git commit -q --allow-empty -m Release; git tag -am One v1; git branch next""#,
    );
    sandbox.run(&[]).expect(0);
    assert_eq!(
        ["main", "v1", "next"].map(|name| sandbox.subjects(name)),
        ["Release, Add files, Start"; 3]
    );
}

#[test]
fn work_in_a_submodule_arrives_with_the_rest_or_not_at_all() {
    for (script, status) in
        [(":", " M src/lib\n?? src/c"), ("echo mine > src/lib/README.md", " M src/lib")]
    {
        let sandbox = editing(
            "git -C src/lib log > /dev/null && echo new | tee src/c > src/lib/README.md; hold",
            "",
        );
        sandbox.sh("git clone -q . ../outside/library; git -c protocol.file.allow=always submodule -q add ../outside/library src/lib");
        sandbox.commit("Add a submodule");
        sandbox.run_while_editing(script).expect(0);
        assert_eq!(sandbox.sh("git status --porcelain"), status);
        assert_eq!(
            sandbox.read("src/lib/README.md"),
            if script == ":" { "new\n" } else { "mine\n" }
        );
    }
}

#[test]
fn a_kill_in_the_middle_of_a_delivery_leaves_it_whole() {
    let sandbox = editing(WORK, COMMIT);
    let killer = r#"#!/bin/sh
        case "$*" in *"wf: deliver"*) kill -9 "$(cat "$OUTSIDE/pid")" ;; esac
        PATH=${PATH#*:} exec git "$@""#;
    sandbox.write_executable("../outside/bin/git", killer);
    let line = r#"echo $$ > "$OUTSIDE/pid"; PATH="$OUTSIDE/bin:$PATH" exec "$0" "$@""#;
    let run = sandbox.run_command(&[]);
    let mut command = sandbox.command("sh");
    command.args(["-c", line]).arg(run.get_program()).args(run.get_args());
    sandbox.spawn(command).finish().expect(-1);
    wait_until("the delivery ends", || sandbox.subjects("main") == "Work, Add files, Start");
    assert_eq!(sandbox.sh("git status --porcelain; git commit -q --allow-empty -m Mine"), "");
    assert_eq!(sandbox.resume().expect(0).json()["branch"], serde_json::Value::Null);
    assert_eq!(
        (sandbox.subjects("main").as_str(), sandbox.workspaces()),
        ("Mine, Work, Add files, Start", 0)
    );
}

#[test]
fn a_locked_index_stops_the_delivery_before_it_begins_and_a_resume_finishes_it() {
    let sandbox = editing(&format!("{WORK}; hold"), COMMIT);
    sandbox
        .run_while_editing("touch .git/index.lock")
        .expect(4)
        .says("index is locked")
        .says("wf resume r");
    assert_eq!(sandbox.sh("rm .git/index.lock; git status --porcelain"), "");
    sandbox.resume().expect(0);
    assert_eq!(sandbox.subjects("main"), "Work, Add files, Start");
}

#[test]
fn snapshots_stay_out_of_the_checkouts_objects() {
    let snapshot = r#"sh "date +%N >> big"; git "snapshot" into="tree""#;
    let sandbox = editing("", &[snapshot; 3].join("; "));
    sandbox.write("big", "data");
    let before = sandbox.git(&["count-objects"]);
    sandbox.run(&[]).expect(0);
    assert_eq!(sandbox.git(&["count-objects"]), before);
    assert!(!sandbox.exists(".git/wf/runs/r/work"));
}

#[test]
#[ignore = "mounts a small tmpfs, which needs user namespaces"]
fn on_a_full_disk_no_workspace_is_made_and_no_half_is_delivered() {
    let sandbox = editing("head -c 3000000 /dev/urandom > src/big; echo new > src/c", "");
    sandbox.write("large", vec![b'x'; 1 << 20]);
    let script = r#"mkdir -p .git/wf ~/.local && mount -t tmpfs -o size=4m none .git/wf && mount -t tmpfs -o size=1m none ~/.local || exit
        "$@"; echo "no room for a workspace $? $(ls ~/.local/state/wf)"
        mount -o remount,size=20m ~/.local
        "$1" resume; echo "no room to deliver $? $(git status --porcelain)"
        mount -o remount,size=20m .git/wf
        "$1" resume; echo "delivered $?"; git status --porcelain"#;
    let run = sandbox.run_command(&[]);
    let mut command = sandbox.command("unshare");
    command.args(["-Urm", "sh", "-c", script, "sh"]).arg(run.get_program());
    let output = Output::of(command.args(run.get_args().filter(|arg| *arg != "--json"))).expect(0);
    let expected = "no room for a workspace 4 \nno room to deliver 4 ?? large\ndelivered 0\n?? large\n?? src/big\n?? src/c\n";
    assert_eq!(output.stdout, expected, "{}", output.stderr);
    output.says("cannot make a workspace").says("No space left");
}

#[test]
fn a_repository_that_a_command_made_is_kept_and_named_and_the_persons_own_stays() {
    let sandbox = super::editing("", r#"sh "git init -q lib/new && echo kept > lib/new/file""#);
    sandbox.sh("git init -q own && echo mine > own/file");
    let output = sandbox.run(&[]).expect(0).says("A step made lib/new a repository");
    assert!(!output.stderr.contains("made own"), "{output:?}");
    assert_eq!(sandbox.read(".git/wf/runs/r/repositories/lib/new/file"), "kept\n");
    assert_eq!((sandbox.read("own/file"), sandbox.workspaces()), ("mine\n".into(), 0));
}
