//! When something is missing, `wf` says so, and loses nothing.

use std::fs;

use super::machine::poll_until;
use super::proxy::Proxy;
use super::team::{ASKS, COMMITS, HASTY, SHARED, Team};
use crate::support::{assert_lacks, path_with};

const ASKS_TWICE: &str = r#"
    role "author"
    state "a" { ask "First?" { choice "yes" }; on "yes" goto="b" }
    state "b" {
        agent "author" text="Go."
        ask "Second?" { choice "yes"; choice "no" }
        on "yes" goto="ok"
        on "no" goto="no"
    }
"#;

const VERSION: &str = env!("CARGO_PKG_VERSION");

#[test]
#[ignore = "needs WF_TEST_TEMPORAL"]
fn while_the_server_is_down_a_step_is_saved_reading_works_and_the_rest_changes_nothing() {
    let mut team = Team::new(ASKS);
    team.agent(
        "note $WF_RUN $WF_STATE; [ $WF_RUN != working ] || await go; echo Answer of $WF_RUN",
    );
    let proxy = Proxy::to(team.server);
    let mut worker = team.machine("worker");
    proxy.carry(&mut team.author);
    proxy.carry(&mut worker);
    worker.serve(1);
    team.run("waiting", &[]).expect(3);
    team.start("working");
    team.wait_for_note("working a");

    proxy.cut();
    team.release();
    poll_until("the step is saved", || team.everything_on_remote().contains("Answer of working"));
    assert_eq!(team.status("waiting")["status"], "waiting");
    team.wf(&["list"]).expect(0).says("working");
    team.wf(&["log", "waiting"]).expect(0).says("ask started");
    team.run("new", &[]).expect(2).says(&proxy.address);
    team.wf(&["answer", "waiting", "no"]).expect(2).says(&proxy.address);
    team.wf(&["cancel", "waiting"]).expect(2).says(&proxy.address);
    assert_lacks(&team.remote_refs(), &["new"]);

    proxy.mend();
    team.follow("working").expect(3);
    team.wf(&["answer", "waiting", "yes"]).expect(0);
    team.run("new", &[]).expect(3);
    assert_eq!(team.trace(), "waiting a,working a,waiting c,new a");
}

#[test]
#[ignore = "needs WF_TEST_TEMPORAL"]
fn a_run_a_comment_and_an_answer_wait_for_a_worker_and_a_repeated_answer_counts_once() {
    let team = Team::on(&SHARED, HASTY, ASKS_TWICE);
    team.start("r").says("No worker").says(&team.queue);
    team.wf(&["status", "r"]).expect(0).says("No worker");
    let mut worker = team.worker("worker", 1);
    team.follow("r").expect(3);

    worker.kill();
    team.wf(&["comment", "r", "Mind the gap."]).expect(0);
    // Together, since each first waits for the worker, which the server still lists.
    let answer = || team.spawn(team.wf_command(&["answer", "r", "yes", "--detach"]));
    for mut command in [answer(), answer()] {
        command.finish().expect(0);
    }
    worker.serve(1);
    poll_until("the run asks again", || team.status("r")["question"]["text"] == "Second?");
    // Messages are taken in order, so this comes after the repeated answer.
    team.wf(&["answer", "r", "no"]).expect(1);
    assert!(team.read_outside("prompt").contains("Mind the gap."));
}

#[test]
#[ignore = "needs WF_TEST_TEMPORAL"]
fn a_worker_of_another_version_gets_no_run_and_an_answer_moves_a_run_to_the_new_version() {
    let team = Team::new(ASKS);
    team.agent("note $WF_RUN $WF_STATE $MACHINE");
    let earlier: String = VERSION.replace(|it: char| it.is_ascii_digit(), "0");
    let mut old = team.machine("old");
    let folder = old.home().join("bin");
    old.sh(&format!(
        r#"mkdir ~/bin
        for name in wf wf-temporal; do
            LC_ALL=C sed 's|wf/{VERSION}|wf/{earlier}|g' "$(command -v $name)" > ~/bin/$name
        done
        chmod +x ~/bin/*"#
    ));
    old.env.insert("PATH", path_with(&folder));
    let mut serve = old.command(folder.join("wf"));
    serve.arg("worker");
    old.serve_with(old.spawn(serve));
    let mut run = old.command(folder.join("wf"));
    run.args(["run", "--remote", "--id", "early"]).arg(team.outside.join("flow.kdl"));
    old.spawn(run).finish().expect(3);

    team.start("late").says(&earlier).says(VERSION);
    old.kill();
    let _new = team.worker("new", 1);
    team.follow("late").expect(3);
    team.wf(&["answer", "early", "yes"]).expect(0);
    assert_eq!(team.trace(), "early a old,late a new,early c new");
}

#[test]
#[ignore = "needs WF_TEST_TEMPORAL"]
fn a_missing_setting_or_program_is_named() {
    let team = Team::new(COMMITS);
    let refs = team.remote_refs();
    let commands =
        [&["worker"][..], &["run", "--remote", "../outside/flow.kdl", "--agent", "cmd:true"]];
    for args in commands {
        let mut command = team.wf_command(args);
        command.env("PATH", "/usr/bin:/bin");
        team.spawn(command).finish().expect(2).says("wf-temporal").says("PATH");
    }
    team.write(".wf/config.kdl", "");
    for args in commands {
        team.wf(args).expect(2).says("remote \"").says(".wf/config.kdl");
    }
    assert_eq!(team.remote_refs(), refs);
}

#[test]
#[ignore = "needs WF_TEST_TEMPORAL"]
fn a_worker_keeps_trying_while_the_git_remote_is_away() {
    // The reason travels with a heartbeat, and those are as rare as the timeout allows.
    let team = Team::on(&SHARED, HASTY, COMMITS);
    team.agent("note started; await go; echo work >> work.txt");
    let _worker = team.worker("worker", 1);
    team.start("r");
    team.wait_for_note("started");
    let away = team.remote.with_extension("away");
    fs::rename(&team.remote, &away).unwrap();
    team.release();
    poll_until("the status says why", || {
        team.wf(&["status", "r"]).expect(0).stderr.contains("cannot be saved to the git remote")
    });
    team.run("new", &[]).expect(2).says("remote.git");

    fs::rename(&away, &team.remote).unwrap();
    team.follow("r").expect(0);
    assert_eq!(team.on_remote(&["show", "wf/r:work.txt"]), "work");
    assert_eq!(team.trace(), "started");
}
