//! Requests that take no task, and restoring one.

use serde_json::{Value, json};

use crate::legion::task::{Task, call, classification, terms, then};
use crate::support::{assert_has, with};

fn answer() -> Value {
    json!({"role": "analyst", "state": "answer", "text": "It holds one line."})
}

fn small() -> Value {
    classification(json!({"clear_target": true, "one_check": true}))
}

fn operation(concerns: &[&str]) -> Value {
    let done = json!({
        "finished": true, "summary": "Mended it.", "check": "It reads well.", "check_passed": true, "concerns": concerns,
    });
    then(call("operator", "operate", done), "echo mended > src/app.txt")
}

#[test]
fn a_question_is_answered_with_no_task_and_no_worktree() {
    let task = Task::new();
    let calls = [classification(json!({"changes": false})), answer()];
    task.start(&calls, &[]).expect(0).says("It holds one line.");
    assert!(!task.exists(".worktrees") && !task.exists(".legion"));
}

#[test]
fn an_answer_cannot_change_a_file() {
    let task = Task::new();
    let editing = with(answer(), "write", json!({"src/app.txt": "changed"}));
    task.start(&[classification(json!({"changes": false})), editing], &[]).expect(4);
    assert_eq!([task.read("src/app.txt"), task.read_work("src/app.txt")], ["one\n"; 2]);
}

#[test]
fn a_micro_operation_is_done_in_place() {
    let task = Task::new();
    task.start(&[small(), operation(&[])], &[]).expect(0).says("Mended it.");
    assert_eq!(task.git(&["status", "--porcelain"]), " M src/app.txt");
    assert!(!task.exists(".worktrees"));
}

#[test]
fn a_micro_operation_that_meets_a_concern_is_undone_and_escalates() {
    let task = Task::new();
    task.write("notes.txt", "mine\n");
    task.start(&[small(), operation(&["secrets"])], &[]).expect(3).says("Is this the contract");
    assert_eq!(task.git(&["status", "--porcelain"]), "?? notes.txt");
    assert_eq!(task.read(&format!(".worktrees/{}/src/app.txt", task.id())), "one\n");
    task.answer("accept").expect(0);
    assert_eq!(task.git(&["status", "--porcelain"]), "?? notes.txt");
    assert_eq!(task.read("src/app.txt"), "one\ntwo\n");
}

#[test]
fn a_micro_operation_arrives_whole_or_not_at_all() {
    let run = |edit: &str, concerns: &[&str], code| {
        let task = Task::new();
        task.write(".git/info/exclude", "lib/\n");
        task.add_submodule();
        task.start(&[small(), then(operation(concerns), edit)], &[]).expect(code);
        [task.read("src/app.txt"), task.read("vendor/dep/dep.sh")].concat()
    };
    let nested = "echo two > vendor/dep/dep.sh";
    assert_eq!(run(nested, &[], 0), "mended\ntwo\n");
    assert_eq!(run(nested, &["secrets"], 1), "one\none\n");
    assert_eq!(
        run("mkdir lib; echo x > lib/a.sh; echo '. lib/a.sh' > main.sh", &[], 1),
        "one\none\n"
    );
}

#[test]
fn a_misspelt_label_stops_the_run_before_any_agent() {
    let task = Task::new();
    let stop = task.start(&[], &[r#"labels=["workflow:stict"]"#]).says("workflow:stict");
    assert_ne!(stop.code, 0);
    assert_eq!(task.stages(), "");
}

#[test]
fn a_duration_that_cannot_be_read_stops_the_run_before_any_agent() {
    let task = Task::new();
    for input in ["poll", "grace", "agent_timeout"] {
        task.start(&[], &[&format!("{input}=soon")]).expect(2).says(input);
    }
    assert_eq!(task.stages(), "");
}

#[test]
fn a_later_run_restores_the_task_in_its_worktree_and_merges_it() {
    let task = Task::new();
    task.accepted(&[crate::legion::task::needs_attention("decide")], &["risk=medium"]).expect(3);
    task.answer("stop").expect(1);

    let restored = call("analyst", "restore", json!({"drift": "", "contract": terms()}));
    let args = task.arguments("again", &[restored], &[&format!("task={}", task.id())]);
    let args: Vec<_> = args.iter().map(String::as_str).collect();
    task.wf(&args).expect(3).says("How should");
    let prompt = task.read_outside("restore");
    let places = ["# plan.md", "# docs/rfc.md", "# log.md", "# tasks.md"]
        .map(|name| prompt.find(name).unwrap());
    assert!(places.is_sorted(), "{prompt}");
    assert_has(&prompt, &["Add a line."]);

    task.wf(&["answer", "again", "engineer", "--text", "Go on."]).expect(0).says("standard");
    assert_eq!(task.read("src/app.txt"), "one\ntwo\ntwo\n");
    task.assert_cleaned_up();
}

#[test]
fn an_unknown_task_leaves_nothing_behind() {
    let task = Task::new();
    task.start(&[], &["task=no-such"]).expect(1).says("There is no task `no-such`");
    task.assert_cleaned_up();
}

#[test]
fn no_task_starts_whose_record_git_ignores() {
    let task = Task::new();
    task.write(".git/info/exclude", ".legion/\n");
    task.start(&[], &[]).expect(1).says("Git ignores the record");
    assert_eq!(task.stages(), "classify");
    task.assert_cleaned_up();
}

#[test]
fn giving_up_a_restored_task_closes_the_pull_request_of_the_earlier_run() {
    let task = Task::new();
    task.accepted(&[crate::legion::task::needs_attention("review")], &[]).expect(3);
    task.wf(&["cancel", "t"]).expect(0);

    let restored = call("analyst", "restore", json!({"drift": "", "contract": terms()}));
    let calls = [restored, crate::legion::task::needs_attention("decide")];
    let args = task.arguments("again", &calls, &[&format!("task={}", task.id())]);
    task.wf(&args.iter().map(String::as_str).collect::<Vec<_>>()).expect(3).says("How should");
    task.wf(&["answer", "again", "abandon"]).expect(3);
    assert_has(&task.read_outside("origin.git/wf-pulls/1.json").to_lowercase(), &[r#""closed""#]);
}

#[test]
fn a_task_whose_pull_request_was_closed_goes_on_only_by_permission_and_on_a_new_branch() {
    let task = Task::new();
    task.accepted(&[crate::legion::task::needs_attention("review")], &[]).expect(3);
    task.someone_else(r#"pr "close" number="1""#);
    task.answer("sign-off").expect(1);
    let old_branch = format!("rev-parse legion/{}", task.id());
    let closed_at = task.origin(&old_branch);

    let restored = call("analyst", "restore", json!({"drift": "", "contract": terms()}));
    let args = task.arguments("again", &[restored], &[&format!("task={}", task.id())]);
    task.wf(&args.iter().map(String::as_str).collect::<Vec<_>>()).expect(3).says("on a new branch");
    task.wf(&["answer", "again", "permit"]).expect(3).says("Do you sign off");
    task.wf(&["answer", "again", "sign-off"]).expect(0);
    assert_eq!(task.read("src/app.txt"), "one\ntwo\ntwo\n");
    assert_eq!(task.origin(&old_branch), closed_at);
}
