use crate::checks::prompting;
use crate::support::{Sandbox, one_state};

const YAML: &str = "workflow: w\nformat: 1\nstart: s\nstates:\n  s: {steps: [{end: success}]}\n";

/// The file of each diagnostic.
fn diagnostic_files(sandbox: &Sandbox, args: &[&str]) -> Vec<String> {
    let json = sandbox.wf(&[&["validate", "--json"], args].concat()).expect(1).json();
    let found = json["diagnostics"].as_array().unwrap().iter();
    found.map(|found| found["file"].as_str().unwrap().to_owned()).collect()
}

/// Two workflows call one, whose prompt includes a part. A fourth has a schema.
fn team() -> Sandbox {
    let sandbox = Sandbox::new();
    for name in ["a.kdl", "b.kdl"] {
        sandbox.write(name, one_state("", "call \"lib/shared.kdl\""));
    }
    sandbox.write("lib/shared.kdl", prompting("../text/task.md"));
    sandbox.write("text/task.md", "{{> \"part.md\"}}");
    sandbox.write("text/part.md", "Hello");
    let typed =
        one_state("type \"t\" schema=\"t.json\"\ninput \"i\" type=\"t\"", "wait \"{{i}}s\"");
    sandbox.write("typed.kdl", typed);
    sandbox.write("t.json", r#"{"type": "integer"}"#);
    sandbox.commit("Add workflows");
    sandbox
}

#[test]
fn workflows_are_found_and_other_files_left_alone_in_a_repository_or_not() {
    for sandbox in [Sandbox::new(), Sandbox::without_repository()] {
        sandbox.wf(&["validate"]).expect(0).says("found no workflow");
        sandbox.write("a.kdl", one_state("", ""));
        sandbox.write(".hidden/é b.yml", format!("\u{feff}{}", YAML.replace('\n', "\r\n")));
        sandbox.write("braces.yaml", r#"{"workflow": "w", "format": 1, "start": "s", "states": {"s": {"steps": [{"end": "success"}]}}}"#);
        sandbox
            .write(".github/workflows/ci.yml", "name: CI\non: push\njobs:\n  a:\n    steps: []\n");
        sandbox.write(".gitlab-ci.yml", "workflow:\n  rules: []\nformat:\n  script: fmt\n");
        sandbox.write("serverless.yaml", "id: x\nstart: a\nstates:\n  - name: a\n");
        sandbox.write("embedded.yaml", format!("data: |\n  {}", YAML.replace('\n', "\n  ")));
        sandbox.write("broken.yaml", "a: [\n{{ template }}");
        sandbox.write("layout.kdl", "// workflow \"w\" format=1\nlayout { pane \"");
        sandbox.write("binary.yaml", [0xff, 0, 0xfe]);
        sandbox.write("a.test.kdl", "workflow \"a.kdl\" format=1\n");
        sandbox.write("a.test.yaml", "workflow: a.kdl\nformat: 1\n");
        sandbox.wf(&["validate"]).expect(0).says("3 of 3 valid");
    }
}

#[test]
fn a_workflow_that_cannot_be_parsed_is_still_found() {
    let kdl = one_state("", "");
    let utf16: Vec<u8> =
        format!("\u{feff}{YAML}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let broken = [
        ("w.kdl", kdl.replace('}', "").into_bytes()),
        ("w.kdl", kdl.replace("\"w\"", "\"w").into_bytes()),
        ("w.kdl", kdl.replace("workflow", "workflwo").into_bytes()),
        ("w.kdl", kdl.replace("format=1", "").into_bytes()),
        ("w.yaml", YAML.replace("]}", "").into_bytes()),
        ("w.yaml", YAML.replace("workflow:", "workflow").into_bytes()),
        ("w.yaml", YAML.replace("format", "  format").into_bytes()),
        ("w.yaml", utf16),
    ];
    for (name, text) in broken {
        let sandbox = Sandbox::without_repository();
        sandbox.write(name, text);
        assert_eq!(diagnostic_files(&sandbox, &[])[0], name);
    }
}

#[test]
fn untracked_workflows_count_and_ignored_or_deleted_ones_do_not_from_any_folder() {
    let sandbox = team();
    sandbox.write(".gitignore", "/out\n");
    for name in ["out/ignored.kdl", "new.kdl", "lib/new.kdl"] {
        sandbox.write(name, one_state("", "wait \"soon\""));
    }
    std::fs::remove_file(sandbox.repo.join("b.kdl")).unwrap();
    assert_eq!(diagnostic_files(&sandbox, &[]), ["lib/new.kdl", "new.kdl"]);
    assert_eq!(diagnostic_files(&sandbox, &["-C", "lib"]), ["new.kdl", "../new.kdl"]);
    assert_eq!(diagnostic_files(&sandbox, &["lib"]), ["lib/new.kdl"]);
    assert_eq!(diagnostic_files(&sandbox, &["out/ignored.kdl"]), ["out/ignored.kdl"]);
}

#[test]
fn a_prompt_or_schema_stands_for_its_users_and_a_shared_mistake_is_shown_once() {
    let sandbox = team();
    sandbox.wf(&["validate", "./text/part.md", "text/task.md"]).expect(0).says("3 of 3 valid");
    sandbox.write("text/part.md", "{{slip}}");
    sandbox.wf(&["validate", "text/part.md"]).expect(1).says("0 of 3 valid");
    let absolute = sandbox.repo.join("b.kdl");
    for args in [&[][..], &["text/part.md"], &["a.kdl", absolute.to_str().unwrap()]] {
        assert_eq!(diagnostic_files(&sandbox, args), ["text/part.md"]);
    }
    sandbox.wf(&["validate", "t.json"]).expect(0).says("1 of 1 valid");
    sandbox.write("t.json", "{");
    assert_eq!(diagnostic_files(&sandbox, &["t.json"]), ["t.json"]);
}

#[test]
fn a_deleted_prompt_is_caught_whether_or_not_it_is_named() {
    let sandbox = team();
    sandbox.git(&["rm", "-q", "text/task.md"]);
    for args in [&["text/task.md"][..], &["--changed"], &["--changed", "README.md"]] {
        assert_eq!(diagnostic_files(&sandbox, args), ["lib/shared.kdl"]);
    }
}

#[test]
fn a_file_that_nothing_uses_fails_by_hand_and_is_passed_over_as_a_change() {
    let sandbox = team();
    sandbox.write("ci.yml", "on: push\n");
    sandbox.write("a.test.kdl", "scenario \"s\"\n");
    sandbox.write("draft.kdl", one_state("", "wait \"soon\""));
    for name in ["README.md", "ci.yml", "a.test.kdl", "absent.md"] {
        assert_eq!(diagnostic_files(&sandbox, &["a.kdl", name])[0], name);
        sandbox.wf(&["validate", "--changed", "a.kdl", name]).expect(0).says("1 of 1 valid");
    }
    sandbox.wf(&["validate", "text"]).expect(2).says("no workflow in `text`");
    sandbox.wf(&["validate", "--changed", "lib/shared.kdl"]).expect(0).says("3 of 3 valid");
}
