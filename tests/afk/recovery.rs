//! Workers that die, run out of time, or report badly.

use serde_json::{Value, json};

use crate::afk::project::*;
use crate::support::{assert_has, assert_lacks};

#[test]
fn a_worker_that_dies_with_a_clean_tree_is_replaced_with_a_narrower_prompt_from_its_log() {
    let project = Project::new();
    project.script(
        "worker-1",
        r#""$WF_BIN" brief --set 'current_focus=Was reading the parser.'; exit 1"#,
    );
    project.run(&[], SUCCESS);
    assert_has(&project.prompt("worker-2"), &["# Take over 01-first", "Was reading the parser."]);
    assert_lacks(&project.prompt("worker-2"), &["# Implement"]);
}

#[test]
fn a_second_death_asks_and_no_prompt_is_ever_repeated() {
    let project = Project::new();
    project.script("worker", "exit 1");
    assert_eq!(project.run(&[], WAITING)["state"], "stuck");
    assert_eq!(project.calls("worker"), 2);
    project.answer("retry", "", WAITING);
    project.answer("retry", "", WAITING);
    let prompts: std::collections::BTreeSet<_> =
        (1..=4).map(|n| project.prompt(&format!("worker-{n}"))).collect();
    assert_eq!(prompts.len(), 4);
}

#[test]
fn a_fix_worker_that_dies_is_judged_by_its_own_changes() {
    let project = Project::new();
    project.finds("correctness-1", &[finding("real bug")]);
    project.script("worker-2", "exit 1");
    project.run(&[], SUCCESS);
    assert_has(
        &project.prompt("worker-3"),
        &["# Take over", "The fix of real bug.", "RED: feature_1"],
    );
}

/// A run that waits on what a dead worker left.
fn orphaned(work: &str) -> Project {
    let project = Project::new();
    project.script("worker-1", &format!("{work}; exit 1"));
    assert_eq!(project.run(&["--id", "one"], WAITING)["state"], "orphan");
    assert_eq!((project.calls("worker"), project.reviews()), (1, [0, 0, 0]));
    project
}

#[test]
fn rolling_back_an_orphan_diff_keeps_a_patch_that_brings_it_back() {
    let project = orphaned("echo half >src/half.sh");
    project.answer("roll-back", "", SUCCESS);
    assert!(!project.exists("src/half.sh"));
    assert_eq!(project.git(&["status", "--porcelain"]), "");
    project.git(&["apply", &format!("{NOTES}/orphan-one-1.patch")]);
    assert_eq!(project.read("src/half.sh"), "half\n");
}

#[test]
fn an_orphan_diff_can_be_reviewed_as_it_is() {
    let project = orphaned("add_test; add_code; log_slice");
    project.answer("review", "", SUCCESS);
    assert_eq!((project.calls("worker"), project.reviews()), (1, [1, 1, 1]));
}

#[test]
fn an_orphan_diff_can_be_finished_by_hand() {
    let project = orphaned("add_test; log_slice");
    project.answer("by-hand", "", WAITING);
    project
        .write_work("src/lib.sh", project.read_work("src/lib.sh") + "feature_1() { printf 1; }\n");
    project.answer("ready", "", SUCCESS);
    assert_eq!(project.calls("worker"), 1);
    assert_has(&project.prompt("correctness-1"), &["+feature_1() { printf 1; }"]);
}

#[test]
fn a_fresh_worker_can_carry_on_from_an_orphan_diff() {
    let project = orphaned("add_test; add_code");
    project.answer("continue", "It was nearly there.", SUCCESS);
    assert_has(&project.prompt("worker-2"), &["stopped before it was done", "nearly there"]);
    assert_has(&project.git(&["show", "HEAD:src/lib.sh"]), &["feature_1", "feature_2"]);
}

#[test]
fn the_gaps_of_a_report_are_filled_with_no_further_worker() {
    let project = Project::new();
    project.script("worker", "honest; report Done.");
    project.run(&[], SUCCESS);
    assert_eq!(project.calls("worker"), 1);
    let filled = ["Done.", "`src/lib.sh`", "`tests/lib_test.sh`"];
    assert_has(&project.note("worker-report.md"), &filled);
    assert_has(&project.note("tdd-log.md"), &["exited with 0"]);
}

#[test]
fn a_complete_report_leaves_no_risk() {
    let project = Project::new();
    project.run(&[], SUCCESS);
    let none = "The reviews and the checks below showed none. Nothing else was checked.";
    assert_eq!(project.section("final-report.md", "Risks").trim(), none);
}

#[test]
fn a_failure_in_the_wrong_environment_is_recorded_as_noise() {
    let project = Project::new();
    project.script("worker", "passes=false; honest");
    project.run(&[], SUCCESS);
    assert_eq!((project.calls("worker"), project.committed().len()), (1, 1));
    assert_has(&project.note("tdd-log.md"), &["`sh tests/lib_test.sh` exited with 0", "noise"]);
    assert_has(&project.section("final-report.md", "Risks"), &["so that was noise"]);
}

