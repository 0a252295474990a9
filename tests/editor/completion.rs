use serde_json::Value;

use super::client::Editor;
use super::team;
use crate::support::Sandbox;

fn items(editor: &mut Editor<'_>, cursor: Value) -> Vec<Value> {
    let found = editor.request("textDocument/completion", cursor).unwrap();
    found.as_array().cloned().unwrap_or_default()
}

/// Each case has the text to replace, what is typed instead, and what must be offered for insertion.
#[track_caller]
fn assert_offers(sandbox: &Sandbox, file: &str, cases: &[(&str, &str, &[&str])]) {
    let (mut editor, mut failures) = (Editor::start(sandbox), Vec::new());
    for (old, typed, wanted) in cases {
        let cursor = editor.change(file, old, typed);
        let found = items(&mut editor, cursor);
        let offered =
            Vec::from_iter(found.iter().map(|it| it["textEdit"]["newText"].as_str().unwrap()));
        if !wanted.iter().all(|it| offered.contains(it)) || wanted.is_empty() != offered.is_empty()
        {
            failures.push(format!("{typed:?} offers {offered:?}, not {wanted:?}"));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn kdl_gets_nodes_keys_and_the_names_that_fit() {
    assert_offers(
        &team(),
        "base.kdl",
        &[
            ("input tries", "in‸\ninput tries", &["input", "state", "role"]),
            ("    on done goto=judge", "    ‸\n    on done goto=judge", &["agent", "gate", "on"]),
            ("task.md\"", "task.md\" ‸", &["into=", "output=", "when="]),
            ("goto=judge", "goto=‸", &["judge", "confirm", "stopped"]),
            ("goto=judge", "goto=\"ju‸\"", &["judge"]),
            ("agent author", "agent ‸", &["author", "critic"]),
            ("on proceed goto=finished", "on ‸", &["proceed", "abandon", "timeout"]),
            ("output=verdict", "output=‸", &["verdict", "level", "string"]),
            ("max=tries", "max=‸", &["tries"]),
            ("judge:done", "judge:‸", &["done", "fail"]),
            ("\"agent/author\"", "\"agent/‸\"", &["agent/author", "agent/critic"]),
            ("row stop=#false", "row ‸", &["level=", "stop="]),
            ("prompts/task.md", "prompts/‸", &["task.md"]),
            ("choice abandon", "choice abandon confirm=‸", &["#true", "#false"]),
            ("row level=high", "row level=low|‸", &["high"]),
            ("end success", "git ‸", &["status", "commit"]),
            ("doc=\"What to do.\"", "doc=\"What ‸\"", &[]),
            ("input tries", "// ‸\ninput tries", &[]),
        ],
    );
}

#[test]
fn expressions_and_templates_get_values_fields_and_functions() {
    assert_offers(
        &team(),
        "base.kdl",
        &[
            ("that=said.ok", "that=said.‸", &["ok", "level", "notes"]),
            ("route(said.level).stop", "‸", &["said", "task", "route", "size"]),
            ("route(said.level).stop", "route(said.level).‸", &["stop"]),
            ("route(said.level).stop", "said.notes.‸", &["exists", "size"]),
            ("route(said.level).stop", "said.notes.exists(note, ‸)", &["note", "task"]),
            ("route(said.level).stop", "said.level == '‸'", &["low", "high"]),
            ("😀 {{task}}", "😀 {{said.‸}}", &["notes"]),
        ],
    );
    assert_offers(
        &team(),
        "prompts/task.md",
        &[
            ("{{task}}", "{{‸}}", &["task", "tries", "len"]),
            ("{{last.message}}", "{{last.‸}}", &["message", "outcome"]),
            ("{{task}}", "{{#if ‸", &["task"]),
            ("{{task}}", "{{#each said.notes}}{{@root.‸", &["task"]),
            ("{{task}}", "prose ‸", &[]),
        ],
    );
}

#[test]
fn half_typed_lines_and_other_mistakes_do_not_stop_it() {
    assert_offers(
        &team(),
        "base.kdl",
        &[
            ("\"route(said.level).stop\" goto=confirm", "\"size(said.‸", &["notes"]),
            ("message=\"日本語 😀 {{task}}\" }", "message=\"It's {{#if said.‸", &["ok"]),
            ("goto=judge\n}", "goto=‸", &["judge", "stopped"]),
            ("state stopped { end failure }\n", "state stopped {\n    agent ‸", &["critic"]),
            (
                "enum level low high",
                "import \"gone.kdl\"\nstate a like=b { show \"x\nstate c { on done goto=‸ }",
                &["judge", "a"],
            ),
        ],
    );
}

#[test]
fn yaml_gets_the_same() {
    assert_offers(
        &team(),
        "fork.yaml",
        &[
            ("states:", "‸\nstates:", &["inputs: ", "roles: ", "start: "]),
            ("    before: judge", "    before: judge\n    st‸", &["steps: ", "doc: "]),
            ("    routes:", "      - ‸\n    routes:", &["agent: ", "gate: "]),
            ("before: judge", "before: ‸", &["judge", "change"]),
            ("goto: stopped", "goto: ‸", &["stopped", "lint"]),
            ("on: fail", "on: ‸", &["fail", "done"]),
            ("[role, critic]", "[role, ‸", &["author", "critic"]),
            ("on: fail\n        goto: stopped", "{on: fail, goto: ‸", &["stopped"]),
            ("'{{task}}'", "'{{said.‸}}'", &["level"]),
        ],
    );
}

#[test]
fn a_fork_gets_the_anchors_of_its_base() {
    let sandbox = team();
    sandbox.write("mine.kdl", "workflow mine format=1 extends=\"base.kdl\"\nHERE\n");
    assert_offers(
        &sandbox,
        "mine.kdl",
        &[
            ("HERE", "edit ‸", &["state", "role", "check"]),
            ("HERE", "edit state ‸", &["judge", "confirm"]),
            ("HERE", "drop check ‸", &["\"it is fine\""]),
            ("HERE", "drop check \"it i‸", &["it is fine"]),
            ("HERE", "edit state judge {\n    before on ‸", &["done", "fail"]),
            ("HERE", "edit role critic ‸", &["retries="]),
            ("HERE", "drop state gone\nstate lint after=judge:‸", &["judge:done", "judge:fail"]),
            ("HERE", "waive ‸", &["\"work is judged\""]),
            ("\"base.kdl\"", "\"builtin:‸\"", &["builtin:afk"]),
        ],
    );
}

#[test]
fn parts_scenarios_settings_and_new_files_get_it_too() {
    let sandbox = team();
    sandbox.write(".wf/workflows/new.kdl", "\n");
    assert_offers(
        &sandbox,
        "parts/roles.kdl",
        &[("role critic", "role critic { hides ‸ }", &["task"])],
    );
    assert_offers(
        &sandbox,
        "base.test.kdl",
        &[
            ("change judge", "change ‸", &["judge"]),
            ("\"agent/author\"", "\"agent/‸\"", &["agent/critic"]),
        ],
    );
    assert_offers(
        &sandbox,
        ".wf/config.kdl",
        &[
            ("critic agent=\"cmd:true\"", "‸", &["author"]),
            ("role critic agent=\"cmd:true\"", "set \"t‸\"", &["tries"]),
            ("role", "‸", &["max-cost"]),
        ],
    );
    assert_offers(&sandbox, ".wf/workflows/new.kdl", &[("\n", "wor‸", &["workflow"])]);
}

#[test]
fn an_offer_replaces_exactly_the_name_at_the_cursor() {
    let sandbox = team();
    let mut editor = Editor::start(&sandbox);
    let cases = [
        ("😀 {{task}}", "😀 {{ta‸}}", "task", "😀 {{task}}"),
        ("goto=judge", "goto=j‸dge", "judge", "goto=judge"),
        ("said.ok", "\"10-t‸-1 > 0\"", "tries", "\"10-tries-1 > 0\""),
        ("said.ok", "\"tries-‸\"", "tries", "\"tries-tries\""),
        ("said.ok", "‸.ok", "said", "said.ok"),
        ("agent/author", "agent/c‸r|judge", "agent/critic", "agent/critic|judge"),
        ("choice abandon", "choice abandon confirm=#‸", "true", "choice abandon confirm=#true"),
    ];
    for (old, typed, label, result) in cases {
        let cursor = editor.change("base.kdl", old, typed);
        let found = items(&mut editor, cursor);
        let item = found.iter().find(|it| it["label"] == label).expect(typed);
        let edited = editor.edited("base.kdl", &[item["textEdit"].clone()].into());
        assert_eq!(edited, super::BASE.replacen(old, result, 1));
        if label == "task" {
            assert_eq!(
                [&item["detail"], &item["documentation"]],
                ["input task: string", "What to do."]
            );
        }
    }
}
