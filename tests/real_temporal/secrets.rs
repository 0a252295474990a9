//! A worker's secrets stay on the worker.

use super::history::payloads;
use super::team::Team;
use crate::support::{assert_has, assert_lacks};

const IN_ENVIRONMENT: &str = "sample-5f2c9d81e7a34b60";
const IN_FILE: &str = "sample-b93e07c4d1f6a258";

const FLOW: &str = r#"
    role "author" { writes "**" }
    state "a" {
        sh "echo $DEPLOY_TOKEN; cat .env >&2" into="printed"
        agent "author" text="Go." into="answer"
        sh "echo an ordinary line > plain.txt; echo $DEPLOY_TOKEN > leak.txt; cat .env > copy.txt"
        ask "Clean up?" { choice "yes" }
        on "yes" goto="b"
        on "fail" goto="no"
    }
    state "b" {
        agent "author" text="Go on."
        ask "Again?" { choice "yes"; choice "finish" }
        on "yes" max=5 goto="b"
        on "yes" "finish" goto="ok"
    }
"#;

/// Each takes the secret from where the one before has left it, and puts it somewhere else.
const LEAKS: [&str; 3] = [
    "echo clean > leak.txt; rm copy.txt; git branch $DEPLOY_TOKEN",
    "git branch -D $DEPLOY_TOKEN; git tag -m $DEPLOY_TOKEN v1",
    "git tag -d v1; mkdir reports; echo text > reports/$DEPLOY_TOKEN",
];

fn assert_no_secret(place: &str, text: &str) {
    for secret in [IN_ENVIRONMENT, IN_FILE] {
        assert!(!text.contains(secret), "{secret} is in {place}");
    }
}

#[test]
#[ignore = "needs WF_TEST_TEMPORAL"]
fn no_secret_reaches_the_history_or_the_remote_and_saving_resumes_once_it_is_gone() {
    let team = Team::new(FLOW);
    team.add_line(".gitignore", ".env\nreports");
    team.agent(r#"echo "$DEPLOY_TOKEN"; cat .env; cat .env >&2; "$WF_BIN" brief --set done="$DEPLOY_TOKEN""#);
    let mut worker = team.machine("worker");
    worker.env.insert("DEPLOY_TOKEN", IN_ENVIRONMENT.into());
    worker.write(".env", format!("DATABASE_PASSWORD={IN_FILE}\n"));
    worker.serve(1);

    let printed = team.run("r", &[]).expect(3).vars()["printed"].to_string();
    assert_has(&printed, &["[secret:DEPLOY_TOKEN]", "[secret:DATABASE_PASSWORD]"]);
    let remarks = || team.wf(&["status", "r"]).expect(0).stdout;
    assert_has(&remarks(), &["not saved", "leak.txt"]);
    assert_has(&team.status("r")["remote"]["unsaved"].to_string(), &["secret"]);
    assert_eq!(team.wf(&["apply", "r", "--json"]).expect(1).json()["outcome"], "blocked");
    for leak in LEAKS {
        team.agent(&format!("set -e; {leak}"));
        let unsaved =
            team.wf(&["answer", "r", "yes", "--json"]).expect(3).json()["remote"]["unsaved"].take();
        assert!(unsaved.is_string(), "{leak}");
    }

    team.agent("rm -r reports");
    team.wf(&["answer", "r", "yes"]).expect(3);
    assert_lacks(&remarks(), &["not saved"]);
    team.wf(&["apply", "r"]).expect(0);
    assert_eq!(team.read("leak.txt"), "clean\n");
    team.wf(&["answer", "r", "finish"]).expect(0);

    let saved = team.everything_on_remote() + &team.remote_refs();
    assert!(saved.contains("an ordinary line"), "the search misses the saved files");
    assert_no_secret("the remote", &saved);
    let histories = team.histories("r").into();
    let recorded = payloads(&histories).concat();
    assert!(recorded.contains("[secret:DEPLOY_TOKEN]"), "the search misses the results");
    assert_no_secret("the history", &format!("{recorded}{histories}"));
}
