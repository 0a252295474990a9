//! The first screen of a generated page.

use crate::forks::pages::team;
use crate::support::{Sandbox, assert_has, assert_lacks, markup};

const SCREEN: (usize, usize) = (40, 130);

fn opening(team: &Sandbox, name: &str) -> String {
    let page = team.read(&format!("docs/workflows/{name}.md"));
    let (opening, _) = page.split_once("\nThe rest of this page is for look-up").unwrap();
    opening.split_once("-->\n\n").unwrap().1.to_owned()
}

/// Counts the rows of text, with long lines wrapped.
#[track_caller]
fn assert_fits(opening: &str) {
    let lines = opening.lines().filter(|line| !line.starts_with("```"));
    let rows: usize = lines.map(|line| line.chars().count().div_ceil(SCREEN.1)).sum();
    assert!(rows <= SCREEN.0, "{rows} rows:\n{opening}");
}

#[test]
fn each_bundled_workflow_opens_with_one_screen_that_leaves_nothing_out() {
    let team = Sandbox::new();
    let listed = team.wf(&["workflows", "--json"]).expect(0).json();
    let all = listed["workflows"].as_array().unwrap();
    assert!(all.len() >= 6, "{listed}");
    for workflow in all {
        team.wf(&["docs", workflow["file"].as_str().unwrap()]).expect(0);
        let opening = opening(&team, workflow["name"].as_str().unwrap());
        assert_fits(&opening);
        // These are what stands in for a description that is missing or too long.
        let stages = opening.split_once("## Stages").unwrap().1;
        assert_lacks(stages, &["…", "{{", "Its states are", "See ["]);
    }
}

#[test]
fn the_stages_of_a_workflow_with_groups_are_its_groups() {
    let team = team();
    let flow = team.read("flows/ship.kdl") + r#"group "Release" doc="It goes out.""#;
    team.write("flows/ship.kdl", flow);
    team.wf(&["docs"]).expect(0);
    let stages = "1. **Work**: Its states are `write`, `check`, `approve-failure` and `approve-nothing`.\n\
                  2. **Release**: It goes out.\n   - Ship it? (`ship`)\n\
                  3. **Trouble**: It ends the run in failure.\n";
    assert_has(&opening(&team, "ship"), &["- `task`: What to do.", "`--agent AGENT`", stages]);
}

#[test]
fn without_groups_they_are_its_states_in_the_order_of_a_run() {
    let team = Sandbox::new();
    team.write(
        "tag.yaml",
        r#"
workflow: tag
format: 1
start: build
inputs: {version: {type: string, default: "1"}}
states:
  failed: {steps: [{end: failure}]}
  tagged: {steps: [{end: success}]}
  explain:
    doc: It says what is wrong.
    steps: [{ask: "{{last.message}}", choices: {again: {goto: build}, stop: {goto: failed}}}]
  confirm:
    steps:
      - {ask: "{{version}}: tag it for {{run.id}}?", choices: {yes: {goto: tagged}}}
  pass-on: {routes: [{on: done, goto: confirm}]}
  build:
    steps: [{run: [make, all]}, {git: status}]
    routes: [{on: done, goto: pass-on}, {on: fail, goto: explain}]
"#,
    );
    team.wf(&["docs"]).expect(0);
    let stages = "1. `build`: It runs `make all` and runs the step `git status`.\n\
                  2. `confirm`: It asks you.\n   - Tag it for …? (`yes`)\n\
                  3. `explain`: It says what is wrong.\n   - It says what is wrong. (`again`, `stop`)\n\
                  4. `tagged`: It ends the run in success.\n\
                  5. `failed`: It ends the run in failure.\n";
    let opening = opening(&team, "tag");
    assert_has(&opening, &[stages]);
    assert_lacks(&opening, &["--agent"]);
}

