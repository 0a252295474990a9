//! Whole processes, which run alike in KDL and in YAML.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::support::{Sandbox, project};

/// The summary and the events of a successful run, without what differs between any two runs.
fn history(file: &Path, calls: &Value, settings: &[&str]) -> (Value, Vec<Value>, Sandbox) {
    let sandbox = Sandbox::new();
    let replay = sandbox.replay("replay.json", calls.clone());
    let mut args = vec!["run", file.to_str().unwrap(), "--json", "--agent", &replay];
    args.extend(settings.iter().flat_map(|setting| ["--set", setting]));
    let mut summary = sandbox.wf(&args).expect(0).json();
    summary["vars"].as_object_mut().unwrap().remove("status");
    let mut events = sandbox.events();
    events.retain(|event| {
        !event["message"].as_str().is_some_and(|it| it.starts_with("Started the run"))
    });
    // Parallel items end in any order.
    events.retain(|event| event["kind"] != "ended" || event["item"].is_null());
    for event in &mut events {
        event.as_object_mut().unwrap().retain(|key, _| key != "time" && key != "seq");
    }
    (json!({"vars": summary["vars"], "brief": summary["brief"]}), events, sandbox)
}

/// Runs both spellings of a workflow, and gives the states that both went through.
fn run_alike(stem: &Path, calls: &Value, settings: &[&str]) -> (String, Value, Sandbox) {
    let [kdl, yaml] =
        ["kdl", "yaml"].map(|syntax| history(&stem.with_extension(syntax), calls, settings));
    assert_eq!((&kdl.0, &kdl.1), (&yaml.0, &yaml.1));
    (yaml.2.logged("state", "state"), yaml.0, yaml.2)
}

#[test]
fn a_review_loop_runs_alike_in_both_syntaxes() {
    let calls = json!([
        {"role": "writer", "write": {"poem.txt": ""}},
        {"role": "writer", "write": {"poem.txt": "Rose are red\n"}},
        {"role": "critic", "item": "spelling", "output": {"remarks": [{"text": "Roses", "weight": 3}]}},
        {"role": "writer", "sh": "grep -q -- '- Roses' && echo 'Roses are red' > poem.txt"},
        {"role": "critic", "times": "always", "output": {"remarks": [{"text": "Short", "weight": 1}]}},
    ]);
    let (states, summary, sandbox) =
        run_alike(&project("tests/engine/poem/poem"), &calls, &["subject=roses"]);
    assert_eq!(states, "draft,draft,critique,draft,critique,publish");
    assert_eq!(summary["brief"]["goal"], "roses");
    assert_eq!(sandbox.git(&["show", "HEAD:poem.txt"]), "Roses are red");
    assert_eq!(sandbox.git(&["log", "-1", "--format=%s"]), "Write about roses");
}

#[test]
#[ignore = "skipped: set WF_EXAMPLES to a folder with tidy.kdl and tidy.yaml, and pass --ignored"]
fn the_tidy_examples_run_unchanged_and_alike() {
    let folder = PathBuf::from(std::env::var_os("WF_EXAMPLES").expect("WF_EXAMPLES is set"));
    let finding = |title, severity, evidence| json!({"title": title, "severity": severity, "evidence": evidence});
    let findings = [finding("Shout", "required", "src/a:1"), finding("Hunch", "blocker", "")];
    let calls = json!([
        {"role": "author", "write": {"src/a": "bye\n"}},
        {"role": "author", "sh": "grep -q 'the tests pass' && echo hello > src/a"},
        {"role": "reviewer", "item": "style", "output": {"findings": findings}},
        {"role": "author", "sh": "grep 'Fix:' > src/fixed"},
        {"role": "reviewer", "times": "always", "output": {"findings": []}},
    ]);
    let settings = ["task=Greet", "test_command=grep -q hello src/a"];
    let (states, _, sandbox) =
        run_alike(&folder.canonicalize().unwrap().join("tidy"), &calls, &settings);
    assert_eq!(states, "begin,change,test,change,test,review,change,test,review,finished");
    assert_eq!(sandbox.read("src/fixed"), "- Fix: Shout (src/a:1)\n");
}
