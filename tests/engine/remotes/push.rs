use super::{COMMIT, OPEN, cloned};
use crate::support::assert_has;

const AMEND: &str = r#"sh "git commit -q --amend -m Amended""#;
const THEIR_PUSH: &str = r#"sh ". $OUTSIDE/lib; theirs topic new 1""#;

#[test]
fn the_default_branch_is_pushed_only_when_the_step_says_so() {
    let sandbox = cloned(&format!(r#"{COMMIT}; git "push" rewrite=#true"#));
    // What the clone believes does not count.
    sandbox.git(&["symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/main"]);
    assert_has(&sandbox.failure(), &["fail: `trunk` is the default branch"]);
    assert_eq!(sandbox.on_remote("log --format=%s"), "Start");
    sandbox.forget_runs();
    sandbox.steps("", r#"git "push" default-branch=#true"#);
    sandbox.run(&[]).expect(0);
    assert_eq!(sandbox.on_remote("log --format=%s"), "Ours\nStart");
}

#[test]
fn no_setting_leads_a_push_to_a_default_branch() {
    let sandbox = cloned(&format!(r#"{OPEN}; {COMMIT}; git "push""#));
    sandbox.sh("git config remote.origin.push refs/heads/topic:refs/heads/trunk; git config push.default matching");
    sandbox.run(&[]).expect(0);
    assert_eq!(sandbox.on_remote("log --format=%s trunk"), "Start");
    sandbox.forget_runs();
    sandbox.sh(r#"git clone -q --bare . "$OUTSIDE/fork.git" -b topic; git config remote.origin.pushUrl "$OUTSIDE/fork.git""#);
    assert_has(&sandbox.failure(), &["`topic` is the default branch"]);
}

#[test]
fn an_empty_remote_gets_no_default_branch_by_accident() {
    let sandbox = cloned(r#"git "push""#);
    sandbox.on_remote("update-ref -d refs/heads/trunk");
    assert_has(&sandbox.failure(), &["may become the default branch"]);
}

#[test]
fn own_commits_are_replaced_only_with_rewrite() {
    let steps = format!(r#"{OPEN}; {COMMIT}; git "push"; {AMEND}; git "push""#);
    assert_has(&cloned(&steps).failure(), &["diverged: "]);
    let sandbox = cloned(&format!("{steps} rewrite=#true"));
    sandbox.run(&[]).expect(0);
    assert_eq!(sandbox.on_remote("log --format=%s topic"), "Amended\nStart");
}

#[test]
fn commits_of_others_are_never_replaced_even_once_they_are_fetched() {
    let sandbox = cloned(&format!(
        r#"{OPEN}; {COMMIT}; git "push"; {THEIR_PUSH}; {AMEND}; git "fetch"; git "push" rewrite=#true"#
    ));
    assert_has(&sandbox.failure(), &["diverged: "]);
    assert_eq!(sandbox.on_remote("log -1 --format=%s topic"), "Theirs: new");
}

#[test]
fn commits_of_others_that_arrive_during_the_push_are_kept() {
    let sandbox =
        cloned(&format!(r#"{OPEN}; {COMMIT}; git "push"; {AMEND}; git "push" rewrite=#true"#));
    let script = r#"if git -C "$OUTSIDE/remote.git" rev-parse -q --verify topic >/dev/null && first race; then theirs topic new 1; fi"#;
    let receive = sandbox.program(
        "../outside/receive",
        &format!("{script} >&2 </dev/null\nexec git receive-pack \"$@\""),
    );
    sandbox.git(&["config", "remote.origin.receivePack", &receive]);
    assert_has(&sandbox.failure(), &["diverged: "]);
    assert_eq!(sandbox.on_remote("log -1 --format=%s topic"), "Theirs: new");
}

#[test]
fn commits_of_others_are_taken_along_by_a_rebase() {
    let sandbox = cloned(&format!(
        r#"{OPEN}; {COMMIT}; git "push"; {THEIR_PUSH}; sh ". $OUTSIDE/lib; theirs trunk base 1; touch more"
        git "commit" message="More"; git "fetch" into="fetched"
        git "rebase" onto="fetched.theirs"; git "rebase" onto="fetched.head"; git "push" rewrite=#true"#
    ));
    sandbox.run(&[]).expect(0);
    assert_eq!(
        sandbox.on_remote("log --format=%s topic"),
        "More\nTheirs: new\nOurs\nTheirs: base\nStart"
    );
}

#[test]
fn a_hook_on_either_side_can_refuse_a_push() {
    for hook in [".git/hooks/pre-push", "../outside/remote.git/hooks/pre-receive"] {
        let sandbox = cloned(&format!(r#"{OPEN}; {COMMIT}; git "push""#));
        sandbox.program(hook, "echo 'the linter returned error: 403'; exit 1");
        let failure = sandbox.failure();
        assert!(failure.starts_with("fail: ") && failure.contains("the linter"), "{failure}");
        assert_eq!(sandbox.remote_branches(), "trunk");
    }
}

#[test]
fn a_remote_that_is_away_interrupts_the_run_until_it_is_back() {
    let away = r#"sh "mv $OUTSIDE/remote.git $OUTSIDE/away""#;
    let sandbox = cloned(&format!(r#"{OPEN}; {COMMIT}; {away}; git "push""#));
    assert_eq!(sandbox.run(&[]).json()["status"], "interrupted");
    sandbox.sh("mv $OUTSIDE/away $OUTSIDE/remote.git");
    sandbox.resume().expect(0);
    assert_eq!(sandbox.remote_branches(), "topic trunk");
}

#[test]
fn a_remote_at_a_relative_path_is_reached_from_a_worktree() {
    let sandbox = cloned(&format!(r#"{OPEN}; {COMMIT}; git "fetch"; git "push""#));
    sandbox.git(&["remote", "set-url", "origin", "../outside/remote.git"]);
    sandbox.run(&[]).expect(0);
    assert_eq!(sandbox.remote_branches(), "topic trunk");
}
