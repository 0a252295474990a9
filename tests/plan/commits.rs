//! The approval, the commit, and what becomes of it.

use super::*;

#[test]
fn the_commit_holds_the_folder_as_the_person_left_it_and_nothing_else() {
    let sandbox = Sandbox::new();
    sandbox.write("README.md", "Unfinished.\n");
    start(&sandbox, &[plain_draft()], &[]).expect(3);
    assert_eq!(sandbox.read_work("README.md"), "# Sample\n");

    sandbox.write_work(&format!("{FOLDER}/PRD.md"), "Mine.\n");
    sandbox.write_work(&format!("{FOLDER}/issues/03-more.md"), "More.\n");
    sandbox.write_work("notes.txt", "Elsewhere.\n");
    std::fs::remove_file(sandbox.in_work(&format!("{FOLDER}/issues/02-guide.md"))).unwrap();
    deliver(&sandbox).says("wf run afk --set change=docs/changes/tips");

    assert_eq!(committed(&sandbox), files(FOLDER, &["01-tip", "03-more"]));
    assert_eq!(sandbox.git(&["show", &format!("HEAD:{FOLDER}/PRD.md")]), "Mine.");
    assert_eq!(sandbox.read("README.md"), "Unfinished.\n");
}

#[test]
fn stopping_commits_nothing_and_the_draft_can_still_be_had() {
    let sandbox = drafted(&[plain_draft()]);
    answer(&sandbox, "stop").expect(1).says("`wf apply p` brings the draft");
    assert!(!sandbox.exists("docs"));
    sandbox.wf(&["apply", "p"]).expect(0);
    assert_eq!(sandbox.git(&["status", "--porcelain"]), "?? docs/");
}

#[test]
fn a_hook_that_refuses_the_commit_is_a_question() {
    let sandbox = Sandbox::new();
    let hook = r#"grep -q '^docs: ' "$1" || { echo 'Use a prefix.'; exit 1; }"#;
    sandbox.write_script(".git/hooks/commit-msg", hook);
    start(&sandbox, &[plain_draft()], &[]).expect(3);
    answer(&sandbox, "approve").expect(3).says("was refused").says("Use a prefix.");
    answer(&sandbox, "retry").expect(3).says("was refused");
    tell(&sandbox, "retry", "docs: plan tips").expect(3).says("Start AFK");
    answer(&sandbox, "later").expect(0);
    assert_eq!(sandbox.git(&["log", "--format=%s"]), "docs: plan tips\nStart");
}

#[test]
fn a_fork_cannot_commit_without_approval() {
    let sandbox = Sandbox::new();
    let early = r#"state early before=approval { git commit message=Early; on fail goto=stopped }"#;
    sandbox.write("mine.kdl", format!("workflow mine format=1 extends=\"builtin:plan\"\n{early}"));
    let checked = sandbox.wf(&["validate", "mine.kdl"]);
    assert_ne!(checked.says("nothing is committed without approval").code, 0);
}

#[test]
fn the_plan_outlives_an_afk_that_fails() {
    let sandbox = drafted(&[plain_draft()]);
    // AFK refuses a change with no issues, before it needs an agent.
    std::fs::remove_dir_all(sandbox.in_work(&format!("{FOLDER}/issues"))).unwrap();
    answer(&sandbox, "approve").expect(3);
    let commit = sandbox.git_in_work(&["rev-parse", "HEAD"]);
    answer(&sandbox, "start").expect(1).says(&commit).says("`wf apply p` brings it");
    sandbox.wf(&["apply", "p"]).expect(0);
    assert_eq!(committed(&sandbox), files(FOLDER, &[]));
}

#[test]
fn the_plan_outlives_a_run_that_is_cancelled_during_afk() {
    let sandbox = drafted(&[plain_draft()]);
    answer(&sandbox, "approve").expect(3);
    // No planner is scripted, so AFK gets as far as its first agent.
    answer(&sandbox, "start").says("is interrupted");
    sandbox.wf(&["cancel", "p"]).says("wf apply p");
    sandbox.wf(&["apply", "p"]).expect(0);
    assert_eq!(committed(&sandbox), files(FOLDER, &["01-tip", "02-guide"]));
}
