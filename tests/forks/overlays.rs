//! `extends` and the short forms.

use serde_json::Value;

use crate::support::Sandbox;

pub const BASE: &str = r#"workflow "base" format=1 start="work"
input "tries" type="int" default=1
input "careful" type="bool" default=#true
enum "size" "small" "large"
table "effort" {
    given "size" type="size"
    gives "hours" type="int"
    row size="small" hours=1
    row hours=8
}
let "strict" value="careful"
let "checked" value="strict"
role "author" prompt="author.md" { writes "src/**" }
require "work is tested" from="agent/author" to="end/success" through="test:done" when="checked"
state "work" {
    agent "author" text="Take {{hours}} hours."
    on "done" goto="test"
}
let "hours" value="effort('large').hours"
state "test" {
    gate {
        check "tests" { run "make" "test" }
        check "format" { run "make" "format" }
    }
    on "done" goto="finished"
    on "fail" max="tries" goto="work"
    on "fail" "error" goto="stopped"
}
state "finished" { end "success" }
state "stopped" { end "failure" }
"#;

pub fn fork(body: &str) -> Sandbox {
    let sandbox = Sandbox::without_repository();
    sandbox.write("lib/base.kdl", BASE);
    sandbox.write("lib/author.md", "You write code.\n");
    sandbox.write(
        "fork.kdl",
        format!("workflow \"fork\" format=1 extends=\"lib/base.kdl\"\n{body}\n"),
    );
    sandbox
}

fn found(sandbox: &Sandbox, file: &str) -> Vec<Value> {
    sandbox.wf(&["validate", "--json", file]).json()["diagnostics"].as_array().unwrap().clone()
}

#[track_caller]
fn assert_passes(sandbox: &Sandbox, file: &str, scenario: &str) {
    sandbox.write("own.test.kdl", format!("subject \"{file}\"\nscenario \"s\" {{\n{scenario}\n}}"));
    sandbox.wf(&["test", "own.test.kdl"]).expect(0).says("1 of 1 scenarios passed");
}

