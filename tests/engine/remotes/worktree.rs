use std::process::Command;

use serde_json::json;

use super::{COMMIT, OPEN, cloned};
use crate::support::assert_has;
use crate::support::harness::{Output, Sandbox};

#[test]
fn a_new_worktree_starts_at_the_remotes_latest_default_branch_and_is_hidden() {
    let sandbox = cloned(&format!("{OPEN}; {COMMIT}"));
    sandbox.sh("theirs trunk new 1; echo mine > README.md");
    sandbox.program(".git/hooks/post-checkout", "note checked out $(git branch --show-current)");
    let (vars, path) = (sandbox.vars(), sandbox.repo.join("trees/t"));
    let head = sandbox.on_remote("rev-parse trunk");
    assert_eq!(
        vars["fetched"],
        json!({"remote": "origin", "base": "trunk", "head": head, "theirs": head})
    );
    assert_eq!(vars["opened"], json!({"path": path, "branch": "topic", "made": true}));
    assert_eq!(sandbox.sh("git log --format=%s topic"), "Ours\nTheirs: new\nStart");
    assert_eq!(sandbox.sh("git status --porcelain; git log --format=%s"), " M README.md\nStart");
    assert_eq!(sandbox.trace(), "checked out topic");
}

#[test]
fn answers_agents_and_the_guard_follow_the_run_into_its_worktree() {
    let sandbox = cloned("");
    sandbox.spec(&format!(
        r#"role "author" {{ writes "mine" }}
        state "a" {{ {OPEN}; ask "Go?" {{ choice "yes" }}; on "yes" goto="work"; on "fail" goto="no" }}
        state "work" {{ agent "author" text="Work."; on "done" goto="no"; on "violation" goto="ok" }}"#
    ));
    sandbox.agent("git branch --show-current > mine; touch stray").run(&[]).expect(3);
    let path = sandbox.repo.join("trees/t");
    assert_eq!(sandbox.status()["work_tree"], json!(path));
    sandbox.write("by-the-person", "");
    sandbox.wf(&["answer", "r", "yes"]).expect(0);
    assert_eq!(sandbox.read("trees/t/mine").trim(), "topic");
    assert!(!sandbox.exists("trees/t/stray") && sandbox.exists("by-the-person"));
}

#[test]
fn a_worktree_a_local_branch_and_a_remote_branch_are_each_reused() {
    let sandbox = cloned(OPEN);
    let reopened = |script: &str| {
        sandbox.sh(script);
        let made = sandbox.vars()["opened"]["made"].take();
        sandbox.forget_runs();
        (made, sandbox.read("trees/t/file"))
    };
    assert_eq!(reopened("theirs topic file remote"), (json!(true), "remote\n".into()));
    assert_eq!(reopened("echo local > trees/t/file"), (json!(false), "local\n".into()));
    let deleted = "git -C trees/t commit -qam Local; rm -r trees";
    assert_eq!(reopened(deleted), (json!(false), "local\n".into()));
    assert_eq!(reopened("rm -r trees ~/.local/state/wf"), (json!(true), "local\n".into()));
}

