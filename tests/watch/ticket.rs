//! The bundled workflows as a rule's workflow, on the local forge.

use serde_json::{Value, json};

use super::board::Board;
use crate::legion::task::{Task, colleague_pushes};
use crate::support::ui::Ui;
use crate::support::{Output, Sandbox, assert_has, assert_lacks, project, wait_until};

const ORIGIN: &str =
    r#"git clone -q --bare . "$OUTSIDE/origin.git"; git remote add origin "$OUTSIDE/origin.git""#;

/// A repository with a suite, in which the label `wf` starts `ticket` with a scripted agent.
pub fn ticket_board(watch: &str, inputs: &str) -> Board {
    let board = Board(Sandbox::new());
    board
        .write("tests/run.sh", "for t in tests/*_test.sh; do [ ! -e $t ] || sh $t || exit; done\n");
    board.commit("Add the suite");
    let agent = board.write_outside("agent.sh", include_str!("ticket.sh"));
    let settings = format!(
        "agent \"cmd:sh {agent}\"\nwatch {{ label wf workflow=ticket; {watch} }}\n\
         workflow ticket {{ set grace \"0s\"; {inputs} }}\n"
    );
    board.write(".git/wf/config.kdl", settings);
    board
}

#[test]
fn ticket_mends_a_conflict_and_leaves_the_merge_to_a_person() {
    let board = ticket_board(r#"poll "100ms""#, r#"set poll "100ms""#);
    board.sh(ORIGIN);
    board.write("README.md", "The person's own work.\n");
    board.open(7, json!({}));
    let _service = board.serve();
    board.wait_for_post(7, "the pull request needs a person");
    let pull = || serde_json::from_str::<Value>(&board.read_outside("origin.git/wf-pulls/1.json"));
    let body = pull().unwrap()["body"].as_str().unwrap().to_owned();
    assert_has(&body, &["Closes #7", "Final report"]);
    assert_lacks(&body, &["fixes #1", "@author"]);
    Ui::start(&board).page("/").shows(&["Title 7", "Issue 7", "Pull request 1"]);

    board.sh(&colleague_pushes("mkdir features; echo 'echo theirs' > features/7.sh"));
    let origin = |line: &str| board.sh(&format!(r#"cd "$OUTSIDE/origin.git"; git {line}"#));
    wait_until("the conflict is mended", || {
        origin("show ticket/7:features/7.sh").contains("merged")
    });
    assert_eq!(board.issue(7)["open"], true);

    origin("update-ref refs/heads/main ticket/7");
    board.wait_for_post(7, "wf is done");
    assert_eq!(board.issue(7)["open"], false);
    assert_eq!(
        origin("ls-tree -r --name-only main"),
        "README.md\nfeatures/7.sh\ntests/7_test.sh\ntests/run.sh"
    );
    assert_eq!(board.git(&["worktree", "list"]).lines().count(), 1);
    assert_eq!(board.read("README.md"), "The person's own work.\n");
}

#[test]
fn the_issue_says_where_a_cancelled_workers_work_is_and_that_a_comment_went_unread() {
    let board = ticket_board(r#"poll "100ms""#, "");
    board.sh(ORIGIN);
    board.write_outside("worker", r#"touch "$OUTSIDE/working"; sleep 100"#);
    board.open(7, json!({}));
    let _service = board.serve();
    wait_until("the worker has written", || board.outside.join("working").exists());
    board.say(7, "maintainer", "Stop.");
    board.wait_for_post(7, "No agent has read the last 1 comment.");
    board.change(7, |issue| issue["open"] = false.into());
    board.wait_for_post(7, "The run was cancelled");

    let branch = board.git(&["branch", "--list", "wf/issue-7-*", "--format=%(refname:short)"]);
    assert_eq!(board.git(&["show", &format!("{branch}:features/7.sh")]), "echo 7");
    assert_has(&board.posted(7)[0], &[&branch]);
    board.wf(&["apply"]).expect(0).says(&format!("{branch}. It was not applied."));
}

#[test]
fn legion_can_be_the_rules_workflow() {
    let task = Task::new();
    let agent = task.arguments("t", &[], &[]).swap_remove(5);
    let settings = format!(
        r#"agent "{agent}"
        watch {{ label wf workflow=legion {{ fill request from=text; fill labels from=labels }}; poll "100ms" }}
        workflow legion {{ set language English; set poll "50ms" }}"#
    );
    let board = Board(task.0);
    board.write(".git/wf/config.kdl", settings);
    board.open(1, json!({}));
    board.settle();
    assert_has(&board.posted(1).concat(), &["Is this the contract"]);
    board.say(1, "maintainer", "/wf accept");
    board.settle();
    assert_has(&board.posted(1)[0], &["wf is done", "Merged"]);
    assert_has(&board.read_outside("classify"), &["Body 1."]);
    assert_eq!(board.read("src/app.txt"), "one\ntwo\n");
}

#[test]
fn the_demo_merges_three_issues_and_ends_by_itself() {
    let sandbox = Sandbox::without_repository();
    let said = sandbox.wf(&["demo", "watch", "--dir", "."]).expect(0);
    said.says("Issue 3 (closed)").says("Issue 4 (open)").says("The answer was `retry`.");
    Output::of(sandbox.command("sh").arg("ci.sh")).expect(0);
    assert_eq!(sandbox.git(&["rev-list", "--count", "origin/main"]), "4");
    assert_eq!(sandbox.git(&["status", "--porcelain"]), "");
}

#[test]
fn ticket_is_short() {
    let lines = std::fs::read_to_string(project("workflows/ticket.kdl")).unwrap().lines().count();
    assert!(lines <= 120, "{lines}");
}
