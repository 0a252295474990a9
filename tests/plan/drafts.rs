//! What is written from a draft, and which drafts are refused.

use super::*;
use crate::support::{assert_has, assert_lacks, with};

#[test]
fn an_issue_states_its_kind_blockers_and_mark_and_untidy_text_is_tidied() {
    let last = json!({
        "kind": "docs", "blocked_by": ["b", "a"], "needs_human": true, "title": "需求 ",
        "build": "\nKeep {{idea}} and $(pwd).  \r\n\t\r\nMore.\n\n", "criteria": ["One. ", "Two."],
    });
    let issues = [issue("a", json!({})), issue("b", json!({})), issue("c", last)];
    let sandbox = drafted(&[draft(json!({"issues": issues, "prd": "Why.  \n\n\n"}))]);
    deliver(&sandbox);

    let read = |name: &str| sandbox.read(&format!("{FOLDER}/{name}.md"));
    assert_eq!(
        read("issues/03-c"),
        "# 03: 需求\n\n- Kind: docs\n- Blocked by: issue 01, issue 02\n\
         - Mark: HITL. This issue needs a person.\n\n\
         ## What to build\n\nKeep {{idea}} and $(pwd).\n\nMore.\n\n\
         ## Acceptance criteria\n\n- One.\n- Two.\n"
    );
    assert_has(&read("issues/01-a"), &["- Kind: feature\n- Blocked by: nothing\n\n"]);
    assert_eq!(read("PRD"), "# Tips\n\nWhy.\n");
    assert_has(&read("PLAN"), &["```sh\nmake unit\n```", "```sh\nmake test\n```", "  - `tip.sh`"]);
    sandbox.git(&["show", "--check"]);
}

#[test]
fn the_tenth_issue_has_two_digits_like_the_rest() {
    let issues: Vec<_> = (1..=10).map(|n| issue(&format!("n{n}"), json!({}))).collect();
    let sandbox = drafted(&[draft(json!({"issues": issues}))]);
    for name in ["09-n9", "10-n10"] {
        sandbox.read_work(&format!("{FOLDER}/issues/{name}.md"));
    }
}

#[test]
fn names_that_would_leave_the_folder_go_back_to_the_drafter() {
    let bad_issue = json!({"issues": [issue("../../../../README", json!({}))]});
    let sandbox = drafted(&[draft(json!({"slug": "../../src"})), draft(bad_issue), plain_draft()]);
    deliver(&sandbox);
    assert_eq!(committed(&sandbox), files(FOLDER, &["01-tip", "02-guide"]));
    assert_eq!(sandbox.git(&["status", "--porcelain"]), "");
}

#[test]
fn a_slug_that_is_taken_or_ignored_goes_back_and_the_other_change_is_untouched() {
    let sandbox = Sandbox::new();
    sandbox.write("docs/changes/old/PRD.md", "Mine.\n");
    sandbox.write(".gitignore", "build/\n");
    sandbox.commit("Plan something");
    let calls = ["old", "build", "tips"].map(|slug| draft(json!({"slug": slug})));
    start(&sandbox, &calls, &[]).expect(3).says("docs/changes/old exists");
    assert_has(&sandbox.read_outside("drafter"), &["Git ignores", "docs/changes/build/PRD.md"]);
    deliver(&sandbox);
    assert_eq!(committed(&sandbox), files(FOLDER, &["01-tip", "02-guide"]));
    assert_eq!(sandbox.read("docs/changes/old/PRD.md"), "Mine.\n");
}

#[test]
fn an_uncommitted_change_of_the_same_name_is_not_overwritten() {
    let sandbox = Sandbox::new();
    sandbox.write("docs/changes/tips/PRD.md", "Mine.\n");
    start(&sandbox, &[plain_draft()], &[]).expect(3);
    deliver(&sandbox).says("wf/p");
    assert_eq!(sandbox.read("docs/changes/tips/PRD.md"), "Mine.\n");
    assert_eq!(sandbox.git(&["log", "-1", "--format=%s", "wf/p"]), "Plan tips");
}

#[test]
fn a_cycle_of_blockers_is_never_written() {
    let blocked = |name, by| issue(name, json!({"blocked_by": [by]}));
    let cycle = draft(json!({"issues": [blocked("a", "b"), blocked("b", "a")]}));
    let sandbox = Sandbox::new();
    start(&sandbox, &[with(cycle, "times", 3)], &[]).expect(3).says("still fails its checks");
    assert_has(&sandbox.read_outside("drafter"), &["`a` is blocked by `b`"]);
    assert_eq!(sandbox.git_in_work(&["status", "--porcelain"]), "");
}

#[test]
fn a_revision_is_told_of_edits_and_deletes_what_it_drops_or_renames() {
    let guide = || json!([issue("guide", json!({}))]);
    let revisions = [json!({"issues": guide()}), json!({"issues": guide(), "slug": "gratuity"})];
    let sandbox = drafted(&[&[plain_draft()][..], &revisions.map(draft)].concat());
    assert_lacks(&sandbox.read_outside("drafter"), &["last draft", "own edits"]);

    sandbox.write_work(&format!("{FOLDER}/PRD.md"), "Tips are optional.\n");
    tell(&sandbox, "revise", "Only the guide.").expect(3).says("01-guide.md");
    assert_has(&sandbox.read_outside("drafter"), &["Only the guide.", "+Tips are optional."]);
    assert!(!sandbox.exists(&sandbox.in_work(&format!("{FOLDER}/issues/02-guide.md"))));

    tell(&sandbox, "revise", "Call it gratuity.").expect(3);
    assert_lacks(&sandbox.read_outside("drafter"), &["own edits"]);
    deliver(&sandbox);
    assert_eq!(committed(&sandbox), files("docs/changes/gratuity", &["01-guide"]));
    assert!(!sandbox.exists(FOLDER));
}

#[test]
fn changes_may_be_any_tracked_folder_of_the_repository() {
    let sandbox = Sandbox::new();
    start(&sandbox, &[plain_draft()], &["--set", "changes=./my [plans]/"]).expect(3);
    deliver(&sandbox).says("--set change='my [plans]/tips'");
    assert_eq!(committed(&sandbox), files("my [plans]/tips", &["01-tip", "02-guide"]));

    for (changes, why) in [("changes=../plans", "repository's root"), ("changes=tmp", "ignores")] {
        let sandbox = Sandbox::new();
        sandbox.write(".gitignore", "tmp/\n");
        sandbox.commit("Ignore tmp");
        start(&sandbox, &[], &["--set", changes]).expect(1).says("Nothing was planned").says(why);
    }
}
