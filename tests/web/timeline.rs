//! Each step, and why each route was taken, on the page and in `wf log --why`.

use serde_json::json;

use crate::support::harness::Sandbox;
use crate::support::ui::Ui;
use crate::web::waiting;

const REASONED: &str = r#"
    role "critic"
    type "review" is="{left: int}"
    table "urgency" {
        given "left" type="int"
        gives "again" type="bool"
        row left=">=9" again=#false
        row again=#true
    }
    state "a" {
        agent "critic" text="Count what is left." output="review" into="review"
        gate {
            check "it builds" { sh "echo built" }
            check "nothing is left" that="review.left == 0" message="{{review.left}} are left."
        }
        on "done" goto="ok"
        on "fail" when="review.left > 5" goto="no"
        on "fail" when="urgency(review.left).again" goto="b"
        on "fail" goto="no"
    }
    state "b" {
        converge measure="review.left" max=3
        on "continue" goto="a"
        on "converged" "diverged" "exhausted" goto="no"
    }"#;

const REASONS: [&str; 7] = [
    "Table `urgency`, row 2: `left` = `2` gives `again` = `true`.",
    "To `b`, on `fail`, since `urgency(review.left).again` holds",
    "Not to `no`: `review.left > 5` is false, with `review.left` = `2`.",
    "Convergence is `continue`: 2 left. Round 1 of at most 3 follows.",
    "To `a`, on `continue`.",
    "Convergence is `diverged`: 3 left, from 2. That is no fewer.",
    "To `no`, on `diverged`.",
];

fn reasoned() -> Sandbox {
    let sandbox = Sandbox::with(REASONED);
    let usage = json!({"input_tokens": 10, "output_tokens": 5, "cost_usd": 0.25});
    let call = |output| json!({"role": "critic", "say": ["Read it all"], "output": output, "usage": usage});
    let calls =
        json!([call(json!({"left": "two"})), call(json!({"left": 2})), call(json!({"left": 3}))]);
    let agent = sandbox.replay("replay.json", calls);
    sandbox.run(&["--agent", &agent]).expect(1);
    sandbox
}

#[test]
fn the_timeline_has_each_step_its_checks_and_the_reason_for_each_route() {
    let sandbox = reasoned();
    let ui = Ui::start(&sandbox);
    let timeline = ui.page("/runs/r/timeline");
    timeline.shows(&[
        "✗ critic agent not accepted",
        "$0.25",
        "✓ critic agent $0.25",
        "✓ sh echo built",
    ]);
    timeline.shows(&["✓ it builds check", "✗ nothing is left check 2 are left."]);
    timeline.shows(&REASONS.map(|reason| reason.replace('`', "")).each_ref().map(String::as_str));

    let step = [
        "task 2 in a",
        "$0.25",
        "Result",
        "left 2",
        "Transcript",
        "Read it all",
        "Prompt",
        "Count what is left.",
    ];
    ui.page("/runs/r/steps/2").shows(&step);
    ui.page("/runs/r/steps/3").shows(&["exit code 0", "Command", "echo built", "Output", "built"]);
    assert_eq!(ui.page("/runs/r/steps/2/result").body, "{\n  \"left\": 2\n}");
}

#[test]
fn log_why_gives_the_same_in_the_terminal() {
    let sandbox = reasoned();
    let mut why = sandbox.wf(&["log", "--why"]).expect(0);
    let prompt = format!("prompt: {}/.git/wf/runs/r/tasks/2/prompt.md", sandbox.repo.display());
    for line in REASONS.into_iter().chain([
        "✓ critic (task 2, ",
        "$0.25",
        r#"result: { "left": 2 }"#,
        &prompt,
        "2 are left.",
    ]) {
        why = why.says(line);
    }
    assert!(!sandbox.wf(&["log"]).expect(0).stdout.contains("Not to"));

    let why = sandbox.wf(&["log", "--why", "--json"]).expect(0).json();
    assert_eq!(
        (&why["steps"][1]["outcome"], &why["steps"][1]["spent"]["cost_usd"]),
        (&json!("done"), &json!(0.25))
    );
    let route = why["events"].as_array().unwrap().iter().find(|it| it["kind"] == "route").unwrap();
    assert_eq!(route["passed_over"][0]["facts"], json!([{"of": "review.left", "is": "2"}]));
}

