use serde_json::Value;

use super::client::Editor;
use super::{BASE, team};
use crate::support::{Sandbox, assert_has, assert_lacks, with};

fn rename(editor: &mut Editor<'_>, cursor: Value, new: &str) -> Result<Value, String> {
    editor.request("textDocument/rename", with(cursor, "newName", new))
}

/// Saves the result, and gives the files that changed.
fn rename_and_save(sandbox: &Sandbox, file: &str, marked: &str, new: &str) -> String {
    let mut editor = Editor::start(sandbox);
    let cursor = editor.point(file, marked);
    let edit = rename(&mut editor, cursor, new).unwrap();
    let mut files = Vec::new();
    for (uri, edits) in edit["changes"].as_object().unwrap() {
        let file = editor.file(uri);
        sandbox.write(&file, editor.edited(&file, edits));
        files.push(file);
    }
    files.sort();
    files.join(" ")
}

#[test]
fn a_name_changes_in_every_file_and_all_stays_valid() {
    let sandbox = team();
    let renamed = |file, marked, new| rename_and_save(&sandbox, file, marked, new);
    assert_eq!(renamed("fork.yaml", "before: ju‸dge", "weigh"), "base.kdl base.test.kdl fork.yaml");
    assert_eq!(
        renamed("parts/roles.kdl", "role cri‸tic", "读者"),
        ".wf/config.kdl base.kdl base.test.kdl fork.yaml parts/roles.kdl"
    );
    assert_eq!(
        renamed("prompts/task.md", "{{ta‸sk", "job"),
        "base.kdl base.test.kdl fork.yaml prompts/task.md"
    );
    assert_eq!(renamed("base.kdl", "enum le‸vel", "grade"), "base.kdl");
    assert_eq!(renamed("base.kdl", "into=sa‸id", "opinion"), "base.kdl");
    assert_eq!(renamed("base.kdl", "table ro‸ute", "way"), "base.kdl");
    assert_has(
        &sandbox.read("base.kdl"),
        &[
            "\"work is judged\"",
            "level: grade",
            "😀 {{job}}",
            "\"prompts/task.md\"",
            "way(opinion.level)",
        ],
    );
    sandbox.wf(&["validate"]).expect(0).says("3 of 3 valid");
    sandbox.wf(&["test", "base.test.kdl"]).expect(0);
}

#[test]
fn a_name_is_followed_through_the_arguments_of_a_pattern() {
    let sandbox = Sandbox::new();
    let flow = "workflow w format=1 start=first\npattern hop {\n    param next\n    show $state\n    on done goto=$next\n}\n\
                state first like=hop { args next=second }\nstate second { end success }\n";
    sandbox.write("w.kdl", flow);
    rename_and_save(&sandbox, "w.kdl", "state sec‸ond", "final");
    rename_and_save(&sandbox, "w.kdl", "param ne‸xt", "then");
    rename_and_save(&sandbox, "w.kdl", "like=h‸op", "skip");
    assert_lacks(&sandbox.read("w.kdl"), &["second", "next", "hop"]);
    sandbox.wf(&["validate"]).expect(0);
}

