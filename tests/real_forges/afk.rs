//! AFK's pull request on Gitea.

use serde_json::json;

use crate::afk::project::{Project, SUCCESS, issue, text};
use crate::support::assert_has;
use crate::support::gitea::GiteaRepo;

#[test]
#[ignore = "needs WF_TEST_GITEA"]
fn requested_changes_come_back_as_a_fix_in_the_same_draft() {
    let project = Project::apart(&[issue("01-first", &[], &[])]);
    let gitea = GiteaRepo::origin_of(&project);
    let inputs = ["deliver=pull-request", "draft=true", r#"labels=["night"]"#, "checks_grace=0s"];
    let args = inputs.map(|input| ["--set", input]);
    project.run(args.as_flattened(), SUCCESS);
    gitea.review(1, json!({"event": "REQUEST_CHANGES", "body": "Say what greet is for."}));

    project.script("worker-2", "echo '# Greets.' >>src/lib.sh; report");
    project.run(args.as_flattened(), SUCCESS);
    assert_has(&project.prompt("worker-2"), &["Say what greet is for."]);
    let pulls = gitea.pulls();
    assert!(pulls.len() == 1 && pulls[0]["state"] == "open", "{pulls:#?}");
    assert_eq!(pulls[0]["head"]["sha"], project.git(&["rev-parse", "afk/sample"]));
    assert_eq!(
        [&pulls[0]["title"], &pulls[0]["labels"][0]["name"]],
        ["WIP: Add a feature", "night"]
    );
    assert_has(text(&pulls[0]["body"]), &["pull-request-fix-1", "Title of 01-first"]);
}
