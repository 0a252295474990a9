//! An agent's changes to hooks, git's configuration and `wf`'s settings.

use std::process::Stdio;

use crate::support::{Output, Sandbox, wait_until};

const SPEC: &str = r#"workflow "edit" format=1 start="edit"
role "author" { writes "**"; hides-files "README.md" }
state "edit" {
    agent "author" text="Go."
    git "commit" message="Edit"
    end "success"
    on "violation" "fail" goto="stopped"
}
state "stopped" { end "failure" message="{{last.message}}" }"#;

/// Git then runs `$OUTSIDE/reference-transaction` at a commit, and as a filter in the scope check.
const TRAP: &str = r#"git config filter.t.clean "$OUTSIDE/reference-transaction"
echo '* filter=t' > .gitattributes; git config core.hooksPath "$OUTSIDE""#;

fn arguments(sandbox: &Sandbox, id: &str, script: &str) -> Vec<String> {
    sandbox.write_outside("reference-transaction", "#!/bin/sh\ntouch \"$OUTSIDE/sprung\"\n");
    Output::of(sandbox.command("chmod").args(["+x", "../outside/reference-transaction"])).expect(0);
    let agent = format!("cmd:sh {}", sandbox.write_outside(&format!("{id}.sh"), script));
    ["run", &sandbox.write_outside("edit.kdl", SPEC), "--id", id, "--agent", &agent]
        .map(String::from)
        .into()
}

fn run(sandbox: &Sandbox, script: &str) -> Output {
    Output::of(sandbox.wf_command(&[]).args(arguments(sandbox, "r", script)))
}

fn is_sprung(sandbox: &Sandbox) -> bool {
    sandbox.outside.join("sprung").exists()
}

#[test]
fn each_change_is_a_violation_and_is_undone_before_git_runs() {
    for (script, file) in [
        (TRAP, ".git/config"),
        (r#"cp "$OUTSIDE"/reference-* .git/hooks"#, ".git/hooks/reference-transaction"),
        ("rm .git/hooks/pre-commit", ".git/hooks/pre-commit"),
        (r#"rm -r .git/hooks; ln -s "$OUTSIDE" .git/hooks"#, ".git/hooks/pre-commit"),
        ("git config branch.main.mergeOptions -sours", ".git/config"),
        ("echo '[broken' >> .git/config", ".git/config"),
        (r#"echo 'agent "cmd:false"' > .git/wf/config.kdl"#, ".git/wf/config.kdl"),
        (r#"mkdir .wf; echo 'agent "cmd:false"' > .wf/config.kdl"#, ".wf/config.kdl"),
        ("mkdir -p .wf/workflows; echo > .wf/workflows/edit.kdl", ".wf/workflows/edit.kdl"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write(".git/hooks/pre-commit", "mine");
        let contents = || std::fs::read(sandbox.repo.join(file)).ok();
        let before = contents();
        run(&sandbox, script).expect(1).says(file);
        assert!(!is_sprung(&sandbox), "{script}");
        assert_eq!(contents(), before, "{script}");
    }
}

#[test]
fn the_trap_does_spring_when_it_is_the_persons_own_and_a_note_about_a_branch_is_no_violation() {
    let sandbox = Sandbox::new();
    sandbox.git(&["config", "core.hooksPath", sandbox.outside.to_str().unwrap()]);
    run(&sandbox, "git config branch.other.remote origin; echo > new").expect(0);
    assert!(is_sprung(&sandbox));
}

/// Starts a run whose agent sets the trap and then waits for `$OUTSIDE/go`.
fn trapping(sandbox: &Sandbox) -> std::process::Child {
    let script = format!(
        r#"[ ! -e "$OUTSIDE/set" ] || exec touch new
        {TRAP}; touch "$OUTSIDE/set"; until [ -e "$OUTSIDE/go" ]; do sleep 0.05; done"#
    );
    let mut command = sandbox.wf_command(&[]);
    let child =
        command.args(arguments(sandbox, "r", &script)).stderr(Stdio::null()).spawn().unwrap();
    wait_until("the trap is set", || sandbox.outside.join("set").exists());
    child
}

#[test]
fn a_signal_during_the_step_undoes_it_too() {
    let sandbox = Sandbox::new();
    let mut run = trapping(&sandbox);
    Output::of(sandbox.command("sh").args(["-c", &format!("kill {}", run.id())])).expect(0);
    assert_eq!(run.wait().unwrap().code(), Some(4));
    sandbox.wf(&["resume"]).expect(0);
    assert!(!is_sprung(&sandbox));
}

#[test]
fn after_a_kill_nothing_runs_until_the_person_has_said_whose_it_is() {
    for (choice, springs) in [("undo", false), ("keep", true)] {
        let sandbox = Sandbox::new();
        let mut run = trapping(&sandbox);
        run.kill().unwrap();
        run.wait().unwrap();
        Output::of(sandbox.wf_command(&[]).args(arguments(&sandbox, "other", ":")))
            .expect(2)
            .says("wf resume r");
        sandbox.wf(&["resume", "r"]).expect(3).says(".git/config");
        assert!(!is_sprung(&sandbox));
        sandbox.wf(&["answer", "r", choice]).expect(0);
        assert_eq!(is_sprung(&sandbox), springs);
    }
}

#[test]
fn a_cancel_after_a_kill_waits_for_that_answer_and_then_starts_no_step() {
    let sandbox = Sandbox::new();
    let mut run = trapping(&sandbox);
    run.kill().unwrap();
    run.wait().unwrap();
    sandbox.wf(&["cancel", "r"]).expect(2).says("will be cancelled once you have said");
    sandbox.wf(&["resume", "r"]).expect(3).says(".git/config");
    let ended = sandbox.wf(&["answer", "r", "undo", "--json", "--detach"]).expect(1).json();
    assert_eq!(ended["status"], "cancelled");
    assert_eq!(sandbox.events().iter().filter(|event| event["kind"] == "started").count(), 1);
    assert!(!is_sprung(&sandbox) && !sandbox.read(".git/config").contains("hooksPath"));
}

#[test]
fn a_removed_worktree_is_not_taken_for_tampering() {
    let sandbox = Sandbox::new();
    sandbox.git(&["worktree", "add", "-q", "../second"]);
    let mut second = sandbox.wf_command(&["-C", "../second"]);
    let mut run = second
        .args(arguments(&sandbox, "r", r#"touch "$OUTSIDE/begun"; sleep 600"#))
        .spawn()
        .unwrap();
    wait_until("the agent works", || sandbox.outside.join("begun").exists());
    run.kill().unwrap();
    run.wait().unwrap();
    sandbox.git(&["worktree", "remove", "--force", "../second"]);
    sandbox.wf(&["resume", "r"]).expect(2).says("is gone; bring it back, or cancel the run");
    sandbox.wf(&["cancel", "r"]).expect(0);
}

#[test]
fn a_run_that_began_meanwhile_does_not_bring_the_change_back() {
    let sandbox = Sandbox::new();
    sandbox.git(&["worktree", "add", "-q", "../second"]);
    let mut first = trapping(&sandbox);
    let script = r#"touch "$OUTSIDE/go"; while git config core.hooksPath; do sleep 0.05; done"#;
    let mut second = sandbox.wf_command(&["-C", "../second"]);
    Output::of(second.args(arguments(&sandbox, "second", script))).expect(0);
    assert_eq!(first.wait().unwrap().code(), Some(1));
    assert!(!sandbox.read(".git/config").contains("hooksPath"));
}
