//! What a step costs does not grow with the run's values.

use nix::sys::signal::Signal;
use serde_json::json;

use crate::support::harness::{Sandbox, workflow};

const STEP: &str = r#"run "true" expect="any""#;

/// Reads `count` texts of 2 kB into `items`, does the state `work`, and keeps in `io` what `wf` has written.
fn with_items(count: usize, work: &str) -> Sandbox {
    let sandbox = Sandbox::with(&format!(
        r#"type "texts" is="list<string>"
        var "seen" type="list<string>" default="[]"
        state "a" {{ sh "cat $OUTSIDE/items" output="texts" into="items"; on "done" goto="work"; on "fail" goto="no" }}
        state "work" {{ {work} }}
        state "last" {{ sh "grep wchar /proc/$PPID/io" expect="any" into="io"; end "success" }}"#
    ));
    let items: Vec<String> = (0..count).map(|number| format!("{number:<2000}")).collect();
    sandbox.write_outside("items", json!(items).to_string());
    sandbox
}

#[track_caller]
fn assert_linear(work: &str) {
    let [few, many] = [20, 200].map(|count| {
        let sandbox = with_items(count, work);
        let callee = format!(
            r#"input "all" type="list<string>"
            state "a" {{ each "item" in="all" {{ {STEP} }}; on "done" goto="ok" }}"#
        );
        sandbox.write_outside("callee.kdl", workflow(&callee));
        let vars = sandbox.vars();
        assert!(sandbox.logged("started", "step").matches("run").count() >= count);
        let line = vars["io"]["stdout"].as_str().unwrap();
        line.trim_start_matches("wchar:").trim().parse::<u64>().unwrap()
    });
    assert!(many <= 13 * few, "{few} bytes for 20 items, and {many} for 200");
}

#[test]
fn each_writes_in_proportion_to_its_items() {
    for parallel in [1, 4] {
        assert_linear(&format!(
            r#"each "item" in="items" parallel={parallel} {{ {STEP} }}; on "done" goto="last""#
        ));
    }
}

#[test]
fn so_does_an_each_in_a_called_workflow() {
    assert_linear(r#"call "callee.kdl" { with "all" value="items" }; on "done" goto="last""#);
}

#[test]
fn so_does_a_loop_that_converges_while_a_list_grows() {
    assert_linear(&format!(
        r#"{STEP}
        set "seen" to="seen + [items[size(seen)]]"
        converge measure="size(items) - size(seen)" max=1000
        on "continue" goto="work"
        on "converged" goto="last"
        on "diverged" "exhausted" goto="no""#
    ));
}

fn recent_replies(sandbox: &Sandbox) -> i64 {
    let store = rusqlite::Connection::open(sandbox.repo.join(".git/wf/runs/r/run.db")).unwrap();
    store.query_row("SELECT count(*) FROM recent_replies", [], |row| row.get(0)).unwrap()
}

#[test]
fn a_large_run_is_read_and_resumed_where_it_is_however_it_was_stopped() {
    let work = r#"sh "echo begun" expect="any" into="begun"
        each "n" in="[1, 2, 3, 4]" into="all" {
            sh ". $OUTSIDE/lib; if [ $WF_ITEM = 3 ] && first 3; then hold; fi; note $WF_ITEM" expect="any"
            set "seen" to="[string(n)]"
        }
        on "done" goto="last""#;
    for (signal, left) in [(Signal::SIGKILL, 3), (Signal::SIGTERM, 0)] {
        let sandbox = with_items(100, work);
        let mut run = sandbox.held_run();
        assert_eq!(recent_replies(&sandbox), 3);
        assert_eq!(sandbox.status()["vars"]["begun"]["stdout"], "begun\n");
        run.stop(signal);
        assert_eq!(recent_replies(&sandbox), left);
        assert_eq!(sandbox.status()["vars"]["begun"]["stdout"], "begun\n");
        assert_eq!(sandbox.resume().expect(0).vars()["all"], json!([["1"], ["2"], ["3"], ["4"]]));
        assert_eq!(sandbox.trace(), "1,2,3,4");
        assert_eq!(recent_replies(&sandbox), 0);
    }
}
