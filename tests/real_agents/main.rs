//! The real Claude Code program, against a mock model on loopback.

mod afk;
mod brief;
#[path = "../support/mock_model.rs"]
mod mock_model;
mod refusals;
#[path = "../support/mod.rs"]
mod support;

use std::path::PathBuf;
use std::process::Command;

use mock_model::MockModel;
use support::{Sandbox, project};

/// `wf` with the copy of Claude Code that was installed for the tests, and no other.
fn wf(sandbox: &Sandbox, model: &MockModel, args: &[&str]) -> Command {
    let claude =
        std::env::var_os("WF_TEST_CLAUDE").map(PathBuf::from).filter(|path| path.is_absolute());
    let claude = claude.expect("WF_TEST_CLAUDE holds the full path that .ci/install-agents prints");
    let mut command = sandbox.wf_command(args);
    command.env("WF_CLAUDE", claude).envs(model.claude_env()).env("CLAUDE_CODE_MAX_RETRIES", "0");
    command
}

fn run_afk(sandbox: &Sandbox, model: &MockModel) -> Command {
    let workflow = project("workflows/afk.kdl");
    wf(sandbox, model, &["run", workflow.to_str().unwrap(), "--agent", "claude", "--json"])
}

/// The demo's project, with only its first issue.
fn one_issue() -> Sandbox {
    let sandbox = Sandbox::new();
    let root = project("fixtures/demos/afk/project");
    for entry in walkdir::WalkDir::new(&root).into_iter().map(Result::unwrap) {
        let name = entry.path().strip_prefix(&root).unwrap().to_str().unwrap();
        if entry.file_type().is_file() && (!name.contains("/issues/") || name.contains("/01-")) {
            sandbox.write(name, std::fs::read(entry.path()).unwrap());
        }
    }
    sandbox.commit("Add the project");
    sandbox
}
