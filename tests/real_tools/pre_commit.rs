use std::fs;

use crate::real_tools::installed;
use crate::support::{Output, Sandbox, code_blocks, one_state, path_with_wf, project};

const WORKFLOW: &str = r#"workflow "w" format=1 start="s"
type "answer" schema="answer.json"
role "r"
state "s" {
    agent "r" prompt="task.md" output="answer" into="answer"
    end "success" message="{{answer.title}}"
}
"#;
const SCHEMA: &str =
    r#"{"type": "object", "properties": {"title": {"type": "string"}}, "required": ["title"]}"#;

/// Runs a program that finds pre-commit, and the `wf` under test.
fn run(sandbox: &Sandbox, program: &str, args: &[&str]) -> Output {
    let mut command = sandbox.command(program);
    Output::of(
        command.args(args).env("PATH", path_with_wf()).env("PYTHONPATH", installed("python")),
    )
}

fn pre_commit(sandbox: &Sandbox, args: &[&str]) -> Output {
    run(sandbox, "python3", &[&["-m", "pre_commit"], args].concat())
}

fn commit(team: &Sandbox) -> Output {
    team.git(&["add", "-A"]);
    run(team, "git", &["commit", "-m", "Change"])
}

/// A repository in which this hook is installed, with a workflow that is not yet committed.
fn team_with(hook: &str) -> Sandbox {
    let hooks = Sandbox::new();
    hooks.write(".pre-commit-hooks.yaml", fs::read(project(".pre-commit-hooks.yaml")).unwrap());
    hooks.commit("Add the hooks");
    let (url, rev) = (hooks.repo.display(), hooks.git(&["rev-parse", "HEAD"]));

    let team = Sandbox::new();
    let config =
        format!("repos:\n- repo: file://{url}\n  rev: '{rev}'\n  hooks:\n  - id: {hook}\n");
    team.write(".pre-commit-config.yaml", config);
    with_hooks_installed(team)
}

fn with_hooks_installed(team: Sandbox) -> Sandbox {
    pre_commit(&team, &["install"]).expect(0);
    // This copies the hooks, whose repository is about to go.
    pre_commit(&team, &["install-hooks"]).expect(0);
    team.write("flow/w.kdl", WORKFLOW);
    team.write("flow/task.md", "Give a title.\n");
    team.write("flow/answer.json", SCHEMA);
    team
}

#[test]
#[ignore = "needs pre-commit; .ci/run installs it"]
fn pre_commit_accepts_the_manifest() {
    let manifest = project(".pre-commit-hooks.yaml");
    pre_commit(&Sandbox::new(), &["validate-manifest", manifest.to_str().unwrap()]).expect(0);
}

#[test]
#[ignore = "needs pre-commit; .ci/run installs it"]
fn a_commit_that_breaks_a_workflow_by_way_of_any_of_its_files_is_refused() {
    let team = team_with("wf-validate-system");
    team.write("--other.yaml", "not: [a workflow\n");
    commit(&team).expect(0).says("Passed");

    let refused = |text: &str| {
        commit(&team).expect(1).says(text);
        team.git(&["reset", "-q", "--hard"]);
    };
    team.write("flow/task.md", "Give a {{slip}}.\n");
    refused("flow/task.md:1:10");
    team.write("flow/answer.json", SCHEMA.replace("title", "name"));
    refused("error[unknown-name]");
    team.write("flow/w.kdl", WORKFLOW.replace("\"r\"\n", "\"r\n"));
    refused("error[syntax]");
    team.git(&["rm", "-q", "flow/task.md"]);
    refused("there is no file `flow/task.md`");

    team.write("README.md", "# Changed\n");
    commit(&team).expect(0).says("Passed");
    pre_commit(&team, &["run", "--all-files", "--verbose"]).expect(0).says("1 of 1 valid");
}

