//! What `wf` makes, as Chromium shows it. `.ci/install-browser` installs the scripts' packages.

mod displays;
mod pages;
mod review;
mod runs;
mod words;

use std::env;
use std::path::Path;

use crate::support::ui::Ui;
use crate::support::{Output, Sandbox, project};
use serde_json::Value;

/// Runs a script of this folder in the sandbox's repository, and returns the JSON that it prints.
fn browse(sandbox: &Sandbox, script: &str, args: &[&str]) -> Value {
    let packages = env::var_os("WF_TEST_BROWSER")
        .expect("WF_TEST_BROWSER holds the path that .ci/install-browser prints");
    let chromium = env::var_os("WF_TEST_CHROMIUM").expect("WF_TEST_CHROMIUM names Chromium");
    let mut node = sandbox.command("node");
    node.arg(project("tests/real_browser").join(script)).args(args);
    node.env("NODE_PATH", Path::new(&packages).join("node_modules"))
        .env("WF_TEST_CHROMIUM", chromium);
    node.envs(env::var_os("WF_SCREENSHOTS").map(|folder| ("WF_SCREENSHOTS", folder)));
    Output::of(&mut node).expect(0).json()
}

/// Starts `wf ui`, and pays it one of a script's visits.
fn visit(sandbox: &Sandbox, script: &str, name: &str) -> Value {
    let ui = Ui::start(sandbox);
    browse(sandbox, script, &[name, &ui.address])
}
