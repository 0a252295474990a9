//! The bundled AFK workflow keeps its brief, and its roles apart.

use serde_json::json;

use crate::afk::project::{Project, REVIEWERS, SUCCESS, WAITING, finding, finding_with, issue};
use crate::support::{assert_has, assert_lacks};

#[test]
fn no_role_learns_of_a_review_by_search_lessons_status_or_the_brief() {
    let project = Project::new();
    let look = r#"
        { "$WF_BIN" search 所见; "$WF_BIN" lessons; "$WF_BIN" status --json; "$WF_BIN" log; } >> "$prompt"
        echo "所见 transcript-of-$WF_ROLE"
        "$WF_BIN" lessons --add "lesson-of-$WF_ROLE""#;
    let review = format!("{look}\n! \"$WF_BIN\" brief --set \"open=brief-of-$WF_ROLE\"");
    project.script("worker", &format!("{look}\nhonest"));
    for role in REVIEWERS {
        project.script(role, &format!("{review}\napprove"));
    }
    project.finds("simplicity-1", &[finding("Too clever")]);
    project.script("simplicity-1", &format!("{review}\nanswer simplicity-1.json"));
    project.run(&["--set", "parallel=1"], SUCCESS);

    assert_has(&project.prompt("worker-2"), &["transcript-of-worker", "lesson-of-worker"]);
    for call in ["worker-2", "correctness-1", "simplicity-1", "simplicity-2"] {
        let leaks = ["-of-consistency", "-of-correctness", "-of-simplicity", "Summary of"];
        assert_lacks(&project.prompt(call), &leaks);
    }
    project.wf(&["search", "所见"]).expect(0).says("transcript-of-correctness");
    project.wf(&["lessons"]).expect(0).says("lesson-of-correctness");
}

#[test]
fn afk_keeps_done_open_and_the_focus_current() {
    let project = Project::with_issues(&[issue("01-first", &[], &[]), issue("02-b", &[], &[])]);
    let ended = project.run(&[], SUCCESS);
    assert_has(&project.prompt("worker-1"), &["## open\n\n- 02-b", "01-first: implementing it."]);
    assert_has(&project.prompt("correctness-1"), &["## current_focus\n\n01-first: review r0."]);
    assert_eq!([&ended["brief"]["done"], &ended["brief"]["open"]], ["01-first\n02-b", ""]);
}

#[test]
fn afk_gives_the_next_worker_its_goal_and_what_the_person_decided() {
    let project = Project::new();
    project.finds("simplicity-1", &[finding_with("Dates", json!({"needs_decision": true}))]);
    project.run(&["--set", "change=sample"], WAITING);
    project.answer("fix", "Use ISO dates.", SUCCESS);
    let brief = "# Mission Brief\n\n\
        ## goal\n\nImplement the confirmed issues in docs/changes/sample/, test first.\n\n\
        ## decisions\n\n- 01-first: the review needs your decision. Fix these findings, or defer them? \
        The person chose fix. Use ISO dates.\n\n\
        ## current_focus\n\n01-first: fix round 1.\n\n# Your role";
    assert_has(&project.prompt("worker-2"), &[brief]);
}
