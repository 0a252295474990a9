//! Patterns, commands, groups and routing choices in `wf diff` and on a page.

use crate::support::{Sandbox, assert_has, assert_lacks};

const FLOW: &str = r#"workflow "flow" format=1 start="a"
role "one" tier="fast"
role "two"
command "tests" eval="'make'" timeout="5m"
let "bar" value="left + 1"
pattern "stage" {
    param "role"
    param "next"
    agent "$role" text="Do $state."
    sh like="tests"
    on "done" goto="$next"
}
group "Task" start="a" doc="All of one task." {
    keep { write "NOW.md" text="{{left}}" }
    choice "stop" goto="stopped"
}
group "Work" within="Task" doc="Where it is made." {
    var "left" type="int"
    on "fail" max=2 goto="c"
    on "fail" goto="stuck"
}
group "Late" start="judge"
state "a" like="stage" group="Work" { args role="one" next="b" }
state "b" like="stage" { args role="two" next="c" }
state "c" like="stage" { args role="one" next="judge" }
state "stuck" { ask "Now?" { choice "again" goto="a" } }
state "judge" group="Late" {
    converge measure="left" baseline="bar" max=3
    on "converged" goto="finished"
    on "continue" "diverged" "exhausted" goto="stuck"
}
state "finished" group="End" { end "success" }
state "stopped" { end "failure" }
"#;

/// A line for each difference that these edits make.
fn after(edits: &[(&str, &str)]) -> String {
    let sandbox = Sandbox::without_repository();
    let edit = |text: String, (old, new): &(&str, &str)| {
        assert!(text.contains(old), "{old}");
        text.replacen(old, new, 1)
    };
    sandbox.write("old.kdl", FLOW);
    sandbox.write("new.kdl", edits.iter().fold(FLOW.to_owned(), edit));
    let found = sandbox.wf(&["diff", "old.kdl", "new.kdl", "--json"]).expect(0).json();
    let line =
        |it: &serde_json::Value| ["weight", "text"].map(|key| it[key].as_str().unwrap()).join(": ");
    found["differences"].as_array().unwrap().iter().map(line).collect::<Vec<_>>().join("\n")
}

#[test]
fn each_edit_is_told_once_with_its_weight() {
    let edits = [
        ("max=2", "max=4"),
        ("max=2", "max=1"),
        (r#""fail" goto="stuck""#, r#""fail" goto="finished""#),
        (r#"next="b" }"#, r#"next="b"; on "fail" max=9 goto="c" }"#),
        (r#""stop" goto="stopped""#, r#""stop" goto="finished""#),
        (r#""stop" goto"#, r#""stop" record="none" goto"#),
        (r#""again" goto"#, r#""again" record="clarifications" goto"#),
        ("NOW.md", "THEN.md"),
        (r#""Task" start="a""#, r#""Task" start="b""#),
        (r#" within="Task""#, ""),
        (r#""judge" group="Late""#, r#""judge" group="Task""#),
        (r#"state "stuck" {"#, r#"state "stuck" group="Task" {"#),
        (r#"timeout="5m""#, r#"timeout="5m" trust="It is ours.""#),
        (r#"baseline="bar""#, ""),
        ("left + 1", "left + 9"),
        (r#"    sh like="tests""#, r#"    sh like="tests" when="left > 0""#),
        (r#"text="Do $state.""#, r#"text="Do $state." fallback="two""#),
        ("Do $state.", "Finish $state."),
        (r#"role="two""#, r#"role="one""#),
        (r#"tier="fast""#, r#"tier="slow""#),
    ];
    let told = edits
        .map(|(old, new)| format!("{} → {}\n{}", old.trim(), new.trim(), after(&[(old, new)])));
    insta::assert_snapshot!(told.join("\n\n"));
}

#[test]
fn a_variable_that_leaves_its_group_is_weaker() {
    let line = r#"var "left" type="int""#;
    let found = after(&[(line, ""), ("pattern", &format!("{line} default=0\npattern"))]);
    let told = "weaker: For the var `left`, the group is no longer `Work`, so it starts afresh at other times.";
    assert_has(&found, &[told]);
}

#[test]
fn where_a_route_or_a_step_is_written_is_no_difference() {
    let own = r#"on "fail" max=2 goto="c"
    on "fail" goto="stuck""#;
    let in_pattern = format!("goto=\"$next\"\n{own}");
    assert_eq!(after(&[(own, ""), (r#"goto="$next""#, &in_pattern)]), "");
    let plain =
        r#"{ agent "two" text="Do b."; sh eval="'make'" timeout="5m"; on "done" goto="c" }"#;
    assert_eq!(after(&[(r#"like="stage" { args role="two" next="c" }"#, plain)]), "");
}

#[test]
fn a_page_tells_once_what_a_group_shares() {
    let sandbox = Sandbox::new();
    sandbox.write("flow.kdl", FLOW);
    sandbox.wf(&["docs"]).expect(0);
    let page = sandbox.read("docs/workflows/flow.md");
    assert_has(
        &page,
        &[
            "`--tier TIER=AGENT`",
            "| `one` | `fast` | nothing |",
            "### The group Task\n\nAll of one task.\n\n- Each route to `a` resets its loop counts and its variables.\n\
             - It keeps these up to date: `NOW.md`.\n- Shared route: stop → `stopped`, from `stuck`.\n",
            "### 1. Work\n\nWhere it is made.\n\n- This group is part of the group Task.\n\
             - Each route to `a` resets its loop counts and its variables.\n\
             - Shared route: fail (at most 2) → `c`, from `a`, `b`, `c`.\n",
            "| `b` | the pattern `stage` with `role=two`, `next=c` | done → `c` |",
            "| `b` → `c` | 2 | each start of Task |",
        ],
    );
    assert_eq!(page.matches(r#"|"fail"|"#).count(), 1, "{page}");
    let proof = sandbox.wf(&["validate", "--explain", "flow.kdl"]).expect(0);
    assert_lacks(&(page + &proof.says("for each start of the group Task").stdout), &["starts of"]);
}

#[test]
fn spelling_out_the_empty_default_of_a_groups_variable_is_no_difference() {
    let declared = r#"var "left" type="int""#;
    assert_eq!(after(&[(declared, &format!("{declared} default=0"))]), "");
    assert_has(&after(&[(declared, &format!("{declared} default=1"))]), &["now has default `1`"]);
}
