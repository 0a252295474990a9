//! Which commands parse which workflow files, as the trace of `wf::language` tells.

use std::fs::File;
use std::process::Command;

use serde_json::json;

use crate::support::Output;
use crate::support::harness::Sandbox;
use crate::support::ui::{ASKS, Ui};

const TRACE: (&str, &str) = ("RUST_LOG", "wf::language=trace");

fn parsed_files(trace: &str) -> Vec<&str> {
    let paths = trace.lines().filter_map(|line| line.split_once("parsing file=\""));
    paths.filter_map(|(_, path)| path.trim_end_matches('"').rsplit('/').next()).collect()
}

#[track_caller]
fn assert_parses(mut command: Command, code: i32, expected: &[&str]) {
    let output = Output::of(command.env(TRACE.0, TRACE.1)).expect(code);
    assert_eq!(parsed_files(&output.stderr), expected, "{command:?}");
}

/// A waiting run, beside a workflow and settings that a command might be tempted to load.
fn waiting_run() -> Sandbox {
    let sandbox = Sandbox::with(ASKS);
    sandbox.write(".wf/workflows/afk.kdl", "workflow afk format=1 extends=builtin:afk");
    sandbox.write(".wf/config.kdl", "workflow afk { agent \"cmd:true\" }");
    sandbox.commit("Set up");
    assert_parses(sandbox.agent("").run_command(&[]), 3, &["flow.kdl"]);
    sandbox
}

#[test]
fn only_commands_that_carry_a_run_on_parse_its_workflow() {
    let sandbox = waiting_run();
    let run = |line: &str, code, expected: &[&str]| {
        assert_parses(sandbox.wf_command(&Vec::from_iter(line.split(' '))), code, expected);
    };
    for line in [
        "status",
        "list",
        "log",
        "log --why",
        "brief",
        "comment Hello",
        "search Hello",
        "lessons",
        "gc",
        "schema",
        "explain limit",
        "completions bash",
    ] {
        run(line, 0, &[]);
    }
    let client = json!({"name": "test", "version": "1"});
    let hello = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client});
    let requests = [
        json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}),
        json!({"jsonrpc": "2.0", "method": "notifications/initialized"}),
        json!({"jsonrpc": "2.0", "id": 2, "method": "tools/list"}),
    ];
    let requests = sandbox.write_outside("mcp", requests.map(|it| format!("{it}\n")).concat());
    let mut mcp = sandbox.wf_command(&["mcp"]);
    mcp.stdin(File::open(sandbox.home().join(requests)).unwrap());
    assert_parses(mcp, 0, &[]);
    run("resume", 3, &["flow.kdl"]);
    run("cancel r", 0, &[]);
}

#[test]
fn a_file_that_is_named_twice_is_parsed_once() {
    let sandbox = Sandbox::without_repository();
    let workflow = |steps| format!("workflow w format=1 start=s\nstate s {{ {steps}end success }}");
    sandbox.write("a.kdl", workflow("call b.kdl; call \"./b.kdl\"; "));
    sandbox.write("b.kdl", workflow(""));
    assert_parses(sandbox.wf_command(&["graph", "a.kdl"]), 0, &["a.kdl", "b.kdl"]);
}

#[test]
fn of_a_runs_pages_only_the_graph_parses_its_workflow() {
    let sandbox = waiting_run();
    let mut command = sandbox.command("sh");
    command.args(["-c", "exec \"$0\" ui --port 0 --no-open 2>../outside/trace"]);
    let ui = Ui::of(command.arg(env!("CARGO_BIN_EXE_wf")).env(TRACE.0, TRACE.1));
    for path in ["/", "/runs/r", "/runs/r/timeline", "/runs/r/changes", "/runs/r/steps/2"] {
        ui.page(path);
    }
    assert_eq!(parsed_files(&sandbox.read_outside("trace")), [""; 0]);
    ui.page("/runs/r/graph");
    assert_eq!(parsed_files(&sandbox.read_outside("trace")), ["flow.kdl"]);
}
