//! What a run takes along when it moves while it waits for an answer.

use serde_json::json;

use super::team::{HASTY, SHARED, Team};
use crate::support::assert_has;

const QUEUE: &str = r#"
    var "item" type="string"
    group "Landing" serial=#true
    state "a" {
        sh "for name in one two; do echo $name >> README.md; git stash -q -m $name || exit; done"
        sh "echo first > draft.txt; echo More >> README.md; printf '#!/bin/sh' > tool; chmod +x tool; ln -s tool link"
        git "snapshot" into="before"
        sh "echo second > draft.txt; rm old.txt"
        write "reports/note.md" text="Noted."
        on "done" goto="items"
        on "fail" goto="no"
    }
    state "items" {
        queue "item" in="['x', 'y']" start="work" max=2 parallel=2
        read "draft.txt" at="before" into="then"
        read "reports/note.md" into="note"
        sh "git stash list --format=%s; git show stash@{1}:README.md" into="stashes"
        sh "test -x tool && test -L link && echo $MACHINE" into="last_machine"
        on "done" goto="ok"
        on "fail" goto="no"
    }
    state "work" {
        sh "echo $MACHINE > $ITEM.txt" { env ITEM="{{item}}" }
        write "reports/{{item}}.md" text="Report {{item}}."
        ask "Land {{item}}?" about="{{item}}" { choice "land" }
        on "land" goto="land"
        on "fail" goto="no"
    }
    state "land" group="Landing" {
        sh "echo $MACHINE >> $ITEM.txt" { env ITEM="{{item}}" }
        git "catch-up"
        git "commit" message="Add {{item}}" paths="[item + '.txt']"
        git "land"
        on "done" goto="items"
        on "conflict" "fail" "behind" goto="no"
    }
"#;

const WORKTREE: &str = r#"
    role "adviser"
    state "a" {
        git "fetch" into="fetched"
        git "worktree" path=".worktrees/topic" branch="topic" from="fetched.head"
        sh "echo $MACHINE > one.txt"
        git "commit" message="One"
        git "snapshot" into="before"
        sh "echo $MACHINE > two.txt"
        write "reports/note.md" text="Noted."
        agent "adviser" text="Look." session="begun"
        agent "adviser" text="Again." continues="begun" session="continued"
        ask "Go on?" { choice "yes" }
        on "yes" goto="b"
        on "fail" goto="no"
    }
    state "b" {
        agent "adviser" text="Once more." continues="continued" session="moved"
        sh "echo $MACHINE >> two.txt"
        git "diff" from="before" into="diff"
        read "reports/note.md" into="note"
        git "commit" message="Two"
        git "push"
        git "cleanup"
        sh "ls" into="outside_it"
        on "done" goto="ok"
        on "fail" "diverged" goto="no"
    }
"#;

#[test]
#[ignore = "needs WF_TEST_TEMPORAL"]
fn a_queue_moves_with_its_items_uncommitted_changes_stashes_snapshots_and_reports() {
    let team = Team::on(&SHARED, HASTY, QUEUE);
    team.add_line("old.txt", "Old.");
    team.add_line(".gitignore", "reports");
    let old = team.worker("old", 1);
    let waiting = team.run("r", &[]).expect(3).json();
    assert_eq!(waiting["questions"].as_array().unwrap().len(), 2);
    old.lose_disk();
    let _new = team.worker("new", 1);

    team.wf(&["answer", "r", "land", "--about", "y"]).expect(3);
    let ended = team.wf(&["answer", "r", "land", "--json"]).expect(0).json();
    let vars = &ended["vars"];
    assert_eq!([&vars["then"]["text"], &vars["note"]["text"]], ["first\n", "Noted."]);
    assert_eq!(vars["stashes"]["stdout"], "On main: two\nOn main: one\n# Sample\none\n");
    assert_eq!(vars["last_machine"]["stdout"], "new\n");
    assert_eq!(team.on_remote(&["log", "--format=%s", "main..wf/r"]), "Add x\nAdd y");

    team.wf(&["apply", "r"]).expect(0);
    let files = ["x.txt", "y.txt", "draft.txt", "reports/x.md", "reports/note.md"];
    let texts = ["old\nnew\n", "old\nnew\n", "second\n", "Report x.", "Noted."];
    assert_eq!(files.map(|it| team.read(it)), texts);
    let uncommitted = " M README.md\n D old.txt\n?? draft.txt\n?? link\n?? tool";
    assert_eq!(team.git(&["status", "--porcelain"]), uncommitted);
}

#[test]
#[ignore = "needs WF_TEST_TEMPORAL"]
fn a_run_moves_inside_its_worktree_and_starts_a_new_conversation() {
    let team = Team::on(&SHARED, HASTY, WORKTREE);
    team.add_line(".gitignore", "reports");
    let old = team.worker("old", 1);
    let calls = json!([{"role": "adviser", "times": "always", "resumable": true}]);
    let waiting = team.run("r", &["--agent", &team.replay("adviser.json", calls)]).expect(3).json();
    old.lose_disk();
    let _new = team.worker("new", 1);

    let ended = team.wf(&["answer", "r", "yes", "--json"]).expect(0).json();
    assert!(waiting["remote"]["worker"].is_string(), "{waiting:#}");
    assert_ne!(ended["remote"]["worker"], waiting["remote"]["worker"]);
    let vars = &ended["vars"];
    assert_eq!(vars["continued"]["id"], vars["begun"]["id"]);
    assert_ne!(vars["moved"]["id"], vars["begun"]["id"]);
    assert_eq!(vars["diff"]["files"], json!(["two.txt"]));
    assert_eq!([&vars["note"]["text"], &vars["outside_it"]["stdout"]], ["Noted.", "README.md\n"]);
    assert_eq!(team.on_remote(&["log", "--format=%s", "main..topic"]), "Two\nOne");
    assert_has(&team.on_remote(&["diff", "main", "topic"]), &["+old\n+new"]);
}