#[test]
fn each_short_form_changes_what_a_run_does() {
    let failing = r#"step "run" check="tests" exit=1 times="always""#;
    let cases = [
        (r#"edit input "tries" default=3"#, format!("{failing}; calls agent times=4")),
        (r#"input "tries" type="int" default=0"#, format!("{failing}; calls agent times=1")),
        (
            r#"drop on "fail" goto="work"; drop input "tries""#,
            format!("{failing}; path work test stopped"),
        ),
        (
            r#"edit on "fail" max=2 { where goto="work" }"#,
            format!("{failing}; calls agent times=3"),
        ),
        (r#"drop check "format""#, "calls run times=1".into()),
        (
            r#"replace check "format" { check "lint" { run "lint" } }"#,
            "calls run times=2; calls run check=lint".into(),
        ),
        (
            r#"edit gate { append { check "lint" { run "lint" } } }"#,
            "prompt run nth=3 contains=lint".into(),
        ),
        (
            r#"edit state "test" { prepend { run "first" }; append { run "last" } }"#,
            "prompt run nth=1 contains=first; prompt run nth=4 contains=last".into(),
        ),
        (
            r#"edit run "make" "test" { append "--all" }"#,
            r#"prompt run check=tests contains="--all""#.into(),
        ),
        (
            r#"edit enum "size" { append "huge" }; after row size="small" { row size="huge" hours=40 }"#,
            r#"holds "effort('huge').hours == 40" "hours == 8""#.into(),
        ),
        (
            r#"edit row hours=9 { where size="" }"#,
            r#"prompt agent contains="Take 9 hours.""#.into(),
        ),
        (
            r#"edit role "author" { append text="Try {{tries}} times." }"#,
            r#"prompt agent contains="You write code.\n\nTry 1 times.""#.into(),
        ),
        (r#"edit role "author" { unset "prompt" }"#, r#"prompt agent lacks="You write""#.into()),
        (
            r#"edit agent "author" { append prompt="lib/author.md" }"#,
            r#"prompt agent contains="hours.\n\nYou write code.""#.into(),
        ),
        (
            r#"edit agent "author" prompt="builtin:prompts/afk/reviewer-simplicity.md""#,
            "prompt agent contains=over-engineering lacks=hours".into(),
        ),
        (
            r#"role "helper" like="author"; after agent "author" { agent "helper" text="Help." }"#,
            r#"prompt "agent/helper" contains="You write code.""#.into(),
        ),
        (
            r#"state "plan" before="work" { run "plan" expect="any" }"#,
            format!("{failing}; path plan work test plan work test stopped"),
        ),
        (
            r#"state "pack" after="test" { run "pack"; on "fail" goto="stopped" }"#,
            "path work test pack finished".into(),
        ),
        (
            r#"state "log" after="test:fail" { show "Red." }"#,
            format!("{failing}; path work test log work test log stopped"),
        ),
        (
            r#"state "log" after="test:fail" { show "Red." }"#,
            "step run outcome=error; path work test stopped".into(),
        ),
        (
            r#"state "log" after="test:error" { show "Slow." }"#,
            "step run outcome=error; path work test log stopped".into(),
        ),
    ];
    for (edits, scenario) in cases {
        assert_passes(&fork(edits), "fork.kdl", &scenario);
    }
}

#[test]
fn a_yaml_fork_of_a_fork_has_the_edits_of_both() {
    let sandbox = fork(r#"edit input "tries" default=2"#);
    let yaml = "workflow: top
format: 1
extends: ../fork.kdl
waives: {work is tested: {reason: Trusted.}}
edits:
  - drop: [check, format]
  - {before: row, size: '', rows: [{size: large, hours: 3}]}
  - {drop: row, hours: 8}
  - {edit: [on, fail], where: {goto: work}, unset: [max], when: 'false'}
  - {replace: [on, fail], goto: work, routes: [{on: fail, max: tries, goto: work}]}
  - {edit: [agent, author], edits: [{append: {prompt: more.md}}]}
";
    sandbox.write("top/top.yaml", yaml);
    sandbox.write("top/more.md", "Be brief.");
    let scenario = r#"step run exit=1 times=always; calls run times=3; prompt agent contains="3 hours.\n\nBe brief.""#;
    assert_passes(&sandbox, "top/top.yaml", scenario);
    assert!(found(&sandbox, "top/top.yaml").iter().all(|it| it["code"] == "unused"));
}

#[test]
fn each_mistake_and_warning_is_placed_in_the_fork() {
    let cases = [
        (r#"drop check "formt""#, "bad-anchor", r#"did you mean `check "format"`"#),
        (r#"drop chek "format""#, "bad-anchor", r#"did you mean `check "format"`"#),
        (r#"edit var "tries" default=2"#, "bad-anchor", r#"did you mean `input "tries"`"#),
        (r#"drop on "fail" goto="gone""#, "bad-anchor", r#"on "fail" goto="work""#),
        (r#"drop on "fail""#, "bad-anchor", "matches 2 lines"),
        (r#"edit state "work" { drop check "format" }"#, "bad-anchor", r#"`state "work"` has no"#),
        (r#"edit role "author" { unset "promt" }"#, "bad-anchor", "did you mean `prompt`"),
        (r#"role "b" like="autor""#, "bad-anchor", "did you mean `author`"),
        (r#"state "b" before="tests" {}"#, "bad-anchor", "did you mean `test`"),
        (r#"state "b" after="test:fial" {}"#, "bad-anchor", "did you mean `test:fail`"),
        (r#"waive "work is testd" reason="x""#, "bad-anchor", "did you mean `work is tested`"),
        (r#"waive "work is tested""#, "missing-key", "needs `reason`"),
        (r#"waive "work is tested" reason=" ""#, "invalid-value", "needs a reason"),
        (r#"edit input "tries""#, "missing-key", "changes nothing"),
        (r#"after check "format""#, "missing-key", "changes nothing"),
        (r#"edit input "tries" { unset "type" }"#, "missing-key", "needs `type`"),
        (r#"edit input "tries" defalt=2"#, "unknown-key", "did you mean `default`"),
        (r#"edit let "hours" value="1 +""#, "syntax", ""),
        (r#"after check "format" { run "x" }"#, "misplaced", "cannot stand beside"),
        (r#"edit state "test" { append { check "x" that="true" } }"#, "misplaced", "`gate`"),
        (r#"edit role "author" { append "More." }"#, "misplaced", "append text="),
        (r#"drop require "work is tested""#, "misplaced", "waive"),
        (r#"edit require when="false""#, "misplaced", "waive"),
        (r#"require "work is tested" to="finished" through="work""#, "duplicate", "inherited"),
        (
            r#"let "hours" value="1"; let "hours" value="effort('large').hours""#,
            "duplicate",
            "twice",
        ),
        (r#"edit run "make" "test" unconfined="Docker.""#, "weakened", "changes the state `test`"),
        (r#"drop check "format""#, "weakened", "changes the state `test`"),
        (r#"edit check "tests" when="careful""#, "weakened", "changes the state `test`"),
        (r#"edit run "make" "test" expect="any""#, "weakened", "changes the state `test`"),
        (
            r#"state "test" { run "x"; on "done" goto="finished"; on "fail" max="tries" goto="work"; on "fail" goto="stopped" }"#,
            "weakened",
            "replaces the state",
        ),
        (r#"let "strict" value="!careful""#, "weakened", "replaces the let `strict`"),
        (r#"edit let "checked" value="!strict""#, "weakened", "changes the let `checked`"),
    ];
    for (edits, code, words) in cases {
        let found = found(&fork(edits), "fork.kdl");
        let [only] = found.as_slice() else { panic!("{edits}: {found:#?}") };
        assert!(
            only["code"] == code && only["file"] == "fork.kdl" && only["line"] == 2,
            "{edits}: {only}"
        );
        let messages = format!(
            "{} {}",
            only["message"].as_str().unwrap(),
            only["help"].as_str().unwrap_or("")
        );
        assert!(messages.contains(words), "{edits}: {messages}");
    }
}

#[test]
fn adding_to_a_required_state_draws_no_warning() {
    let edits =
        r#"before check "format" { check "lint" { run "lint" } }; after gate { show "Green." }"#;
    assert_eq!(found(&fork(edits), "fork.kdl"), [] as [Value; 0]);
}

#[test]
fn a_mistake_in_the_text_of_the_base_is_put_down_to_the_fork_only_if_the_fork_causes_it() {
    let blames = |sandbox: &Sandbox, code: &str| {
        let found = found(sandbox, "fork.kdl");
        let one =
            found.iter().find(|it| it["code"] == code).unwrap_or_else(|| panic!("{found:#?}"));
        assert_eq!(one["file"], "lib/base.kdl");
        one["related"].to_string().contains("this fork's changes cause it")
    };
    assert!(blames(&fork(r#"drop state "stopped""#), "unknown-name"));
    let around = r#"before on "done" goto="test" { on "done" when="hours > 1" goto="finished" }"#;
    assert!(blames(&fork(around), "requirement-broken"));
    for (right, wrong, code) in [
        ("goto=\"stopped\"", "goto=\"stoped\"", "unknown-name"),
        ("    row hours=8\n", "", "table-gap"),
    ] {
        let sandbox = fork("");
        sandbox.write("lib/base.kdl", BASE.replace(right, wrong));
        assert!(!blames(&sandbox, code));
    }
}

#[test]
fn a_cycle_a_missing_base_and_a_short_form_with_no_base_are_refused() {
    let sandbox = fork("");
    let refused = |base: &str| {
        sandbox.write("lib/base.kdl", base);
        sandbox.wf(&["validate", "fork.kdl"]).expect(1)
    };
    refused(r#"workflow "base" format=1 extends="../fork.kdl""#).says("cannot extend itself");
    refused(r#"workflow "base" format=1 extends="builtin:akf""#).says("did you mean `builtin:afk`");
    refused(&format!("{BASE}drop check \"format\"")).says("`drop` belongs in a fork");
    refused(&BASE.replace(" start=\"work\"", "")).says("`workflow` needs `start`");
}

#[test]
fn a_run_pins_its_base_and_a_changed_base_is_checked_through_its_fork() {
    let base = r#"workflow "base" format=1 start="ask"
state "ask" { ask "Go?" { choice "go" }; on "go" goto="last" }
state "last" { end "success" message="As pinned." }"#;
    let sandbox = Sandbox::new();
    sandbox.write("base.kdl", base);
    sandbox.write("fork.kdl", "workflow \"fork\" format=1 extends=\"base.kdl\"\nstate \"note\" before=\"last\" { show \"Noted.\" }");
    sandbox.commit("Add workflows");
    sandbox.wf(&["run", "fork.kdl", "--id", "one"]).expect(3);
    sandbox.write("base.kdl", base.replace("last", "final").replace("As pinned", "Edited"));
    sandbox
        .wf(&["validate", "--changed", "base.kdl"])
        .expect(1)
        .says("the base has no `state \"last\"`");
    sandbox.wf(&["answer", "one", "go"]).expect(0).says("Noted.").says("As pinned.");
}

/// Each diagnostic of `fork.kdl`, as its code and its message.
fn messages(sandbox: &Sandbox) -> Vec<String> {
    let text = |it: &Value, key: &str| it[key].as_str().unwrap().to_owned();
    let all = found(sandbox, "fork.kdl");
    all.iter().map(|it| format!("{}: {}", text(it, "code"), text(it, "message"))).collect()
}

#[test]
fn changing_what_a_requirement_or_its_checks_read_draws_a_warning() {
    let by_rule = BASE.replace(r#"when="checked""#, r#"when="checked && hours > 1""#);
    let by_check = BASE.replace(r#"check "format" {"#, r#"check "format" when="hours > 1" {"#);
    let by_command = BASE.replace(r#""make" "format""#, r#""make" "{{hours}}""#);
    let row = r#"before row size="small" { row size="large" hours=0 }; drop row hours=8"#;
    let hiding = r#"before row size="small" { row size="large" hours=0 }"#;
    let binding = r#"edit let "hours" value="effort('small').hours""#;
    for (base, edits, words) in [
        (&by_rule, row, "table `effort`"),
        (&by_rule, hiding, "table `effort`"),
        (&by_check, "edit row hours=0 { where hours=8 }", "table `effort`"),
        (&by_check, binding, "let `hours`"),
        (&by_command, binding, "let `hours`"),
    ] {
        let sandbox = fork(edits);
        let warning = format!("weakened: this changes the {words}");
        assert!(!messages(&sandbox).iter().any(|it| it.starts_with("weakened")), "{edits}");
        sandbox.write("lib/base.kdl", base);
        assert!(messages(&sandbox).iter().any(|it| it.starts_with(&warning)), "{edits}");
    }
    let sandbox = fork("");
    let afk = "workflow \"afk\" format=1 extends=\"builtin:afk\"";
    sandbox
        .write("fork.kdl", format!("{afk}\nlet \"strays\" value=\"work.files.filter(f, false)\""));
    assert!(messages(&sandbox).iter().any(|it| it.contains("replaces the let `strays`")));
}

#[test]
fn a_state_placed_after_several_routes_cannot_lose_or_bend_their_choice() {
    let own_way = r#"state "log" after="test:fail" { show "Red."; on "done" goto="stopped" }"#;
    let asks =
        r#"state "log" after="test:fail" { ask "Go?" { choice "go" }; on "go" goto="stopped" }"#;
    let reads_last = r#"edit on "fail" when="last.step == 'gate'" { where goto="work" }
        state "log" after="test:fail" { show "Red." }"#;
    for (edits, words) in [(own_way, "are lost"), (asks, "are lost"), (reads_last, "read `last`")] {
        let messages = messages(&fork(edits));
        let [only] = messages.as_slice() else { panic!("{edits}: {messages:?}") };
        assert!(only.starts_with("bad-anchor: `test:fail` has 2 routes"), "{only}");
        assert!(only.contains(words), "{only}");
    }
    let one_route = r#"state "log" after="test" { show "Green."; on "done" goto="finished" }"#;
    assert_eq!(messages(&fork(one_route)), [] as [&str; 0]);
}

#[test]
fn a_fork_has_at_most_a_thousand_edits_counting_inner_ones() {
    let edits = |count: usize| "edit input \"tries\" default=2\n".repeat(count);
    assert_eq!(messages(&fork(&edits(1000))), [] as [&str; 0]);
    for more in [edits(1001), edits(999) + r#"edit state "test" { drop check "format" }"#] {
        assert_eq!(messages(&fork(&more)), ["limit: this fork has more than 1000 edits"]);
    }
}
