//! What a wait makes of GitHub's checks, reviews and merge states.

use serde_json::{Value, json};

use super::fixture::*;

/// Lets `looks` looks at the pull request pass, and changes the world before the next.
fn after(looks: usize, set: Value) -> Value {
    let passing = std::iter::repeat_n(json!({"on": "Pull"}), looks);
    passing.chain([json!({"on": "Pull", "set": set})]).collect()
}

#[test]
#[ignore = "needs gh"]
fn the_first_check_is_waited_for_only_during_the_grace() {
    let github = FakeGitHub::with_pull();
    assert_eq!(github.run(WAIT).done()["checks"], "none");
    github.set(json!({"script": after(2, json!({"checks": [check("test", "FAILURE")]}))}));
    github.run(&WAIT.replace("\"1ms\"", "\"2m\"")).is("failed", "");
}

#[test]
#[ignore = "needs gh"]
fn check_runs_and_statuses_of_every_page_count() {
    let github = FakeGitHub::with_pull();
    let url = "https://ci.invalid/7";
    github.set(json!({"checks": [
        {"name": "lint", "conclusion": "SUCCESS", "startedAt": "2026-01-01T10:05:00Z"},
        {"name": "lint", "conclusion": "CANCELLED", "startedAt": "2026-01-01T10:00:00Z"},
        check("docs", "SKIPPED"),
        {"name": "test", "conclusion": "FAILURE", "detailsUrl": url, "title": "1 failed", "summary": "cart"},
        {"context": "ci/old", "state": "ERROR", "targetUrl": url, "description": "No runner"},
    ]}));
    let failed = json!([
        {"name": "test", "url": url, "summary": "1 failed\n\ncart"},
        {"name": "ci/old", "url": url, "summary": "No runner"},
    ]);
    assert_eq!(github.run(WAIT).is("failed", "")["failed"], failed);
}

#[test]
#[ignore = "needs gh"]
fn a_required_check_that_has_not_reported_is_pending() {
    let github = FakeGitHub::with_pull();
    let checks = [check("a", "SUCCESS"), check("b", "SUCCESS")];
    github.set(json!({"facts": {"mergeStateStatus": "BLOCKED"}, "checks": checks}));
    for (protected, ruled, state) in [
        (vec!["a"], vec!["b"], "passed"),
        (vec!["late"], vec![], "pending"),
        (vec![], vec!["a", "b", "late"], "pending"),
    ] {
        github.set(json!({"protected": protected, "ruled": ruled}));
        assert_eq!(github.run(STATUS).done()["checks"], state);
    }
    github.set(json!({"script": after(2, json!({"checks": [check("late", "FAILURE")]}))}));
    github.run(WAIT).is("failed", "");
}

#[test]
#[ignore = "needs gh"]
fn changes_are_those_that_a_writer_asks_of_the_present_head() {
    let github = FakeGitHub::with_pull();
    let (state, head, earlier) =
        ("CHANGES_REQUESTED", github.commit("cart"), github.commit("main"));
    let on_files = ["a", "b", "c"].map(|path| json!({"path": path, "body": "Rename"}));
    let stale = json!({"state": state, "oid": earlier, "login": "first", "body": "Old"});
    let stranger = json!({"state": state, "oid": head, "body": "Mine", "isWriter": false});
    github.set(json!({"reviews": [
        stale, stranger, {"state": "APPROVED", "oid": head},
        {"state": state, "oid": head, "login": "second", "body": "Names", "comments": on_files},
    ]}));
    let comments = [("", "Names"), ("a", "Rename"), ("b", "Rename"), ("c", "Rename")]
        .map(|(path, body)| json!({"author": "second", "path": path, "body": body}));
    assert_eq!(github.run(WAIT).is("changes", "")["comments"], json!(comments));

    let approved = json!({"reviews": [stranger, {"state": "APPROVED", "oid": head}]});
    github.set(json!({"reviews": [stale], "script": after(2, approved)}));
    assert_eq!(github.run(WAIT).done()["review"], "approved");
}

#[test]
#[ignore = "needs gh"]
fn a_wait_ends_with_what_github_or_a_person_decides() {
    let github = FakeGitHub::new();
    let review = json!({"mergeStateStatus": "BLOCKED", "reviewDecision": "REVIEW_REQUIRED"});
    let unknown = json!({"mergeable": "UNKNOWN", "mergeStateStatus": "UNKNOWN"});
    let conflict = json!({"mergeable": "CONFLICTING", "mergeStateStatus": "DIRTY"});
    for (first, then, outcome) in [
        (&unknown, json!({"facts": conflict}), "conflict"),
        (&unknown, json!({"facts": {"mergeStateStatus": "BEHIND"}}), "behind"),
        (&review, json!({"pulls": [pull(1, "MERGED")]}), "merged"),
        (&review, json!({"pulls": [pull(1, "CLOSED")]}), "closed"),
    ] {
        github.set(json!({"pulls": [pull(1, "OPEN")], "facts": first, "script": after(1, then)}));
        github.run(WAIT).is(outcome, "");
    }
    github.set(json!({"pulls": [pull(1, "OPEN")], "facts": {"isDraft": true}}));
    github.set(json!({"checks": [check("test", "SUCCESS")]}));
    github.run(&WAIT.replace("\"2m\"", "\"1ms\"")).is("stalled", "draft");
}
