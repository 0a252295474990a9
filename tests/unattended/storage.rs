//! A full disk, a damaged store, and `wf gc`.

use std::fs;

use nix::sys::signal::Signal;
use serde_json::{Value, json};

use crate::support::harness::{Output, Sandbox};

const WF: &str = env!("CARGO_BIN_EXE_wf");
const SPEC: &str = r#"input "how" type="string" default="'end'"
    state "a" {
        git "snapshot" into="tree"
        on "done" when="how == 'ask'" goto="b"
        on "done" goto="c"
    }
    state "b" { ask "Well?" { choice "yes" }; on "yes" goto="ok" }
    state "c" { sh ". $OUTSIDE/lib; [ $WF_RUN != busy ] || hold"; on "done" "fail" goto="ok" }"#;
const GROWS: &str = r#"state "a" {
        sh ". $OUTSIDE/lib; note one"
        sh ". $OUTSIDE/lib; note two; yes | head -c 900000" into="big"
        on "done" "fail" goto="ok"
    }"#;

fn start(sandbox: &Sandbox, id: &str, how: &str) -> Output {
    sandbox.wf(&["run", "../outside/flow.kdl", "--id", id, "--set", &format!("how={how}")])
}

fn listed(sandbox: &Sandbox) -> Value {
    let list = sandbox.wf(&["list", "--json"]).expect(0).json();
    list["runs"].as_array().unwrap().iter().map(|run| run["id"].clone()).collect()
}

fn has_refs(sandbox: &Sandbox, id: &str) -> bool {
    !sandbox.git(&["for-each-ref", &format!("refs/wf/{id}/")]).is_empty()
}

#[test]
fn gc_removes_old_ended_runs_with_their_refs_and_nothing_else() {
    let sandbox = Sandbox::with(SPEC);
    start(&sandbox, "old", "end").expect(0);
    start(&sandbox, "old-parked", "ask").expect(3);
    let _busy =
        sandbox.until_held(sandbox.wf_command(&["run", "../outside/flow.kdl", "--id", "busy"]));
    let gc = |args: &[&str]| sandbox.wf(&[&["gc", "--json"], args].concat());
    assert_eq!(gc(&[]).expect(0).json()["removed"], json!([]));
    assert_eq!(gc(&["--older-than=0s", "--dry-run"]).expect(0).json()["removed"], json!(["old"]));
    gc(&["old", "../runs"]).expect(2).says("there is no run");
    gc(&["busy", "old-parked"]).expect(1).says("wf cancel busy").says("it is waiting");
    assert!(has_refs(&sandbox, "old") && sandbox.exists(".git/wf/runs/old/run.db"));

    assert_eq!(gc(&["--older-than=0s"]).expect(0).json()["removed"], json!(["old"]));
    assert_eq!(listed(&sandbox), json!(["busy", "old-parked"]));
    assert!(!has_refs(&sandbox, "old") && !sandbox.exists(".git/wf/runs/old"));
    assert!(has_refs(&sandbox, "old-parked") && has_refs(&sandbox, "busy"));
    sandbox.wf(&["cancel", "busy"]).expect(0);
    sandbox.wf(&["gc", "busy"]).expect(0).says("Removed busy");
}

#[test]
fn a_damaged_run_is_named_harms_no_other_and_is_removed_only_by_name() {
    let sandbox = Sandbox::with(SPEC);
    start(&sandbox, "good", "ask").expect(3);
    let database = sandbox.repo.join(".git/wf/runs/bad/run.db");
    type Damage = fn(Vec<u8>) -> Option<Vec<u8>>;
    let damages: [Damage; 5] = [
        |_| None,
        |_| Some(Vec::new()),
        |bytes| Some(vec![b'x'; bytes.len()]),
        |bytes| Some(bytes[..5000].to_vec()),
        |bytes| Some([&bytes[..4096], &vec![0xff; bytes.len() - 4096]].concat()),
    ];
    for damage in damages {
        start(&sandbox, "bad", "ask").expect(3);
        match damage(fs::read(&database).unwrap()) {
            Some(bytes) => fs::write(&database, bytes).unwrap(),
            None => fs::remove_file(&database).unwrap(),
        }
        for command in ["status", "resume", "log"] {
            sandbox.wf(&[command, "bad"]).expect(2).says("is damaged").says("wf gc");
        }
        start(&sandbox, "new", "end").expect(0);
        assert_eq!(listed(&sandbox), json!(["new", "good"]));
        sandbox.wf(&["gc", "--older-than=0s"]).expect(0).says("The run `bad` stays");
        sandbox.wf(&["gc", "bad"]).expect(0);
        assert!(!has_refs(&sandbox, "bad"));
    }
    sandbox.wf(&["answer", "good", "yes"]).expect(0);
}

