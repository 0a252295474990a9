//! The bundled demos on three workers, beside the same demos on one machine.

use std::fs;

use serde_json::Value;

use super::machine::Machine;
use super::team::{COMMITS, Team};
use crate::support::{Output, assert_has, project};

/// With equal dates, equal commits have equal ids.
fn prepare(machine: &mut Machine, demo: &Value) {
    for name in ["GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"] {
        machine.env.insert(name, "2024-01-01T00:00:00Z".into());
    }
    for (key, value) in demo["git_config"].as_object().into_iter().flatten() {
        machine.git(&["config", key, value.as_str().unwrap()]);
    }
}

fn play(machine: &Machine, name: &str, demo: &Value, answers: &[&str], more: &[&str]) {
    let agent = format!("replay:{}/replay.json", project("fixtures/demos").join(name).display());
    let inputs = demo["set"].as_object().unwrap().iter();
    let inputs: Vec<_> =
        inputs.map(|(key, value)| format!("--set={key}={}", value.as_str().unwrap())).collect();
    let mut args = vec!["run", name, "--id", "demo", "--agent", &agent];
    args.extend(inputs.iter().map(String::as_str).chain(more.iter().copied()));
    let mut stop = machine.wf(&args);
    for choice in answers {
        stop.expect(3);
        stop = machine.wf(&["answer", "demo", choice]);
    }
    stop.expect(0);
}

/// The team after the demo has run on its workers, a clone that ran it by itself, and the workers.
fn both_ways(name: &str, answers: &[&str]) -> (Team<'static>, Machine, [Machine; 3]) {
    let folder = project("fixtures/demos").join(name);
    let demo = serde_json::from_slice(&fs::read(folder.join("demo.json")).unwrap()).unwrap();
    let mut team = Team::new(COMMITS);
    Output::of(team.command("cp").arg("-R").arg(folder.join("project/.")).arg(".")).expect(0);
    team.publish();

    let mut local = team.machine("local");
    local.sh(r#"git clone -q --bare . ../own.git; git remote set-url origin "${PWD%/*}/own.git""#);
    prepare(&mut local, &demo);
    play(&local, name, &demo, answers, &[]);

    let workers = ["a", "b", "c"].map(|name| {
        let mut worker = team.machine(name);
        prepare(&mut worker, &demo);
        worker.serve(1);
        worker
    });
    prepare(&mut team.author, &demo);
    play(&team, name, &demo, answers, &["--remote"]);
    assert_eq!(team.git(&["status", "--porcelain", "--ignored"]), "");
    (team, local, workers)
}

#[test]
#[ignore = "needs WF_TEST_TEMPORAL"]
fn afk_makes_the_same_commits_and_its_history_replays() {
    let (team, local, _workers) = both_ways("afk", &[]);
    let log = local.git(&["log", "--format=%H %T %B", "main"]);
    assert_has(&log, &["Add up a file of shifts", "Tell the length of a shift"]);
    assert_eq!(team.on_remote(&["log", "--format=%H %T %B", "wf/demo"]), log);

    let history = team.record("demo");
    team.replay_history(&history).expect(0);
    let tampered = history.replacen(r#""step""#, r#""other""#, 1);
    assert_ne!(tampered, history);
    team.replay_history(&tampered).expect(1).says("other");
}

#[test]
#[ignore = "needs WF_TEST_TEMPORAL"]
fn handoff_leaves_the_same_changes() {
    let (team, local, _workers) = both_ways("handoff", &["approve", "approve"]);
    team.wf(&["apply", "demo"]).expect(0);
    let changes = "git rev-parse HEAD; git add -A . ':!.handoff'; git diff --cached";
    assert_has(&local.sh(changes), &["tests/share_test.sh", "split.sh"]);
    assert_eq!(team.sh(changes), local.sh(changes));
    let records = "find .handoff -type f | wc -l";
    assert_eq!(team.sh(records), local.sh(records));
}

#[test]
#[ignore = "needs WF_TEST_TEMPORAL"]
fn legion_merges_the_same_commit() {
    let (team, local, _workers) = both_ways("legion", &["accept"]);
    // A task's id is random, and its records have times and commit ids.
    let varying = regex::Regex::new(r"remove-item-\w{6}|\b[0-9a-f]{7,40}\b|\d{4}-[\d-]+T[\d:.]+Z");
    let varying = varying.unwrap();
    let merged = |machine: &Machine| {
        let log = machine.sh("git fetch -q; git log -p --format='%an %B' origin/main");
        varying.replace_all(&log, "…").into_owned()
    };
    assert_has(&merged(&local), &["(#1)", "tests/remove_test.sh"]);
    assert_eq!(merged(&team), merged(&local));
}
