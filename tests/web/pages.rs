//! The list of runs, the graph and the workflows.

use std::fs;

use serde_json::json;

use crate::support::harness::{Sandbox, workflow};
use crate::support::ui::Ui;
use crate::web::{ASKS, waiting};

#[test]
fn runs_that_wait_come_first_and_a_damaged_one_hides_no_other() {
    let sandbox = Sandbox::with(ASKS);
    let ui = Ui::start(&sandbox);
    ui.page("/").shows(&["No runs yet", "wf run"]);

    let usage = json!({"input_tokens": 10, "output_tokens": 5, "cost_usd": 0.25});
    let calls = json!([{"role": "author", "times": "always", "usage": usage}]);
    let agent = sandbox.replay("replay.json", calls);
    for id in ["asking", "ended", "damaged"] {
        sandbox.wf(&["run", "../outside/flow.kdl", "--id", id, "--agent", &agent]).expect(3);
    }
    sandbox.wf(&["answer", "ended", "yes"]).expect(0);
    sandbox.write(".git/wf/runs/damaged/run.db", "x".repeat(5000));
    let _busy = sandbox.agent("hold").held_run();

    ui.page("/").shows(&[
        "(1) Runs",
        "Waiting for you 1 waiting Mend the gate sample · asking · on main Go on? b just now $0.25",
        "Running 1 running Mend the gate sample · r · on main a just now",
        "Ended 1 success Mend the gate sample · ended · on main ok just now $0.50",
        "Cannot be read 1 damaged",
    ]);
    ui.get("/runs/damaged").expect(500).shows(&["This cannot be shown", "damaged", "All runs"]);
}

#[test]
fn what_is_not_there_gets_a_page_that_says_so() {
    let (_sandbox, ui) = waiting("");
    for path in [
        "/nothing",
        "/runs/gone",
        "/runs/r/steps/99",
        "/runs/r/steps/2?call=7",
        "/runs/r/changes?round=1",
        "/runs/r/changes?commit=2",
        "/runs/r/graph?workflow=x",
    ] {
        ui.get(path).expect(404).shows(&["Not found", "All runs"]);
    }
    ui.page("/runs/r/changes").shows(&["No changes"]);
    ui.page("/runs/r/timeline?from=4294967295").shows(&["Nothing here"]);
    ui.page("/runs/r/graph?group=18446744073709551615");
    ui.page("/runs/r/steps/2?at=18446744073709551615");
    ui.page("/runs/r/steps/2?from=18446744073709551615");
    for path in ["/runs/r/steps/-1", "/runs/r/timeline?from=x", "/runs/%FF"] {
        ui.get(path).expect(400);
    }
    ui.get("/runs/r/steps/18446744073709551615").expect(400);
}

#[test]
fn the_graph_is_of_the_pinned_workflow_and_marks_the_way_and_the_current_state() {
    let (sandbox, ui) = waiting("");
    fs::remove_file(sandbox.outside.join("flow.kdl")).unwrap();
    let marked = |class: &str| {
        let pattern = format!(r#"<g class="[^"]*{class}[^"]*"[^>]* data-state="(\w+)""#);
        let mut states = ui.page("/runs/r/graph").all(&pattern);
        states.sort();
        states.join(",")
    };
    assert_eq!(
        [marked("wf-state"), marked("wf-visited"), marked("wf-current")],
        ["a,b,c,no,ok", "a,b", "b"]
    );
    sandbox.wf(&["answer", "r", "yes"]).expect(0);
    assert_eq!([marked("wf-visited"), marked("wf-current")], ["a,b,c,ok", "ok"]);
    assert_eq!(ui.page("/runs/r/graph").all("(wf-taken)").len(), 4);
}

#[test]
fn each_workflow_has_its_generated_page_or_its_errors() {
    let sandbox = Sandbox::new();
    let ui = Ui::start(&sandbox);
    ui.page("/workflows").shows(&[
        "In this repository 0",
        "None yet",
        "Bundled",
        "afk",
        "handoff",
        "legion",
        "plan",
    ]);
    sandbox.write(
        ".wf/workflows/mine.kdl",
        format!("\u{feff}{}", workflow(ASKS).replace('\n', "\r\n")),
    );
    sandbox.write("broken.kdl", workflow(r#"state "a" { on "done" goto="nowhere" }"#));
    let list = ui.page("/workflows");
    list.shows(&["In this repository 2"]).shows(&["has errors", "broken.kdl"]);

    let page = ui.page("/workflows?file=.wf/workflows/mine.kdl");
    page.shows(&["sample", "Roles", "author"]).shows(&["Go on?"]);
    assert_eq!(page.all(r#"data-state="(\w+)""#).len(), 5);
    ui.page("/workflows?file=broken.kdl").shows(&["This workflow has errors", "nowhere"]);
    let legion = ui.page("/workflows?file=builtin:workflows/legion.kdl");
    let (links, ids) = (legion.all(r##"href="#([^"]+)""##), legion.all(r#" id="([^"]+)""#));
    assert!(links.len() > 5 && links.iter().all(|link| ids.contains(link)), "{links:?}");
}
