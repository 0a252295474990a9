//! Settings files, and the names of a team's workflows.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::{Sandbox, code_blocks, wait_until};

pub const NOTE: &str = r#"workflow "note" format=1 start="write"
input "topic" type="string" default="none" doc="What it is about."
input "length" type="int" default=1
role "author"
role "editor"
state "write" {
    agent "author" text="{{topic}} {{length}}"
    agent "editor" text="Edit."
    end "success"
}
"#;
pub const TEAM: &str = ".wf/config.kdl";
pub const OWN: &str = ".git/wf/config.kdl";

pub fn team() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(".wf/workflows/note.kdl", NOTE);
    sandbox.write("deep/er/file", "");
    sandbox
}

/// The topic, its source, and the agents of the author and the editor.
fn plan(sandbox: &Sandbox, flags: &[&str]) -> String {
    let plan =
        sandbox.wf(&[&["run", "note", "--dry-run", "--json"], flags].concat()).expect(0).json();
    let (topic, roles) = (&plan["inputs"][0], &plan["roles"]);
    let parts = [&topic["value"], &topic["source"], &roles["author"], &roles["editor"]];
    parts.map(|part| part.as_str().unwrap_or("-")).join(" ")
}

#[test]
fn flags_beat_personal_settings_which_beat_the_teams() {
    let sandbox = team();
    let all = "agent \"cmd:a\"\nrole \"editor\" agent=\"cmd:b\"\nset \"topic\" \"all\"\n";
    sandbox.write(TEAM, all);
    assert_eq!(plan(&sandbox, &[]), "all .wf/config.kdl cmd:a cmd:b");
    let one = r#"workflow "note" { role "author" agent="cmd:c"; set "topic" "one" }
        workflow "afk" { agent "cmd:other" }"#;
    sandbox.write(TEAM, format!("{one}\n{all}"));
    assert_eq!(plan(&sandbox, &[]), "one .wf/config.kdl cmd:c cmd:b");
    sandbox.write(OWN, "\u{feff}agent \"cmd:d\"\r\nset \"topic\" \"mine\"\r\n");
    assert_eq!(plan(&sandbox, &[]), "mine .git/wf/config.kdl cmd:d cmd:d");
    assert_eq!(
        plan(&sandbox, &["--role", "editor=cmd:e", "--set", "topic=x"]),
        "x --set cmd:d cmd:e"
    );
    sandbox.write(OWN, r#"role "author" agent="cmd:d""#);
    assert_eq!(plan(&sandbox, &["--agent", "cmd:f"]), "one .wf/config.kdl cmd:f cmd:f");
    assert_eq!(plan(&sandbox, &["--no-settings"]), "none default - -");
}

#[test]
fn a_run_in_a_subfolder_takes_the_teams_workflow_and_settings_and_says_so() {
    let sandbox = team();
    sandbox.write("agent.sh", "cat >> $OUTSIDE/prompts");
    let config = r#"agent "cmd:sh agent.sh \u{1b}[2K"; set "topic" "缓存"; set "elsewhere" 1"#;
    sandbox.write(TEAM, config);
    let agent = r#"From ../../.wf/config.kdl: agent "cmd:sh agent.sh \u{1b}[2K""#;
    let run = sandbox.wf(&["-C", "deep/er", "run", "note"]).expect(0).says(agent);
    let run = run.says("`note` is this repository's ../../.wf/workflows/note.kdl.");
    assert!(!run.stderr.contains("elsewhere"));
    assert!(sandbox.read_outside("prompts").contains("缓存 1"));
    sandbox.wf(&["log"]).says(agent);
}

#[test]
fn paths_and_variables_add_up_and_the_strongest_setup_wins() {
    let sandbox = team();
    let config = r#"may-write "a" "~/b"; may-write "c"; pass-env "A"; setup "all"
        workflow "note" { may-write "d"; pass-env "B" "C"; setup "one" }
        workflow "afk" { may-write "other" }"#;
    sandbox.write(TEAM, config);
    let taken = |file: &str| {
        let (run, from) =
            (sandbox.wf(&["run", "note", "--dry-run"]).expect(0), format!("From {file}: "));
        run.stderr.lines().filter_map(|it| it.strip_prefix(&from)).collect::<Vec<_>>().join("; ")
    };
    let all = r#"may-write "d"; pass-env "B"; pass-env "C"; setup "one"; may-write "a"; may-write "~/b"; may-write "c"; pass-env "A""#;
    assert_eq!(taken(TEAM), all);
    let own = r#"may-write "e"; pass-env "D"; setup "mine""#;
    sandbox.write(OWN, own);
    assert_eq!([taken(OWN), taken(TEAM)], [own, &all.replace(r#"setup "one"; "#, "")]);
}

#[test]
fn eval_takes_the_inputs_and_no_agent() {
    let sandbox = team();
    sandbox.write(TEAM, r#"role "author" agent="nobody"; set "length" 4"#);
    let eval =
        |flags: &[&str]| sandbox.wf(&[&["eval", "note", "length + 1"], flags].concat()).expect(0);
    assert_eq!(eval(&[]).says(r#"set "length" "4""#).json(), 5);
    assert_eq!(eval(&["--set", "length=7"]).json(), 8);
    assert_eq!(eval(&["--no-settings"]).json(), 2);
}

#[test]
fn a_run_started_from_a_chat_takes_the_settings_and_tells_the_chat() {
    let sandbox = team();
    sandbox.write(TEAM, r#"agent "cmd:cat""#);
    let mut server = sandbox.wf_command(&["mcp"]);
    let mut server = server.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let who = json!({"name": "test", "version": "1"});
    let hello = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": who});
    let start = json!({"name": "StartWorkflow", "arguments": {"workflow": "note"}});
    for message in [
        json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}),
        json!({"jsonrpc": "2.0", "method": "notifications/initialized"}),
        json!({"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": start}),
    ] {
        writeln!(server.stdin.as_ref().unwrap(), "{message}").unwrap();
    }
    let mut replies = BufReader::new(server.stdout.take().unwrap()).lines();
    let reply: Value = serde_json::from_str(&replies.nth(1).unwrap().unwrap()).unwrap();
    server.wait().unwrap();
    let started: Value =
        serde_json::from_str(reply["result"]["content"][0]["text"].as_str().unwrap()).unwrap();
    assert_eq!(started["file"], ".wf/workflows/note.kdl");
    assert_eq!(started["settings"], json!([r#"From .wf/config.kdl: agent "cmd:cat""#]));
    wait_until("the run succeeds", || {
        sandbox.wf(&["status", "--json"]).json()["status"] == "success"
    });
}

#[test]
fn a_mistake_stops_a_run_and_fails_validation_at_its_place() {
    let sandbox = team();
    for (line, code, column, words) in [
        (r#"set "topci" "x""#, "unknown-name", 5, "has no input `topci`; did you mean `topic`?"),
        (r#"role "edtor" agent="cmd:a""#, "unknown-name", 6, "did you mean `editor`?"),
        (r#"set "length" "long""#, "type-mismatch", 14, "a whole number"),
        (r#"agent "cluade""#, "invalid-value", 7, "did you mean `claude`?"),
        (r#"agnet "cmd:a""#, "unknown-key", 1, "did you mean `agent`?"),
        (r#"set "topic""#, "missing-key", 1, "a value"),
        (r#"may-write"#, "missing-key", 1, "a path"),
        (r#"may-write "out" """#, "invalid-value", 17, "a file or a folder"),
        (r#"may-write "~ann/x""#, "invalid-value", 11, "only `~/`"),
        (r#"pass-env "A" "B=c""#, "invalid-value", 14, "a variable's name"),
        (r#"pass-env "1A""#, "invalid-value", 10, "a variable's name"),
        (r#"pass-env """#, "invalid-value", 10, "a variable's name"),
        (r#"setup " ""#, "invalid-value", 7, "a shell command"),
        (r#"setup "a"; setup "b""#, "duplicate", 12, "set twice"),
        (r#"set "topic" 1; set "topic" 2"#, "duplicate", 20, "set twice"),
    ] {
        sandbox.write(TEAM, format!("workflow \"note\" {{\n{line}\n}}\n"));
        let run = sandbox.wf(&["run", "note", "--json"]).expect(2).says(words).json();
        let found = sandbox.wf(&["validate", "--json"]).expect(1).json();
        assert_eq!(run["diagnostics"], found["diagnostics"]);
        let place = ["file", "code", "line", "column"].map(|key| &found["diagnostics"][0][key]);
        assert_eq!(json!(place), json!([TEAM, code, 2, column]));
    }
}

#[test]
fn validation_finds_settings_that_no_run_would_take() {
    let sandbox = team();
    sandbox.write(OWN, r#"workflow "noet" { agent "claude" }"#);
    sandbox.wf(&["validate"]).expect(0);
    sandbox.wf(&["validate", OWN]).expect(1).says("did you mean `note`?");
    sandbox.write(TEAM, r#"set "test_comand" "make""#);
    sandbox.wf(&["validate", "--changed", TEAM]).expect(1).says("did you mean `test_command`?");
    sandbox.wf(&["validate", "--changed", "README.md"]).expect(0);
}

#[test]
fn the_settings_in_the_manual_are_valid() {
    let sandbox = Sandbox::new();
    sandbox.write(TEAM, &code_blocks("docs/reference/settings.md", "kdl")[0]);
    sandbox.write("note.kdl", NOTE.replace(r#"role "editor""#, r#"role "editor" tier="reviewer""#));
    sandbox.wf(&["validate"]).expect(0).says("2 of 2 valid");
}

#[test]
fn a_teams_workflow_comes_before_the_bundled_one_of_its_name() {
    let sandbox = team();
    sandbox.write(".wf/workflows/afk.kdl", NOTE);
    sandbox.write(".gitignore", "afk.kdl");
    assert_eq!(sandbox.wf(&["-C", "deep", "eval", "afk", "topic"]).expect(0).json(), "none");
    assert_eq!(sandbox.wf(&["eval", "builtin:afk", "max_issues"]).expect(0).json(), 10);
    sandbox.wf(&["run", "noet"]).expect(2).says("did you mean `note`?");

    let listed = sandbox.wf(&["-C", "deep", "workflows", "--json"]).expect(0).json();
    let file_of = |name: &str| {
        let mut all = listed["workflows"].as_array().unwrap().iter();
        all.find(|it| it["run_as"] == name).unwrap()["file"].clone()
    };
    assert_eq!(file_of("afk"), "../.wf/workflows/afk.kdl");
    assert_eq!(file_of("builtin:afk"), "builtin:workflows/afk.kdl");
    assert_eq!(file_of("handoff"), "builtin:workflows/handoff.kdl");

    sandbox.write(".wf/workflows/note.yaml", "");
    for command in ["run", "validate"] {
        sandbox.wf(&[command, "note"]).expect(2).says("note.kdl or .wf/workflows/note.yaml");
    }
}
