use crate::support::markup;
use crate::support::{Sandbox, assert_has};

pub const FLOW: &str = r#"workflow "ship" format=1 start="write" doc="Write it, check it, ship it."
input "task" type="string" doc="What to do."
input "tries" type="int" default=2
role "author" doc="Writes the code." { writes "src/**" }
role "judge"
table "pace" doc="How fast to go." {
    given "tries" type="int"
    gives "slow" type="bool"
    row tries=">=3" slow=#true doc="Many tries."
    row slow=#false
}
require "work is checked" from="agent/author" to="end/success" through="check:done"
state "write" group="Work" doc="Make the change." {
    agent "author" text="{{task}}"
    on "done" goto="check"
    on "timeout" goto="stopped"
}
state "check" {
    agent "judge" text="Name a test." into="test"
    sh eval="test" trust="It runs in a container."
    gate { check "it builds" when="pace(tries).slow" { run "make" } }
    on "done" goto="approve"
    on "fail" goto="write" max="tries"
    on "fail" goto="approve-failure"
}
state "approve-failure" { on "done" goto="write" max=1; on "done" goto="approve-nothing" }
state "approve-nothing" { end "failure" }
state "approve" group="Release" {
    ask "Ship it?" { choice "ship" doc="Publish." }
    on "ship" goto="shipped"
}
state "shipped" { end "success" }
state "stopped" group="Trouble" { end "failure" }
"#;
const PAGE: &str = "docs/workflows/ship.md";

pub fn team() -> Sandbox {
    let team = Sandbox::new();
    team.write("flows/ship.kdl", FLOW);
    team
}

#[test]
fn a_page_says_what_a_newcomer_needs() {
    let team = team();
    team.wf(&["docs"]).expect(0).says("wrote: docs/workflows/ship.md");
    assert_has(
        &team.read(PAGE),
        &[
            "# ship\n\nWrite it, check it, ship it.",
            "wf run flows/ship.kdl --set task=\"…\"\n",
            "| `task` | `string` | **required** | What to do. |",
            "| `author` | Writes the code. | `src/**` |",
            "| `judge` |  | nothing |",
            "| `approve` | Ship it? | `ship`: Publish. |",
            "### Diagram 2: Release\n\n```mermaid",
            "| `write` | Make the change. | `agent author` | done → `check`<br>timeout → `stopped` |",
            "| `check` | it builds | runs `make` | `pace(tries).slow` |",
            "| tries | → slow | why |\n|---|---|---|\n| `>=3` | `true` | Many tries. |\n| any | `false` |  |",
            "| `check` → `write` | `tries` = 2 | the run |",
            "| `check` | `test` | It runs in a container. |",
            "| work is checked | from `agent/author` to `end/success` passes `check:done`",
        ],
    );
}

#[test]
fn an_overlay_can_name_each_step_as_the_page_shows_it() {
    let team = Sandbox::new();
    team.wf(&["docs", "builtin:afk"]).expect(0);
    let page = team.read("docs/workflows/afk.md");
    let steps = [
        ("state plan", "sh like=tests at=base into=probe"),
        ("state diff-check", "git diff into=delta"),
        ("state review", "agent role=reviewer into=answer"),
        ("state report", "delete"),
        ("pattern work", "agent worker"),
    ];
    let mut overlay = "workflow ours format=1 extends=\"builtin:afk\"\n".to_owned();
    for (owner, step) in steps {
        let start = format!("| `{}` | ", owner.split_once(' ').unwrap().1);
        let mut rows = page.lines().filter(|row| row.starts_with(&start));
        assert!(rows.any(|row| row.contains(&format!("`{step}"))), "{owner} lacks {step}");
        overlay += &format!("edit {owner} {{ after {step} {{ show \"Here.\" }} }}\n");
    }
    team.write("ours.kdl", overlay);
    team.wf(&["validate", "ours.kdl"]).expect(0);
    assert_has(&page, &["the pattern `work`", "| `dimension` | `consistency`, `correctness`, "]);
}

