//! `wf fork --copy`, and `wf upgrade` on copies.

use serde_json::{Value, json};

use crate::support::Sandbox;

const NOTE: &str = r#"workflow "note" format=1 start="write"
input "tries" type="int" default=2
role "author" prompt="../prompts/author.md"

state "write" {
    agent "author" text="Write."
    call "lint.kdl"
    on "done" goto="finished"
    on "fail" goto="write" max="tries"
    on "fail" goto="stopped"
}

state "finished" { end "success" }
state "stopped" { end "failure" }
"#;
const LINT: &str = r#"workflow "lint" format=1 start="lint"
state "lint" {
    run "make" "lint"
    on "done" goto="clean"
    on "fail" goto="dirty"
}
state "clean" { end "success" }
state "dirty" { end "failure" }
"#;
const BASE: &str = "up/flows/note.kdl";
const COPY: &str = ".wf/workflows/note.kdl";
const BASE_PROMPT: &str = "up/prompts/author.md";
const PROMPT: &str = ".wf/prompts/author.md";

fn with_base() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(BASE, NOTE);
    sandbox.write("up/flows/lint.kdl", LINT);
    sandbox.write(BASE_PROMPT, "Be brief.\n\nBe kind.\n\nBe right.\n");
    sandbox.write(
        "up/flows/note.test.kdl",
        "scenario \"clean\" {\n step \"agent/author\" text=\"Done.\"\n step \"run\"\n end \"success\"\n}\n",
    );
    sandbox
}

fn copied() -> Sandbox {
    let sandbox = with_base();
    sandbox.wf(&["fork", BASE, "--copy"]).expect(0);
    sandbox
}

fn edit(sandbox: &Sandbox, file: &str, from: &str, to: &str) {
    let text = sandbox.read(file);
    assert!(text.contains(from), "no {from:?} in {text}");
    sandbox.write(file, text.replace(from, to));
}

fn upgrade(sandbox: &Sandbox, name: &str, code: i32) -> Value {
    sandbox.wf(&["upgrade", name, "--json"]).expect(code).json()["forks"][0].clone()
}

fn actions(report: &Value) -> Vec<String> {
    let text = |file: &Value, key: &str| file[key].as_str().unwrap().to_owned();
    let files = report["files"].as_array().unwrap().iter();
    files.map(|file| format!("{} {}", text(file, "action"), text(file, "file"))).collect()
}

#[test]
fn a_copy_of_a_bundled_workflow_is_valid_and_passes_its_scenarios() {
    let sandbox = Sandbox::new();
    sandbox.wf(&["fork", "handoff", "--copy"]).expect(0);
    assert!(sandbox.exists(".wf/prompts/handoff/planner.md"));
    assert!(sandbox.exists(".wf/schemas/handoff/plan.schema.json"));
    sandbox.wf(&["validate"]).expect(0).says("1 of 1 valid");
    sandbox.wf(&["test", "--require-coverage"]).expect(0).says("scenarios passed");
}

#[test]
fn a_copy_made_by_an_older_release_takes_what_this_one_bundles() {
    let sandbox = Sandbox::new();
    let (file, record) = (".wf/workflows/pull-request.kdl", ".wf/origins/pull-request.json");
    sandbox.wf(&["fork", "pull-request", "--copy"]).expect(0);
    let bundled = sandbox.read(file);
    for older in [file, record] {
        edit(&sandbox, older, "format=1", "format=01");
    }
    sandbox.write(file, sandbox.read(file) + "// Ours.\n");
    assert_eq!(actions(&upgrade(&sandbox, "pull-request", 0)), [format!("merged {file}")]);
    assert_eq!(sandbox.read(file), bundled + "// Ours.\n");
}

#[test]
fn a_file_is_copied_from_any_folder_and_stands_alone() {
    let sandbox = with_base();
    sandbox.wf(&["-C", "up/prompts", "fork", "../flows/note.kdl", "--copy"]).expect(0);
    assert_eq!(upgrade(&sandbox, COPY, 0)["origin"], BASE);
    sandbox.git(&["clean", "-fdq", "up"]);
    sandbox.wf(&["test", COPY]).expect(0);
    sandbox.wf(&["upgrade"]).expect(2).says("there is no file `up/flows/note.kdl`");
}

#[test]
fn a_copy_overwrites_nothing_and_stays_inside_its_folder() {
    let sandbox = with_base();
    sandbox.write(PROMPT, "Ours.");
    sandbox.wf(&["fork", BASE, "--copy"]).expect(2).says(PROMPT);
    assert_eq!(sandbox.read(PROMPT), "Ours.");
    assert!(!sandbox.exists(".wf/workflows"));

    sandbox.write("far.md", "Far.");
    edit(&sandbox, BASE, "../prompts/author.md", "../../far.md");
    sandbox.wf(&["fork", BASE, "--copy"]).expect(2).says("outside `.wf`");

    let sandbox = copied();
    sandbox.wf(&["fork", BASE, "--copy"]).expect(2).says("has its own `note` already");
    sandbox.wf(&["fork", COPY, "--copy"]).expect(2).says("edit it in place");
}

