//! Large values and long runs stay within Temporal's limits.

use super::history::payloads;
use super::server::Server;
use super::team::{PATIENT, Team};

const LARGE: &str = r#"
    state "a" {
        sh "yes 0123456789abcde | head -c 16777216" into="large"
        sh "cksum" stdin="{{large.stdout}}" into="sum"
        write "sum.txt" text="{{sum.stdout}}"
        git "commit" message="Sum"
        on "done" goto="ok"
        on "fail" goto="no"
    }
"#;

const LOOP: &str = r#"
    var "round" type="int" default=0
    state "a" {
        set "round" to="round + 1"
        sh "echo $ROUND >> $OUTSIDE/trace" { env ROUND="{{round}}" }
        on "done" max=19 goto="a"
        on "done" goto="b"
        on "fail" goto="no"
    }
    state "b" { ask "Finish?" { choice "yes" }; on "yes" goto="ok" }
"#;

#[test]
#[ignore = "needs WF_TEST_TEMPORAL"]
fn an_output_of_16_mib_reaches_a_later_step_and_not_the_history() {
    let team = Team::new(LARGE);
    let _worker = team.worker("worker", 1);
    team.start("r");
    team.follow("r").expect(0);
    let sum = team.sh("yes 0123456789abcde | head -c 16777216 | cksum");
    assert_eq!(team.on_remote(&["show", "wf/r:sum.txt"]), sum);
    let largest = payloads(&team.histories("r").into()).iter().map(String::len).max().unwrap();
    assert!(largest <= 64 * 1024, "{largest}");
}

#[test]
#[ignore = "needs WF_TEST_TEMPORAL"]
fn a_long_run_continues_as_new_and_does_each_step_once() {
    let server = Server::start(&["limit.historyCount.suggestContinueAsNew=50"]);
    let team = Team::on(&server, PATIENT, LOOP);
    let _worker = team.worker("worker", 1);
    team.run("r", &[]).expect(3);
    assert_eq!(team.wf(&["answer", "r", "yes", "--json"]).expect(0).vars()["round"], 20);
    let rounds: Vec<String> = (1..=20).map(|round| round.to_string()).collect();
    assert_eq!(team.trace(), rounds.join(","));
    let events = team.events("r");
    assert_eq!(events.iter().filter(|it| it["kind"] == "ended" && it["step"] == "sh").count(), 20);

    let histories = team.histories("r");
    assert!(histories.len() >= 3, "{}", histories.len());
    team.replay_history(&team.record("r")).expect(0);
}
