use crate::scenarios::poem;
use crate::support::Sandbox;

/// Every file, those of git too, with its contents.
fn all_files(sandbox: &Sandbox) -> Vec<(std::path::PathBuf, Option<Vec<u8>>)> {
    let entries = walkdir::WalkDir::new(&sandbox.repo).sort_by_file_name().into_iter().flatten();
    entries.map(|entry| (entry.path().into(), std::fs::read(entry.path()).ok())).collect()
}

#[test]
fn a_dry_run_shows_inputs_agents_and_stand_ins_and_changes_nothing() {
    let sandbox = poem();
    let before = all_files(&sandbox);
    sandbox
        .wf(&[
            "run",
            "poem.kdl",
            "--dry-run",
            "--set",
            "topic=snow",
            "--role",
            "poet=cmd:touch asked",
        ])
        .expect(0)
        .says(r#"topic = "snow" (--set)"#)
        .says("poet: cmd:touch asked")
        .says("critic: no agent")
        .says("Write of snow.")
        .says("Judge it. <stand-in for the result of `run` in `draft`>")
        .says("It stops at `agent/critic`");
    sandbox.wf(&["run", "poem.kdl", "--dry-run"]).expect(0).says(r#"topic = "rain" (default)"#);
    sandbox
        .wf(&["run", "poem.kdl", "--dry-run", "--role", "peot=cmd:true"])
        .expect(2)
        .says("did you mean `poet`?");
    assert_eq!(all_files(&sandbox), before);
}

#[test]
fn the_first_prompt_is_the_one_that_a_real_run_sends() {
    let sandbox = poem();
    sandbox.commit("Add the workflow");
    let step =
        &sandbox.wf(&["run", "poem.kdl", "--dry-run", "--json"]).expect(0).json()["steps"][0];
    sandbox.wf(&["run", "poem.kdl", "--id", "real", "--agent", "cmd:false"]).expect(4);
    let shown = format!(
        "{}\n\n---\n\n{}",
        step["system"].as_str().unwrap(),
        step["request"].as_str().unwrap()
    );
    assert_eq!(sandbox.read(".git/wf/runs/real/tasks/1/prompt.md"), shown);
}

#[test]
fn a_dry_run_looks_at_the_real_work_tree() {
    let sandbox = Sandbox::new();
    for file in ["PRD.md", "PLAN.md", "issues/01-add.md"] {
        sandbox.write(&format!("docs/changes/cart/{file}"), "Text.\n");
    }
    sandbox.wf(&["run", "afk", "--dry-run"]).expect(1).says("Commit or stash");
    sandbox.commit("Add the change");
    let before = all_files(&sandbox);
    sandbox
        .wf(&["run", "afk", "--dry-run"])
        .expect(0)
        .says("Reading the issues of cart.")
        .says("01-add");
    assert_eq!(all_files(&sandbox), before);
}
