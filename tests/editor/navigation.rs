use serde_json::{Value, json};

use super::client::Editor;
use super::{BASE, team};
use crate::support::{Sandbox, assert_has, with};

#[test]
fn hover_gives_types_and_docs() {
    let sandbox = team();
    let mut editor = Editor::start(&sandbox);
    let cases: [(&str, &str, &[&str]); 9] = [
        ("base.kdl", "😀 {{ta‸sk", &["input task: string", "What to do."]),
        ("base.kdl", "max=‸tries", &["input tries: int = 2"]),
        ("base.kdl", "that=sa‸id", &["said: {", "notes: list<string>"]),
        ("base.kdl", "said.le‸vel", &["level: level", "low | high"]),
        (
            "base.kdl",
            "\"ro‸ute(",
            &["table route(level: level): {stop: bool}", "Where a verdict goes."],
        ),
        ("base.kdl", "agent au‸thor", &["role author", "Writes the code."]),
        ("base.kdl", "wh‸en=", &["when: an expression of type bool", "The route matches only if"]),
        ("prompts/task.md", "last.mes‸sage", &["message: string"]),
        ("fork.yaml", "- r‸un:", &["run\n", "a program"]),
    ];
    for (file, marked, parts) in cases {
        let cursor = editor.point(file, marked);
        let hover = editor.request("textDocument/hover", cursor).unwrap();
        assert_has(hover["contents"]["value"].as_str().expect(marked), parts);
    }
    let cursor = editor.change(
        "base.kdl",
        "task type=string doc=\"What to do.\"",
        "ta‸sk type=string doc=\"![a](b) <img> `<c>`\"",
    );
    let hover = editor.request("textDocument/hover", cursor).unwrap();
    assert_has(hover["contents"]["value"].as_str().unwrap(), &["!\\[a](b) \\<img> `<c>`"]);
}

#[test]
fn definitions_cross_imports_bases_and_calls() {
    let sandbox = team();
    let caller = "workflow caller format=1 start=go\nstate go {\n    call \"base.kdl\" { with task=\"'x'\" }\n    end success\n}\n";
    sandbox.write("caller.kdl", caller);
    let mut editor = Editor::start(&sandbox);
    let cases = [
        ("base.kdl", "goto=ju‸dge", "base.kdl:19 judge"),
        ("base.kdl", "agent/auth‸or", "parts/roles.kdl:1 author"),
        ("base.kdl", "that=‸said", "base.kdl:20 said"),
        ("base.kdl", "level: le‸vel", "base.kdl:5 level"),
        ("base.kdl", "row st‸op", "base.kdl:9 stop"),
        ("base.kdl", "on aban‸don", "base.kdl:28 abandon"),
        ("base.kdl", "prompts/ta‸sk", "prompts/task.md:1 "),
        ("prompts/task.md", "{{task‸}}", "base.kdl:3 task"),
        ("fork.yaml", "before: j‸udge", "base.kdl:19 judge"),
        ("fork.yaml", "[role, cr‸itic", "parts/roles.kdl:2 critic"),
        ("caller.kdl", "with ta‸sk", "base.kdl:3 task"),
        ("base.test.kdl", "path ch‸ange", "base.kdl:15 change"),
        (".wf/config.kdl", "role cri‸tic", "parts/roles.kdl:2 critic"),
    ];
    for (file, marked, place) in cases {
        let cursor = editor.point(file, marked);
        let found = editor.request("textDocument/definition", cursor).unwrap();
        assert_eq!(editor.places(&found), [place], "{marked}");
    }
}

#[test]
fn a_bundled_declaration_opens_in_a_read_only_copy_that_goes_with_the_server() {
    let sandbox = Sandbox::new();
    let mut editor = Editor::start(&sandbox);
    let cursor = editor.type_in(
        "mine.kdl",
        "workflow mine format=1 extends=\"builtin:afk\"\nedit role wor‸ker retries=1\n",
    );
    let found = editor.request("textDocument/definition", cursor).unwrap();
    assert_has(&editor.places(&found)[0], &["/builtin/workflows/afk/roles.kdl:", " worker"]);
    let copy = editor.file(found[0]["uri"].as_str().unwrap());
    assert!(std::fs::metadata(&copy).unwrap().permissions().readonly());

    let cursor = editor.point(&copy, "role wor‸ker");
    let hover = editor.request("textDocument/hover", cursor).unwrap();
    assert_has(hover["contents"]["value"].as_str().unwrap(), &["role worker"]);
    assert_eq!(editor.shut_down(), Some(0));
    assert!(!sandbox.exists(&copy));
}

#[test]
fn references_are_found_in_every_file_that_shares_the_name_and_no_other() {
    let sandbox = team();
    sandbox
        .write("other.kdl", "workflow other format=1 start=judge\nstate judge { end success }\n");
    let mut editor = Editor::start(&sandbox);
    let mut references = |file, marked, with_declaration: bool| {
        let cursor = with(
            editor.point(file, marked),
            "context",
            json!({"includeDeclaration": with_declaration}),
        );
        let found = editor.request("textDocument/references", cursor).unwrap();
        editor.places(&found).join(", ")
    };
    assert_eq!(
        references("fork.yaml", "before: ju‸dge", true),
        "base.kdl:13 judge, base.kdl:17 judge, base.kdl:19 judge, base.test.kdl:4 judge, base.test.kdl:5 judge, fork.yaml:6 judge"
    );
    assert_eq!(
        references("base.kdl", "input ta‸sk", false),
        "base.kdl:1 task, base.kdl:20 task, base.kdl:21 task, base.test.kdl:2 task, base.test.kdl:6 task, fork.yaml:8 task, prompts/task.md:1 task"
    );
}

#[test]
fn the_outline_has_declarations_and_their_steps() {
    let sandbox = team();
    let mut editor = Editor::start(&sandbox);
    let names = |symbols: &Value| {
        Vec::from_iter(symbols.as_array().unwrap().iter().map(|it| it["name"].as_str().unwrap()))
            .join(", ")
    };
    // A brace is missing.
    let cursor = editor.type_in("base.kdl", &BASE.replace("goto=judge\n}", "goto=judge"));
    let outline = editor.request("textDocument/documentSymbol", cursor).unwrap();
    assert_has(
        &names(&outline),
        &["task, tries", "work is judged, change, judge, confirm, finished, stopped"],
    );
    assert_eq!(names(&outline[8]["children"]), "agent author, on done");
    assert_eq!(editor.slice("base.kdl", &outline[9]["selectionRange"]), "judge");

    let cursor = editor.point("fork.yaml", "‸workflow");
    assert_eq!(
        names(&editor.request("textDocument/documentSymbol", cursor).unwrap()),
        "fork, lint, edit role critic"
    );
}
