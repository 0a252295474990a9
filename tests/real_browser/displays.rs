//! Marks, titles and live views say what is so.

use serde_json::{Value, json};

use crate::support::harness::{Sandbox, workflow};
use crate::support::ui::ASKS;
use crate::support::{assert_has, assert_lacks};

fn visit(sandbox: &Sandbox, name: &str) -> Value {
    super::visit(sandbox, "displays.cjs", name)
}

#[test]
#[ignore = "needs Chromium; .ci/run installs it"]
fn a_mark_says_what_a_reader_would_conclude_and_a_failed_check_leads_to_its_output() {
    let sandbox = Sandbox::with(
        r#"state "a" {
            sh "true"
            sh "exit 1" expect="any"
            sh "exit 1" expect="fail"
            gate { check "it builds" { sh "echo no compiler; exit 2" } }
            on "done" "fail" goto="b"
        }
        state "b" { pr "open" title="Work" body=""; pr "auto-merge" number="1"; on "done" "fail" goto="c" }
        state "c" { pr "wait" number="1"; on "done" "merged" "closed" "failed" "changes" "conflict" "behind" "stalled" goto="ok" }"#,
    );
    sandbox.sh("git clone -q --bare . ../origin.git; git remote add origin ../origin.git; git switch -qc work");
    sandbox.git(&["config", "wf.check", "echo three tests fail; exit 1"]);
    sandbox.push_file("work.txt", "work");
    sandbox.run(&[]).expect(0);
    let seen = visit(&sandbox, "marks");
    let marks = [
        "good",
        "bad exit code 1",
        "good fails, as it should",
        "bad fail",
        "bad check",
        "neutral",
        "neutral not turned on",
        "bad failed",
    ];
    assert_eq!((&seen["marks"], &seen["gate"]), (&json!(marks), &json!("no compiler")));
    assert_has(seen["forge"].as_str().unwrap(), &["check failed", "three tests fail"]);
}