#[test]
fn the_cost_is_a_number_with_what_it_grows_with() {
    let team = team();
    team.wf(&["docs"]).expect(0);
    // Two agents, once and then again for each of the three returns to `write`.
    let formula = "<summary>The formula</summary>\n\n`4 + 2 × tries`\n\n</details>";
    assert_has(
        &team.read(PAGE),
        &["**8 agent calls**", "- `tries`, which is 2 by default", formula],
    );

    let page_of = |steps: &str| {
        let head = "workflow ship format=1 start=a\ninput text type=string\ninput most type=int default=1500\nrole r retries=most";
        team.write("flows/ship.kdl", format!("{head}\nstate a {{ {steps}; end success }}"));
        team.wf(&["docs"]).expect(0);
        team.read(PAGE)
    };
    assert_has(
        &page_of(r#"each line in="text.lines()" { agent r text="{{line}}" }"#),
        &[
            "**1,501 agent calls**",
            "- the length of `text.lines()`, which is not known before the run",
        ],
    );
    assert_has(&page_of(r#"show "{{text}}""#), &["A run starts no agent."]);
}

#[test]
fn a_choice_that_many_questions_share_is_explained_once() {
    let team = Sandbox::new();
    team.wf(&["docs", "builtin:afk"]).expect(0);
    let page = team.read("docs/workflows/afk.md");
    assert_eq!(page.matches("`skip`: Leave this issue").count(), 1);
    assert_has(&page, &["`skip` (see below)", "<br>`stop`: End here."]);
}

#[test]
fn a_page_is_the_same_from_any_folder_and_with_any_line_endings() {
    let team = team();
    team.wf(&["docs"]).expect(0);
    team.write(PAGE, format!("\u{feff}{}", team.read(PAGE).replace('\n', "\r\n")));
    team.write("flows/ship.kdl", FLOW.replace('\n', "\r\n"));
    team.wf(&["docs", "--check"]).expect(0);
    team.wf(&["-C", "flows", "docs", "--check"]).expect(0);
    team.wf(&["-C", "docs", "docs", "--check", "../flows/./ship.kdl"]).expect(0);
}

#[test]
fn check_names_stale_missing_and_left_over_pages_and_the_command_that_repairs_them() {
    let team = team();
    let (check, repair) =
        (["docs", "--check", "--out", "my docs", "flows"], ["docs", "--out=my docs", "flows"]);
    team.wf(&check)
        .expect(1)
        .says("missing: my docs/ship.md")
        .says("\n  wf docs --out='my docs' flows\n");
    assert!(!team.exists("my docs"));
    team.wf(&repair).expect(0);
    team.write("flows/ship.kdl", FLOW.replace("default=2", "default=3"));
    team.wf(&check).expect(1).says("stale: my docs/ship.md");
    team.write("flows/ship.kdl", FLOW.replace("workflow \"ship\"", "workflow \"sail\""));
    team.wf(&check).expect(1).says("left over: my docs/ship.md");
    team.wf(&repair).expect(0).says("removed: my docs/ship.md");
    team.wf(&check).expect(0);
    assert!(team.exists("my docs/sail.md") && !team.exists("my docs/ship.md"));
}

#[test]
fn other_pages_are_left_alone() {
    let team = team();
    team.write("other.kdl", FLOW.replace("workflow \"ship\"", "workflow \"other\""));
    team.write(PAGE, "# Ours\n");
    team.wf(&["docs"]).expect(2).says("did not write docs/workflows/ship.md");
    assert_eq!(team.read(PAGE), "# Ours\n");
    assert!(!team.exists("docs/workflows/other.md"));

    team.wf(&["docs", "other.kdl", "legion/hand-off"]).expect(0);
    std::fs::rename(team.repo.join(PAGE), team.repo.join("docs/workflows/notes.md")).unwrap();
    team.wf(&["docs", "flows"]).expect(0);
    team.write("other.kdl", team.read("other.kdl") + "state");
    team.wf(&["docs"]).expect(2).says("other.kdl");
    assert!(team.exists("docs/workflows/other.md"));
    std::fs::remove_file(team.repo.join("other.kdl")).unwrap();
    team.wf(&["docs"]).expect(0).says("removed: docs/workflows/other.md");
    assert!(team.exists("docs/workflows/hand-off.md") && team.exists("docs/workflows/notes.md"));
}

#[test]
fn two_workflows_cannot_share_a_page() {
    let team = team();
    team.write("again.kdl", FLOW.replace("workflow \"ship\"", "workflow \"Ship!\""));
    team.wf(&["docs"]).expect(2).says("again.kdl and flows/ship.kdl would share one page");
}

#[test]
fn a_bundled_workflow_does_not_take_the_page_of_its_fork() {
    let team = Sandbox::new();
    team.wf(&["fork", "handoff"]).expect(0);
    team.wf(&["docs"]).expect(0);
    team.wf(&["docs", "builtin:handoff"])
        .expect(2)
        .says("is the page of .wf/workflows/handoff.kdl");
    team.wf(&["docs", "--check"]).expect(0);
}

#[test]
fn a_fork_s_page_marks_what_differs() {
    let team = team();
    team.write(
        ".wf/workflows/ours.kdl",
        r#"workflow "ours" format=1 extends="../../flows/ship.kdl"
waive "work is checked" reason="We *trust* it."
role "author" { writes "**" }
state "write" { agent "author" text="{{task}}"; on "done" goto="lint"; on "timeout" goto="stopped" }
state "lint" group="Work" { run "lint" expect="any"; on "done" goto="check" }
"#,
    );
    team.wf(&["docs"]).expect(0);
    let page = team.read("docs/workflows/ours.md");
    assert_has(
        &page,
        &[
            "extends `ship`",
            "- **Weaker:** ",
            "wf run ours ",
            "| `author` **(fork)** |",
            "| `judge` |",
            "| `check` |",
        ],
    );
    assert_has(&page, &["| work is checked | We \\*trust\\* it. |", "stroke-width:4px"]);
    assert_has(
        page.split("### 2. Release").next().unwrap(),
        &["### 1. Work", "| `lint` **(fork)** |"],
    );
    assert!(!team.read(PAGE).contains("(fork)"));
}

#[test]
fn a_skill_has_front_matter_and_leaves_questions_to_the_person() {
    let team = team();
    team.wf(&["docs", "--skill", "--check"]).expect(1).says("  wf docs --skill\n");
    team.wf(&["docs", "--skill"]).expect(0);
    let skill = team.read(".claude/skills/wf-ship/SKILL.md");
    assert!(
        skill.starts_with("---\nname: wf-ship\ndescription: \"Hands work to the ship workflow")
    );
    assert_has(
        &skill,
        &[
            "--set task=\"…\" --json",
            "| 3 | It waits",
            "Never choose an answer yourself",
            "Ship it?",
        ],
    );
    team.wf(&["docs", "--skill", "--check"]).expect(0);
    std::fs::remove_file(team.repo.join("flows/ship.kdl")).unwrap();
    team.wf(&["docs", "--skill"]).expect(0);
    assert!(!team.exists(".claude/skills/wf-ship"));
}

#[test]
fn markup_stays_text_in_a_page_and_a_skill() {
    let team = Sandbox::new();
    team.write("odd.yaml", markup::workflow());
    team.wf(&["docs"]).expect(0);
    team.wf(&["docs", "--skill"]).expect(0);
    let skill = team.read(".claude/skills/wf-u-odd-u-one/SKILL.md");
    let description = skill.lines().nth(2).unwrap().strip_prefix("description: ").unwrap();
    assert_has(&serde_json::from_str::<String>(description).unwrap(), &["**b** | \\| ‹script›"]);
    assert_eq!(skill.lines().nth(3), Some("---"));
    for text in [team.read("docs/workflows/u-odd-u-one.md"), skill.clone()] {
        assert_has(
            &text,
            &[r"../\<u\>odd\</u\> \*one\*", r"\*\*b\*\* \| \\\| \<script\>", "Run &#33;`date`"],
        );
        assert_eq!(text.matches("<script").count(), text.matches("\\<script").count());
        assert!(!text.contains("\n# h"));
    }
    let page = team.read("docs/workflows/u-odd-u-one.md");
    for name in markup::NAMES.iter().filter(|name| !name.contains('`')) {
        assert_has(&page, &[&format!("| `{name}` | ")]);
    }
}

#[test]
fn a_page_lists_every_unconfined_step_with_its_reason() {
    let team = team();
    team.wf(&["docs"]).expect(0);
    assert!(!team.read(PAGE).contains("Unconfined"));
    let flow = FLOW
        .replace(r#"into="test""#, r#"into="test" unconfined="It *looks* around.""#)
        .replace(r#"run "make""#, r#"run "make" unconfined="Docker.""#)
        .replace("    ask ", "    call \"up.kdl\"\n    ask ");
    team.write("flows/ship.kdl", flow);
    let up = r#"workflow "up" format=1 start="a"
        state "a" { sh "up" expect="any" unconfined="It logs in."; end "success" }"#;
    team.write("flows/up.kdl", up);
    team.wf(&["docs"]).expect(0);
    let rows = "| `check` | agent `judge` | It \\*looks\\* around. |\n\
                | `check` | run `make` | Docker. |\n\
                | `a` in `up` | run `up` | It logs in. |\n";
    assert_has(&team.read(PAGE), &["## Unconfined steps", rows]);
}

#[test]
fn the_page_of_a_fork_of_a_fork_has_what_each_changes() {
    let team = team();
    let company = r#"workflow "company" format=1 extends="flows/ship.kdl"
edit input "tries" default=5
before agent "judge" { run "audit" when="tries > 2" doc="Look for leaks." }
after check "it builds" { check "it is tidy" when="tries > 3" doc="No stray files." { run "tidy" } }"#;
    team.write("company.kdl", company);
    team.write("ours.kdl", r#"workflow "ours" format=1 extends="company.kdl""#);
    team.wf(&["docs"]).expect(0);
    let page = team.read("docs/workflows/ours.md");
    assert_has(
        &page,
        &[
            "This fork extends `company`, which extends `ship`.",
            "From `company` it inherits these changes to `ship`:\n\n- **Weaker:** The input `tries`",
            "In `check`, the step `run audit` when `tries > 2` (Look for leaks) is new.",
            "In `check`, the check `it is tidy` when `tries > 3` (No stray files) is new.",
            "| `check` **(fork)** |  | `run audit` if `tries > 2` (Look for leaks)<br>`agent judge into=test`",
            "| it is tidy<br>No stray files. | runs `tidy` | `tries > 3` |",
        ],
    );
    assert!(!page.contains("changes nothing in it"));
}
