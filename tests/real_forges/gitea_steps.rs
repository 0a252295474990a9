use serde_json::json;

use crate::support::gitea::{GiteaRepo, PAGE};
use crate::support::pr_step::{Running, StepResult};
use crate::support::{Output, Sandbox, assert_has, wait_until};

const OPEN: &str = r#""open" title="Añadir a" body="Because.""#;
const STATUS: &str = r#""status" number="1""#;
const WAIT: &str = r#""wait" number="1" poll="200ms" grace="0s" limit="60s""#;
const POLL_ONCE: &str = r#""wait" number="1" limit="0s""#;
const MERGE: &str = r#""merge" number="1""#;
const AUTO_MERGE: &str = r#""auto-merge" number="1""#;
const CLOSE: &str = r#""close" number="1""#;
const BRANCH: &str = "wf/añadir#1";

/// The pull request #1, and its head.
fn opened() -> (Sandbox, GiteaRepo, String) {
    let sandbox = Sandbox::new();
    let gitea = GiteaRepo::origin_of(&sandbox);
    sandbox.git(&["switch", "-qc", BRANCH]);
    let head = sandbox.push_file("a.txt", "a\n");
    assert_eq!(sandbox.pr(OPEN).done()["made"], true);
    (sandbox, gitea, head)
}