#[test]
fn each_stop_has_its_reason_and_a_step_takes_only_as_long_as_its_calls() {
    const MESSAGE: &str = "src/__init__.py: 2*3*4";
    let sandbox = Sandbox::with(&format!(
        r#"role "author"
        table "kind" {{ given "n" type="int"; gives "known" type="bool"; row known=#true }}
        state "a" {{ agent "author" text="Go."; on "done" when="kind(1).known" max=1 goto="a"; on "done" goto="b" }}
        state "b" {{ end "failure" message="{MESSAGE}" }}"#
    ));
    sandbox.run(&["--max-calls", "1"]).expect(4);
    // As if the run had been parked since long ago.
    let store = rusqlite::Connection::open(sandbox.repo.join(".git/wf/runs/r/run.db")).unwrap();
    store.execute("UPDATE tasks SET started = '2020-01-01T00:00:00Z'", []).unwrap();
    sandbox.wf(&["resume", "--max-calls", "2"]).expect(1);

    let ui = Ui::start(&sandbox);
    let stops = [
        "stops as interrupted. It has reached its cap",
        "Resumed",
        "As before: kind row 1.",
        "stops as failure.",
        MESSAGE,
    ];
    ui.page("/runs/r/timeline").shows(&stops).lacks(" h ");
    ui.page("/runs/r").shows(&["Ended in failure", MESSAGE]);
    let why = sandbox.wf(&["log", "--why"]).expect(0).says("It has reached its cap").says(MESSAGE);
    assert!(!why.stdout.contains(" h "), "{why:?}");
}

#[test]
fn a_step_learns_no_hidden_value_from_the_reasons() {
    let sandbox = Sandbox::with(
        r#"var "verdict" type="string" default="top-secret"
        role "blind" { hides "verdict" }
        table "kind" { given "word" type="string"; gives "known" type="bool"; row known=#true }
        state "a" { on "done" when="verdict == ''" goto="ok"; on "done" when="kind(verdict).known && verdict != ''" goto="b"; on "done" goto="ok" }
        state "b" { agent "blind" text="Look."; on "done" goto="ok" }"#,
    );
    sandbox
        .agent(r#"{ "$WF_BIN" log; "$WF_BIN" log --json; } > "$OUTSIDE/seen""#)
        .run(&[])
        .expect(0);
    let seen = sandbox.read_outside("seen");
    assert!(seen.contains(r#""route""#) && !seen.contains("top-secret"), "{seen}");
    sandbox.wf(&["log", "--why"]).expect(0).says("top-secret");
}

#[test]
fn a_long_run_is_shown_in_pages_that_leave_no_step_out() {
    let sandbox = Sandbox::with(
        r#"state "a" { run "true" expect="any"; on "done" max=299 goto="a"; on "done" goto="ok" }"#,
    );
    sandbox.run(&[]).expect(0);
    let ui = Ui::start(&sandbox);
    ui.page("/runs/r/timeline").shows(&["Earlier", "Not to a: its max of 299 is used up."]);
    let (mut steps, mut next) = (Vec::new(), Some(ui.with_token("/runs/r/timeline?from=1")));
    while let Some(path) = next {
        let page = ui.send(&path, &[], None).expect(200);
        let here = page.all(r#"id="step-(\d+)""#);
        assert!(here.len() < 300);
        steps.extend(here);
        next = page.all(r#"href="([^"]*)">Later"#).pop();
    }
    assert_eq!(steps, (1..=300).map(|task| task.to_string()).collect::<Vec<_>>());
}

#[test]
fn a_long_transcript_opens_at_its_end_and_can_be_read_whole() {
    let (_sandbox, ui) = waiting("echo opening >&2; seq 100000 >&2; echo closing >&2");
    let log = |query: &str| ui.page(&format!("/runs/r/steps/2{query}")).part(r#"id="log""#);
    log("").shows(&["Earlier", "100000 closing"]).lacks("opening");
    log("?at=0").shows(&["Later", "opening 1 2"]).lacks("closing");
    let whole = ui.page("/runs/r/steps/2/transcript");
    assert_eq!(whole.headers["content-type"], "text/plain; charset=utf-8");
    assert_eq!(whole.body.lines().count(), 100_002);
}
