//! What only the person can put right stops the run, and is found before an agent is called.

use super::{COMMIT, OPEN, cloned};
use crate::support::harness::Sandbox;

const SIGN: &str = "git config commit.gpgSign true";
const SSH: &str = "git config commit.gpgSign true; git config gpg.format ssh";

/// An agent, and then a commit unless an input says otherwise.
fn with_agent() -> Sandbox {
    let sandbox = Sandbox::with(
        r#"input "commit" type="bool" default=#true
        role "author" { writes "**" }
        state "a" {
            agent "author" text="Work."
            on "done" when="commit && last.outcome == 'done'" goto="b"
            on "done" goto="ok"
        }
        state "b" { git "commit" message="Work"; on "done" goto="ok"; on "fail" goto="no" }"#,
    );
    sandbox.agent("note agent; echo work > file");
    sandbox
}

#[test]
fn a_fault_of_the_set_up_stops_the_run_before_the_agent_and_again_at_the_commit() {
    let locked = r#"ssh-keygen -qt ed25519 -N secret -f ~/key; git config user.signingKey ~/key"#;
    for (script, words) in [
        ("git config user.name ''".into(), "git config user.name"),
        (format!("{SIGN}; git config gpg.program /nowhere/gpg"), "git cannot sign"),
        (SSH.into(), "git cannot sign"),
        (format!("{SSH}; {locked}"), "git cannot sign"),
    ] {
        let sandbox = with_agent();
        sandbox.sh(&format!("cp .git/config ~/good; {script}"));
        sandbox.run(&[]).expect(4).says(words).says("No agent has been called");
        assert_eq!(sandbox.trace(), "");
        assert_eq!(sandbox.resume().expect(4).says(words).json()["state"], "b");
        sandbox.sh("cp ~/good .git/config");
        sandbox.resume().expect(0);
        assert_eq!([sandbox.trace(), sandbox.sh("git log -1 --format=%s")], ["agent", "Work"]);
    }
}

#[test]
fn a_trial_signature_leaves_nothing_behind() {
    let sandbox = with_agent();
    sandbox.sh(&format!(
        "{SSH}; ssh-keygen -qt ed25519 -N '' -f ~/key; git config user.signingKey ~/key"
    ));
    sandbox.run(&[]).expect(0);
    let left =
        "git cat-file --batch-all-objects --batch | grep -ac 'A trial'; ls .git | grep -c trial";
    assert_eq!(
        sandbox.sh(&format!("set +e; {left}; git cat-file commit HEAD | grep -c gpgsig")),
        "0\n0\n1"
    );
}

#[test]
fn a_run_whose_inputs_rule_a_commit_out_needs_no_identity_also_in_a_callee() {
    let sandbox = with_agent();
    sandbox.git(&["config", "user.name", ""]);
    sandbox.write_outside("inner.kdl", sandbox.read_outside("flow.kdl").replace("sample", "inner"));
    sandbox.spec(
        r#"input "keep" type="bool" default=#false
        state "a" {
            call "inner.kdl" { with "commit" value="keep" }
            on "done" goto="ok"
            on "fail" goto="no"
        }"#,
    );
    sandbox.run(&[]).expect(0);
    let again = ["run", "../outside/flow.kdl", "--agent", "cmd:true", "--set", "keep=true"];
    sandbox.wf(&again).expect(4).says("No agent has been called");
}

#[test]
fn a_hooks_refusal_is_a_failure_whatever_it_says() {
    let sandbox = cloned(COMMIT);
    sandbox.sh(SIGN);
    sandbox.program(".git/hooks/pre-commit", "echo fatal: failed to write commit object; exit 128");
    assert!(sandbox.failure().starts_with("fail: "));
}

#[test]
fn a_push_that_the_token_may_not_make_stops_the_run() {
    let sandbox = cloned(&format!(r#"{OPEN}; {COMMIT}; git "push""#));
    // Only this hook can word the reason as GitHub does. It speaks git's packet lines.
    let refuse = r#"line() { printf '%04x%s' $((${#1} + 4)) "$1"; }
        skip() { while size=$(dd bs=1 count=4); [ "$size" != 0000 ]; do dd bs=1 count=$((0x$size - 4)); done; } >/dev/null 2>&1
        skip; line version=1; printf 0000; skip
        line 'ng refs/heads/topic refusing to allow an OAuth App to create or update workflow `ci.yml` without `workflow` scope'
        printf 0000"#;
    sandbox.program("../outside/remote.git/hooks/proc-receive", refuse);
    sandbox.on_remote("config receive.procReceiveRefs refs/heads");
    sandbox.run(&[]).expect(4).says("gh auth refresh --scopes workflow");
}
