//! A task that is killed around each thing that it does outside the run.

use crate::legion::task::{Task, colleague_pushes, engineer};
use crate::support::assert_has;

#[test]
fn kills_around_every_action_leave_one_branch_one_pull_request_and_one_merge() {
    let task = Task::new();
    task.sh(r#"cd "$OUTSIDE/origin.git"; mkdir -p hooks
        printf '#!/bin/sh\ncut -d" " -f3 >> "$OUTSIDE/received"\n' > hooks/post-receive
        chmod +x hooks/post-receive"#);
    let edit =
        format!("export SPARED=1; echo two >> src/app.txt; {}", colleague_pushes("touch theirs"));
    let start = task.arguments("t", &[engineer(&edit)], &[]);
    let start: Vec<&str> = start.iter().map(String::as_str).collect();
    task.wf_with_kills(&start, &["fetch", "reset"]).expect(3);
    let verbs = ["commit", "rebase", "push", "commit-tree", "update-ref", "merge"];
    task.wf_with_kills(&["answer", "t", "accept"], &verbs).expect(0);
    assert_has(&task.read_outside("kills"), &["after open"]);

    assert_eq!(task.stages(), "classify brainstorm engineer verify-change");
    assert_eq!(
        task.origin("log --format=%s"),
        "Change the app (#1)\nOther work\nAdd the app\nStart"
    );
    assert_eq!(task.sh(r#"cd "$OUTSIDE/origin.git/wf-pulls"; ls *.json"#), "1.json");
    // The colleague's commit, and then the branch: pushed once, and deleted once.
    let branch = format!("refs/heads/legion/{}\n", task.id());
    assert_eq!(task.read_outside("received"), format!("refs/heads/main\n{branch}{branch}"));
    assert_eq!(task.origin("branch"), "* main");
    assert_eq!(task.read("src/app.txt"), "one\ntwo\n");
    task.assert_cleaned_up();
}
