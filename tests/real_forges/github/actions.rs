//! Runs of GitHub Actions: late, superseded and failed.

use serde_json::json;

use super::fixture::*;
use crate::support::{Output, assert_has, assert_lacks};

const POLL_ONCE: &str = r#""wait" number="1" grace="0s" limit="0s""#;
const JOB: &str = "https://github.localhost/acme/shop/actions/runs/5/job/41234567890";

#[test]
#[ignore = "needs gh"]
fn nothing_is_ready_or_merged_during_the_grace_or_while_a_run_is_queued() {
    let github = FakeGitHub::with_pull();
    let (skipped, idle_app) = (json!({"conclusion": "SKIPPED"}), json!({"app": "some-bot"}));
    github.set(json!({"checks": [check("label", "SKIPPED")], "suites": [skipped, idle_app]}));
    github.run(&POLL_ONCE.replace(r#"grace="0s""#, r#"grace="10m""#)).is("stalled", "grace");
    github.run(POLL_ONCE).done();

    github.set(json!({"suites": [skipped, idle_app, {}], "protected": ["label"]}));
    github.run(POLL_ONCE).is("stalled", "checks are pending: CI");
    github.run(MERGE).is("fail", "checks are pending: CI");
    github.run(r#""auto-merge" number="1""#).is("fail", "checks are pending: CI");
    assert_eq!([github.requests("Merge"), github.requests("Enable")], [0, 0]);
}

#[test]
#[ignore = "needs gh"]
fn a_cancelled_run_fails_only_if_no_later_one_does_its_work() {
    let github = FakeGitHub::with_pull();
    let cancelled = json!({"conclusion": "CANCELLED"});
    // A job that sums the others up runs even then, and fails.
    let (test, sum) = (check("test (${{ matrix.os }})", "CANCELLED"), check("all", "FAILURE"));
    github.set(json!({"checks": [test, sum], "suites": [cancelled]}));
    github.run(POLL_ONCE).is("failed", "all");
    github.set(json!({"suites": [cancelled, {"event": "pull_request"}]}));
    github.run(POLL_ONCE).is("stalled", "checks are pending: CI");
    github.set(json!({
        "checks": [test, sum, {"name": "test (linux)", "conclusion": "SUCCESS", "run": 2}],
        "suites": [cancelled, {"event": "pull_request", "conclusion": "SUCCESS"}],
    }));
    assert_eq!(github.run(POLL_ONCE).done()["checks"], "passed");
}

fn failed_job(notes: &[(&str, &str, &str)]) -> serde_json::Value {
    let notes = notes.iter().map(|(level, path, message)| {
        json!({"annotationLevel": level, "path": path, "message": message, "location": {"start": {"line": 7}}})
    });
    let notes: Vec<_> = notes.collect();
    json!([{"name": "test", "conclusion": "FAILURE", "detailsUrl": JOB, "annotations": notes}])
}

#[test]
#[ignore = "needs gh"]
fn a_failed_job_gives_its_annotations_and_its_log_up_to_the_error() {
    let github = FakeGitHub::with_pull();
    github.set(json!({"checks": failed_job(&[
        ("WARNING", ".github", "Node.js 16 actions are deprecated."),
        ("FAILURE", "src/cart.rs", "mismatched types"),
    ])}));
    let summary = || {
        let pull = github.run(WAIT).is("failed", "test");
        pull["failed"][0]["summary"].as_str().unwrap().to_owned()
    };
    assert_eq!(summary(), "src/cart.rs:7: mismatched types");

    let end = ["\x1b[31mexpected 3\x1b[0m", "##[error]Process completed with exit code 1."];
    let lines = [&["Compiling"; 2000][..], &end, &["Post job cleanup."; 500]].concat();
    let lines: Vec<_> =
        lines.iter().map(|it| format!("2026-01-01T10:00:00.1234567Z {it}")).collect();
    github.set(json!({"logs": {"41234567890": format!("\u{feff}{}", lines.join("\n"))}}));
    let summary = summary();
    assert_has(&summary, &["mismatched types", "Compiling\nexpected 3\n##[error]Process"]);
    assert_lacks(&summary, &["cleanup", "2026"]);
    assert!(summary.len() < 5000);
}

#[test]
#[ignore = "needs gh"]
fn an_unpaid_bill_stops_the_run_and_is_no_failed_check() {
    let github = FakeGitHub::with_pull();
    let unpaid = "The job was not started because your account is locked due to a billing issue.";
    github.set(json!({"checks": failed_job(&[("FAILURE", ".github", unpaid)])}));
    Output::of(&mut github.command(WAIT)).expect(4).says("billing issue").says(JOB);
    github.set(json!({"checks": [check("test", "SUCCESS")]}));
    github.resume().done();
}
