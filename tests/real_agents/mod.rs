//! The real agent programs, against a mock model on loopback.

mod acp;
mod afk;
mod brief;
mod codex;
mod conformance;
mod everyday;
mod limits;
mod mock;
mod readers;
mod refusals;

use std::process::Command;

use crate::support::{Sandbox, project};
use mock::MockModel;

fn run_afk(sandbox: &Sandbox, model: &MockModel) -> Command {
    let workflow = project("workflows/afk.kdl");
    model.wf(sandbox, &["run", workflow.to_str().unwrap(), "--agent", "claude", "--json"])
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
