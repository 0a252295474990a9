//! The diff of each round, and the reports.

use nix::sys::signal::Signal;

use crate::support::harness::{Output, Sandbox};
use crate::support::ui::Ui;
use crate::web::{ASKS, waiting};

#[test]
fn each_round_keeps_its_own_diff_whatever_becomes_of_the_files() {
    let (sandbox, ui) = waiting(
        r#"if first round; then echo one > 記録.txt; printf 'a\0b' > image.bin; else echo two >> 記録.txt; rm README.md; fi"#,
    );
    sandbox.wf(&["answer", "r", "yes"]).expect(0);
    sandbox.git(&["clean", "-fq"]);
    let first =
        ["Round 1", "By author in a", "image.bin new binary", "記録.txt new +1 −0", "1 +one"];
    ui.page("/runs/r/changes?round=1").shows(&first).lacks("two");
    let second =
        ["Rounds 2", "Round 2", "README.md deleted +0 −1", "記録.txt +1 −0", "1 1 one 2 +two"];
    ui.page("/runs/r/changes?round=2").shows(&second);
    ui.page("/runs/r/changes").shows(&[
        "All changes",
        "README.md deleted",
        "image.bin new",
        "+one 2 +two",
    ]);
    assert!(ui.page("/runs/r/rounds/2").body.ends_with(" one\n+two\n"));
}

#[test]
fn a_round_that_a_kill_cut_short_is_kept_too() {
    let sandbox = Sandbox::with(ASKS);
    sandbox
        .agent("first call || exit 0; echo half > work.txt; hold")
        .held_run()
        .stop(Signal::SIGKILL);
    sandbox.resume().expect(3);
    Ui::start(&sandbox).page("/runs/r/changes").shows(&["Rounds 1", "work.txt", "+half"]);
}

#[test]
fn reports_are_rendered_and_what_was_undone_is_with_its_step() {
    let sandbox = Sandbox::with(
        r###"role "author" { writes "notes/**" }
        state "a" { agent "author" text="Go."; on "done" "violation" goto="b" }
        state "b" {
            write "report.md" text="# Result\n"
            write "report.md" text="| a |\n|---|\n| **b** |\n" mode="append"
            on "done" goto="ok"
        }"###,
    );
    let script = r#"mkdir notes; printf '\357\273\277# Plan\r\n\r\n- first\r\n' > notes/plan.md; echo stray > stray.md"#;
    sandbox.agent(script).run(&[]).expect(0);
    let ui = Ui::start(&sandbox);
    ui.page("/runs/r/changes").shows(&["Reports 2 report.md plan.md notes"]).lacks("stray");
    let rendered =
        |path: &str| ui.page(&format!("/runs/r/changes?report={path}")).body.replace('\n', "");
    assert!(rendered("notes/plan.md").contains("<h3>Plan</h3><ul><li>first</li></ul>"));
    let report = rendered("report.md");
    assert!(report.contains("<h3>Result</h3>") && report.contains("<td><strong>b</strong></td>"));
    ui.page("/runs/r/steps/1").shows(&[
        "violation",
        "Changes that were undone",
        "stray.md",
        "+stray",
    ]);
}

#[test]
fn a_huge_change_is_only_named_and_a_long_one_hides_no_other() {
    let (_sandbox, ui) =
        waiting("seq 500000 > huge.txt; seq 9000 > long.txt; echo end > short.txt");
    let shown = [
        "huge.txt new too large to show",
        "long.txt new +9000",
        "Left out here: 8501 lines",
        "short.txt",
        "+end",
    ];
    ui.page("/runs/r/changes").shows(&shown);
    assert!(ui.page("/runs/r/rounds/1").body.contains("\n+9000\n"));
}

#[test]
fn a_change_of_line_endings_can_be_seen() {
    let (_sandbox, ui) =
        waiting(r"printf '# Sample\r\n' > README.md; printf 'a\r\n' > windows.txt");
    let page = ui.page("/runs/r/changes");
    page.shows(&["-# Sample 1 +# Sample CR"]);
    page.part("windows.txt").shows(&["+a"]).lacks("CR");
}

#[test]
fn what_a_cancelled_step_leaves_is_its_round() {
    for is_killed_first in [false, true] {
        let sandbox = Sandbox::with(ASKS);
        let (mut run, ui) =
            (sandbox.agent("echo half > work.txt; hold").held_run(), Ui::start(&sandbox));
        if is_killed_first {
            run.stop(Signal::SIGKILL);
            ui.page("/runs/r/changes").shows(&["once you resume or cancel"]);
        }
        sandbox.wf(&["cancel", "r"]).expect(0);
        ui.page("/runs/r/changes").shows(&["Rounds 1", "work.txt", "+half"]);
        ui.page("/runs/r/timeline").shows(&["The run stops as cancelled."]);
    }
}

