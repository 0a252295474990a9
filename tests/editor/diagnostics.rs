use serde_json::json;

use super::client::Editor;
use super::{BASE, team};
use crate::support::{Sandbox, assert_has};

#[test]
fn unsaved_text_gets_the_diagnostics_that_validate_gives_once_it_is_saved() {
    let sandbox = team();
    let mut editor = Editor::start(&sandbox);
    editor.type_in("base.kdl", BASE);
    editor.diagnostics("base.kdl", 0);
    // Only a proof finds this.
    let unbounded = BASE.replace(
        "on proceed goto=finished",
        "on proceed goto=finished\n    on proceed goto=stopped",
    );
    editor.type_in("base.kdl", &unbounded);
    let shown = editor.diagnostics("base.kdl", 1).remove(0);
    assert_eq!(sandbox.read("base.kdl"), BASE);

    sandbox.write("base.kdl", &unbounded);
    let printed =
        &sandbox.wf(&["validate", "base.kdl", "--json"]).expect(1).json()["diagnostics"][0];
    assert_eq!((&shown["code"], &shown["severity"]), (&json!("dead-route"), &json!(1)));
    assert_has(shown["message"].as_str().unwrap(), &[printed["message"].as_str().unwrap()]);
    assert_eq!(shown["range"]["start"]["line"].as_u64().unwrap() + 1, printed["line"]);
    assert_eq!(editor.shut_down(), Some(0));
}

#[test]
fn each_kind_of_file_is_checked_and_did_you_mean_is_a_quick_fix() {
    let sandbox = team();
    let mut editor = Editor::start(&sandbox);
    let slips = [
        ("base.kdl", "goto=judge", "goto=jugde", "jugde"),
        ("base.kdl", "😀 {{task}}", "😀 {{tsak}}", "tsak"),
        ("base.kdl", "said.level", "said.levle", "levle"),
        ("base.kdl", "level=high", "level=hihg", "hihg"),
        ("base.kdl", "max=tries", "mxa=tries", "mxa"),
        ("base.kdl", "prompts/task.md", "prompts/tsak.md", "\"prompts/tsak.md\""),
        ("parts/roles.kdl", "writes \"", "wirtes \"", "wirtes"),
        ("prompts/task.md", "{{task}}", "{{taks}}", "taks"),
        ("fork.yaml", "[role, critic]", "[role, critik]", "role, critik"),
        ("base.test.kdl", "change judge", "change jduge", "jduge"),
        (".wf/config.kdl", "critic", "crtic", "crtic"),
    ];
    for (file, right, wrong, marked) in slips {
        let cursor = editor.change(file, right, wrong);
        let range = &editor.diagnostics(file, 1)[0]["range"];
        assert_eq!(editor.slice(file, range), marked);
        let params = json!({"textDocument": cursor["textDocument"], "range": range, "context": {"diagnostics": []}});
        let actions = editor.request("textDocument/codeAction", params).unwrap();
        assert_eq!(
            editor.edited(file, &actions[0]["edit"]["changes"][editor.uri(file)]),
            sandbox.read(file)
        );
        editor.close(file);
        editor.diagnostics(file, 0);
    }
}

#[test]
fn an_edit_of_a_base_shows_in_the_files_that_it_breaks() {
    let sandbox = team();
    let mut editor = Editor::start(&sandbox);
    editor.type_in("base.kdl", &BASE.replace("stopped", "halted"));
    assert_has(
        &editor.diagnostics("fork.yaml", 1)[0].to_string(),
        &["there is no state `stopped`"],
    );
    editor.type_in("base.kdl", BASE);
    editor.diagnostics("fork.yaml", 0);
}

#[test]
fn a_file_that_changes_on_disk_is_seen() {
    let sandbox = team();
    let mut editor = Editor::start(&sandbox);
    editor.type_in("base.kdl", BASE);
    editor.diagnostics("base.kdl", 0);
    std::fs::remove_file(sandbox.repo.join("prompts/task.md")).unwrap();
    sandbox.write("new.kdl", "workflow new format=1 extends=\"base.kdl\"\ndrop state nothing\n");
    let changes =
        ["prompts/task.md", "new.kdl"].map(|file| json!({"uri": editor.uri(file), "type": 2}));
    editor.notify("workspace/didChangeWatchedFiles", json!({"changes": changes}));
    assert_eq!(editor.diagnostics("base.kdl", 1)[0]["code"], "missing-file");

    sandbox.write("prompts/task.md", "{{task}}");
    editor.notify("textDocument/didSave", json!({"textDocument": {"uri": editor.uri("base.kdl")}}));
    editor.diagnostics("base.kdl", 0);
    assert_eq!(editor.diagnostics("new.kdl", 1)[0]["code"], "bad-anchor");
}

#[test]
fn a_mistake_that_a_fork_causes_in_a_bundled_base_is_shown_in_the_fork() {
    let sandbox = Sandbox::new();
    let mut editor = Editor::start(&sandbox);
    editor.type_in(
        "mine.kdl",
        "workflow mine format=1 extends=\"builtin:pull-request\"\n\ndrop input grace\n",
    );
    let shown = editor.diagnostics("mine.kdl", 1).remove(0);
    assert_eq!(editor.slice("mine.kdl", &shown["range"]), "\"builtin:pull-request\"");
    let cause = json!([shown["relatedInformation"][0]["location"]]);
    assert_has(&editor.places(&cause)[0], &["/builtin/workflows/pull-request.kdl:", " grace"]);
}

#[test]
fn ranges_are_right_in_a_file_with_a_byte_order_mark_crlf_and_an_odd_name() {
    let sandbox = Sandbox::without_repository();
    let (mut editor, file) = (Editor::start(&sandbox), "流 [1] %41.KDL");
    editor.type_in(
        file,
        "\u{feff}workflow \"😀\" format=1 start=bgein\r\nstate begin { end \"😀\" }\r\n",
    );
    let found = editor.diagnostics(file, 2);
    assert_eq!(
        Vec::from_iter(found.iter().map(|it| editor.slice(file, &it["range"]))),
        ["bgein", "\"😀\""]
    );
}

#[test]
fn the_files_of_other_programs_are_left_alone() {
    let sandbox = team();
    let mut editor = Editor::start(&sandbox);
    let others = [
        (".github/workflows/ci.yml", "on: [push\n"),
        ("layout.kdl", "pane {  \n"),
        ("README.md", "{{x"),
    ];
    for (file, text) in others {
        let cursor = editor.type_in(file, text);
        assert!(editor.request("textDocument/completion", cursor).unwrap().is_null());
    }
    editor.type_in("base.kdl", BASE);
    editor.diagnostics("base.kdl", 0);
    assert!(others.iter().all(|(file, _)| !editor.has_heard_of(file)));
    assert!(editor.request("textDocument/hover", json!({"position": 1})).is_err());
}
