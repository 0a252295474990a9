//! The `git` steps, and commands that run `at=` a snapshot.

use nix::sys::signal::Signal;
use serde_json::json;

use crate::engine::commands::steps;
use crate::support::harness::Sandbox;

#[test]
fn status_has_the_changed_files_the_branch_and_the_head() {
    let sandbox = steps("", r#"git "status" into="x"; sh "true""#);
    sandbox.write("README.md", "edited");
    sandbox.write("new/文 件", "");
    let head = sandbox.git(&["rev-parse", "HEAD"]);
    assert_eq!(
        sandbox.vars()["x"],
        json!({"files": ["README.md", "new/文 件"], "branch": "main", "head": head})
    );
}

#[test]
fn a_diff_is_narrowed_and_saved_as_a_patch_that_applies() {
    let sandbox = steps(
        "",
        r#"git "snapshot" into="base"
        sh "rm README.md; echo one > a.txt; echo two > b.txt; echo three > c.log"
        git "diff" from="base" paths="['*.txt', '*.md']" except="['b.txt']" save="out/change.patch" into="x""#,
    );
    let diff = sandbox.vars()["x"].take();
    assert_eq!(diff["files"], json!(["README.md", "a.txt"]));
    assert_eq!((&diff["added"], &diff["deleted"]), (&json!(["a.txt"]), &json!(["README.md"])));
    assert!(diff["patch"].as_str().unwrap().contains("\n+one\n"));
    sandbox.git(&["apply", "--reverse", "out/change.patch"]);
    assert_eq!(sandbox.read("README.md"), "# Sample\n");
    assert!(!sandbox.exists("a.txt") && sandbox.exists("b.txt"));
}

#[test]
fn a_diff_of_any_size_has_a_short_patch_and_is_saved_whole() {
    let sandbox = steps(
        "",
        r#"sh "seq -f %050g 700000 > big"
        git "diff" from="'HEAD'" save="change.patch" into="x""#,
    );
    let diff = sandbox.vars()["x"].take();
    assert_eq!((&diff["large"], &diff["added"]), (&json!(true), &json!(["big"])));
    let patch = diff["patch"].as_str().unwrap();
    assert!(patch.starts_with("big | +700000 -0\n") && patch.len() < 200, "{patch:.200}");
    assert_eq!(sandbox.sh("grep -c '^+0' change.patch"), "700000");
}

#[test]
fn a_snapshot_of_another_has_the_new_code_with_the_old_tests() {
    let sandbox = steps(
        "",
        r##"sh "printf 'old\n#[test] fn a() {}\n' > code; echo old > test"
        git snapshot into=base
        sh "printf 'new\n#[test] fn b() {}\n' > code; echo new > test"
        git snapshot into=current
        git snapshot of=base undo="['code']" since=current keep="'^#.test'" into=mixed
        sh "cat code test" at=mixed into=x"##,
    );
    assert_eq!(sandbox.vars()["x"]["stdout"], "new\n\n#[test] fn a() {}\nold\n");
}

#[test]
fn the_checkouts_status_has_what_a_base_has_left_out() {
    let sandbox = Sandbox::with("");
    sandbox.write("mine", "");
    sandbox.write_outside(
        "flow.kdl",
        r#"workflow w format=1 start=a base="'HEAD'"
        state a {
            git status into=own
            git status checkout=#true into=theirs
            end success message="<{{join own.files ','}}> and <{{join theirs.files ','}}>"
        }"#,
    );
    sandbox.run(&[]).expect(0).says("<> and <mine>");
    sandbox.run(&["--dry-run"]).expect(0).says("and <mine>");
}

#[test]
fn restore_saves_what_it_discards() {
    let sandbox = steps("", r#"git "restore" from="'HEAD'" except="['kept']" into="x"; sh "true""#);
    for file in ["README.md", "kept", "new"] {
        sandbox.write(file, "mine\n");
    }
    let restored = sandbox.vars()["x"].take();
    assert_eq!(restored["files"], json!(["README.md", "new"]));
    assert_eq!(sandbox.git(&["status", "--porcelain"]), "?? kept");
    sandbox.git(&["apply", restored["saved"].as_str().unwrap()]);
    assert_eq!([sandbox.read("README.md"), sandbox.read("new")], ["mine\n", "mine\n"]);
}

const COMMIT: &str = r#"git "commit" message="Add {{run.id}}" paths="['src']" into="one"
    git "commit" message="Again" paths="['src']" into="two""#;

#[test]
fn a_commit_holds_only_its_paths_and_is_not_made_twice() {
    let sandbox = steps("", COMMIT);
    sandbox.write("src/a", "");
    sandbox.write("staged", "");
    sandbox.git(&["add", "staged"]);
    let (vars, id) = (sandbox.vars(), sandbox.git(&["rev-parse", "HEAD"]));
    assert_eq!(vars, json!({"one": {"id": id, "made": true}, "two": {"id": id, "made": false}}));
    assert_eq!(sandbox.git(&["show", "--name-only", "--format=%s"]), "Add r\n\nsrc/a");
    assert_eq!(sandbox.git(&["status", "--porcelain"]), "A  staged");
    assert!(sandbox.logged("note", "message").ends_with("flow.kdl.,  Committed: Add r"));
}

#[test]
fn a_hook_that_refuses_fails_the_commit() {
    let sandbox = steps("", COMMIT);
    sandbox.write("src/a", "");
    sandbox.write_script(".git/hooks/pre-commit", "echo not today >&2; exit 1");
    sandbox.run(&[]).expect(1).says("not today");
    assert_eq!(sandbox.git(&["log", "--format=%s"]), "Start");
}

#[test]
fn a_command_at_a_snapshot_sees_it_and_leaves_nothing() {
    let sandbox = steps(
        "",
        r#"git "snapshot" into="base"
        sh "echo new > README.md; echo test > check"
        git "snapshot" undo="['README.md']" since="base" into="mixed"
        sh "cat README.md check; touch litter" at="mixed" into="x""#,
    );
    assert_eq!(sandbox.vars()["x"]["stdout"], "# Sample\ntest\n");
    assert_eq!(sandbox.read("README.md"), "new\n");
    assert!(!sandbox.exists("litter"));
}

#[test]
fn the_tree_comes_back_from_a_snapshot_however_the_run_is_stopped() {
    for signal in [Signal::SIGINT, Signal::SIGKILL] {
        let sandbox = steps("", r#"sh ". $OUTSIDE/lib; hold" at="'HEAD'""#);
        sandbox.write("README.md", "mine");
        let mut run = sandbox.held_run();
        assert_eq!(
            [sandbox.read("README.md"), sandbox.read_work("README.md")],
            ["mine", "# Sample\n"]
        );
        run.stop(signal);
        if signal == Signal::SIGKILL {
            sandbox.wf(&["apply"]).expect(0).says("no work");
        }
        assert_eq!([sandbox.read("README.md"), sandbox.read_work("README.md")], ["mine"; 2]);
    }
}
