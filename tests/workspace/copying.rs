//! What a workspace starts as, and that its files come back byte for byte.

use crate::support::harness::{Output, Sandbox};
use crate::workspace::{COMMIT, NAMESPACE_MODES, editing};

#[test]
fn it_has_the_checkouts_files_index_and_history_and_the_person_can_go_on() {
    const LOOK: &str =
        "git status -sb; git log --format=%s v1; cat src/b; stat -c '%a %Y' key; ls -d empty";
    for namespaces in NAMESPACE_MODES {
        let sandbox = editing(&format!("hold; ({LOOK}) > $OUTSIDE/seen 2>&1"), "");
        sandbox
            .sh("git tag v1; echo staged > src/b; git add src/b; echo more >> src/b; mkdir empty
            touch -d 2020-01-01 key; chmod 600 key; git gc -q");
        let expected = sandbox.sh(LOOK);
        let mut run = sandbox.until_held(sandbox.with_namespaces(namespaces));
        sandbox.sh("git commit -qam Mine; git switch -qc side HEAD~2; rm key");
        sandbox.release();
        run.finish().expect(0);
        assert_eq!(sandbox.read_outside("seen").trim_end(), expected);
        assert_eq!(sandbox.sh("git status -sb"), "## side");
    }
}

#[test]
fn a_workflow_can_start_from_a_commit() {
    let sandbox = editing(r#"note "$(ls src | xargs) $(cat src/b)"; echo new > src/c"#, COMMIT);
    let spec = sandbox.read_outside("flow.kdl");
    sandbox.write_outside("flow.kdl", spec.replace("start=", r#"base="'nowhere'" start="#));
    sandbox.run(&[]).expect(2).says("`base` cannot work");
    sandbox.write_outside("flow.kdl", spec.replace("start=", r#"base="'HEAD'" start="#));
    sandbox.sh("echo draft | tee src/b > src/draft");
    sandbox.run(&[]).expect(0);
    assert_eq!(sandbox.trace(), "a b b");
    assert_eq!(
        sandbox.sh("git show --format= --name-only; git status --porcelain"),
        "src/c\n M src/b\n?? src/draft"
    );
}

#[test]
fn a_run_with_no_agent_and_no_snapshot_to_show_works_in_place_and_unconfined() {
    let sandbox = Sandbox::with(
        r#"state "a" { sh "touch here ~/there; false"; on "done" goto="ok"; on "fail" goto="no" }"#,
    );
    sandbox.run(&[]).expect(1);
    assert!(sandbox.exists("here") && sandbox.home().join("there").exists());
    assert_eq!((sandbox.work_tree(), sandbox.workspaces()), (sandbox.repo.clone(), 0));
}

#[test]
fn files_come_back_as_they_were_whatever_git_converts() {
    const SUMS: &str = "cksum src/lf src/crlf src/mixed src/book";
    for setting in [
        "git config core.autocrlf true",
        "git config core.autocrlf input",
        "echo '* text eol=crlf' > .gitattributes",
    ] {
        let steps = format!(
            r#"sh "{SUMS}" into="after"; sh "{SUMS}" at="'HEAD'" into="old"
            git "snapshot" into="now"; sh "echo litter > src/crlf" at="now"; sh "{SUMS}" into="back""#
        );
        let sandbox = editing(
            r"for f in lf crlf mixed book; do printf 'x\r\ny\n#out\n' >> src/$f; done",
            &steps,
        );
        sandbox.sh(&format!(
            r"{setting}; git config filter.strip.clean 'grep -v ^#'; echo 'book filter=strip' > src/.gitattributes
            printf 'a\nb\n' > src/lf; printf 'a\r\nb\r\n' > src/crlf; printf 'a\r\nb\n' > src/mixed; printf 'a\n#out\n' > src/book"
        ));
        sandbox.commit("Add more");
        let before = sandbox.sh(SUMS) + "\n";
        let vars = sandbox.vars();
        assert_eq!(vars["old"]["stdout"], before, "{setting}");
        assert_eq!(vars["back"], vars["after"], "{setting}");
        assert_eq!(vars["after"]["stdout"], sandbox.sh(SUMS) + "\n", "{setting}");
    }
}

#[test]
fn no_git_command_of_an_agent_costs_the_run_its_work_or_history() {
    for script in [
        "git reset -q --hard; git clean -qfdx; git gc -q --prune=now",
        "rm -rf .git",
        "rm -rf .git; git init -q",
    ] {
        let sandbox =
            editing(&format!("if first call; then echo new > src/c; else {script}; fi"), "");
        sandbox.spec(
            r#"role "author" { writes "src/**" }
            state "a" {
                agent "author" text="Go."; git "commit" message="Work" paths="['src/c']"; agent "author" text="Again."
                on "done" "violation" goto="ok"; on "fail" goto="no"
            }"#,
        );
        sandbox.sh("echo .env > .git/info/exclude; echo mine | tee .env notes > README.md");
        sandbox.run(&[]).expect(0);
        assert_eq!(sandbox.subjects("main"), "Work, Add files, Start", "{script}");
        assert_eq!(
            sandbox.sh("cat .env notes README.md | xargs; git fsck --no-dangling"),
            "mine mine mine"
        );
    }
}

#[test]
fn a_commit_has_the_identity_that_git_has_in_the_checkout_only() {
    let sandbox = editing("echo new > src/c", COMMIT);
    sandbox.sh(r#"git config -f ~/work.inc user.email work@example.invalid
        git config --global "includeIf.gitdir:$PWD/.path" ~/work.inc"#);
    sandbox.run(&[]).expect(0);
    assert_eq!(sandbox.git(&["log", "-1", "--format=%ae"]), "work@example.invalid");
}

#[test]
fn a_linked_worktree_a_sparse_checkout_and_a_shallow_clone_each_get_their_work() {
    for script in [
        "git worktree add -q ../other -b side",
        "git clone -q --sparse . ../other; git -C ../other sparse-checkout set src",
        r#"git clone -q --depth 1 "file://$PWD" ../other"#,
        "git clone -q . ../other; git -C ../other update-index --split-index",
    ] {
        for namespaces in NAMESPACE_MODES {
            let sandbox = editing(
                "git log > /dev/null && git status -s > src/c && echo new >> src/c",
                COMMIT,
            );
            sandbox.sh(&format!(
                "mkdir docs; echo d > docs/d; git add docs; git commit -qm Docs; {script}"
            ));
            Output::of(
                sandbox
                    .with_namespaces(namespaces)
                    .current_dir(sandbox.repo.with_file_name("other")),
            )
            .expect(0);
            let seen = sandbox
                .sh("cd ../other; git show --format= --name-only; git status -s; tail -1 src/c");
            assert_eq!(seen, "src/c\nnew", "{script}");
            assert_eq!(sandbox.subjects("main"), "Docs, Add files, Start");
        }
    }
}

#[test]
fn workspaces_are_never_made_inside_the_checkout() {
    let sandbox = editing("", "");
    let inside = sandbox.repo.join("state");
    sandbox
        .run_with(&[("XDG_STATE_HOME", inside.to_str().unwrap())])
        .expect(4)
        .says("set XDG_STATE_HOME");
    assert!(!inside.exists());
    sandbox.resume().expect(0);
}

#[test]
#[ignore = "needs git 2.45"]
fn a_reftable_repository_gets_its_commits() {
    for namespaces in NAMESPACE_MODES {
        let sandbox = editing("git log --format=%s > src/c", COMMIT);
        sandbox.sh("rm -rf .git; git init -qb main --ref-format=reftable");
        sandbox.commit("Start");
        Output::of(&mut sandbox.with_namespaces(namespaces)).expect(0);
        assert_eq!(sandbox.subjects("main"), "Work, Start");
        assert_eq!(sandbox.sh("git status --porcelain; cat src/c"), "Start");
    }
}