/// Runs with a replayed worker, whose conversations can be resumed, and gives the states of its calls.
fn replayed(project: &mut Project, calls: &[Value], code: i32) -> Vec<String> {
    let show = r#"after agent worker { show "In {{session.id}}" }"#;
    project.fork(&format!("workflow afk format=1 extends=\"builtin:afk\"\n{show}"));
    let mut calls = calls.to_vec();
    calls.iter_mut().rev().skip(1).for_each(|call| call["session"] = "earlier".into());
    let script = project.write_outside("worker.json", json!({ "calls": calls }).to_string());
    project.run(&["--role", &format!("worker=replay:{script}")], code);
    let started = |event: &&Value| event["kind"] == "started" && event["step"] == "agent/worker";
    project.events().iter().filter(started).map(|event| text(&event["state"]).to_owned()).collect()
}

fn times_out(resumable: bool) -> Value {
    let test = json!({ "tests/lib_test.sh": "[ \"$(slow)\" = done ]\n" });
    json!({ "role": "worker", "append": test, "timeout": true, "resumable": resumable })
}

fn finishes() -> Value {
    let files = json!({
        "src/lib.sh": "slow() { echo done; }\n",
        "tests/lib_test.sh": "[ \"$(slow)\" = done ]\n",
    });
    let slice = json!({ "behaviour": "Slow", "files": [], "red": "no slow", "green": "it passes" });
    json!({ "role": "worker", "append": files, "output": account(&[slice]), "resumable": true })
}

fn account(slices: &[Value]) -> Value {
    json!({ "summary": "Done.", "slices": slices, "tests_pass": true,
        "changed_behaviour": [], "blockers": [], "risks": [] })
}

/// Whether the call that `finishes` went on with the conversation of the call before it.
fn continued(project: &Project) -> bool {
    let shown = |event: &&Value| event["message"].as_str().is_some_and(|it| it.starts_with("In "));
    project.events().iter().rfind(shown).unwrap()["message"] == "In earlier"
}

#[test]
fn a_worker_that_times_out_while_making_progress_is_resumed_and_then_checked() {
    let mut project = Project::new();
    let states = replayed(&mut project, &[times_out(true), finishes()], SUCCESS);
    assert_eq!(states, ["implement", "resume"]);
    assert!(continued(&project));
    assert_eq!(project.reviews(), [1, 1, 1]);
}

#[test]
fn a_worker_that_gets_failed_checks_starts_a_fresh_conversation() {
    let mut project = Project::new();
    let idle = json!({ "role": "worker", "output": account(&[]), "resumable": true });
    assert_eq!(replayed(&mut project, &[idle, finishes()], SUCCESS), ["implement", "implement"]);
    assert!(!continued(&project));
}

#[test]
fn a_worker_is_resumed_only_once_and_a_second_timeout_goes_on_to_the_diff_check() {
    let mut project = Project::new();
    let calls = [times_out(true), times_out(true), finishes()];
    assert_eq!(replayed(&mut project, &calls, SUCCESS), ["implement", "resume", "implement"]);
    assert!(
        project.failed_checks().iter().any(|check| check.starts_with("the focused tests pass"))
    );
}

#[test]
fn a_timeout_without_progress_does_not_go_back_to_the_old_conversation() {
    let idle = json!({ "role": "worker", "timeout": true, "resumable": true });
    let mut project = Project::new();
    assert_eq!(replayed(&mut project, &[idle, finishes()], SUCCESS), ["implement", "restart"]);
    assert!(!continued(&project));
}

#[test]
fn a_worker_that_cannot_be_resumed_leaves_an_orphan_diff() {
    let mut project = Project::new();
    assert_eq!(replayed(&mut project, &[times_out(false), finishes()], WAITING), ["implement"]);
    assert_eq!(project.wf(&["status", "--json"]).json()["state"], "orphan");
}

#[test]
fn a_worker_that_hangs_is_stopped_by_its_timeout() {
    let project = Project::new();
    project.script("worker", "hang");
    assert_eq!(project.run(&["--set", "worker_timeout=1s"], WAITING)["state"], "stuck");
}

#[test]
fn a_worker_that_strays_and_is_cut_off_is_not_rerun_unasked() {
    for (ending, timeout) in [("exit 1", "worker_timeout=45m"), ("hang", "worker_timeout=3s")] {
        let project = Project::new();
        project.script("worker-1", &format!("add_test; echo x >stray.txt; {ending}"));
        assert_eq!(project.run(&["--set", timeout], WAITING)["state"], "orphan");
        assert_eq!(project.calls("worker"), 1);

        project.answer("roll-back", "", SUCCESS);
        assert_has(&project.prompt("worker-2"), &["stray.txt"]);
        assert_lacks(&project.prompt("worker-2"), &["bring them back"]);
    }
}