#[test]
#[ignore = "needs WF_TEST_GITEA"]
fn with_no_checks_it_is_merged_once_and_only_new_work_opens_another() {
    let (sandbox, gitea, _) = opened();
    assert_eq!(sandbox.pr(OPEN).done()["made"], false);
    sandbox.pr(r#""update" number="1" title="Add a""#).done();
    assert_eq!(gitea.get("/pulls/1")["body"], "Because.");
    let long = "Since. ".repeat(10_000) + "That is all.";
    sandbox.pr(&format!(r#""update" number="1" body="{long}""#)).done();
    sandbox.pr(POLL_ONCE).is("stalled", "no check has reported");
    sandbox.pr(AUTO_MERGE).is("fail", "requires no checks");
    assert_eq!(sandbox.pr(WAIT).done()["checks"], "none");
    sandbox.pr(MERGE).done();
    sandbox.pr(MERGE).done();
    assert_eq!(sandbox.merged_subjects(), ["Add a (#1)", "Start"]);
    assert_eq!(gitea.get("/pulls/1")["body"], long);

    sandbox.git(&["push", "-q", "origin", "--delete", BRANCH]);
    assert_eq!(sandbox.pr(OPEN).done()["number"], 1);
    sandbox.push_file("b.txt", "b\n");
    assert_eq!(sandbox.pr(OPEN).done()["number"], 2);
    assert_eq!(gitea.pulls().len(), 2);
}

#[test]
#[ignore = "needs WF_TEST_GITEA"]
fn a_late_check_that_fails_is_reported_and_does_not_count_for_the_next_head() {
    let (sandbox, gitea, head) = opened();
    sandbox.git(&["worktree", "add", "-q", "--detach", "../outside/second"]);
    let mut wait = sandbox.pr_command(r#""wait" number="1" poll="200ms" grace="10m""#);
    wait.current_dir(sandbox.outside.join("second"));
    let waiting = Running::start(wait);
    sandbox.pr(POLL_ONCE).is("stalled", "no check has reported");
    gitea.status(&head, "ci", "pending", "");
    sandbox.pr(POLL_ONCE).is("stalled", "checks are pending: ci");
    gitea.status(&head, "ci", "failure", "2 tests fail");
    let failed = &waiting.finish().is("failed", "ci")["failed"][0];
    assert_eq!(failed["summary"], "2 tests fail");
    assert!(failed["url"].as_str().unwrap().ends_with("/checks/ci"));

    let head = sandbox.push_file("a.txt", "mended\n");
    sandbox.pr(POLL_ONCE).is("stalled", "");
    gitea.status(&head, "ci", "success", "");
    assert_eq!(sandbox.pr(WAIT).done()["checks"], "passed");
    // Gitea may still be working out whether the new head can merge.
    wait_until("only the grace is left", || {
        let polled = sandbox.pr(POLL_ONCE);
        polled.outcome == "stalled" && polled.message.contains("grace")
    });
}

#[test]
#[ignore = "needs WF_TEST_GITEA"]
fn auto_merge_needs_passed_checks_then_waits_for_a_review_and_can_be_turned_off() {
    let (sandbox, gitea, head) = opened();
    gitea.protect(json!({
        "enable_status_check": true, "status_check_contexts": ["ci/*"], "required_approvals": 1,
    }));
    gitea.status(&head, "lint", "pending", "");
    sandbox.pr(POLL_ONCE).is("stalled", "ci/*");
    gitea.status(&head, "ci/test", "success", "");
    sandbox.pr(MERGE).is("fail", "checks are pending: lint");
    sandbox.pr(AUTO_MERGE).is("fail", "checks are pending: lint");
    gitea.status(&head, "lint", "success", "");
    for _ in 0..PAGE {
        gitea.api("POST", "/issues/1/comments", json!({"body": "This fills the timeline."}));
    }
    for enable in [true, true, false, true] {
        sandbox.pr(&format!(r#"{AUTO_MERGE} enable="{enable}""#)).done();
        assert_eq!(sandbox.pr(STATUS).done()["auto_merge"], enable);
    }
    gitea.review(1, json!({"event": "APPROVED"}));
    sandbox.pr(&format!(r#"{WAIT} until="finished""#)).is("merged", "");
    assert_eq!(sandbox.merged_subjects(), ["Añadir a (#1)", "Start"]);
}

#[test]
#[ignore = "needs WF_TEST_GITEA"]
fn a_required_review_is_waited_for_and_its_requests_are_given_once() {
    let (sandbox, gitea, head) = opened();
    gitea.protect(json!({"required_approvals": 1}));
    gitea.status(&head, "ci", "success", "");
    sandbox.pr(POLL_ONCE).is("stalled", "a review is required");
    sandbox.pr(MERGE).is("fail", "approvals");
    for _ in 0..PAGE {
        gitea.review(1, json!({"event": "COMMENT", "body": "This fills a page."}));
    }
    let remarks = json!([{"path": "a.txt", "body": "Say more.", "new_position": 1}]);
    gitea.review(1, json!({"event": "REQUEST_CHANGES", "body": "Not yet.", "comments": remarks}));
    let comments = json!([
        {"author": "reviewer", "path": "", "body": "Not yet."},
        {"author": "reviewer", "path": "a.txt", "body": "Say more."},
    ]);
    assert_eq!(sandbox.pr(WAIT).is("changes", "")["comments"], comments);

    sandbox.push_file("a.txt", "more\n");
    assert_eq!(sandbox.pr(POLL_ONCE).is("stalled", "")["review"], "required");
    gitea.review(1, json!({"event": "APPROVED"}));
    assert_eq!(sandbox.pr(WAIT).done()["review"], "approved");
    sandbox.pr(MERGE).done();
}

#[test]
#[ignore = "needs WF_TEST_GITEA"]
fn a_base_that_moved_is_behind_if_that_is_barred_and_else_only_a_conflict_counts() {
    let (sandbox, gitea, _) = opened();
    sandbox.push_as_another("main", "b.txt", "b\n");
    sandbox.pr(WAIT).done();
    gitea.protect(json!({"block_on_outdated_branch": true}));
    sandbox.pr(WAIT).is("behind", "base has moved");
    // Only an administrator may read the rule.
    let mut status = sandbox.pr_command(STATUS);
    StepResult::of(Output::of(status.env("GITEA_TOKEN", gitea.reviewers_token))).done();

    sandbox.push_as_another("main", "a.txt", "other\n");
    wait_until("Gitea sees the conflict", || gitea.get("/pulls/1")["mergeable"] == false);
    sandbox.pr(WAIT).is("conflict", "");
    sandbox.git(&["pull", "-q", "--rebase", "-Xtheirs", "origin", "main"]);
    sandbox.git(&["push", "-qf", "origin", "HEAD"]);
    sandbox.pr(WAIT).done();
}

#[test]
#[ignore = "needs WF_TEST_GITEA"]
fn what_someone_else_does_ends_the_wait() {
    let (sandbox, gitea, _) = opened();
    let set_state = |state| gitea.api("PATCH", "/pulls/1", json!({"state": state}));
    let waiting = Running::start(sandbox.pr_command(&format!(r#"{WAIT} until="finished""#)));
    set_state("closed");
    waiting.finish().is("closed", "");
    sandbox.pr(MERGE).is("fail", "closed");
    set_state("open");
    sandbox.pr(CLOSE).done();
    assert_eq!(gitea.get("/pulls/1")["state"], "closed");
    set_state("open");

    sandbox.push_as_another(BRANCH, "b.txt", "b\n");
    sandbox.pr(WAIT).is("behind", "someone else");
    gitea.merge(1);
    sandbox.pr(WAIT).is("merged", "");
    sandbox.pr(CLOSE).is("merged", "");
}

#[test]
#[ignore = "needs WF_TEST_GITEA"]
fn a_bad_token_interrupts_the_run_until_there_is_a_good_one() {
    let (sandbox, gitea, _) = opened();
    let bad = "0123456789012345678901234567890123456789";
    let stop = Output::of(sandbox.pr_command(WAIT).env("GITEA_TOKEN", bad));
    let stop = stop.says("has expired").says("/user/settings/applications");
    assert_eq!(stop.json()["status"], "interrupted");
    assert!(!format!("{stop:?}").contains(bad));
    let mut resume = sandbox.wf_command(&["resume", "--json"]);
    let narrow = gitea.token_with(&["read:user"]);
    Output::of(resume.env("GITEA_TOKEN", narrow)).says("lacks a scope");
    let advised = gitea.token_with(&["write:repository", "read:issue"]);
    StepResult::of(Output::of(resume.env("GITEA_TOKEN", &advised))).done();
    StepResult::of(Output::of(sandbox.pr_command(MERGE).env("GITEA_TOKEN", &advised))).done();
}

#[test]
#[ignore = "needs WF_TEST_GITEA"]
fn pull_requests_and_checks_are_found_past_the_first_page() {
    let (sandbox, gitea, head) = opened();
    for other in 0..PAGE {
        let name = format!("other-{other}");
        gitea.api("POST", "/branches", json!({"new_branch_name": name, "old_ref_name": head}));
        gitea.api("POST", "/pulls", json!({"head": name, "base": "main", "title": name}));
    }
    assert!(gitea.get("/pulls").as_array().unwrap().iter().all(|pull| pull["number"] != 1));
    assert_eq!(sandbox.pr(OPEN).done()["number"], 1);
    for check in 0..=PAGE {
        gitea.status(&head, &format!("ci-{check}"), "failure", "");
    }
    assert_eq!(sandbox.pr(WAIT).is("failed", "")["failed"].as_array().unwrap().len(), PAGE + 1);
}

#[test]
#[ignore = "needs WF_TEST_GITEA"]
fn a_draft_gets_its_labels_stays_a_draft_and_conflicts_only_if_git_says_so() {
    let sandbox = Sandbox::new();
    let gitea = GiteaRepo::origin_of(&sandbox);
    gitea.api("POST", "/labels", json!({"name": "old", "color": "#123456"}));
    sandbox.git(&["switch", "-qc", BRANCH]);
    sandbox.push_file("a.txt", "a\n");
    let open = format!(r#"{OPEN} draft="true" labels="['old', 'new one']""#);
    let narrow = gitea.token_with(&["write:repository", "read:issue"]);
    let first = Output::of(sandbox.pr_command(&open).env("GITEA_TOKEN", narrow));
    StepResult::of(first.says("The label `old` was not added to #1")).done();
    sandbox.pr(&open).done();
    sandbox.pr(&open).done();
    sandbox.pr(r#""update" number="1" title="Add a""#).done();
    let pull = gitea.get("/pulls/1");
    assert_eq!([&pull["title"], &pull["draft"]], [&json!("WIP: Add a"), &json!(true)]);
    for labels in [&pull["labels"], &gitea.get("/labels")] {
        let names: Vec<_> = labels.as_array().unwrap().iter().map(|it| &it["name"]).collect();
        assert_eq!(names, ["new one", "old"]);
    }

    let until_checks = format!(r#"{WAIT} until="checks""#);
    sandbox.push_as_another("main", "b.txt", "b\n");
    sandbox.pr(&until_checks).done();
    sandbox.push_as_another("main", "a.txt", "other\n");
    sandbox.pr(&until_checks).is("conflict", "");
}

#[test]
#[ignore = "needs WF_TEST_GITEA"]
fn doctor_finds_a_token_that_could_not_follow_a_pull_request() {
    let sandbox = Sandbox::new();
    let gitea = GiteaRepo::origin_of(&sandbox);
    let doctor =
        |token: &str| Output::of(sandbox.wf_command(&["doctor"]).env("GITEA_TOKEN", token));
    doctor(&gitea.token_with(&["write:repository"])).says("lacks a scope");
    doctor(&gitea.token_with(&["write:repository", "read:issue"])).says("shows its pull requests");
    gitea.api("DELETE", "/collaborators/reviewer", json!({}));
    doctor(gitea.reviewers_token).says("hides it from this login; make a token");
}

#[test]
#[ignore = "needs WF_TEST_GITEA"]
fn a_job_of_actions_is_pending_while_it_is_queued_and_gives_its_log_when_it_fails() {
    let (sandbox, gitea, _) = opened();
    let workflow =
        "name: CI\non: push\njobs:\n  test:\n    runs-on: mock\n    steps: [{run: make}]\n";
    // The next push cancels this one's run.
    sandbox.push_file(".gitea/workflows/ci.yml", workflow);
    let head = sandbox.push_file("a.txt", "b\n");
    wait_until("the job is queued", || {
        gitea.get(&format!("/commits/{head}/status"))["total_count"] == 1
    });
    wait_until("the push shows", || gitea.get("/pulls/1")["head"]["sha"] == head);
    sandbox.pr(r#""wait" number="1" grace="0s" limit="0s""#).is("stalled", "pending: CI / test");
    gitea.fail_next_job("expected 3, got 4");
    let failed = sandbox.pr(WAIT).is("failed", "CI / test");
    assert_has(failed["failed"][0]["summary"].as_str().unwrap(), &["```\nexpected 3, got 4\n"]);
}
