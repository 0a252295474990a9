//! A night's work in one place: its commits, what it spent, and the agent at work.

use serde_json::{Value, json};

use crate::support::harness::Sandbox;
use crate::support::ui::ASKS;
use crate::support::{assert_has, assert_lacks};

/// Two commits, each after two rounds and a test.
const COMMITS: &str = r###"var "job" type="string"
    role "author" { writes "**" }
    role "critic"
    state "a" { queue "job" in="['x', 'y']" start="work" max=2; on "done" goto="ok" }
    state "work" { agent "author" text="job {{job}}"; agent "author" text="job {{job}}"; on "done" goto="land" }
    state "land" {
        agent "critic" text="Look."
        gate { check "the tests pass" { sh "true" } }
        git "commit" message="Add {{job}}" report="## Risks\n\nThat of {{job}}."
        git "land"
        on "done" "fail" "behind" goto="a"
    }"###;
const AUTHOR: &str = r#"job=$(echo "$prompt" | sed -n 's/^job //p')
    [ -z "$job" ] || echo "by the agent" >> "$job.txt"
    echo "{\"input_tokens\": 10, \"output_tokens\": 1, \"cost_usd\": 0.$([ "$job" = y ] && echo 5 || echo 1)}" > "$WF_USAGE""#;

fn visit(sandbox: &Sandbox, name: &str) -> Value {
    super::visit(sandbox, "review.cjs", name)
}

fn short_id(sandbox: &Sandbox, commit: &str) -> String {
    sandbox.git(&["rev-parse", commit])[..7].to_owned()
}

#[test]
#[ignore = "needs Chromium; .ci/run installs it"]
fn each_commit_has_its_report_its_tests_and_its_diff_with_what_a_hook_added() {
    let sandbox = Sandbox::with(COMMITS);
    sandbox.write_script(".git/hooks/pre-commit", "echo by the hook >> hook.txt; git add hook.txt");
    sandbox.agent(AUTHOR).run(&[]).expect(0);
    let (seen, [x, y]) =
        (visit(&sandbox, "commits"), ["HEAD~", "HEAD"].map(|it| short_id(&sandbox, it)));
    let index = [
        "All changes",
        &format!("Add x {x} · 2 rounds"),
        "1. author work · 1 file",
        "2. author work · 1 file",
        &format!("Add y {y} · 2 rounds"),
    ];
    assert_eq!(seen["index"], json!(index));
    let second = seen["second"].as_str().unwrap();
    assert_has(
        second,
        &[&y, "in your checkout", "That of y.", "for “the tests pass”", "y.txt", "+by the hook"],
    );
    assert_lacks(second, &["x.txt", "That of x."]);
    assert_has(seen["round"].as_str().unwrap(), &["Round 3", "+by the agent"]);
}

#[test]
#[ignore = "needs Chromium; .ci/run installs it"]
fn undelivered_work_is_applied_by_a_button_and_its_commit_is_found_under_its_new_id() {
    let sandbox = Sandbox::with(
        r#"role "author" { writes "**" }
        state "a" { agent "author" text="job x"; git "commit" message="Add x"; sh "echo by a command > made.txt"; on "done" "fail" goto="no" }"#,
    );
    sandbox.agent(AUTHOR).run(&[]).expect(1);
    sandbox.write("mine.txt", "mine");
    sandbox.commit("Mine");
    let seen = visit(&sandbox, "apply");
    assert_has(seen["all"].as_str().unwrap(), &["+by the agent", "+by a command"]);
    assert_eq!(seen["notice"], "The work of `r` is in your checkout.");
    assert_has(
        seen["commit"].as_str().unwrap(),
        &[&format!("in your checkout as {}", short_id(&sandbox, "HEAD"))],
    );
    assert_eq!(sandbox.read("x.txt"), "by the agent\n");
}

#[test]
#[ignore = "needs Chromium; .ci/run installs it"]
fn time_and_money_are_summed_by_commit_role_and_state() {
    let sandbox = Sandbox::with(COMMITS);
    sandbox.agent(AUTHOR).run(&[]).expect(0);
    let seen = visit(&sandbox, "spending");
    let figures = |kind: &str, name: &str| {
        let is_named = |row: &&Value| row[0].as_str().unwrap().ends_with(name);
        let row = seen[kind].as_array().unwrap().iter().find(is_named).unwrap().as_array().unwrap();
        assert!(row[1].as_str().unwrap().ends_with('s') && row[1] != "0 ms", "{row:?}");
        json!(row[3..])
    };
    assert_eq!(figures("commit", "Add x"), json!(["3", "30 in, 3 out", "$0.30"]));
    assert_eq!(figures("commit", "Add y"), json!(["3", "30 in, 3 out", "$1.10"]));
    assert_eq!(figures("role", "author"), json!(["4", "40 in, 4 out", "$1.20"]));
    assert_eq!(figures("state", "land"), json!(["2", "20 in, 2 out", "$0.20"]));
}

#[test]
#[ignore = "needs Chromium; .ci/run installs it"]
fn the_agent_at_work_is_one_click_from_the_graph_and_reads_as_a_conversation() {
    let says = |block: Value| json!({"type": "assistant", "message": {"content": [block]}});
    let uses =
        |name: &str, input: Value| says(json!({"type": "tool_use", "name": name, "input": input}));
    let events = [
        json!({"type": "tool_progress", "session_id": "s"}),
        uses("Bash", json!({"command": "make test", "description": "Test"})),
        json!({"type": "user", "message": {"content": [{"type": "tool_result", "content": "1 fails"}]}}),
        uses(
            "Edit",
            json!({"file_path": "src/a.py", "old_string": "x = 1", "new_string": "x = 2"}),
        ),
        says(json!({"type": "text", "text": "Done."})),
    ];
    let sandbox = Sandbox::with(ASKS);
    sandbox.write_outside("events", events.map(|event| format!("{event}\n")).concat());
    let _run = sandbox.agent(r#"cat "$OUTSIDE/events"; hold"#).held_run();
    let seen = visit(&sandbox, "agent");
    assert_eq!(seen["cards"], json!(["author not finished", "Transcript", "Prompt"]));
    let entries = [
        "block command: make test",
        "output: 1 fails",
        "file edit: Edit a.py src -x = 1 +x = 2",
        "lines: Done.",
    ];
    assert_eq!(seen["entries"], json!(entries));
    assert_has(seen["raw"].as_str().unwrap(), &["tool_progress"]);
}
