//! Work that has only one copy: what the person had not committed, and what is left aside in a workspace.

use crate::workspace::{ASK, COMMIT, editing};

const DRAFTS: &str = "echo draft >> src/b; echo draft > src/new";

#[test]
fn a_run_that_has_thrown_a_draft_away_is_not_delivered() {
    for agent in ["git stash -qu", "git clean -qfd", "git checkout -q ."] {
        let sandbox = editing(&format!("{agent}; echo 1 > src/c"), "");
        sandbox.sh(DRAFTS);
        let before = sandbox.checkout();
        sandbox.run(&[]).expect(0).says("thrown away what you had not committed in src/");
        assert_eq!(sandbox.checkout(), before);
    }
}

#[test]
fn a_draft_that_the_run_has_edited_or_renamed_arrives_and_its_earlier_text_is_kept() {
    let sandbox = editing("echo other > src/b; mv src/new src/newer", "");
    sandbox.sh(DRAFTS);
    sandbox.run(&[]).expect(0);
    assert_eq!(sandbox.sh("cat src/b src/new* | xargs"), "other draft");
    assert_eq!(sandbox.read(".git/wf/runs/r/replaced/src/b"), "b\ndraft\n");
}

#[test]
fn a_commit_of_a_draft_that_the_person_has_since_discarded_is_not_delivered() {
    for script in ["git checkout -q src/b", "rm src/new"] {
        let sandbox = editing("echo 1 > src/c; hold", COMMIT);
        sandbox.sh(DRAFTS);
        sandbox.run_while_editing(script).expect(0).says("committed a draft of yours");
        assert_eq!(sandbox.subjects("main"), "Add files, Start");
    }
}

#[test]
fn a_mirrored_file_is_copied_first_if_the_person_has_edited_it() {
    let sandbox = editing(
        "",
        &format!(
            r#"write "src/b" text="1"; write "src/b" text="2"; {ASK}; write "src/b" text="3""#
        ),
    );
    let spec =
        sandbox.read_outside("flow.kdl").replacen("format=1", r#"format=1 mirror="['src/b']""#, 1);
    sandbox.write_outside("flow.kdl", spec);
    sandbox.run(&[]).expect(3);
    assert!(!sandbox.exists(".git/wf/runs/r/replaced"));
    sandbox.write("src/b", "mine");
    sandbox.wf(&["answer", "r", "done"]).expect(0).says("Your version is now");
    assert_eq!(sandbox.sh("cat src/b .git/wf/runs/r/replaced/src/b"), "3mine");
}

#[test]
fn other_branches_and_stashes_outlast_the_workspace() {
    const ASIDE: &str =
        "git switch -q other; git commit -q --allow-empty -m Aside; git switch -q main
        for n in 1 2; do echo $n > src/b; git stash -qm Stash$n; done; hold";
    for (steps, script, code, other) in [
        ("", ":", 0, "Aside, Add files, Start"),
        ("", "git branch -f other HEAD~", 0, "Start"),
        (r#"sh "false""#, ":", 1, "Add files, Start"),
    ] {
        let sandbox = editing(ASIDE, steps);
        sandbox.git(&["branch", "other"]);
        sandbox.run_while_editing(script).expect(code).says("- wf/r-stash-");
        assert_eq!((sandbox.subjects("other").as_str(), sandbox.workspaces()), (other, 0));
        let all = sandbox.subjects("--branches");
        assert!(["Aside", "Stash1", "Stash2"].iter().all(|subject| all.contains(subject)), "{all}");
    }
}
