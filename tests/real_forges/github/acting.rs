//! Opening, updating, merging and closing, also across a kill.

use serde_json::json;

use super::hub::*;
use crate::support::{Output, project};

#[test]
#[ignore = "needs gh"]
fn titles_and_bodies_arrive_as_they_were_written() {
    let hub = Hub::new();
    let title = "@README.md --web {owner} $(touch x) \"\\ 購物車";
    let opened = hub.run(&format!(r#""open" title={title:?} body="true""#)).done();
    let url = "https://github.localhost/acme/shop/pull/1";
    assert_eq!(opened, json!({"number": 1, "url": url, "made": true}));
    let made = &hub.world()["pulls"][0];
    assert_eq!([&made["title"], &made["body"], &made["baseRefName"]], [title, "true", "main"]);

    let body = "@-\n\n`a` $owner } mutation {";
    hub.run(&format!(r#""update" number="1" body={body:?}"#)).done();
    let updated = &hub.world()["pulls"][0];
    assert_eq!([&updated["title"], &updated["body"]], [title, body]);
}

#[test]
#[ignore = "needs gh"]
fn the_open_one_is_reused_and_a_forks_branch_of_the_same_name_is_not() {
    let hub = Hub::new();
    let fork = |number| {
        let mut pull = pull(number, "OPEN");
        pull["isCrossRepository"] = json!(true);
        pull
    };
    hub.set(json!({"pulls": [pull(1, "OPEN"), fork(2), fork(3), fork(4)]}));
    let seen = hub.run(OPEN).done();
    assert_eq!((&seen["number"], &seen["made"]), (&json!(1), &json!(false)));
    hub.set(json!({"pulls": [fork(1)]}));
    let seen = hub.run(OPEN).done();
    assert_eq!((&seen["number"], &seen["made"]), (&json!(2), &json!(true)));
}

#[test]
#[ignore = "needs gh"]
fn a_refusal_to_open_is_passed_on() {
    let hub = Hub::new();
    hub.sandbox.git(&["push", "-q", "origin", "cart:done"]);
    hub.run(r#""open" title="Again" body="" base="done""#).is("fail", "No commits between");
}

#[test]
#[ignore = "needs gh"]
fn auto_merge_goes_on_and_off_and_never_merges_at_once() {
    let hub = Hub::with_pull();
    let (on, off) = (r#""auto-merge" number="1""#, r#""auto-merge" number="1" enable="false""#);
    hub.run(on).is("fail", "clean status");
    hub.set(json!({"facts": {"mergeStateStatus": "BLOCKED"}, "allowsAutoMerge": false}));
    hub.run(on).is("fail", "not allowed for this repository");

    hub.set(json!({"allowsAutoMerge": true}));
    hub.run(on).done();
    assert_eq!(hub.world()["pulls"][0]["autoMergeRequest"]["mergeMethod"], "SQUASH");
    hub.run(off).done();
    assert_eq!(hub.world()["pulls"][0], pull(1, "OPEN"));

    hub.set(json!({"facts": {"isMergeQueueEnabled": true}}));
    hub.run(MERGE).is("fail", "merge queue");
    hub.run(on).done();
    let seen = hub.run(STATUS).done();
    assert_eq!((&seen["auto_merge"], &seen["checks"]), (&json!(true), &json!("pending")));
    hub.run(off).done();
    assert_eq!(hub.world()["pulls"][0], pull(1, "OPEN"));
}

#[test]
#[ignore = "needs gh"]
fn a_merge_passes_no_rule_and_takes_no_other_head() {
    let hub = Hub::with_pull();
    for (facts, reason) in [
        (json!({"mergeStateStatus": "BLOCKED"}), "a rule of the base branch"),
        (json!({"mergeStateStatus": "BEHIND"}), "behind"),
        (json!({"isDraft": true}), "draft"),
    ] {
        hub.set(json!({"facts": facts}));
        hub.run(MERGE).is("fail", reason);
    }
    let mut moved = pull(1, "OPEN");
    moved["headRefOid"] = json!(hub.commit("main"));
    hub.set(json!({"facts": {}, "script": [{"on": "Merge", "set": {"pulls": [moved]}}]}));
    hub.run(MERGE).is("fail", "Head branch was modified");
    assert_eq!(hub.history(), "Start");

    let (unknown, look) = (json!({"mergeable": "UNKNOWN"}), json!({"on": "Pull"}));
    let script = json!([look, look, {"on": "Pull", "set": {"facts": {}}}]);
    hub.set(json!({"pulls": [pull(1, "OPEN")], "facts": unknown, "script": script}));
    hub.run(MERGE).done();
    assert_eq!(hub.history(), "Add a cart\nStart");
}

#[test]
#[ignore = "needs gh"]
fn closing_can_be_repeated_and_notices_a_merge() {
    let (hub, close) = (Hub::with_pull(), r#""close" number="1""#);
    hub.run(close).done();
    hub.run(close).done();
    hub.run(STATUS).is("closed", "");
    let script = json!([{"on": "Close", "set": {"pulls": [pull(1, "MERGED")]}}]);
    hub.set(json!({"pulls": [pull(1, "OPEN")], "script": script}));
    hub.run(close).is("merged", "");
}

#[test]
#[ignore = "needs gh"]
fn a_kill_around_opening_and_merging_gives_one_pull_request_and_one_merge() {
    for (when, requests) in [("before", 2), ("after", 1)] {
        let hub = Hub::new();
        hub.kill_during(OPEN, "Create", when);
        assert_eq!(hub.resume().done()["number"], 1);
        hub.kill_during(MERGE, "Merge", when);
        hub.resume().done();
        assert_eq!(hub.world()["pulls"].as_array().unwrap().len(), 1);
        assert_eq!(hub.history(), "Add a cart\nStart");
        assert_eq!([hub.requests("Create"), hub.requests("Merge")], [requests; 2]);
    }
}

#[test]
#[ignore = "needs gh"]
fn the_pull_request_workflow_delivers_to_a_merge() {
    let (hub, workflow) = (Hub::new(), project("workflows/pull-request.kdl"));
    hub.set(json!({"checks": [check("test", "SUCCESS")]}));
    hub.sandbox.write("cart.txt", "full\n");
    let mut deliver = hub.wf(&["run", workflow.to_str().unwrap()]);
    for input in ["action=deliver", "may_merge=true", "title=Fill the cart"] {
        deliver.args(["--set", input]);
    }
    Output::of(&mut deliver).expect(0);
    assert_eq!(hub.history(), "Fill the cart\nStart");
    assert_eq!(hub.sandbox.git(&["-C", "../outside/remote.git", "show", "main:cart.txt"]), "full");
}
