//! Thirty runs, while workers and the server die.

use serde_json::Value;

use super::server::Server;
use super::team::Team;
use crate::support::wait_until;

const STEPS: [&str; 3] = ["a", "b", "c"];

const FLOW: &str = r#"
    role "author" { writes "**" }
    state "a" { sh "sh $OUTSIDE/step.sh $RUN a" { env RUN="{{run.id}}" }; on "done" goto="b"; on "fail" goto="no" }
    state "b" { agent "author" text="Go."; on "done" goto="c" }
    state "c" {
        sh "sh $OUTSIDE/step.sh $RUN c" { env RUN="{{run.id}}" }
        git "commit" message="Work"
        on "done" goto="ok"
        on "fail" goto="no"
    }
"#;

/// It fails in a workspace that `setup` has not prepared. The second step waits for the test.
const STEP: &str = r#"set -e; . "$OUTSIDE/lib"
    test -e "installed/$MACHINE"
    note "$1 $2 $MACHINE"
    echo "$2 $MACHINE" >> steps.txt
    [ "$2" != b ] || await go"#;

/// Each start of a step, as its run, the step and the worker.
fn ledger(team: &Team) -> Vec<[String; 3]> {
    let words = |line: &str| line.split(' ').map(String::from).collect::<Vec<_>>().try_into().ok();
    team.read_outside("trace").lines().filter_map(words).collect()
}

/// The outcome of each try of the command or agent in a state.
fn outcomes<'a>(events: &'a [Value], state: &str) -> Vec<&'a str> {
    let is_try =
        |it: &&Value| it["kind"] == "started" && it["state"] == state && it["step"] != "git/commit";
    let tasks: Vec<_> = events.iter().filter(is_try).map(|it| &it["task"]).collect();
    let ends = events.iter().filter(|it| it["kind"] == "ended" && tasks.contains(&&it["task"]));
    ends.map(|it| it["outcome"].as_str().unwrap()).collect()
}

#[test]
#[ignore = "needs WF_TEST_TEMPORAL"]
fn thirty_runs_survive_killed_workers_a_lost_disk_and_a_restart_of_the_server() {
    let server = Server::start(&[]);
    let team = Team::on(&server, "5s", FLOW);
    team.write_outside("step.sh", STEP);
    team.agent(r#"sh "$OUTSIDE/step.sh" $WF_RUN b"#);
    team.add_line(".gitignore", "installed");
    team.add_line(".wf/config.kdl", r#"setup "mkdir -p installed; touch installed/$MACHINE""#);
    let [mut restarted, mut gone, mut wiped] =
        ["restarted", "gone", "wiped"].map(|name| team.worker(name, 2));
    let ids: Vec<String> = (1..=30).map(|number| format!("r{number}")).collect();
    ids.iter().for_each(|id| drop(team.start(id)));
    let starts_of = |step: &str| ledger(&team).iter().filter(|[_, it, _]| it == step).count();

    wait_until("every slot is in the middle of a step", || starts_of("b") >= 6);
    let stranded: Vec<_> = ledger(&team).into_iter().filter(|it| it[2] != "restarted").collect();
    restarted.kill();
    restarted.serve(2);
    gone.kill();
    wiped.lose_disk();
    wiped = team.worker("new", 2);
    team.release();

    // These two come at whatever moment the runs have reached.
    wait_until("some runs are through", || starts_of("c") >= 8);
    server.restart();
    wait_until("more runs are through", || starts_of("c") >= 16);
    wiped.kill();
    wiped.serve(2);
    wait_until("most runs are through", || starts_of("c") >= 24);

    let mut interruptions = 0;
    for id in &ids {
        team.follow(id).expect(0);
        let result = team.on_remote(&["show", &format!("wf/{id}:steps.txt")]);
        assert_eq!(team.on_remote(&["log", "--format=%s", &format!("main..wf/{id}")]), "Work");

        let starts: Vec<_> = ledger(&team).into_iter().filter(|it| it[0] == *id).collect();
        assert!(starts.is_sorted_by_key(|it| it[1].clone()), "a run went back: {starts:?}");
        let events = team.events(id);
        for step in STEPS {
            let outcomes = outcomes(&events, step);
            let (last, earlier) = outcomes.split_last().unwrap();
            assert!(
                *last == "done" && earlier.iter().all(|it| *it == "interrupted"),
                "{id}: {outcomes:?}"
            );
            let count = starts.iter().filter(|it| it[1] == step).count();
            assert!((1..=outcomes.len()).contains(&count), "{step}: {starts:?}, {outcomes:?}");
            interruptions += earlier.len();

            // A step that was cut off leaves its changes only if the run stays with that worker.
            let workers: Vec<_> =
                starts.iter().filter(|it| it[1] == step).map(|it| &it[2]).collect();
            let tries_there = workers.chunk_by(|a, b| a == b).next_back().unwrap();
            let changes: Vec<_> = result.lines().filter_map(|it| it.strip_prefix(step)).collect();
            assert!(
                (1..=tries_there.len()).contains(&changes.len())
                    && changes.iter().all(|worker| worker.trim() == tries_there[0]),
                "{step}: {starts:?} left\n{result}"
            );
        }
    }
    assert!(interruptions >= 6, "{interruptions}");
    assert!(stranded.len() >= 8, "{stranded:?}");
    for [id, _, first] in stranded {
        let [.., last] = ledger(&team).into_iter().rfind(|it| it[0] == id).unwrap();
        assert_ne!(last, first, "{id} did not move");
    }
}