#[test]
fn a_linked_worktree_of_an_earlier_release_becomes_a_workspace_with_all_its_files() {
    let sandbox = cloned(&format!(r#"{OPEN}; git "status" into="status""#));
    sandbox.sh("git worktree add -q trees/t -b topic
        printf 'log\\n# A worktree of wf\\n/trees/t/\\n' > .git/info/exclude
        cd trees/t; echo 1 > log; echo 2 > staged; git add staged; echo 3 > README.md");
    assert_eq!(sandbox.vars()["status"]["files"], json!(["README.md", "staged"]));
    assert_eq!(
        sandbox.sh("cd trees/t; cat log; git status -sb"),
        "1\n## topic\n M README.md\nA  staged"
    );
    assert_eq!(sandbox.sh("git worktree list | wc -l; git status --porcelain").trim(), "1");
}

#[test]
fn what_is_in_the_way_stays_as_it_is() {
    for (script, reason) in [
        ("mkdir -p trees/t; echo mine > trees/t/file", "is no worktree"),
        ("git worktree add -q trees/t -b topic; echo mine > trees/t/file", "worktree of your own"),
    ] {
        let sandbox = cloned(OPEN);
        sandbox.sh(script);
        assert_has(&sandbox.failure(), &[reason]);
        assert_eq!(sandbox.sh("cat trees/t/file; find trees -type l"), "mine");
    }
}

#[test]
fn a_worktree_whose_hook_fails_is_not_left_half_made() {
    let sandbox = cloned(OPEN);
    sandbox.program(".git/hooks/post-checkout", "echo no licence; exit 1");
    assert_eq!(sandbox.failure(), "fail: no licence");
    assert!(!sandbox.exists("trees/t"));
}

#[test]
fn it_has_the_files_that_both_sides_ignore() {
    let sandbox = cloned(OPEN);
    sandbox.sh("printf '.env\\nconf/\\nlog\\n' > .gitignore; git add -A; git commit -qm Ignore; git push -q origin trunk
        mkdir conf; echo 1 > .env; echo 2 > conf/a; touch log key; echo key >> .gitignore");
    sandbox.run(&[]).expect(0);
    assert_eq!(sandbox.sh("cd trees/t; cat .env conf/a; ls"), "1\n2\nREADME.md\nconf\nlog");
}

#[test]
fn submodules_are_checked_out_and_follow_a_rebase() {
    let sandbox = cloned(&format!(
        r#"{OPEN}; sh "cp lib/README.md first"; git "commit" message="Ours"
        git "rebase" onto="'newer'"; git "status" into="status""#
    ));
    sandbox.sh(r#"git config --global protocol.file.allow always
        git submodule -q add "$OUTSIDE/other" lib; git commit -qm Lib; git push -q origin trunk
        echo two > "$OUTSIDE/other/README.md"; git -C "$OUTSIDE/other" commit -qam Two
        git -C lib pull -q; git commit -qam Newer; git branch newer"#);
    assert_eq!(sandbox.vars()["status"]["files"], json!([]));
    assert_eq!(sandbox.sh("cd trees/t; cat first lib/README.md"), "# Sample\ntwo");
}

fn named(sandbox: &Sandbox, path: &str, branch: &str) -> Command {
    sandbox.steps(
        r#"input "folder" type="string"; input "name" type="string""#,
        &format!(
            r#"git "worktree" path="{{{{folder}}}}" branch="{{{{name}}}}" from="'HEAD'"; {COMMIT}
            git "push"; sh ". $OUTSIDE/lib; [ -e $OUTSIDE/go ] || hold"; git "cleanup""#
        ),
    );
    sandbox.run_command(&["--set", &format!("folder={path}"), "--set", &format!("name={branch}")])
}

#[test]
fn odd_paths_and_branch_names_stay_text() {
    let (sandbox, branch) = (cloned(""), "+$(touch${IFS}x);`y`'\"/文");
    sandbox.write("-f ab/seen", "");
    let mut run = sandbox.until_held(named(&sandbox, "-f [a]*/$(touch x)\n文 ", branch));
    assert_eq!(sandbox.git(&["status", "--porcelain"]), "?? \"-f ab/\"");
    sandbox.release();
    run.finish().expect(0);
    assert_eq!(sandbox.remote_branches(), format!("{branch} trunk"));
    assert_eq!(sandbox.sh("ls"), "-f ab\nREADME.md");
}

#[test]
fn bad_paths_and_branch_names_are_refused() {
    let sandbox = cloned("");
    for branch in ["--force", "a:trunk", "@{-1}", "HEAD", "a b", "a/../b"] {
        Output::of(&mut named(&sandbox, "t", branch)).expect(1).says("not a name that git allows");
        sandbox.forget_runs();
    }
    for (path, reason) in
        [("../t", "leads out"), (".git/t", "leads into .git"), (".", "is the checkout itself")]
    {
        assert_ne!(Output::of(&mut named(&sandbox, path, "topic")).says(reason).code, 0);
        sandbox.forget_runs();
    }
    assert_eq!(sandbox.sh("git branch; git worktree list | wc -l").replace(' ', ""), "*trunk\n1");
    assert_eq!(sandbox.sh("ls"), "README.md");
}

#[test]
fn a_repository_without_a_remote_gets_a_private_one() {
    let sandbox = cloned(&format!(r#"{OPEN}; {COMMIT}; git "push""#));
    sandbox.git(&["remote", "remove", "origin"]);
    assert_eq!(sandbox.vars()["fetched"]["base"], "trunk");
    assert_eq!(sandbox.sh("git remote; git -C .git/wf/remote.git show topic:file"), "ours");
}
