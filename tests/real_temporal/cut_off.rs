//! A worker that goes on working after it has been replaced.

use super::machine::Machine;
use super::proxy::Proxy;
use super::team::{COMMITS, HASTY, SHARED, Team};

const PAUSE: &str = r#". "$OUTSIDE/lib"; note "paused $MACHINE"; await "go-$MACHINE""#;

const PUSHES: &str = r#"
    state "a" {
        git "worktree" path=".worktrees/topic" branch="topic" from="'HEAD'"
        sh "echo work > work.txt"
        git "commit" message="Work"
        git "push"
        on "done" goto="ok"
        on "fail" "diverged" goto="no"
    }
"#;

/// Both workers pause at the same point. The old one goes on first, and must change nothing.
fn replace_the_worker(team: &Team, prepare: impl Fn(&Machine)) {
    let proxy = Proxy::to(team.server);
    let [mut old, mut new] = ["old", "new"].map(|name| team.machine(name));
    prepare(&old);
    prepare(&new);
    proxy.carry(&mut old);
    old.serve(1);
    team.start("r");
    team.wait_for_note("paused old");
    assert!(old.is_busy());
    proxy.cut();
    new.serve(1);
    team.wait_for_note("paused new");

    let branches = team.on_remote(&["for-each-ref", "refs/heads"]);
    team.write_outside("go-old", "");
    old.wait_until_idle();
    assert_eq!(team.on_remote(&["for-each-ref", "refs/heads"]), branches);
    let saved = team.status("r");
    assert_eq!(saved["status"], "running");

    proxy.mend();
    team.write_outside("go-new", "");
    team.follow("r").expect(0);
    assert_eq!(team.status("r")["remote"]["worker"], saved["remote"]["worker"]);
}

#[test]
#[ignore = "needs WF_TEST_TEMPORAL"]
fn a_replaced_worker_saves_and_delivers_nothing() {
    let team = Team::on(&SHARED, HASTY, COMMITS);
    team.agent(&format!("echo $MACHINE >> work.txt; {PAUSE}; echo \"Answer of $MACHINE\""));
    replace_the_worker(&team, |_| ());
    assert_eq!(team.on_remote(&["show", "wf/r:work.txt"]), "new");
    let saved = team.everything_on_remote();
    assert!(saved.contains("Answer of new") && !saved.contains("Answer of old"));
}

#[test]
#[ignore = "needs WF_TEST_TEMPORAL"]
fn a_replaced_worker_does_not_finish_a_push_that_a_hook_held_up() {
    let team = Team::on(&SHARED, HASTY, PUSHES);
    let hook = format!("grep -q refs/heads/topic || exit 0\n{PAUSE}");
    replace_the_worker(&team, |worker| drop(worker.write_script(".git/hooks/pre-push", &hook)));
    assert_eq!(team.on_remote(&["log", "--format=%s", "main..topic"]), "Work");
}
