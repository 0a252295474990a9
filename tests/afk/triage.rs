//! What becomes of each finding.

use serde_json::json;

use crate::afk::project::*;
use crate::support::{assert_has, assert_lacks};

#[test]
fn each_finding_is_classed_and_the_triage_is_written_down() {
    let project = Project::new();
    let with_evidence = |title, evidence| finding_with(title, json!({ "evidence": evidence }));
    project.finds(
        "correctness-1",
        &[
            finding("by file"),
            finding_with("a blocker", json!({ "severity": "blocker" })),
            with_evidence("by diff", evidence("", 0, "+feature_1", "")),
            with_evidence("by command", evidence("", 0, "", "sh tests/lib_test.sh")),
            with_evidence("a hunch", evidence("", 0, " ", "")),
            with_evidence("invented file", evidence("src/ghost.sh", 3, "+ghost", "")),
            with_evidence("beyond the tree", evidence("src/../../outside/plan.json", 1, "", "")),
            finding_with("nice to have", json!({ "severity": "recommended" })),
            finding_with(
                "for later",
                json!({ "severity": "deferred", "fix_files": ["README.md"] }),
            ),
            finding_with("no remedy", json!({ "fix": "" })),
        ],
    );
    project.run(&[], SUCCESS);

    let fixed = ["by file", "a blocker", "by diff", "by command"];
    let deferred = ["nice to have", "for later", "no remedy"];
    let rejected = ["a hunch", "invented file", "beyond the tree"];
    assert_has(&project.section("triage-r0.md", "Fix now"), &fixed);
    assert_has(&project.section("triage-r0.md", "Deferred"), &deferred);
    assert_has(&project.section("triage-r0.md", "Rejected"), &rejected);
    assert_has(&project.prompt("worker-2"), &fixed);
    assert_lacks(&project.prompt("worker-2"), &[deferred, rejected].concat());
    assert_eq!(project.section("triage-r1.md", "Fix now").trim(), "None.");
}

#[test]
fn a_file_that_either_tree_has_is_evidence() {
    let project = Project::new();
    project.write("src/old.sh", "true\n");
    project.commit("Add an old file");
    project.script("worker-1", "honest; rm src/old.sh; echo : >'src/[new].sh'");
    let cite = |file| finding_with(file, json!({ "evidence": evidence(file, 1, "", "") }));
    project.finds("correctness-1", &[cite("src/old.sh"), cite("src/[new].sh")]);
    project.run(&[], SUCCESS);
    assert_has(&project.section("triage-r0.md", "Fix now"), &["src/old.sh", r"src/\[new\].sh"]);
}

#[test]
fn with_nothing_to_fix_now_it_goes_on_to_verification() {
    let project = Project::new();
    let unfounded = json!({ "needs_decision": true, "evidence": evidence("", 0, "", "") });
    let minor = finding_with("minor", json!({ "severity": "recommended" }));
    project.finds("simplicity-1", &[minor, finding_with("a hunch", unfounded)]);
    project.run(&[], SUCCESS);
    assert_eq!((project.calls("worker"), project.committed().len()), (1, 1));
}

fn with_a_decision_and_a_bug() -> Project {
    let project = Project::new();
    let decision = json!({ "needs_decision": true, "severity": "recommended" });
    project.finds("consistency-1", &[finding_with("which format", decision)]);
    project.finds("correctness-1", &[finding("real bug")]);
    let run = project.run(&[], WAITING);
    assert_has(details(&run), &["which format", "it needs a decision"]);
    project
}

#[test]
fn a_human_item_stops_the_loop_before_any_fix() {
    let project = with_a_decision_and_a_bug();
    assert_eq!(project.calls("worker"), 1);
    assert_has(&project.section("triage-r0.md", "For the person"), &["which format"]);
    project.answer("stop", "", FAILURE);
    assert_lacks(&project.read("src/lib.sh"), &["feature_1"]);
    project.wf(&["apply"]).expect(0);
    assert_has(&project.read("src/lib.sh"), &["feature_1"]);
    assert!(project.committed().is_empty());
}

#[test]
fn a_decision_to_fix_reaches_the_worker_and_the_brief() {
    let project = with_a_decision_and_a_bug();
    let run = project.answer("fix", "Use {{ISO}} dates, $(please).", SUCCESS);
    let told = ["which format", "real bug", "Use {{ISO}} dates, $(please)."];
    assert_has(&project.prompt("worker-2"), &told);
    assert_has(text(&run["brief"]["decisions"]), &["01-first", "chose fix. Use {{ISO}}"]);
    assert_eq!(project.reviews(), [2, 2, 1]);
}

#[test]
fn a_deferred_decision_is_not_asked_again_and_the_other_fixes_go_ahead() {
    let project = with_a_decision_and_a_bug();
    project.answer("defer", "", SUCCESS);
    assert_has(&project.prompt("worker-2"), &["real bug"]);
    assert_lacks(&project.prompt("worker-2"), &["which format"]);
    assert_has(&project.note("final-report.md"), &["which format: deferred by the person"]);
}

#[test]
fn a_required_fix_outside_the_allow_list_waits_for_the_person_to_allow_it() {
    let project = Project::new();
    let outside = json!({ "fix_files": ["src/lib.sh", "README.md"] });
    project.finds("consistency-1", &[finding_with("undocumented", outside)]);
    let run = project.run(&[], WAITING);
    assert_has(details(&run), &["would leave the allow-list", "README.md"]);
    assert_eq!(project.calls("worker"), 1);

    project.script("worker-2", "honest; echo Documented. >>README.md");
    project.answer("fix", "", SUCCESS);
    assert_has(&project.git(&["show", "HEAD:README.md"]), &["Documented."]);
}

#[test]
fn a_problem_that_a_fix_causes_in_a_dimension_that_was_not_rerun_is_for_the_person() {
    for (dimension, code) in [("consistency", WAITING), ("correctness", SUCCESS)] {
        let project = Project::new();
        project.finds("correctness-1", &findings("bug", 2));
        let caused = json!({ "introduced_by_fix": true, "dimension": dimension });
        project.finds("correctness-2", &[finding_with("side effect", caused)]);
        project.run(&[], code);
        let class = if code == WAITING { "For the person" } else { "Fix now" };
        assert_has(&project.section("triage-r1.md", class), &["side effect"]);
    }
}
