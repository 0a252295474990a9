//! Issues and changes as people name them.

use serde_json::{Value, json};

use crate::afk::project::*;
use crate::support::{Output, assert_has, assert_lacks};

fn with_files(files: &[&str], described: &[Value]) -> Project {
    let project = Project::with_issues(&[]);
    for file in files {
        project.write(&format!("{CHANGE}/{file}"), "Words.\n");
    }
    project.commit("Write the issues");
    project.survey(described, SUITE);
    project
}

#[test]
fn every_file_is_an_issue_in_its_place_or_is_named_as_none() {
    let files = [
        "1.10-j.md",
        "1.2-b.md",
        "issue-2.md",
        "#3 fix.md",
        "04-b.MD",
        "05a.md",
        "05b.md",
        "backend/06-d.md",
        "４-全角.md",
        "10-[x].md",
        "99999999999999999999999.md",
    ];
    let ids = files.map(|file| file.rsplit('/').next().unwrap().rsplit_once('.').unwrap().0);
    let paths = files.iter().chain(&["README.md", "07.txt"]).map(|file| format!("issues/{file}"));
    let paths: Vec<String> = paths.collect();
    let paths: Vec<&str> = paths.iter().map(String::as_str).collect();
    let project = with_files(&paths, &ids.map(|id| issue(id, &["HITL"], &[])));
    let run = project.run(&[], SUCCESS);

    let message = text(&run["message"]);
    let skipped = message.lines().filter_map(|it| it.strip_prefix("- Skipped ")?.split(':').next());
    let expected = [&[ids[1], ids[0]], &ids[2..]].concat();
    assert_eq!(skipped.collect::<Vec<_>>(), expected);
    let others = ["README.md", "07.txt"].map(|it| format!("Not an issue: {CHANGE}/issues/{it}"));
    assert_has(message, &[&others[0], &others[1]]);
}

#[test]
fn oddly_named_issues_are_done_once() {
    let ids = ["#3 fix", "issues-api-04-b.md", "issues-web-04-B.MD"];
    let files = ["issues/#3 fix.md", "issues/api/04-b.md", "issues/web/04-B.MD"];
    let project = with_files(&files, &ids.map(|id| issue(id, &[], &[])));
    project.run(&[], SUCCESS);
    project.run(&[], SUCCESS);
    assert_eq!(project.calls("worker"), 3);
    assert_eq!(project.git(&["status", "--porcelain"]), "");
}

#[test]
fn a_blocker_names_one_issue_by_its_id_and_several_by_their_number() {
    let blocked =
        |id, by: Value| json!({ "id": id, "title": id, "labels": [], "blocked_by": [by] });
    let described = [
        blocked("1.1", json!("1.2")),
        issue("1.2", &[], &[]),
        issue("1.3", &["HITL"], &[]),
        blocked("2", json!(1)),
        blocked("3", json!("gone")),
    ];
    let files = ["issues/1.1.md", "issues/1.2.md", "issues/1.3.md", "issues/2.md", "issues/3.md"];
    let project = with_files(&files, &described);
    let run = project.run(&[], SUCCESS);
    assert_eq!(project.committed(), ["1.2", "1.1"]);
    assert_has(
        text(&run["message"]),
        &["2: it waits for issue 1.3.", "3: it waits for issue \"gone\""],
    );
}

#[test]
fn documents_are_found_in_any_letter_case() {
    let project = Project::new();
    project.git(&["mv", &format!("{CHANGE}/PRD.md"), &format!("{CHANGE}/prd.md")]);
    project.git(&["mv", &format!("{CHANGE}/PLAN.md"), &format!("{CHANGE}/Plan.MD")]);
    project.commit("Rename the documents");
    project.run(&[], SUCCESS);
    assert_has(&project.prompt("worker-1"), &["sample/prd.md", "sample/Plan.MD"]);
}

#[test]
fn a_change_is_looked_for_first_where_the_run_was_started() {
    let near = format!("pkg/api/{CHANGE}");
    for (folder, change, expected) in [
        ("pkg/api", Some(CHANGE), near.as_str()),
        ("pkg/api", Some("sample"), &near),
        ("pkg/api", None, &near),
        ("pkg/api", Some("../../docs/changes/sample"), CHANGE),
        ("src", Some(CHANGE), CHANGE),
        ("src", None, CHANGE),
    ] {
        let project = Project::new();
        for file in ["PRD.md", "PLAN.md", "issues/01-first.md"] {
            project.write(&format!("{near}/{file}"), "Words.\n");
        }
        project.commit("Plan a package");
        project.survey(&[issue("01-first", &["HITL"], &[])], SUITE);
        let change = change.map(|change| format!("--set=change={change}"));
        let mut command = project.run_command(&Vec::from_iter(change.as_deref()));
        let root = command.get_current_dir().unwrap().to_owned();
        Output::of(command.current_dir(root.join(folder))).expect(SUCCESS);
        assert_has(&project.prompt("planner-1"), &[&format!("`{expected}/issues/01-first.md`")]);
    }
}

#[test]
fn a_change_outside_the_repository_is_refused() {
    let project = Project::new();
    let run = project.run(&["--set", "change=../elsewhere"], FAILURE);
    assert_has(text(&run["message"]), &["../elsewhere"]);
    assert_lacks(text(&run["message"]), &["PRD.md"]);
}
