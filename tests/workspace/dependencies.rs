//! The checkout's ignored files in a workspace.

use crate::support::harness::{Output, Sandbox};
use crate::support::path_with;
use crate::workspace::{ASK, COMMIT, NAMESPACE_MODES, PRIVATE, editing};

/// With a `deps/` that is large enough to be shared, and a `.env` and a `data/` that are copied.
fn installed(agent: &str, steps: &str) -> Sandbox {
    let sandbox = editing(agent, steps);
    sandbox
        .sh("printf 'deps/\\ndata/\\n.env\\n' > .git/info/exclude; mkdir -p deps/one deps/two data
        echo 1 | tee deps/one/x deps/one/y deps/two/x data/db > .env; truncate -s 9M deps/big");
    sandbox
}

#[test]
fn they_are_there_and_what_the_run_does_to_them_stays_in_the_workspace() {
    for namespaces in NAMESPACE_MODES {
        let sandbox = installed(
            "set -e; cat deps/one/x data/db .env; echo 2 | tee deps/one/x deps/new data/db; rm -r deps/two .env",
            r#"sh "cat deps/one/x deps/one/y deps/new; ls deps" into="seen"; files "deps/*/*" into="listed"; read "deps/one/y" into="y""#,
        );
        let before = sandbox.checkout();
        let vars = Output::of(&mut sandbox.with_namespaces(namespaces)).expect(0).vars();
        assert_eq!(vars["seen"]["stdout"], "2\n1\n2\nbig\nnew\none\n");
        assert_eq!(vars["listed"], serde_json::json!(["deps/one/x", "deps/one/y"]));
        assert_eq!(vars["y"]["text"], "1\n");
        assert_eq!((sandbox.checkout(), sandbox.workspaces()), (before, 0));
    }
}

#[test]
fn each_hook_of_a_commit_has_them() {
    let sandbox = installed("echo new > src/c", COMMIT);
    sandbox.sh(r#"cd .git/hooks; printf '#!/bin/sh\necho 2 >> deps/one/x' > pre-commit
        printf '#!/bin/sh\nxargs < deps/one/x > "$1"' > commit-msg; chmod +x pre-commit commit-msg"#);
    sandbox.run(&[]).expect(0);
    assert_eq!(sandbox.subjects("main"), "1 2, Add files, Start");
}

#[test]
fn a_run_that_goes_on_without_namespaces_keeps_its_changes_to_them() {
    let sandbox = installed(
        "echo 2 > deps/one/x; rm -r deps/one/y deps/two; mkdir deps/two",
        &format!(r#"{ASK}; sh "cat deps/one/x; find deps -mindepth 1 | sort | xargs" into="seen""#),
    );
    sandbox.run(&[]).expect(3);
    let vars = Output::of(
        sandbox.wf_command(&["answer", "r", "done", "--json"]).env("WF_NAMESPACES", "off"),
    )
    .expect(0)
    .vars();
    assert_eq!(vars["seen"]["stdout"], "2\ndeps/big deps/one deps/one/x deps/two\n");
}

#[test]
fn a_read_only_role_reads_them_and_a_hidden_one_is_hidden_by_every_path() {
    for namespaces in NAMESPACE_MODES {
        let sandbox = installed(
            &format!(
                r#"{PRIVATE}; note $(cat deps/one/x deps/two/x "$OUTSIDE"/../repo/deps/two/x "$private"/checkout/deps/two/x)"#
            ),
            "",
        );
        sandbox.spec(r#"role "reader" { hides-files "deps/two" }; role "other"
            state "a" { agent "other" text="Go."; agent "reader" text="Go."; on "done" goto="ok" }"#);
        Output::of(&mut sandbox.with_namespaces(namespaces)).expect(0);
        let trace = sandbox.trace();
        assert!(trace.starts_with("1 1") && trace.split_once(',').unwrap().1 == "1", "{trace}");
    }
}

#[test]
fn an_install_that_names_the_checkout_leads_to_the_runs_code() {
    for namespaces in NAMESPACE_MODES {
        let sandbox = installed(
            "echo run > src/b",
            r#"sh "tool; cat deps/link/b $(cat deps/site-packages/p.pth)/b" into="seen""#,
        );
        sandbox.sh(r#"mkdir deps/bin deps/site-packages; ln -s "$PWD/src" deps/link; echo "$PWD/src" > deps/site-packages/p.pth
            printf '#!/bin/sh\ncat "%s/src/b"\n' "$PWD" > deps/bin/tool; chmod +x deps/bin/tool"#);
        let path = path_with(sandbox.repo.join("deps/bin"));
        let vars =
            Output::of(sandbox.with_namespaces(namespaces).env("PATH", path)).expect(0).vars();
        assert_eq!(vars["seen"]["stdout"], "run\nrun\nrun\n");
    }
}

#[test]
fn one_that_cannot_be_led_there_fails_loudly_until_setup_repeats_it() {
    let sandbox = installed("echo run > src/b", r#"sh "cat $(cat deps/where)/b" into="seen""#);
    sandbox.sh(r#"echo "$PWD/src" > deps/where"#);
    Output::of(&mut sandbox.with_namespaces("off"))
        .expect(1)
        .says("Permission denied")
        .says("the setting `setup`");
    sandbox.wf(&["gc", "r", "--discard"]).expect(0);

    sandbox.write(".git/wf/config.kdl", r#"setup "echo no index; exit 9""#);
    Output::of(&mut sandbox.with_namespaces("off"))
        .expect(4)
        .says("exited with code 9")
        .says("no index");
    sandbox.write(
        ".git/wf/config.kdl",
        r#"setup "echo $PWD/src > deps/where; echo once >> $OUTSIDE/trace""#,
    );
    let resumed = Output::of(sandbox.wf_command(&["resume", "--json"]).env("WF_NAMESPACES", "off"));
    assert_eq!(resumed.expect(0).vars()["seen"]["stdout"], "run\n");
    assert_eq!(sandbox.trace(), "once");
}

#[test]
fn what_the_person_builds_meanwhile_is_not_taken_for_a_build_of_the_runs_code() {
    const BUILD: &str = "if [ src/b -nt deps/one/out ]; then cp --remove-destination src/b deps/one/out; fi; cat deps/one/out";
    for namespaces in NAMESPACE_MODES {
        let sandbox = installed("echo run > src/b; hold", &format!(r#"sh "{BUILD}" into="built""#));
        sandbox.sh("cp src/b deps/one/out");
        let mut run = sandbox.until_held(sandbox.with_namespaces(namespaces));
        sandbox.sh(&format!("sleep 0.05; echo mine > src/b; {BUILD}; sleep 0.05"));
        sandbox.release();
        assert_eq!(run.finish().expect(0).vars()["built"]["stdout"], "run\n");
    }
}

#[test]
fn ignored_files_past_the_limit_are_left_out_with_a_word() {
    let sandbox = installed("set -e; cat data/db; test ! -e deps", "");
    sandbox.sh("truncate -s 5G deps/big");
    Output::of(&mut sandbox.with_namespaces("off"))
        .expect(0)
        .says("The workspace lacks deps")
        .says("`setup`");
}

#[test]
fn an_ordinary_install_is_no_violation_and_stays_in_the_workspace() {
    let install = "set -e; git config core.hooksPath .husky/_; git config filter.lfs.clean cat; mkdir -p .husky/_ .git/hooks env
        echo '*' | tee .husky/_/.gitignore > env/.gitignore; touch env/pyvenv.cfg .husky/_/pre-commit .git/hooks/pre-push";
    let sandbox = editing(install, r#"sh "git config core.hooksPath; ls env" into="seen""#);
    let before = sandbox.checkout();
    assert_eq!(sandbox.vars()["seen"]["stdout"], ".husky/_\npyvenv.cfg\n");
    assert_eq!(sandbox.checkout(), before);
}

#[test]
fn a_step_that_cannot_remove_a_shared_folder_is_told_the_remedy() {
    let sandbox = installed("", r#"sh "rm -r deps""#);
    if sandbox.wf(&["doctor"]).stdout.contains("share its large ignored folders") {
        sandbox.run(&[]).expect(1).says("WF_NAMESPACES=off");
    } else {
        sandbox.run(&[]).expect(0);
    }
    sandbox.wf(&["gc", "r"]).expect(0);
    Output::of(&mut sandbox.with_namespaces("off")).expect(0);
}
