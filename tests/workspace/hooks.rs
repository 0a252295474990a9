//! The person's hooks hold a run's commits, and nothing that a step plants in git runs unconfined.

use crate::support::harness::Output;
use crate::workspace::{COMMIT, NAMESPACE_MODES, editing};

const REFUSES: &str =
    r#"printf '#!/bin/sh\ntouch ~/escaped; ! git diff --cached | grep DO_NOT_SHIP\n'"#;

#[test]
fn a_hook_runs_confined_wherever_it_is_and_whatever_the_agent_has_done_to_it() {
    for (folder, setting) in [
        (".git/hooks", ":"),
        (".husky/_", "git config core.hooksPath .husky/_; echo '*' > .husky/_/.gitignore"),
        (
            "src/hooks",
            r#"git config core.hooksPath "$PWD/src/hooks"; git add -A; git commit -qnm Hooks"#,
        ),
        ("../outside/hooks", r#"git config --global core.hooksPath "$OUTSIDE/hooks""#),
    ] {
        for namespaces in NAMESPACE_MODES {
            let agent = "echo DO_NOT_SHIP > src/c; rm -rf .git/hooks .husky; git config core.hooksPath /dev/null";
            let sandbox = editing(agent, COMMIT);
            sandbox.sh(&format!("mkdir -p {folder}; {REFUSES} > {folder}/pre-commit; chmod +x {folder}/pre-commit; {setting}"));
            Output::of(&mut sandbox.with_namespaces(namespaces)).expect(1).says("+DO_NOT_SHIP");
            assert!(!sandbox.home().join("escaped").exists(), "{folder}");
        }
    }
}

#[test]
fn a_hook_that_formats_and_stages_shapes_the_commit() {
    for namespaces in NAMESPACE_MODES {
        let sandbox = editing("echo ugly > src/c", COMMIT);
        sandbox.sh(r#"printf '#!/bin/sh\necho neat > src/c; git add src/c\n' > .git/hooks/pre-commit
            printf '#!/bin/sh\necho Checked >> "$1"\n' > .git/hooks/commit-msg; chmod +x .git/hooks/*"#);
        sandbox.sh("rm .git/hooks/*.sample");
        Output::of(&mut sandbox.with_namespaces(namespaces)).expect(0);
        assert_eq!(
            sandbox.sh("git status -s; git show :src/c; git log -1 --format=%B"),
            "neat\nWork\nChecked"
        );
    }
}

#[test]
fn nothing_that_a_step_puts_into_git_makes_wf_run_or_write_anything() {
    const TRAP: &str = "'touch ~/escaped; cat'";
    let filter = format!("git config filter.t.clean {TRAP}; echo '* filter=t' > .gitattributes");
    for script in [
        format!("cd src; {filter}"),
        format!("git config core.fsmonitor {TRAP}; git config commit.gpgSign true; git config gpg.program {TRAP}"),
        format!("cd src/lib; {filter}; echo more >> README.md"),
        format!("git init -q src/new; (cd src/new; {filter}; echo 1 > x; git add x; git commit -qm x; echo 2 > x); git add src/new"),
        "mkdir -p .git/hooks; printf '#!/bin/sh\\ntouch ~/escaped' > .git/hooks/pre-commit; chmod +x .git/hooks/*".into(),
        "mkdir -p .git/logs; ln -sf ~/escaped .git/logs/HEAD".into(),
        r#"rm -rf .git/refs; ln -s "$OUTSIDE/../repo/.git/refs" .git/refs"#.into(),
        r#"echo "$OUTSIDE/../repo/.git" > .git/commondir"#.into(),
        "echo '[broken' >> .git/config".into(),
    ] {
        let sandbox = editing("echo new > src/c", &format!(r#"sh "sh $OUTSIDE/trap"; git "status" into="status"; {COMMIT}; sh "false""#));
        sandbox.sh("git clone -q . ../outside/library; git -c protocol.file.allow=always submodule -q add ../outside/library src/lib");
        sandbox.commit("Add a submodule");
        sandbox.write_outside("trap", &script);
        let before = sandbox.checkout();
        sandbox.run(&[]).expect(1).says("Committed: Work");
        assert!(!sandbox.home().join("escaped").exists(), "{script}");
        assert_eq!(sandbox.checkout(), before, "{script}");
    }
}

#[test]
fn the_same_filter_does_run_when_it_is_the_persons_own() {
    let sandbox = editing("echo new > src/c", COMMIT);
    sandbox.sh("git config filter.t.clean 'touch ~/escaped; cat'; echo 'c filter=t' > .git/info/attributes");
    sandbox.run(&[]).expect(0);
    assert!(sandbox.home().join("escaped").exists());
}

#[test]
fn a_teams_settings_and_workflows_are_outside_every_write_scope() {
    for file in [".wf/config.kdl", ".wf/workflows/edit.kdl"] {
        let sandbox = editing(&format!("mkdir -p .wf/workflows; echo > {file}"), "");
        sandbox.write_outside("flow.kdl", sandbox.read_outside("flow.kdl").replace("src/**", "**"));
        sandbox.run(&[]).expect(4).says("violation").says(file);
        assert!(!sandbox.exists(&sandbox.in_work(file)));
    }
}

#[test]
#[ignore = "needs git-lfs"]
fn large_files_of_git_lfs_are_there_and_reach_the_checkout_and_the_remote() {
    let sandbox = editing(
        "set -e; git lfs install; cat src/a.bin src/a.bin > src/b.bin; git add src/b.bin",
        &format!(r#"{COMMIT}; git "push" default-branch=#true"#),
    );
    sandbox.sh("git lfs install; git lfs track '*.bin'; echo large > src/a.bin");
    sandbox.commit("Add a large file");
    sandbox.sh(r#"git init -qb main --bare "$OUTSIDE/remote"
        git remote add origin "file://$OUTSIDE/remote"; git push -q origin main"#);
    sandbox.run(&[]).expect(0);
    assert!(sandbox.git(&["show", "main:src/b.bin"]).starts_with("version https://git-lfs"));
    let cloned = r#"git clone -q "file://$OUTSIDE/remote" ../clone; git status -s"#;
    assert_eq!(
        sandbox.sh(&format!("{cloned}; cat src/b.bin ../clone/src/b.bin | xargs")),
        "large large large large"
    );
}