#[test]
#[ignore = "needs Chromium; .ci/run installs it"]
fn a_long_log_goes_on_growing_while_the_person_reads_further_up() {
    let sandbox = Sandbox::with(ASKS);
    sandbox.agent(r#"seq 40000; echo $$ > "$OUTSIDE/held"; await more; seq 40001 50000; await most; seq 50001 60000; hold"#);
    let _run = sandbox.held_run();
    assert_eq!(visit(&sandbox, "scroll"), json!({"hasStayed": true}));
}

#[test]
#[ignore = "needs Chromium; .ci/run installs it"]
fn the_graph_marks_each_workflow_that_is_at_work_and_follows_the_innermost() {
    let sandbox = Sandbox::with(
        r#"state "a" { call "middle.kdl"; ask "More?" { choice "yes" }; on "yes" "fail" goto="ok" }"#,
    );
    for (name, step) in
        [("middle", r#"call "inner.kdl""#), ("inner", r#"sh ". $OUTSIDE/lib; hold""#)]
    {
        let body = format!(
            r#"state "a" {{ on "done" goto="in-{name}" }}; state "in-{name}" {{ {step}; on "done" "fail" goto="ok" }}"#
        );
        sandbox.write_outside(&format!("{name}.kdl"), workflow(&body).replace("sample", name));
    }
    let _run = sandbox.held_run();
    let expected = json!({
        "during": [["a"], ["in-middle"], ["in-inner"]], "followed": ["inner", "sample"], "after": [["a"], [], []],
    });
    assert_eq!(visit(&sandbox, "calls"), expected);
}

#[test]
#[ignore = "needs Chromium; .ci/run installs it"]
fn a_report_keeps_an_agents_text_and_an_earlier_call_has_no_later_result() {
    const TEXT: &str = "src/__init__.py: *a* <T> [b](c) &amp;";
    let sandbox = Sandbox::with(
        r#"role "author"
        state "a" { agent "author" text="Go." into="said"; write "report.md" text="- {{escape said}}"; on "done" goto="ok" }"#,
    );
    sandbox
        .agent(&format!("first call && echo busy >&2 && exit 75; echo '{TEXT}'"))
        .run(&[])
        .expect(0);
    let seen = visit(&sandbox, "text");
    assert_eq!(seen["report"], json!([TEXT]));
    assert_has(seen["last"].as_str().unwrap(), &[TEXT]);
    assert_has(seen["first"].as_str().unwrap(), &["put off", "gave no result", "busy"]);
    assert_lacks(seen["first"].as_str().unwrap(), &["__init__"]);
}

#[test]
#[ignore = "needs Chromium; .ci/run installs it"]
fn a_row_says_what_its_run_is_about_and_on_which_branch() {
    let sandbox = Sandbox::with(
        r#"input "task" type="string"; state "a" { brief goal="{{task}}"; end "success" }"#,
    );
    let tasks = [
        "## Goal\r\n\r\nMend the gate.\r\nSoon.",
        "# Paint the fence\n\n**Why:**\nIt peels.",
        "#3 __init__ fails",
    ];
    for (at, task) in tasks.iter().enumerate() {
        sandbox.git(&["switch", "-qc", &format!("topic-{at}")]);
        sandbox
            .wf(&[
                "run",
                "../outside/flow.kdl",
                "--id",
                &format!("r{at}"),
                "--set",
                &format!("task={task}"),
            ])
            .expect(0);
    }
    let rows = [
        "#3 __init__ fails sample · r2 · on topic-2",
        "Paint the fence: It peels. sample · r1 · on topic-1",
        "Mend the gate. sample · r0 · on topic-0",
    ];
    assert_eq!(visit(&sandbox, "rows"), json!(rows));
}

#[test]
#[ignore = "needs Chromium; .ci/run installs it"]
fn a_forks_page_has_the_changed_lines_and_its_warnings_whatever_record_is_damaged() {
    let sandbox = Sandbox::new();
    let base = r#"role "author"
        require "work is tested" to="end/success" through="a:done"
        state "a" { gate { check "it builds" { sh "true" }; check "tests pass" { sh "true" } }; on "done" goto="b"; on "fail" goto="no" }
        state "b" { agent "author" text="Be quick."; on "done" goto="ok" }"#;
    let fork = r#"workflow "fork" format=1 extends="../../base.kdl"
        drop check "tests pass"
        state "b" { agent "author" text="Be careful."; on "done" goto="ok" }"#;
    sandbox.write("base.kdl", workflow(base));
    sandbox.write(".wf/workflows/fork.kdl", fork);
    sandbox.write(".wf/workflows/damaged.kdl", workflow(base));
    sandbox.write(".wf/origins/damaged.json", "<<<<<<<");
    let seen = visit(&sandbox, "forks");
    assert_has(seen["fork"].as_str().unwrap(), &["weakened", "-Be quick.", "+Be careful."]);
    assert_has(
        seen["damaged"].as_str().unwrap(),
        &[".wf/origins/damaged.json is damaged", "work is tested"],
    );
}

#[test]
#[ignore = "needs Chromium; .ci/run installs it"]
fn a_resume_that_fails_again_at_once_says_so() {
    let sandbox = Sandbox::with(ASKS);
    sandbox.write(".wf/config.kdl", r#"setup "exit 1""#);
    sandbox.run(&[]).expect(4);
    assert_eq!(visit(&sandbox, "again"), json!({"initial": "none"}));
}

#[test]
#[ignore = "needs Chromium; .ci/run installs it"]
fn the_header_names_a_state_and_its_phase_once() {
    let sandbox = Sandbox::new();
    let spec = r#"workflow "sample" format=1 start="done" phase="phase"
        var "phase" type="string" default="DONE"
        state "done" { end "success" }"#;
    sandbox.write_outside("flow.kdl", spec);
    sandbox.run(&[]).expect(0);
    assert_eq!(visit(&sandbox, "header"), json!(["success", "sample", "state done", "on main"]));
}