#[test]
fn a_rename_that_would_break_or_change_anything_is_refused() {
    let sandbox = team();
    sandbox.write(
        "mine.kdl",
        "workflow mine format=1 extends=\"builtin:afk\"\nedit role worker retries=1\n",
    );
    let mut editor = Editor::start(&sandbox);
    let cases = [
        ("fork.yaml", "li‸nt:", "confirm", "`confirm` is in use already"),
        ("base.kdl", "input ta‸sk", "in", "renaming would cause an error: "),
        ("base.kdl", "input ta‸sk", "a\" b", "only letters, digits"),
        ("base.kdl", "choice pro‸ceed", "go", "cannot be renamed"),
        ("base.kdl", "‸gate", "go", "nothing to rename"),
        ("prompts/task.md", "{{la‸st", "go", "nothing declares `last`"),
        ("mine.kdl", "wor‸ker", "coder", "which cannot be edited"),
    ];
    for (file, marked, new, reason) in cases {
        let cursor = editor.point(file, marked);
        assert_has(&rename(&mut editor, cursor, new).unwrap_err(), &[reason]);
    }
    let captures = BASE.replace("said.ok", "\"said.notes.all(n, n != ta‸sk)\"");
    let cursor = editor.type_in("base.kdl", &captures);
    assert_has(&rename(&mut editor, cursor, "n").unwrap_err(), &["in use already"]);
    let cursor = editor.change("base.kdl", "goto=judge", "goto=ju‸dge when=");
    let prepared = editor.request("textDocument/prepareRename", cursor.clone()).unwrap();
    assert_eq!(editor.slice("base.kdl", &prepared), "judge");
    assert_has(&rename(&mut editor, cursor, "weigh").unwrap_err(), &["mend this first"]);
}

#[test]
fn a_name_is_followed_to_where_no_check_would_miss_it() {
    let sandbox = team();
    let more = "command unused eval=task\npattern idle { show \"{{task}}\" }\n\
                let failed=\"last.step == 'agent/author'\"\n";
    sandbox.write("base.kdl", BASE.to_owned() + more);
    sandbox.write("prompts/task.md", "{{#if (eq last.step \"agent/author\")}}Again{{/if}}");
    sandbox.write(".git/wf/config.kdl", "workflow base { set tries 5 }\n");
    rename_and_save(&sandbox, "base.kdl", "input ta‸sk", "job");
    rename_and_save(&sandbox, "base.kdl", "input tr‸ies", "rounds");
    rename_and_save(&sandbox, "base.kdl", "agent au‸thor", "coder");
    rename_and_save(&sandbox, "base.kdl", "\"work is‸", "all is judged");
    assert_has(
        &sandbox.read("base.kdl"),
        &["eval=job", "show \"{{job}}\"", "'agent/coder'", "all is"],
    );
    assert_has(&sandbox.read("prompts/task.md"), &["agent/coder"]);
    assert_has(&sandbox.read(".git/wf/config.kdl"), &["set rounds 5"]);
}

#[test]
fn a_rename_that_would_change_a_run_in_silence_is_refused() {
    let pattern = "pattern p { param who; agent $who text=x; run cat \"$who.md\"; end success }\n\
                   state extra like=p { args who=critic }\n";
    let cases = [
        (".wf/config.kdl", "set workers 4\n", "input tr‸ies", "`workers` is in use"),
        (
            "base.test.kdl",
            "scenario s { inputs tries=1; end \"success }",
            "input tr‸ies",
            "mend this",
        ),
        ("base.kdl", &(BASE.to_owned() + pattern), "agent cri‸tic", "through `$who`"),
    ];
    for (file, text, marked, reason) in cases {
        let sandbox = team();
        sandbox.write(file, text);
        let mut editor = Editor::start(&sandbox);
        let cursor = editor.point("base.kdl", marked);
        assert_has(&rename(&mut editor, cursor, "workers").unwrap_err(), &[reason]);
    }
}

#[test]
fn a_carriage_return_alone_ends_a_line() {
    let sandbox = Sandbox::new();
    let mut editor = Editor::start(&sandbox);
    let cursor = editor.type_in("w.kdl", "workflow w format=1 start=‸a\rstate a {end success}\r");
    let edit = rename(&mut editor, cursor.clone(), "b").unwrap();
    let start = &edit["changes"][editor.uri("w.kdl")][1]["range"]["start"];
    assert_eq!([&start["line"], &start["character"]], [1, 6]);
    let params = with(cursor, "options", serde_json::json!({"tabSize": 4, "insertSpaces": true}));
    assert_eq!(
        editor.request("textDocument/formatting", params).unwrap()[0]["range"]["end"]["line"],
        2
    );
}