#[test]
fn the_workspace_of_a_damaged_run_is_pointed_to_and_removed_only_on_request() {
    let sandbox = Sandbox::with(
        r#"role "r" { writes "made"; hides-files "notes/*" }; state "a" { agent "r" text="Go."; on "done" goto="ok" }"#,
    );
    sandbox.write("notes/mine", "only here");
    sandbox.agent("echo work > made; hold").held_run().stop(Signal::SIGKILL);
    let workspace = sandbox.work_tree();
    fs::remove_file(sandbox.repo.join(".git/wf/runs/r/run.db")).unwrap();
    sandbox.wf(&["gc", "r"]).expect(1).says("only copy").says(workspace.to_str().unwrap());
    assert!(workspace.join("made").exists());
    sandbox.wf(&["gc", "r", "--discard"]).expect(0);
    assert!(!workspace.exists());
    assert_eq!(sandbox.read("notes/mine"), "only here");
}

#[test]
fn a_store_that_cannot_grow_interrupts_the_run_and_keeps_what_it_has() {
    let sandbox = Sandbox::with(GROWS);
    // In blocks of 512 bytes.
    let limited =
        |blocks: u32, line: &str| sandbox.type_in(&format!("ulimit -f {blocks}; exec wf {line}"));
    limited(2, "run ../outside/flow.kdl --id r").expect(2).says("free disk space");
    assert_eq!(listed(&sandbox), json!([]));
    limited(2000, r#"run ../outside/flow.kdl --id r --notify 'tee ../outside/told'"#)
        .expect(4)
        .says("free disk space")
        .says("wf resume r");
    assert!(sandbox.read_outside("told").contains("free disk space"));
    assert_eq!(sandbox.status()["status"], "interrupted");
    sandbox.resume().expect(0);
    assert_eq!(sandbox.trace(), "one,two,two");
}

#[test]
#[ignore = "mounts a small tmpfs, which needs user namespaces"]
fn on_a_full_disk_runs_can_be_read_and_removed_and_go_on_afterwards() {
    let sandbox = Sandbox::with(
        r#"state "a" {
            sh ". $OUTSIDE/lib; note one"
            sh ". $OUTSIDE/lib; note two; [ $WF_RUN = r ] && first fill && cat /dev/zero 2>/dev/null > .git/wf/filler; true"
            on "done" "fail" goto="ok"
        }"#,
    );
    let script = r#"mkdir .git/wf && mount -t tmpfs -o size=2m none .git/wf || exit
        run() { "$0" run ../outside/flow.kdl --id "$1"; }
        run early; echo "early $?"
        run r; echo "full $?"
        cat /dev/zero >> .git/wf/filler
        "$0" list | grep -v '^ ' | tr -s ' ' | cut -d' ' -f1,2
        "$0" status early > /dev/null; echo "status $?"
        "$0" resume r; echo "still full $?"
        run new; echo "refused $?"
        "$0" gc early
        rm .git/wf/filler
        "$0" resume r; echo "resumed $?"
        run new; echo "new $?""#;
    let output = Output::of(sandbox.command("unshare").args(["-Urm", "sh", "-c", script, WF]));
    let output = output.expect(0).says("database or disk is full");
    let wanted = "early 0,full 4,ID STATUS,r interrupted,early success,status 0,still full 2,\
                  refused 2,Removed early,resumed 0,new 0,";
    assert_eq!(output.stdout.replace('\n', ","), wanted, "{}", output.stderr);
    assert_eq!(sandbox.trace(), "one,two,one,two,two,one,two");
}
