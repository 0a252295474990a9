use serde_json::json;

use crate::engine::commands::steps;
use crate::support::harness::Sandbox;

#[test]
fn items_run_in_order_with_variables_of_their_own() {
    let sandbox = steps(
        r#"var "n" type="int" default=10"#,
        r#"each "item" in="[3, 1, 2]" into="all" {
            sh ". $OUTSIDE/lib; note $WF_ITEM"
            set "n" to="n + item"
        }
        each "name" in="[1].filter(x, x > 1)" into="none" { set "n" to="name" }"#,
    );
    assert_eq!(sandbox.vars(), json!({"n": 10, "all": [13, 11, 12], "none": []}));
    assert_eq!(sandbox.trace(), "3,1,2");
}

const PANEL: &str = r#"role "judge"
    state "a" {
        each "topic" in="['x', 'y', 'z']" parallel=2 into="all" { agent "judge" text="On {{topic}}." }
        on "done" goto="ok"
        ROUTE
    }"#;

#[test]
fn parallel_items_overlap_up_to_the_bound_and_results_keep_the_lists_order() {
    let sandbox = Sandbox::with(&PANEL.replace("ROUTE", ""));
    // `x` cannot end before `z` has run, and `z` has no place until `y` has ended.
    sandbox.agent(
        r#"case $WF_ITEM in x) await once-z;; y) sleep 0.3;; esac
        note $WF_ITEM; first $WF_ITEM; printf "saw %s" $WF_ITEM"#,
    );
    assert_eq!(sandbox.vars()["all"], json!(["saw x", "saw y", "saw z"]));
    assert_eq!(sandbox.trace(), "y,z,x");
}

const Y_FAILS_ONCE: &str =
    "note $WF_ITEM; if [ $WF_ITEM = y ] && first y; then exit 1; fi; printf $WF_ITEM";

fn sorted_trace(sandbox: &Sandbox) -> String {
    let trace = sandbox.trace();
    let mut items: Vec<&str> = trace.split(',').collect();
    items.sort();
    items.concat()
}

#[test]
fn when_one_item_fails_nothing_is_decided_and_a_resume_runs_only_that_one() {
    let sandbox = Sandbox::with(&PANEL.replace("ROUTE", ""));
    assert_eq!(sandbox.agent(Y_FAILS_ONCE).run(&[]).expect(4).vars(), json!({}));
    assert_eq!(sorted_trace(&sandbox), "xyz");
    assert_eq!(sandbox.resume().expect(0).vars()["all"], json!(["x", "y", "z"]));
    assert_eq!(sorted_trace(&sandbox), "xyyz");
}

#[test]
fn a_route_runs_only_the_unfinished_items_if_it_says_so() {
    for (route, trace) in [("resume=#true", "xyyz"), ("", "xxyyzz")] {
        let sandbox = Sandbox::with(
            &PANEL.replace("ROUTE", &format!(r#"on "error" max=1 {route} goto="a""#)),
        );
        assert_eq!(sandbox.agent(Y_FAILS_ONCE).vars()["all"], json!(["x", "y", "z"]));
        assert_eq!(sorted_trace(&sandbox), trace);
    }
}

#[test]
fn a_changed_list_starts_afresh_even_with_resume() {
    let sandbox = Sandbox::with(
        r#"var "list" type="list<int>" default="[0, 1]"
        state "a" {
            each "n" in="list" { sh ". $OUTSIDE/lib; note $WF_ITEM; [ $WF_ITEM != 1 ]" }
            on "done" goto="ok"
            on "fail" max=1 resume=#true goto="a" { set "list" to="[0, 2]" }
            on "fail" goto="no"
        }"#,
    );
    sandbox.run(&[]).expect(0);
    assert_eq!(sandbox.trace(), "0,1,0,2");
}

#[test]
fn every_item_runs_and_a_fault_outranks_an_earlier_failure() {
    let sandbox =
        steps("", r#"each "tool" in="['false', 'no-such-program', 'true']" { run "{{tool}}" }"#);
    sandbox.run(&[]).expect(4).says("`each` ended in `error`");
    assert_eq!(sandbox.logged("ended", "outcome"), "fail,error,done,error");
}

#[test]
fn a_stray_change_voids_every_agent_that_was_working() {
    let sandbox = Sandbox::with(&PANEL.replace("ROUTE", r#"on "violation" goto="no""#));
    sandbox.agent("case $WF_ITEM in x) await once-z;; y) echo hi > stray;; z) first z;; esac");
    sandbox.run(&["--unconfined"]).expect(1).says("stray");
    let events = sandbox.events();
    let ended =
        |item: &str| events.iter().find(|e| e["kind"] == "ended" && e["item"] == item).unwrap();
    assert_eq!(
        ["x", "y", "z"].map(|item| &ended(item)["outcome"]),
        ["violation", "violation", "done"]
    );
    assert!(!sandbox.exists(&sandbox.in_work("stray")));
}
