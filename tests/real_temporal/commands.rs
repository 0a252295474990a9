//! Reading and steering a run from a clone that did not start it.

use serde_json::json;

use super::machine::poll_until;
use super::team::{ASKS, HASTY, SHARED, Team};
use crate::support::ui::Ui;
use crate::support::{assert_has, assert_lacks, wait_until};

#[test]
#[ignore = "needs WF_TEST_TEMPORAL"]
fn another_clone_reads_steers_and_answers_a_run() {
    let team = Team::new(ASKS);
    team.agent("note $WF_STATE $MACHINE; await go");
    let (_worker, other) = (team.worker("worker", 1), team.machine("other"));
    team.start("r");
    team.wait_for_note("a worker");
    let working = other.status("r");
    assert_eq!([&working["status"], &working["remote"]["queue"]], ["running", &team.queue]);

    let mut following = other.spawn(other.wf_command(&["log", "r", "--follow"]));
    team.release();
    following.finish().expect(3).says("✓ author").says("Go on?");
    let listed = other.wf(&["list", "--json"]).expect(0).json();
    assert_eq!([&listed["runs"][0]["id"], &listed["runs"][0]["status"]], ["r", "waiting"]);
    other.wf(&["status"]).expect(2);
    other.wf(&["cancel"]).expect(2);
    assert_eq!(team.wf(&["status", "--json"]).expect(0).json()["status"], "waiting");

    other.wf(&["comment", "r", "Mind the gap."]).expect(0);
    other.wf(&["brief", "r", "--set", "user_constraints=No new dependency."]).expect(0);
    let question = other.status("r")["question"]["id"].as_str().unwrap().to_owned();
    other.wf(&["answer", "r", "perhaps"]).expect(2).says("yes");
    other.wf(&["answer", "r", "no", "--question", "q999"]).expect(2).says("q999");
    other.wf(&["answer", "r", "yes", "--question", &question]).expect(0);
    team.wf(&["answer", "r", "no", "--question", &question]).expect(2);

    assert_has(&team.read_outside("prompt"), &["Two.", "Mind the gap.", "No new dependency."]);
    team.wf(&["brief", "r"]).expect(0).says("No new dependency.");
    assert_eq!(team.status("r")["status"], "success");
    assert_eq!(team.events("r"), other.events("r"));
    assert_eq!(team.trace(), "a worker,c worker");
}

#[test]
#[ignore = "needs WF_TEST_TEMPORAL"]
fn the_page_of_another_clone_lists_a_run_and_takes_its_answer() {
    let team = Team::new(ASKS);
    let (_worker, other) = (team.worker("worker", 1), team.machine("other"));
    let ui = Ui::start(&other);
    let question = team.run("far-away", &[]).expect(3).json()["question"]["id"].take();
    poll_until("the page lists the run", || ui.page("/").text().contains("far-away"));
    poll_until("the page asks", || ui.page("/runs/far-away").text().contains("Go on?"));
    let answer = json!({"question": question, "choice": "yes", "text": ""});
    ui.post("/runs/far-away/answer", answer).expect(204);
    poll_until("the run succeeds", || team.status("far-away")["status"] == "success");
}

#[test]
#[ignore = "needs WF_TEST_TEMPORAL"]
fn another_clone_resumes_a_run_after_a_failed_setup_and_after_a_cap() {
    let team = Team::new(ASKS);
    team.add_line(".wf/config.kdl", r#"setup "false""#);
    team.agent("note $WF_STATE");
    let (_worker, other) = (team.worker("worker", 1), team.machine("other"));
    team.run("r", &["--max-calls", "1"]).expect(4).says("setup");
    other.write(".wf/config.kdl", other.read(".wf/config.kdl").replace("false", "true"));
    other.wf(&["resume", "r"]).expect(3);
    other.wf(&["answer", "r", "yes"]).expect(4).says("--max-calls");
    assert_eq!(team.trace(), "a");
    other.wf(&["resume", "r", "--reload"]).expect(2).says("--reload");
    other.wf(&["resume", "r", "--max-calls", "2"]).expect(0);
    assert_eq!(team.trace(), "a,c");
}

#[test]
#[ignore = "needs WF_TEST_TEMPORAL"]
fn another_clone_cancels_a_run_that_works_waits_or_has_no_worker() {
    let team = Team::on(&SHARED, HASTY, ASKS);
    team.agent("note $WF_RUN; [ $WF_RUN != working ] || hold");
    let (mut worker, other) = (team.worker("worker", 1), team.machine("other"));
    let cancel = |id: &str| {
        other.wf(&["cancel", id]).expect(0).says("cancelled");
        assert_eq!(team.status(id)["status"], "cancelled");
    };
    team.start("working");
    wait_until("the agent holds", || team.read_outside("held").ends_with('\n'));
    cancel("working");
    wait_until("the agent has ended", || !team.is_alive("held"));

    team.run("waiting", &[]).expect(3);
    cancel("waiting");
    other.wf(&["cancel", "waiting"]).expect(2);

    team.run("orphan", &[]).expect(3);
    worker.kill();
    cancel("orphan");
    team.start("unserved");
    cancel("unserved");

    worker.serve(1);
    team.run("later", &[]).expect(3);
    assert_lacks(&team.trace(), &["unserved"]);
    assert_eq!(team.status("orphan")["status"], "cancelled");
}

#[test]
#[ignore = "needs WF_TEST_TEMPORAL"]
fn the_worker_notifies_and_a_failure_to_do_so_is_logged() {
    let team = Team::new(ASKS);
    let _worker = team.worker("worker", 1);
    let script = team.write_outside("notify.sh", r#"echo $MACHINE >> "$OUTSIDE/trace"; exit 7"#);
    team.run("r", &["--notify", &format!("sh {script}")]).expect(3);
    poll_until("the log has the failure", || {
        team.wf(&["log", "r"]).expect(0).stdout.contains("exited with code 7")
    });
    team.wf(&["answer", "r", "yes"]).expect(0);
    wait_until("both stops are told", || team.trace() == "worker,worker");
}
