//! Copies and overlays that were made with the release still work.

use crate::support::{Output, Sandbox, project};

const NAMES: [&str; 3] = ["afk", "legion", "handoff"];

fn with_overlays(folder: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    let overlays = project("fixtures/released/0.1.0/overlays").join(folder);
    for file in overlays.read_dir().unwrap().map(Result::unwrap) {
        let name = format!(".wf/workflows/{}", file.file_name().display());
        sandbox.write(&name, std::fs::read(file.path()).unwrap());
    }
    sandbox
}

#[test]
fn a_copy_of_each_released_workflow_passes_its_own_scenarios() {
    let sandbox = Sandbox::new();
    let archive = project("fixtures/released/0.1.0/workflows.tar.gz");
    Output::of(sandbox.command("tar").arg("-xzf").arg(archive)).expect(0);
    for name in NAMES {
        sandbox.wf(&["test", &format!("workflows/{name}.kdl"), "--require-coverage"]).expect(0);
    }
}

#[test]
fn the_overlays_of_the_released_manual_pass_their_scenarios() {
    let sandbox = with_overlays("manual");
    sandbox.wf(&["test", "afk"]).expect(0).says("ok      a lint failure goes back");
    sandbox.wf(&["test", "handoff"]).expect(0).says("ok      a forbidden licence");
    let legion = ["test", ".wf/workflows/legion.test.kdl", "--only", "billing"];
    sandbox.wf(&legion).expect(0).says("ok      a change to billing is strict");
}

#[test]
fn the_examples_that_the_release_wrote_still_apply() {
    let sandbox = with_overlays("examples");
    for name in NAMES {
        let changes = sandbox.wf(&["diff", &format!("builtin:{name}"), name]);
        changes.says("our lint passes").says("CONTRIBUTING.md").says("`remind`");
        sandbox.wf(&["validate", name]).expect(0);
    }
}
