//! Opening, updating, merging and closing, also across a kill.

use serde_json::json;

use super::fixture::*;
use crate::support::{Output, project};

#[test]
#[ignore = "needs gh"]
fn titles_and_bodies_arrive_as_they_were_written() {
    let github = FakeGitHub::new();
    let title = "@README.md --web {owner} $(touch x) \"\\ 購物車";
    let opened = github.run(&format!(r#""open" title={title:?} body="true""#)).done();
    let url = "https://github.localhost/acme/shop/pull/1";
    assert_eq!(opened, json!({"number": 1, "url": url, "made": true}));
    let made = &github.world()["pulls"][0];
    assert_eq!([&made["title"], &made["body"], &made["baseRefName"]], [title, "true", "main"]);

    let body = "@-\n\n`a` $owner } mutation {";
    github.run(&format!(r#""update" number="1" body={body:?}"#)).done();
    let updated = &github.world()["pulls"][0];
    assert_eq!([&updated["title"], &updated["body"]], [title, body]);
}

#[test]
#[ignore = "needs gh"]
fn the_open_one_is_reused_and_a_forks_branch_of_the_same_name_is_not() {
    let github = FakeGitHub::new();
    let fork = |number| {
        let mut pull = pull(number, "OPEN");
        pull["isCrossRepository"] = json!(true);
        pull
    };
    github.set(json!({"pulls": [pull(1, "OPEN"), fork(2), fork(3), fork(4)]}));
    let seen = github.run(OPEN).done();
    assert_eq!((&seen["number"], &seen["made"]), (&json!(1), &json!(false)));
    github.set(json!({"pulls": [fork(1)]}));
    let seen = github.run(OPEN).done();
    assert_eq!((&seen["number"], &seen["made"]), (&json!(2), &json!(true)));
}

#[test]
#[ignore = "needs gh"]
fn a_refusal_to_open_is_passed_on() {
    let github = FakeGitHub::new();
    github.sandbox.git(&["push", "-q", "origin", "cart:done"]);
    github.run(r#""open" title="Again" body="" base="done""#).is("fail", "No commits between");
}

#[test]
#[ignore = "needs gh"]
fn auto_merge_goes_on_and_off_and_never_merges_at_once() {
    let github = FakeGitHub::with_pull();
    let (on, off) = (r#""auto-merge" number="1""#, r#""auto-merge" number="1" enable="false""#);
    github.run(on).is("fail", "requires no checks");
    github.set(json!({"protected": ["test"], "checks": [check("test", "FAILURE")]}));
    github.run(on).is("fail", "checks failed: test");
    github.set(json!({"checks": [check("test", "SUCCESS")]}));
    github.run(on).is("fail", "clean status");
    github.set(json!({"facts": {"mergeStateStatus": "BLOCKED"}, "allowsAutoMerge": false}));
    github.run(on).is("fail", "not allowed for this repository");

    github.set(json!({"allowsAutoMerge": true}));
    github.run(on).done();
    assert_eq!(github.world()["pulls"][0]["autoMergeRequest"]["mergeMethod"], "SQUASH");
    github.run(off).done();
    assert_eq!(github.world()["pulls"][0], pull(1, "OPEN"));

    github.set(json!({"facts": {"isMergeQueueEnabled": true}}));
    github.run(MERGE).is("fail", "merge queue");
    github.run(on).done();
    let seen = github.run(STATUS).done();
    assert_eq!((&seen["auto_merge"], &seen["checks"]), (&json!(true), &json!("pending")));
    github.run(off).done();
    assert_eq!(github.world()["pulls"][0], pull(1, "OPEN"));
}

#[test]
#[ignore = "needs gh"]
fn a_merge_passes_no_rule_and_takes_no_other_head() {
    let github = FakeGitHub::with_pull();
    for (facts, reason) in [
        (json!({"mergeStateStatus": "BLOCKED"}), "a rule of the base branch"),
        (json!({"mergeStateStatus": "BEHIND"}), "behind"),
        (json!({"isDraft": true}), "draft"),
    ] {
        github.set(json!({"facts": facts}));
        github.run(MERGE).is("fail", reason);
    }
    let mut moved = pull(1, "OPEN");
    moved["headRefOid"] = json!(github.commit("main"));
    github.set(json!({"facts": {}, "script": [{"on": "Merge", "set": {"pulls": [moved]}}]}));
    github.run(MERGE).is("fail", "Head branch was modified");
    assert_eq!(github.history(), "Start");

    let (unknown, look) = (json!({"mergeable": "UNKNOWN"}), json!({"on": "Pull"}));
    let script = json!([look, look, {"on": "Pull", "set": {"facts": {}}}]);
    github.set(json!({"pulls": [pull(1, "OPEN")], "facts": unknown, "script": script}));
    github.run(MERGE).done();
    assert_eq!(github.history(), "Add a cart\nStart");
}

#[test]
#[ignore = "needs gh"]
fn closing_can_be_repeated_and_notices_a_merge() {
    let (github, close) = (FakeGitHub::with_pull(), r#""close" number="1""#);
    github.run(close).done();
    github.run(close).done();
    github.run(STATUS).is("closed", "");
    let script = json!([{"on": "Close", "set": {"pulls": [pull(1, "MERGED")]}}]);
    github.set(json!({"pulls": [pull(1, "OPEN")], "script": script}));
    github.run(close).is("merged", "");
}

#[test]
#[ignore = "needs gh"]
fn a_kill_around_opening_and_merging_gives_one_pull_request_and_one_merge() {
    for (when, requests) in [("before", 2), ("after", 1)] {
        let github = FakeGitHub::new();
        github.kill_during(OPEN, "Create", when);
        assert_eq!(github.resume().done()["number"], 1);
        github.kill_during(MERGE, "Merge", when);
        github.resume().done();
        assert_eq!(github.world()["pulls"].as_array().unwrap().len(), 1);
        assert_eq!(github.history(), "Add a cart\nStart");
        assert_eq!([github.requests("Create"), github.requests("Merge")], [requests; 2]);
    }
}

#[test]
#[ignore = "needs gh"]
fn the_pull_request_workflow_delivers_to_a_merge() {
    let (github, workflow) = (FakeGitHub::new(), project("workflows/pull-request.kdl"));
    github.set(json!({"checks": [check("test", "SUCCESS")]}));
    github.sandbox.write("cart.txt", "full\n");
    let mut deliver = github.wf(&["run", workflow.to_str().unwrap()]);
    for input in ["action=deliver", "may_merge=true", "grace=0s", "title=Fill the cart"] {
        deliver.args(["--set", input]);
    }
    Output::of(&mut deliver).expect(0);
    assert_eq!(github.history(), "Fill the cart\nStart");
    assert_eq!(
        github.sandbox.git(&["-C", "../outside/remote.git", "show", "main:cart.txt"]),
        "full"
    );
}

#[test]
#[ignore = "needs gh"]
fn a_draft_gets_its_labels_across_a_kill_and_one_that_is_refused_is_noted() {
    let github = FakeGitHub::new();
    github.set(json!({"labels": ["old"], "checks": [check("ci", "SUCCESS")]}));
    let open = format!(r#"{OPEN} draft="true" labels="['new', '{}', 'old']""#, "long".repeat(20));
    github.kill_during(&open, "CreateLabel", "after");
    assert_eq!(github.resume().done()["made"], true);
    Output::of(&mut github.wf(&["log"])).says("was not added to #1: Name is too long");
    let world = github.world();
    assert_eq!(world["labels"], json!(["old", "new"]));
    assert_eq!(world["pulls"][0]["labelIds"], json!(["LA_new", "LA_old"]));
    github.run(r#""wait" number="1" limit="0s""#).is("stalled", "it is a draft");
    github.run(&format!(r#"{WAIT} until="checks""#)).done();
}

#[test]
#[ignore = "needs gh"]
fn a_long_body_is_cut_and_says_where_the_whole_is() {
    let (github, whole) = (FakeGitHub::new(), "購物車 ".repeat(20_000) + "The end.");
    github.sandbox.write_outside("body.md", &whole);
    for step in [r#""open" title="Add a cart""#, r#""update" number="1""#] {
        let output = Output::of(&mut github.command(&format!(r#"{step} template="body.md""#)));
        let file = output.stderr.split("The whole is in ").nth(1).unwrap().lines().next().unwrap();
        assert_eq!(std::fs::read_to_string(file).unwrap(), whole);
        let body = github.world()["pulls"][0]["body"].as_str().unwrap().to_owned();
        assert_eq!(body.chars().count(), 65_536);
        assert!(body.starts_with("購物車") && body.contains(file.rsplit('/').next().unwrap()));
    }
}
