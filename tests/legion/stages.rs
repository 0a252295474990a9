//! What the stages write, and what they may not.

use serde_json::json;

use crate::legion::task::{Task, engineer, idle_verifier, judge, then};
use crate::support::assert_has;

#[test]
fn a_strict_task_runs_every_stage_and_delivers_its_evidence() {
    let task = Task::new();
    task.accepted(&[], &["risk=high", r#"labels=["wiki:write"]"#]).expect(0);
    assert_eq!(
        task.stages(),
        "classify brainstorm spec-rfc review-rfc engineer verify-change review-change legion-wiki report-walkthrough"
    );
    let files = task
        .git(&["show", "--format=", "--name-only"])
        .replace(&format!("tasks/{}/", task.id()), "");
    let wanted = [
        "docs/report-walkthrough.md",
        "docs/review-change.md",
        "docs/review-rfc.md",
        "docs/rfc.md",
        "docs/verify-change.md",
        "log.md",
        "plan.md",
        "tasks.md",
        "wiki/app.md",
    ];
    assert_eq!(files, wanted.map(|file| format!(".legion/{file}\n")).concat() + "src/app.txt");
}

#[test]
fn a_stage_writes_neither_the_record_nor_the_wiki_nor_beyond_its_scope() {
    let task = Task::new();
    let edits = r#"echo two >> src/app.txt; echo mine >> README.md; echo mine > "$docs/../plan.md"
        echo mine > "$docs/../log.md"; mkdir .legion/wiki; echo mine > .legion/wiki/page.md"#;
    let verifier = then(judge("verify-change", json!({})), "echo mine >> src/app.txt");
    task.accepted(&[engineer(edits), engineer(":"), verifier], &[])
        .expect(3)
        .says("outside its scope");
    task.answer("repeat").expect(3).says("outside its scope");
    let worktree = format!("cd .worktrees/{}", task.id());
    assert_eq!(
        task.sh(&format!("{worktree}; grep -rlx mine . || [ $? = 1 ]; cat src/app.txt")),
        "one\ntwo"
    );
    assert_has(&task.record("plan.md"), &["Add a line."]);
}

#[test]
fn a_judges_answer_decides_and_is_added_to_its_evidence() {
    let task = Task::new();
    let failure = json!({"verdict": "FAIL", "cause": "implementation", "risks": ["Ties go down."]});
    task.accepted(&[judge("verify-change", failure)], &[]).expect(0);
    assert_eq!(task.stages(), "classify brainstorm engineer verify-change engineer verify-change");
    let first_round = ["- Verdict: FAIL", "- Risk: Ties go down."];
    assert_has(&task.read_outside("verify-change"), &first_round);

    let evidence = task.read(&format!(".legion/tasks/{}/docs/verify-change.md", task.id()));
    let (reasons, summary) = evidence.split_once("\n\n## Attention summary\n\n- Agent: ").unwrap();
    assert_eq!(reasons, "Claim 1: PASS");
    assert_eq!(
        summary.split_once('\n').unwrap().1,
        "- Stage: verify-change\n- Verdict: PASS\n- Attention: none\n- Change: Did it.\n- Next: Go on.\n"
    );
}

#[test]
fn the_summary_is_never_written_through_a_link() {
    let task = Task::new();
    let linking = then(idle_verifier(), r#"ln -s ../../../../src/app.txt "$evidence""#);
    task.accepted(&[linking], &[]).expect(0);
    assert_eq!(task.read("src/app.txt"), "one\ntwo\n");
}

#[test]
fn an_earlier_rounds_evidence_does_not_count() {
    let task = Task::new();
    let failure = judge("verify-change", json!({"verdict": "FAIL", "cause": "implementation"}));
    task.accepted(&[failure, idle_verifier()], &[]).expect(0).says("This handoff was refused");
    assert_eq!(
        task.stages(),
        "classify brainstorm engineer verify-change engineer verify-change verify-change"
    );
}

#[test]
fn a_handoff_whose_evidence_is_missing_or_outside_moves_nothing() {
    let task = Task::new();
    let unnamed = judge("verify-change", json!({"evidence": ["README.md"]}));
    let outside = judge("verify-change", json!({"evidence": ["EVIDENCE", "../../README.md"]}));
    task.accepted(&[idle_verifier(), unnamed, outside], &[])
        .expect(3)
        .says("ignores them: .legion/")
        .says("The evidence must include")
        .says("ignores them: ../../README.md");
    assert_eq!(
        task.stages(),
        "classify brainstorm engineer verify-change verify-change verify-change"
    );
    assert_eq!(task.origin("branch"), "* main");
}

#[test]
fn a_stage_agent_cannot_start_a_workflow() {
    let task = Task::new();
    let inner = r#"workflow "inner" format=1 start="a"
        state "a" { sh "touch \"$OUTSIDE/started\""; on "done" "fail" goto="b" }
        state "b" { end "success" }"#;
    task.write_outside("inner.kdl", inner);
    let nesting = engineer(
        r#"echo two >> src/app.txt; "$WF_BIN" run "$OUTSIDE/inner.kdl" 2> "$OUTSIDE/refusal" || true"#,
    );
    task.accepted(&[nesting], &[]).expect(0);
    assert!(!task.outside.join("started").exists());
    assert_has(&task.read_outside("refusal"), &["cannot start another run"]);
}

#[test]
fn each_handoff_is_shown_once_and_not_as_a_failure() {
    let task = Task::new();
    let shown = task.accepted(&[], &[]).expect(0).says("▹ pull-request: push").stderr;
    assert_eq!(shown.matches("· verify-change · PASS").count(), 1, "{shown}");
    assert!(!shown.contains("✗ call") && !shown.contains("✗ pr status"), "{shown}");
}

#[test]
fn evidence_that_git_ignores_is_refused() {
    let task = Task::new();
    task.write(".git/info/exclude", "*.log\n");
    let ignored = engineer("echo two >> src/app.txt; evidence=$docs/run.log; touch $evidence");
    task.accepted(&[ignored], &[]).expect(0).says("git ignores them");
    assert_eq!(task.stages(), "classify brainstorm engineer engineer verify-change");
}

#[test]
fn a_new_worktree_is_set_up_before_any_stage_works_in_it() {
    let task = Task::new();
    let setup = r#"setup=echo "set-up:$(git branch --show-current)" >> "$OUTSIDE/stages""#;
    task.start(&[], &[setup]).expect(3);
    assert_eq!(task.stages(), format!("classify set-up:legion/{} brainstorm", task.id()));
}

#[test]
fn a_secret_goes_back_to_the_engineer_and_is_never_pushed() {
    let (task, secret) = (Task::new(), "sample0secret1sample0");
    task.write(".git/info/exclude", ".env\n");
    task.write(".env", format!("PAY_KEY={secret}\n"));
    let calls = [engineer("cat .env >> src/app.txt"), engineer("sed -i s/=.*/=/ src/app.txt")];
    task.accepted(&calls, &[]).expect(0);
    assert_has(&task.read_outside("engineer"), &["src/app.txt holds the value of PAY_KEY"]);
    assert_eq!(task.read("src/app.txt"), "one\nPAY_KEY=\n");
    assert_eq!(task.git(&["log", "--all", "--format=%h", "-S", secret]), "");
}