#[test]
#[ignore = "needs pre-commit; .ci/run installs it"]
fn a_submodule_bump_that_breaks_a_fork_is_refused() {
    let (base, team) = (Sandbox::new(), team_with("wf-validate-system"));
    base.write("w.kdl", one_state("", ""));
    base.commit("Add a base");
    let url = format!("file://{}", base.repo.display());
    team.git(&["-c", "protocol.file.allow=always", "submodule", "add", "-q", &url, "tools"]);
    team.write("fork.kdl", "workflow \"fork\" format=1 extends=\"tools/w.kdl\"\n");
    commit(&team).expect(0);
    team.write("tools/w.kdl", one_state("", "wait \"soon\""));
    team.git(&["-C", "tools", "commit", "-qam", "Break the base"]);
    commit(&team).expect(1).says("error[invalid-value]");
}

#[test]
#[ignore = "needs pre-commit; .ci/run installs it"]
fn pre_commit_runs_the_entry_that_init_adds() {
    let sandbox = Sandbox::new();
    sandbox.write("w.kdl", "workflow \"w\" format=1 start=\"nowhere\"");
    let theirs = "repos:\n    -   repo: meta\n        hooks: [{id: identity}]\n";
    for config in ["repos: []\n", theirs] {
        sandbox.write(".pre-commit-config.yaml", config);
        sandbox.wf(&["init", "--hook"]).expect(0);
        sandbox.git(&["add", "-A"]);
        pre_commit(&sandbox, &["run"]).expect(1).says("there is no state `nowhere`");
    }
}

#[test]
#[ignore = "needs pre-commit; .ci/run installs it"]
fn a_commit_that_leaves_a_page_behind_is_refused() {
    let team = team_with("wf-docs-system");
    commit(&team).expect(1).says("missing: docs/workflows/w.md").says("run:\n  wf docs\n");
    team.wf(&["docs"]).expect(0);
    commit(&team).expect(0).says("Passed");

    team.write("flow/w.kdl", WORKFLOW.replace("role \"r\"", "role \"r\" doc=\"Names it.\""));
    commit(&team).expect(1).says("stale: docs/workflows/w.md");
    team.git(&["rm", "-qf", "flow/w.kdl"]);
    commit(&team).expect(1).says("left over: docs/workflows/w.md");
}

#[test]
#[ignore = "needs pre-commit; .ci/run installs it"]
fn the_formatter_rewrites_only_wfs_files_and_stops_the_commit() {
    let team = team_with("wf-fmt-system");
    let (untidy, foreign) = (WORKFLOW.replace("    ", " \t"), "layout   {\n pane\n      }\n");
    team.write("flow/w.kdl", &untidy);
    team.write("--other.kdl", foreign);
    commit(&team).expect(1).says("files were modified by this hook");
    assert_ne!(team.read("flow/w.kdl"), untidy);
    assert_eq!(team.read("--other.kdl"), foreign);
    commit(&team).expect(0).says("Passed");

    let broken = untidy.replace("\"r\"\n", "\"r\n");
    team.write("flow/w.kdl", &broken);
    commit(&team).expect(1).says("flow/w.kdl");
    assert_eq!(team.read("flow/w.kdl"), broken);
}

#[test]
#[ignore = "needs pre-commit; .ci/run installs it"]
fn each_hook_of_the_manuals_configuration_does_its_job() {
    let team = Sandbox::new();
    team.write(".pre-commit-config.yaml", &code_blocks("docs/reference/pre-commit.md", "yaml")[0]);
    let team = with_hooks_installed(team);
    team.write("flow/w.kdl", WORKFLOW.replace("    ", " \t"));
    commit(&team).expect(1).says("missing: docs/workflows/w.md").says("modified by this hook");
    team.wf(&["docs"]).expect(0);
    commit(&team).expect(0);
    team.write("flow/task.md", "Give a {{slip}}.\n");
    commit(&team).expect(1).says("hook id: wf-validate");
}
