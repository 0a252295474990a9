//! The whole Legion process, from a request to a pull request that Gitea has merged.

use std::process::Stdio;

use serde_json::json;

use crate::legion::task::{Task, colleague_pushes, engineer};
use crate::support::gitea::GiteaRepo;
use crate::support::{Output, assert_has, wait_until};

#[test]
#[ignore = "needs WF_TEST_GITEA"]
fn a_request_is_merged_after_a_failed_check_and_a_rebase() {
    let task = Task::new();
    task.git(&["remote", "remove", "origin"]);
    let gitea = GiteaRepo::origin_of(&task);
    gitea.protect(json!({"enable_status_check": true, "status_check_contexts": ["tests"]}));
    // An agent has no login, so it only waits while the colleague pushes.
    let mend = r#"echo three >> src/app.txt; touch "$OUTSIDE/mending"
        until [ -e "$OUTSIDE/pushed" ]; do sleep 0.1; done"#;
    let calls = [engineer("echo two >> src/app.txt"), engineer(mend)];
    task.start(&calls, &["risk=medium", "poll=200ms", "grace=0s"]).expect(3);

    let mut answer = task.wf_command(&["answer", "t", "accept"]);
    let mut run = answer.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    let mut head = String::new();
    for (state, words) in [("failure", "three is missing"), ("success", "all is well")] {
        let earlier = head.clone();
        wait_until("the pull request has a new head", || {
            let pulls = gitea.pulls();
            head = pulls.first().and_then(|pull| pull["head"]["sha"].as_str()).unwrap_or("").into();
            head != earlier || run.try_wait().unwrap().is_some()
        });
        gitea.status(&head, "tests", state, words);
        if state == "failure" {
            wait_until("the engineer mends it", || task.outside.join("mending").exists());
            let push = colleague_pushes("echo theirs > theirs.txt");
            Output::of(task.command("sh").args(["-c", &push])).expect(0);
            task.write_outside("pushed", "");
        }
    }
    Output::from(run.wait_with_output().unwrap()).expect(0).says("Merged: http://127.0.0.1");

    let pulls = gitea.pulls();
    assert!(pulls.len() == 1 && pulls[0]["merged"] == true, "{pulls:#?}");
    assert_eq!(pulls[0]["merge_commit_sha"], task.git(&["rev-parse", "HEAD"]));
    assert_has(&task.read_outside("engineer"), &["three is missing"]);
    task.git(&["fetch", "-q", "origin", "refs/pull/1/head"]);
    assert_eq!(task.git(&["show", &format!("{head}:theirs.txt")]), "theirs");
    assert_eq!(task.git(&["log", "--format=%s", "-2"]), "Change the app (#1)\nOther work");
    assert_eq!(task.read("src/app.txt"), "one\ntwo\nthree\n");
    assert_eq!(task.git(&["ls-remote", "--heads", "origin"]).lines().count(), 1);
    task.assert_cleaned_up();
}