#[test]
fn a_large_workflow_says_what_its_opening_leaves_out() {
    let team = Sandbox::new();
    let purpose = "It does much. ".repeat(100) + "The end.";
    let mut flow = format!("workflow big format=1 start=s0 doc=\"{purpose}\"\n");
    for at in 0..50 {
        let (words, next) = ("word ".repeat(100), at + 1);
        flow += &format!(
            "state s{at} doc=\"{words}\" {{ ask \"{words}\" {{ choice go goto=s{next} }} }}\n"
        );
    }
    team.write("big.kdl", flow + "state s50 { end success }");
    team.wf(&["docs"]).expect(0);
    let opening = opening(&team, "big");
    assert_fits(&opening);
    assert_has(&opening, &["It does much.\n", "for 39 more stages.", "for 39 more questions."]);
    assert_has(&opening, &["\n10. `s9`: word", "…\n    - word"]);
    assert_has(&team.read("docs/workflows/big.md"), &[&purpose]);
}

#[test]
fn a_fork_opens_with_what_it_weakens_even_if_it_inherits_that() {
    let team = Sandbox::new();
    let company = r#"workflow company format=1 extends="builtin:afk"
drop check "whitespace is clean""#;
    let checks = (0..6).map(|at| format!("check \"lint {at}\" {{ run lint }}\n"));
    let ours = format!(
        "workflow ours format=1 extends=\"company.kdl\"\n\
         edit role worker {{ append text=\"Never touch vendor/.\" }}\n\
         after check \"only allowed files changed\" {{\n{}}}",
        checks.collect::<String>()
    );
    team.write("company.kdl", company);
    team.write("ours.kdl", ours);
    team.wf(&["docs"]).expect(0);
    let opening = opening(&team, "ours");
    assert_fits(&opening);
    let first = opening.split_once("## What differs").unwrap().1.split("\n- ").nth(1).unwrap();
    assert_has(first, &["**Weaker:** ", "whitespace is clean"]);
    assert_has(&opening, &["8 differences, of which ", "for 3 more.", "**Round** **(fork)**: "]);
    assert_lacks(&opening, &["**Review** **(fork)**", "```diff"]);
    assert!(opening.find("## What differs") < opening.find("## Stages"));
    assert_has(&team.read("docs/workflows/ours.md"), &["`lint 5`", "+Never touch vendor/."]);
}

#[test]
fn a_small_fork_lists_its_differences_once() {
    let team = team();
    let ours = "workflow ours format=1 extends=\"flows/ship.kdl\"\nedit input tries default=5";
    team.write("ours.kdl", ours);
    team.wf(&["docs"]).expect(0);
    assert_has(&opening(&team, "ours"), &["1 difference, which may weaken it", "- **Weaker:** "]);
    assert_eq!(team.read("docs/workflows/ours.md").matches("**Weaker:**").count(), 1);
}

#[test]
fn the_questions_of_a_called_workflow_are_counted_at_the_stage_that_calls_it() {
    let team = team();
    let outer = r#"workflow outer format=1 start=a
state a { call "flows/ship.kdl" { with task="'x'" }; on done fail goto=b }
state b { end success }"#;
    team.write("outer.kdl", outer);
    team.wf(&["docs"]).expect(0);
    assert_has(&opening(&team, "outer"), &["\n   - It calls `ship`, which has [1 question]("]);
}

#[test]
fn markup_stays_text_in_the_opening() {
    let team = Sandbox::new();
    team.write("odd.yaml", markup::workflow());
    team.wf(&["docs"]).expect(0);
    let opening = opening(&team, "u-odd-u-one");
    assert_has(&opening, &[r"1. **\<u\>\*g\*\</u\> | fa:fa-car**: ", r"   - \*\*b\*\* | "]);
    assert_fits(&opening);
}

#[test]
fn a_new_role_is_shown_with_its_purpose_and_its_stage() {
    let team = Sandbox::new();
    let fork = "workflow ours format=1 extends=\"builtin:afk\"\n\
                role wording like=correctness doc=\"Reviews the messages.\"\n\
                edit enum dimension { append wording }\n";
    team.write("ours.kdl", fork);
    team.wf(&["docs"]).expect(0);
    let said = "`wording` is new, and is read-only. Reviews the messages. (stage **Review**)";
    assert_has(&opening(&team, "ours"), &[said, "**Review** **(fork)**: "]);
}
