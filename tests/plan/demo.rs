//! `wf demo plan`, answered by the commands that it prints.

use crate::support::{Output, Sandbox};

#[test]
fn the_demo_asks_one_question_and_commits_the_approved_change() {
    for first in ["accept", "answer"] {
        let sandbox = Sandbox::without_repository();
        let sh = |line: &str| sandbox.type_in(line);
        let choose = |stop: Output, choice: &str| {
            let (shown, choice) = (stop.stdout + &stop.stderr, format!(" {choice} --question"));
            let line = shown.lines().find(|line| line.contains(&choice));
            sh(line.unwrap_or_else(|| panic!("no command in\n{shown}")))
        };
        let question = sh("wf demo plan --dir bill").expect(3).says("How is a tip rounded");
        let draft = choose(question, first).expect(3).says("# 02: Refuse a bad percentage");
        choose(draft, "approve").expect(0).says("wf run afk --set change=docs/changes/tips");

        let log = sh("cd bill && git status --short && git log --format=%s").expect(0);
        assert_eq!(log.stdout, "Plan tips\nStart the sample project\n");
        sh("cat bill/docs/changes/tips/issues/03-readme.md").expect(0).says("- Kind: docs");
    }
}
