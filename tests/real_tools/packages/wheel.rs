use std::fs;

use super::{User, follow_manual, package};
use crate::support::{Output, code_blocks, one_state};

#[test]
#[ignore = "needs pipx and three shells; .ci/run installs them"]
fn pipx_installs_the_wheel_and_wf_works_through_its_link() {
    let user = User::new();
    follow_manual(&user, "pipx install");
    assert!(user.home().join(".local/bin/wf").is_symlink());
    user.reads_man_pages();
    user.has_completions();
    user.finishes_demo("afk", &[]);
    user.finishes_a_detached_and_confined_run();

    Output::of(user.with_python_tools("pipx").args(["uninstall", "wf"])).expect(0);
    assert!(!user.has_wf());
}

/// There, the executable is in the one folder that steps may not read.
#[test]
#[ignore = "needs the packaging tools; .ci/run installs them"]
fn wf_works_from_a_virtual_environment_inside_the_checkout() {
    let mut user = User::new();
    user.write(".gitignore", ".venv\n");
    user.commit("Ignore the environment");
    Output::of(user.with_python_tools("virtualenv").arg(".venv")).expect(0);
    user.put_on_path(&user.repo.join(".venv/bin"));
    follow_manual(&user, "-m pip install");
    assert!(user.exists(".venv/bin/wf"));
    user.finishes_a_detached_and_confined_run();
}

#[test]
#[ignore = "needs pre-commit; .ci/run installs it"]
fn pre_commit_installs_the_pinned_wheel() {
    let user = User::new();
    let wheel = package(".whl");
    let sums = fs::read_to_string(package("SHA256SUMS")).unwrap();
    let sum = &sums.lines().find(|line| line.ends_with(".whl")).unwrap()[..64];
    let blocks = code_blocks("docs/reference/pre-commit.md", "yaml");
    let config = blocks.iter().find(|block| block.contains("language: python")).unwrap();
    let url = config.split_whitespace().find(|word| word.ends_with("#sha256=CHECKSUM")).unwrap();
    let config = config.replace(url, &format!("file://{}#sha256={sum}", wheel.display()));
    let commit = || {
        user.git(&["add", "-A"]);
        Output::of(user.with_python_tools("git").args(["commit", "-m", "Change"]))
    };
    user.write(".pre-commit-config.yaml", &config);
    Output::of(user.with_python_tools("pre-commit").arg("install")).expect(0);
    assert!(!user.has_wf());

    user.write("w.kdl", "workflow \"w\" format=1 start=\"nowhere\"");
    commit().expect(1).says("there is no state `nowhere`");
    user.write("w.kdl", one_state("", ""));
    commit().expect(0).says("Passed");

    let demo = config.replace("wf validate --changed --", "sh -c 'wf demo'");
    user.write(".pre-commit-config.yaml", demo);
    let mut run = user.with_python_tools("pre-commit");
    Output::of(run.args(["run", "--all-files", "--verbose"])).expect(0).says("final-report.md");
}