#[test]
fn an_upgrade_merges_and_keeps_comments_and_line_ends() {
    let sandbox = copied();
    let ours = |text: &str| {
        let text = text.replace("state \"stopped\"", "// 我们的\nstate \"stopped\"");
        format!("\u{feff}{}", text.replace('\n', "\r\n"))
    };
    sandbox.write(COPY, ours(NOTE));
    edit(&sandbox, BASE, "default=2", "default=5 // More.");
    edit(&sandbox, BASE_PROMPT, "kind", "fair");
    sandbox.commit("Fork");

    sandbox
        .wf(&["upgrade", "--dry-run"])
        .expect(0)
        .says("`tries`")
        .says("+Be fair.")
        .says("merged");
    assert_eq!(sandbox.git(&["status", "--porcelain"]), "");

    let report = upgrade(&sandbox, "note", 0);
    assert_eq!(actions(&report), [format!("merged {COPY}"), format!("updated {PROMPT}")]);
    assert_eq!(sandbox.read(COPY), ours(&sandbox.read(BASE)));
    sandbox.commit("Upgrade");
    assert_eq!(upgrade(&sandbox, "note", 0)["status"], "current");
    assert_eq!(sandbox.git(&["status", "--porcelain"]), "");

    // As if it had been cut off before it wrote the record.
    sandbox.git(&["checkout", "HEAD~", "--", ".wf/origins"]);
    assert_eq!(upgrade(&sandbox, "note", 0)["files"], json!([]));
    assert_eq!(sandbox.git(&["diff", "HEAD"]), "");
}

#[test]
fn a_conflict_keeps_both_sides_and_holds_up_upgrades_until_it_is_resolved() {
    let sandbox = copied();
    edit(&sandbox, PROMPT, "kind", "blunt");
    edit(&sandbox, BASE_PROMPT, "kind", "fair");
    let marked = "<<<<<<< yours\nBe blunt.\n||||||| old base\nBe kind.\n=======\nBe fair.\n>>>>>>> new base\n";
    sandbox.wf(&["upgrade"]).expect(1).says("at line 3").says("Be blunt.").says("has conflicts");
    let conflicted = sandbox.read(PROMPT);
    assert!(conflicted.contains(marked), "{conflicted}");

    edit(&sandbox, BASE, "default=2", "default=5");
    assert_eq!(actions(&upgrade(&sandbox, "note", 1)), [format!("unresolved {PROMPT}")]);
    assert_eq!((sandbox.read(PROMPT), sandbox.read(COPY)), (conflicted, NOTE.into()));

    edit(&sandbox, PROMPT, marked, "Be blunt and fair.\n");
    assert_eq!(actions(&upgrade(&sandbox, "note", 0)), [format!("updated {COPY}")]);
}

#[test]
fn a_clean_merge_that_is_not_valid_fails_in_a_dry_run_too() {
    let sandbox = copied();
    edit(&sandbox, COPY, "{ end \"failure\" }", "{ end \"failure\" message=\"{{tries}} tries\" }");
    edit(&sandbox, BASE, "tries", "rounds");
    sandbox.wf(&["upgrade", "--dry-run"]).expect(1).says("unknown-name");
    for _ in 0..2 {
        assert_eq!(upgrade(&sandbox, "note", 1)["status"], "invalid");
    }
}

#[test]
fn a_file_that_the_base_drops_goes_only_if_it_is_unchanged_and_unused() {
    let uses = "role \"editor\" prompt=\"../prompts/author.md\"\nstate \"stopped\"";
    for (file, from, to, action) in [
        (PROMPT, "kind", "kind", "removed"),
        (PROMPT, "kind", "blunt", "kept"),
        (COPY, "state \"stopped\"", uses, "kept"),
    ] {
        let sandbox = copied();
        edit(&sandbox, file, from, to);
        sandbox.write("up/prompts/writer.md", "Write well.\n");
        edit(&sandbox, BASE, "author.md", "writer.md");
        let done = actions(&upgrade(&sandbox, "note", 0));
        assert_eq!(done[1..], [format!("{action} {PROMPT}"), "added .wf/prompts/writer.md".into()]);
        assert_eq!(sandbox.exists(PROMPT), action == "kept");
    }
}

