//! Delivery as a pull request, on the local forge.

use serde_json::Value;

use crate::afk::project::*;
use crate::support::{assert_has, assert_lacks};

const DELIVER: [&str; 2] = ["--set", "deliver=pull-request"];

fn with_remote(issues: &[Value]) -> Project {
    let project = Project::apart(issues);
    project.git(&["clone", "-q", "--bare", ".", "../outside/origin.git"]);
    project.git(&["remote", "add", "origin", project.outside.join("origin.git").to_str().unwrap()]);
    project
}

fn two_issues() -> [Value; 2] {
    [issue("01-first", &[], &[]), issue("02-b", &[], &[1])]
}

fn remote(project: &Project, args: &[&str]) -> String {
    project.git(&[&["-C", "../outside/origin.git"], args].concat())
}

fn pulls(project: &Project) -> Vec<String> {
    let pull = |n| project.read_outside(&format!("origin.git/wf-pulls/{n}.json"));
    (1..).map(pull).take_while(|text| !text.is_empty()).collect()
}

fn add_issue(project: &Project, id: &str) {
    project.write(&format!("{CHANGE}/issues/{id}.md"), "More.\n");
    project.commit("Add an issue");
    project.survey(&[issue(id, &[], &[])], SUITE);
}

#[test]
fn one_pull_request_has_the_commits_and_the_summary_and_nothing_is_merged() {
    let project = with_remote(&two_issues());
    let start = project.git(&["rev-parse", "HEAD"]);
    let more = ["--set", "draft=true", "--set", r#"labels=["night"]"#];
    let run = project.run(&[&DELIVER[..], &more].concat(), SUCCESS);

    assert_eq!(remote(&project, &["rev-list", "--count", "main..afk/sample"]), "2");
    assert_eq!(
        [remote(&project, &["rev-parse", "main"]), project.git(&["rev-parse", "HEAD"])],
        [&*start; 2]
    );
    assert_eq!(
        project.git(&["rev-parse", "afk/sample"]),
        remote(&project, &["rev-parse", "afk/sample"])
    );
    assert_eq!(project.git(&["status", "--porcelain", "--branch"]), "## main");
    let pull: Value = serde_json::from_str(&pulls(&project)[0]).unwrap();
    assert_has(text(&pull["body"]), &["Issues done in this run: 2", "02-b"]);
    assert_eq!((&pull["draft"], &pull["labels"][0]), (&true.into(), &"night".into()));
    assert_has(text(&run["message"]), &["The pull request is", "afk/sample"]);
}

#[test]
fn a_second_run_repeats_no_issue_and_opens_no_duplicate() {
    let project = with_remote(&two_issues());
    project.run(&DELIVER, SUCCESS);
    project.git(&["branch", "-qD", "afk/sample"]);
    project.run(&DELIVER, SUCCESS);
    assert_eq!((project.calls("worker"), pulls(&project).len()), (2, 1));
    assert_has(&pulls(&project)[0], &["Issues done in this run: 2"]);

    add_issue(&project, "03-c");
    project.run(&DELIVER, SUCCESS);
    assert_eq!((project.calls("worker"), pulls(&project).len()), (3, 1));
    assert_eq!(remote(&project, &["rev-list", "--count", "main..afk/sample"]), "4");
    assert_eq!(
        project.git(&["rev-parse", "afk/sample"]),
        remote(&project, &["rev-parse", "afk/sample"])
    );
    assert_has(&pulls(&project)[0], &["03-c", "# Final report: Title of 01-first"]);
}

#[test]
fn after_a_merge_new_issues_get_a_new_pull_request() {
    let project = with_remote(&two_issues());
    project.run(&DELIVER, SUCCESS);
    remote(&project, &["update-ref", "refs/heads/main", "afk/sample"]);
    project.run(&DELIVER, SUCCESS);
    assert_eq!((project.calls("worker"), pulls(&project).len()), (2, 1));

    add_issue(&project, "03-c");
    project.run(&DELIVER, SUCCESS);
    assert_eq!((project.calls("worker"), pulls(&project).len()), (3, 2));
}

#[test]
fn a_failed_check_comes_back_as_a_reviewed_fix() {
    let project = with_remote(&two_issues()[..1]);
    project.git(&["config", "wf.check", "grep -q Licence src/lib.sh || ! echo no licence line"]);
    project.script("worker-2", "echo '# Licence' >>src/lib.sh; report");
    let run = project.run(&DELIVER, SUCCESS);
    assert_has(&project.prompt("worker-2"), &["no licence line"]);
    assert_has(&remote(&project, &["show", "afk/sample:src/lib.sh"]), &["# Licence"]);
    assert_eq!((project.reviews(), pulls(&project).len()), ([2, 2, 2], 1));
    assert_has(text(&run["message"]), &["pull-request-fix-1", "Its checks pass."]);
}

#[test]
fn a_check_that_keeps_failing_is_no_success() {
    let project = with_remote(&two_issues()[..1]);
    project.git(&["config", "wf.check", "echo out of order; false"]);
    project.script("worker-2", "echo '# A try' >>src/lib.sh; report");
    let run = project.run(&[&DELIVER[..], &["--set", "max_rounds=1"]].concat(), WAITING);
    assert_has(details(&run), &["out of order"]);
    assert_eq!(project.calls("worker"), 2);
    project.answer("stop", "", FAILURE);
}

#[test]
fn with_nothing_done_nothing_is_pushed() {
    let project = with_remote(&[issue("01-first", &["HITL"], &[])]);
    let run = project.run(&DELIVER, SUCCESS);
    assert_eq!(remote(&project, &["branch", "--list", "afk/*"]), "");
    assert_lacks(text(&run["message"]), &["pull request"]);
}

#[test]
fn a_remote_that_cannot_be_reached_starts_no_agent() {
    let project = with_remote(&two_issues());
    project.git(&["remote", "set-url", "origin", "../outside/gone.git"]);
    assert_has(text(&project.run(&DELIVER, FAILURE)["message"]), &["gone.git"]);
    assert_eq!(project.calls("planner"), 0);
}
