//! `wf diff`.

use crate::support::{Sandbox, project};

const SHIP: &str = r#"
workflow "ship" format=1 start="work"
input "tries" type="int" default=2
input "suite" type="string" default="all"
let "is_small" value="size(suite) < 9"
enum "panel" "critic" "spare"
role "author" prompt="author.md" { writes "src/**" "!src/keys/**"; hides "suite" }
role "critic"
table "sizes" { given "n" type="int"; gives "big" type="bool"; row n=">9" big=#true; row big=#false }
require "work is reviewed" from="agent/author" to="end/success" through="review"
state "work" {
    agent "author" text="Do it."
    on "done" goto="test"
}
state "test" {
    gate {
        check "tests pass" { run "make" "test" }
        check "it is small" that="is_small"
    }
    on "done" goto="review"
    on "fail" max="tries" goto="work"
    on "fail" goto="stopped"
}
state "review" {
    agent "critic" text="Judge it."
    call "notes.kdl"
    on "done" goto="shipped"
}
state "shipped" { end "success" }
state "stopped" { end "failure" }
"#;
const NOTES: &str =
    r#"workflow "notes" format=1 start="a"; state "a" { show "Noted."; end "success" }"#;

fn write(sandbox: &Sandbox, folder: &str, old: &str, new: &str) {
    let author = "Write code.\n{{> \"style.md\"}}\nStop.\n";
    let files = [
        ("ship.kdl", SHIP),
        ("notes.kdl", NOTES),
        ("author.md", author),
        ("style.md", "Be brief.\n"),
    ];
    assert!(files.iter().any(|(_, text)| text.contains(old)), "{old}");
    for (name, text) in files {
        sandbox.write(&format!("{folder}/{name}"), text.replacen(old, new, 1));
    }
}

/// A line for each difference that one edit makes.
fn after_edit(old: &str, new: &str) -> String {
    let sandbox = Sandbox::without_repository();
    write(&sandbox, "a", "", "");
    write(&sandbox, "b", old, new);
    let found = sandbox.wf(&["diff", "a/ship.kdl", "b/ship.kdl", "--json"]).expect(0).json();
    let line = |it: &serde_json::Value| {
        let [weight, text, detail] =
            ["weight", "text", "detail"].map(|key| it[key].as_str().unwrap());
        format!("{weight}: {text}\n{detail}").trim_end().to_owned()
    };
    found["differences"].as_array().unwrap().iter().map(line).collect::<Vec<_>>().join("\n")
}

#[test]
fn what_got_weaker_is_told_as_weaker() {
    for (old, new, told) in [
        (
            r#"check "it is small" that="is_small""#,
            "",
            "In `test`, the check `it is small` is gone.",
        ),
        (
            r#""make" "test""#,
            r#""true""#,
            "In `test`, a step `run` has `true` in place of `make test`.",
        ),
        (
            r#"that="is_small""#,
            r#"that="is_small" when="tries > 1""#,
            "In `test`, the check `it is small` now has when `tries > 1`.",
        ),
        (
            "< 9",
            "< 99",
            "The let `is_small` has value `size(suite) < 99` in place of `size(suite) < 9`.",
        ),
        ("default=2", "default=5", "The input `tries` has default `5` in place of `2`."),
        (
            r#"max="tries""#,
            "max=3",
            "In `test`, the route on `fail` to `work` has max `3` in place of `tries`.",
        ),
        (r#""src/**""#, r#""src/**" ".ci/**""#, "The role `author` may now write `.ci/**`."),
        (r#" "!src/keys/**""#, "", "The role `author` may now write `src/keys/**`."),
        (r#"; hides "suite""#, "", "The role `author` may now read `suite`."),
        (r#""panel" "critic""#, r#""panel""#, "The enum `panel` loses `critic`."),
        ("require ", "// require ", "The requirement `work is reviewed` is gone."),
        (
            r#"goto="review""#,
            r#"goto="shipped""#,
            "After `done` in `test`, the run can now succeed without passing `review`.",
        ),
        (
            r#"goto="stopped""#,
            r#"goto="review""#,
            "After `fail` in `test`, the run can now succeed without passing `work`, `test`.",
        ),
    ] {
        let found = after_edit(old, new);
        assert_eq!(found.lines().next(), Some(format!("weaker: {told}").as_str()), "{found}");
    }
}

#[test]
fn what_got_stricter_or_only_differs_is_not() {
    let lint = r#"goto="lint"
        on "fail" max="tries" goto="work"
        on "fail" goto="stopped"
    }
    state "lint" {
        gate { check "lint" { run "make" "lint" } }
        on "done" goto="review""#;
    for (old, new, told) in [
        ("default=2", "default=1", "stricter: The input `tries` has default `1` in place of `2`."),
        (
            "gate {",
            r#"gate { check "new" that="true""#,
            "stricter: In `test`, the check `new` is new.",
        ),
        (r#""src/**" "#, "", "stricter: The role `author` may no longer write `src/**`."),
        (
            "; row big",
            "; row n=0 big=#true; row big",
            "other: The table `sizes` gains `big=true n=0` as row 2.",
        ),
        ("Noted.", "Seen.", "other: In `a`, a step `show` has `Seen.` in place of `Noted.`."),
        (
            "Be brief.",
            "Be clear.",
            "other: The role `author` has another prompt.\n@@ -1,3 +1,3 @@\n Write code.\n-Be brief.\n+Be clear.\n Stop.",
        ),
        (
            "Judge it.",
            "Pass it.",
            "other: In `review`, the prompt differs.\n@@ -1 +1 @@\n-Judge it.\n+Pass it.",
        ),
        (
            r#"goto="review""#,
            lint,
            "stricter: The state `lint` is new, with `gate`. It routes `done` to `review`, `fail` to `work`, `fail` to `stopped`.\n\
            other: In `test`, the route on `done` to `review` has goto `lint` in place of `review`.",
        ),
    ] {
        assert_eq!(after_edit(old, new), told);
    }
}

#[test]
fn layout_descriptions_and_the_place_of_files_are_no_difference() {
    assert_eq!(after_edit("size(suite) < 9\"", "size(suite)   < 9\" doc=\"Small.\" // Why."), "");
    let sandbox = Sandbox::without_repository();
    let copy = project("workflows/handoff.kdl");
    sandbox
        .wf(&["diff", "builtin:handoff", copy.to_str().unwrap()])
        .expect(0)
        .says("the same process");
}

#[test]
fn a_file_is_held_against_a_revision_with_the_prompts_and_callees_of_that_time() {
    let sandbox = Sandbox::new();
    write(&sandbox, "流程", "Be brief.\n", "\u{feff}Be rude.\r\n");
    sandbox.commit("Add the process");
    write(&sandbox, "流程", "default=2", "default=9");
    for args in [&["ship.kdl", "--rev", "HEAD"][..], &["HEAD:ship.kdl", "ship.kdl"]] {
        let shown =
            sandbox.wf(&[&["-C", "流程", "diff", "--fail-if-weaker"], args].concat()).expect(1);
        assert!(shown.stdout.starts_with("Weaker, or may be:\n- The input `tries`"), "{shown:?}");
        shown.says("\n    -Be rude.\n    +Be brief.\n");
    }
    sandbox
        .wf(&["diff", "流程/ship.kdl", "--rev", "HEAD~"])
        .expect(2)
        .says("there is no `流程/ship.kdl` at HEAD~");
    sandbox.wf(&["diff", "流程/ship.kdl", "--rev=--output=x"]).expect(2).says("--output=x");
    sandbox.wf(&["diff", "流程/ship.kdl"]).expect(2).says("extends nothing");
}

#[test]
fn a_fork_alone_is_held_against_its_base_and_a_waiver_comes_first() {
    let sandbox = Sandbox::without_repository();
    write(&sandbox, ".", "", "");
    let fork = r#"workflow "ours" format=1 extends="ship.kdl"
        enum "colour" "red" "green"
        waive "work is reviewed" reason="We pair.""#;
    sandbox.write("ours.kdl", fork);
    assert_eq!(
        sandbox.wf(&["diff", "ours.kdl"]).expect(0).stdout,
        "Weaker, or may be:\n- The requirement `work is reviewed` is waived: `We pair.`.\n\n\
         Other differences:\n- The enum `colour` is new.\n"
    );
}

#[test]
fn an_unconfined_step_is_weaker_wherever_it_appears() {
    let step = r#"run "up" unconfined="Docker.""#;
    for (old, new, told) in [
        (
            r#"text="Do it.""#,
            r#"text="Do it." unconfined="Docker.""#.to_owned(),
            "In `work`, the step `agent author` now has unconfined `Docker.`.",
        ),
        (
            "show ",
            format!("{step}; show "),
            "In `a`, the step `run up` is new, and runs unconfined.",
        ),
        (
            "gate {",
            format!(r#"gate {{ check "up" {{ {step} }}"#),
            "In `test`, the check `up` is new, and holds an unconfined step.",
        ),
        (
            r#"state "shipped""#,
            format!(r#"state "up" {{ {step} }}; state "shipped""#),
            "The state `up` is new, with `run up`, and holds an unconfined step.",
        ),
    ] {
        assert_eq!(after_edit(old, &new), format!("weaker: {told}"));
    }
}

#[test]
fn a_new_call_of_an_unconfined_step_is_weaker_and_confining_one_is_stricter() {
    let sandbox = Sandbox::without_repository();
    write(&sandbox, "a", "", "");
    write(&sandbox, "b", "call ", r#"call "up.kdl"; call "#);
    let up = NOTES.replace("notes", "up").replace("show", "sh");
    sandbox.write("b/up.kdl", up.replace(r#""Noted.""#, r#""up" unconfined="Docker.""#));
    sandbox.write("a/up.kdl", up.replace("Noted.", "up"));
    let diff = |old, new| sandbox.wf(&["diff", old, new, "--fail-if-weaker"]);
    diff("a/ship.kdl", "b/ship.kdl")
        .expect(1)
        .says("In `review`, the new call of `up` runs an unconfined step.");
    diff("b/ship.kdl", "b/ship.kdl").expect(0);
    diff("b/up.kdl", "a/up.kdl").expect(0).says("no longer has unconfined `Docker.`");
}

#[test]
fn the_base_and_the_mirror_are_compared_inherited_and_converted() {
    let keys = r#"start="work" base="'HEAD'" mirror="[suite]""#;
    assert_eq!(
        after_edit(r#"start="work""#, keys),
        "other: The workflow `ship` now has base `'HEAD'`.\n\
         other: The workflow `ship` now has mirror `[suite]`."
    );
    let sandbox = Sandbox::without_repository();
    write(&sandbox, ".", r#"start="work""#, keys);
    sandbox.write("ours.kdl", r#"workflow "ours" format=1 extends="ship.kdl" base="'main'""#);
    assert_eq!(
        sandbox.wf(&["diff", "ours.kdl"]).expect(0).stdout,
        "Other differences:\n- The workflow `ours` has base `'main'` in place of `'HEAD'`.\n"
    );
    sandbox
        .write("ship.yaml", sandbox.wf(&["convert", "ship.kdl", "--to", "yaml"]).expect(0).stdout);
    sandbox.wf(&["diff", "ship.kdl", "ship.yaml"]).expect(0).says("the same process");
}