#[test]
fn a_deleted_file_stays_deleted_and_an_added_one_overwrites_nothing() {
    let sandbox = copied();
    sandbox.git(&["clean", "-fq", ".wf/workflows/note.test.kdl"]);
    edit(&sandbox, "up/flows/note.test.kdl", "Done.", "Written.");
    sandbox.write(".wf/prompts/task.md", "Ours.\n");
    sandbox.write("up/prompts/task.md", "Theirs.\n");
    edit(&sandbox, BASE, "text=\"Write.\"", "prompt=\"../prompts/task.md\"");
    let done = actions(&upgrade(&sandbox, "note", 1));
    assert_eq!(done[1..], ["skipped .wf/workflows/note.test.kdl", "conflict .wf/prompts/task.md"]);
    assert!(sandbox.read(".wf/prompts/task.md").contains("Ours."));
}

#[test]
fn two_copies_share_a_callee_and_merge_each_change_of_it_once() {
    let sandbox = copied();
    let (base, callee) = ("up/flows/lint.kdl", ".wf/workflows/lint.kdl");
    edit(&sandbox, callee, "\"make\"", "\"just\"");
    edit(&sandbox, base, "\"make\"", "\"ninja\"");
    sandbox.write("up/flows/memo.kdl", NOTE.replace("\"note\"", "\"memo\""));
    let forked = sandbox.wf(&["fork", "up/flows/memo.kdl", "--copy", "--json"]).expect(0).json();
    assert_eq!(forked["shared"], json!([callee, PROMPT]));

    assert_eq!(actions(&upgrade(&sandbox, "memo", 1)), [format!("conflict {callee}")]);
    sandbox.write(callee, LINT.replace("\"make\"", "\"just\""));
    assert_eq!(upgrade(&sandbox, "note", 0)["status"], "current");

    edit(&sandbox, BASE, "call \"lint.kdl\"", "run \"true\"");
    assert!(actions(&upgrade(&sandbox, "note", 0)).contains(&format!("kept {callee}")));
}

#[test]
fn bad_input_is_named_and_changes_nothing() {
    let sandbox = copied();
    sandbox.wf(&["upgrade", "nothing"]).expect(2).says("there is no `nothing`");
    edit(&sandbox, BASE, "default=2", "default=5");
    sandbox.write(PROMPT, b"caf\xe9");
    sandbox.wf(&["upgrade"]).expect(2).says(PROMPT).says("UTF-8");
    sandbox.write(".wf/origins/note.json", "<<<<<<< HEAD");
    sandbox.wf(&["upgrade"]).expect(2).says("note.json` is damaged");
    assert_eq!(sandbox.read(COPY), NOTE);
}

#[test]
fn a_conflict_in_a_prompt_reaches_no_agent() {
    let sandbox = copied();
    edit(&sandbox, PROMPT, "kind", "blunt");
    edit(&sandbox, BASE_PROMPT, "kind", "fair");
    sandbox.wf(&["upgrade"]).expect(1);
    sandbox.wf(&["validate", "note"]).expect(1).says("left a conflict").says("author.md:3");
    sandbox.wf(&["run", "note", "--agent", "cmd:true"]).expect(2).says("left a conflict");
    sandbox.write(PROMPT, "\u{feff}Be fair.\r\n>>>>>>> new base\r\n");
    sandbox.wf(&["validate", "note"]).expect(1).says("author.md:2");
    sandbox.write(PROMPT, "Resolve these:\n<<<<<<< HEAD\n=======\n>>>>>>> topic\n");
    sandbox.wf(&["validate", "note"]).expect(0);
}

#[test]
fn the_page_of_a_copy_marks_what_differs_from_its_origin() {
    let sandbox = copied();
    edit(&sandbox, COPY, "default=2", "default=5");
    // What the base has done since is not the team's change.
    edit(&sandbox, "up/flows/lint.kdl", "\"make\"", "\"just\"");
    sandbox.wf(&["-C", "up", "docs", "../.wf/workflows"]).expect(0).says("wrote: ../docs/");
    let page = sandbox.read("docs/workflows/note.md");
    for words in ["is a copy of `note`", "**Weaker:**", "`tries` **(fork)**"] {
        assert!(page.contains(words), "{words}: {page}");
    }
    let callee = sandbox.read("docs/workflows/lint.md");
    assert!(callee.contains("is a copy of `lint`, and changes nothing"), "{callee}");
}

#[test]
fn a_diff_against_a_revision_says_once_which_file_it_took() {
    let sandbox = copied();
    sandbox.commit("Copy the workflow");
    let ran = sandbox.wf(&["diff", "note", "--rev", "HEAD"]).expect(0);
    assert_eq!(ran.stderr.matches("is this repository's").count(), 1);
}