#[test]
fn the_round_of_a_step_that_was_killed_leaves_out_what_was_undone() {
    let sandbox = Sandbox::with(&ASKS.replace("**", "work.txt"));
    sandbox.agent("first call || exit 0; echo half > work.txt; echo astray > stray.txt; hold");
    sandbox.held_run().stop(Signal::SIGKILL);
    sandbox.resume().expect(3);
    let ui = Ui::start(&sandbox);
    let text = ui.page("/runs/r/changes?round=1").shows(&["Rounds 1", "+half"]).text();
    assert!(!text.contains("+astray"));
    ui.page("/runs/r/timeline").shows(&["stray.txt"]);
}

#[test]
fn a_secret_that_is_written_to_a_file_is_on_no_page() {
    const SECRET: &str = "s3cr3t-0123456789abcdef";
    let sandbox = Sandbox::with(
        r#"role "author" { writes "notes.md" }
        state "a" { agent "author" text="Go."; on "done" "violation" goto="ok" }"#,
    );
    sandbox.agent("echo $API_TOKEN | tee notes.md stray.txt");
    Output::of(sandbox.run_command(&[]).env("API_TOKEN", SECRET)).expect(0);
    let ui = Ui::of(sandbox.wf_command(&["ui", "--no-open"]).env("API_TOKEN", SECRET));
    for path in ["changes", "changes?report=notes.md", "rounds/1", "steps/1", "steps/1/undone"] {
        ui.page(&format!("/runs/r/{path}")).shows(&["[secret:API_TOKEN]"]).lacks(SECRET);
    }
}

#[test]
fn a_commit_that_was_made_again_is_listed_once_and_one_that_never_landed_says_so() {
    let sandbox = Sandbox::with(
        r#"var "job" type="string"
        role "author" { writes "**" }
        state "a" { queue "job" in="['x', 'y', 'z']" start="work" max=3 parallel=3; on "done" goto="ok" }
        state "work" { agent "author" text="job {{job}}"; on "done" goto="commit" }
        state "commit" { git "commit" message="Add {{job}}"; on "done" when="job != 'z'" goto="land"; on "done" "fail" goto="a" }
        state "land" { git "land"; on "behind" max=1 goto="again"; on "done" "behind" goto="a" }
        state "again" { git "catch-up"; on "done" "conflict" goto="commit" }"#,
    );
    sandbox.agent(r#"touch "$(echo "$prompt" | sed -n 's/^job //p').txt""#).run(&[]).expect(0);
    assert!(sandbox.logged("ended", "outcome").contains("behind"));
    let ui = Ui::start(&sandbox);
    let index = ui.page("/runs/r/changes").part(r#"id="index""#);
    let mut standing: Vec<String> = index
        .all(r#"changes\?commit=(\d+)"#)
        .iter()
        .map(|task| {
            let page = ui.page(&format!("/runs/r/changes?commit={task}"));
            page.shows(&["Commits 3", "Rounds 1"]);
            page.part(r#"id="commit""#).all("<span>(?:<strong>)?([^<]*)")[..2].join(": ")
        })
        .collect();
    standing.sort();
    assert_eq!(
        standing,
        ["x: in your checkout", "y: in your checkout", "z: not part of the run's result"]
    );
}

#[test]
fn what_follows_a_commit_belongs_to_it_until_an_agent_works_again() {
    let sandbox = Sandbox::with(
        r#"role "author" { writes "**" }
        state "a" {
            agent "author" text="Go."
            git "commit" message="Work"
            sh "test $(wc -l < work.txt) = 2"
            on "fail" max=1 goto="a"
            on "done" "fail" goto="ok"
        }"#,
    );
    sandbox.agent("echo more >> work.txt").run(&[]).expect(0);
    let ui = Ui::start(&sandbox);
    ui.page("/runs/r/changes?commit=2")
        .shows(&["After the commit ✗ sh fail"])
        .lacks("In no commit");
    ui.page("/runs/r/changes?commit=5").shows(&["After the commit ✓ sh"]).lacks("✗");
}

#[test]
fn apply_is_not_offered_for_the_work_of_an_item_that_has_not_landed() {
    let sandbox = Sandbox::with(
        r#"var "job" type="string"
        role "author" { writes "**" }
        state "a" { queue "job" in="['x']" start="work" max=1; on "done" goto="b" }
        state "work" { agent "author" text="Go."; ask "Land it?" { choice "yes" goto="land" } }
        state "land" { git "land"; on "done" "behind" goto="a" }
        state "b" { ask "Enough?" { choice "yes" goto="ok" } }"#,
    );
    sandbox.agent("touch work.txt").run(&[]).expect(3);
    let ui = Ui::start(&sandbox);
    ui.page("/runs/r/changes").shows(&["x 1 round"]).lacks("Apply");
    sandbox.wf(&["answer", "r", "yes"]).expect(3);
    ui.page("/runs/r/changes").shows(&["Apply to my checkout"]);
}
