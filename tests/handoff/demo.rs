//! `wf demo handoff`, answered by the commands that it prints.

use crate::support::{Output, Sandbox};

#[test]
fn the_demo_asks_twice_and_mends_a_real_bug_after_the_first_review() {
    let sandbox = Sandbox::without_repository();
    let sh = |line: &str| sandbox.type_in(line);
    let approve = |stop: Output| {
        let shown = stop.stdout + &stop.stderr;
        let line = shown.lines().find(|line| line.contains("answer ") && line.contains(" approve"));
        let line = line.unwrap_or_else(|| panic!("no command in\n{shown}"));
        sh(&line[line.find("wf ").unwrap()..])
    };
    let requirement = sh("wf demo handoff --dir bill").expect(3).says("requirement R1");
    let plan = approve(requirement).expect(3).says("plan P1");
    approve(plan).expect(0).says("FAIL: The shares do not add up").says("passed review 2");

    sh("cd bill && sh tests/run.sh").expect(0).says("5 passed, 0 failed");
    sh("cd bill && sh split.sh share 1000 3").says("3.34\n3.33\n3.33\n");
    let last_candidate = r#"cd bill
        grep -h FAIL .handoff/*/review-*-round-1-*
        tree=$(sed -n 's/^- Candidate: `\(.*\)`/\1/p' .handoff/*/review-*-round-2-*)
        git show "$tree:split.sh" | sh -s share 1000 3"#;
    sh(last_candidate).expect(0).says(": FAIL\n3.34\n3.33\n3.33\n");
}
