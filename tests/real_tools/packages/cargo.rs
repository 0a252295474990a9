//! What `cargo install` made. `.ci/try-install` names the executables in `WF_TEST_INSTALLED`.

use std::env;

use super::{User, documented};

#[test]
#[ignore = "needs `cargo install`, which takes minutes; .ci/try-install runs it"]
fn a_new_team_sets_up_and_runs_each_demo() {
    let executables = env::var_os("WF_TEST_INSTALLED").expect(".ci/try-install runs this test");
    for wf in env::split_paths(&executables) {
        let mut user = User::new();
        let bin = user.home().join(".cargo/bin");
        std::fs::create_dir_all(&bin).unwrap();
        std::os::unix::fs::symlink(wf, bin.join("wf")).unwrap();
        user.put_on_path(&bin);
        set_up(&user);
        user.run("sh", &["-c", &documented("sh", "wf man")]).expect(0);
        user.reads_man_pages();
        user.finishes_demo("afk", &[]);
        user.finishes_demo("handoff", &["approve", "approve"]);
        user.finishes_demo("legion", &["accept"]);
        user.finishes_demo("plan", &["accept", "approve"]);
    }
}

fn set_up(user: &User) {
    let sh = |line: &str| user.run("sh", &["-c", line]).expect(0);
    sh("wf init --workflow afk --agent cmd:true --set 'test_command=make test' --hook")
        .says(".wf/config.kdl");
    sh("wf fork afk").says(".wf/workflows/afk");
    sh("wf fork handoff --copy").says(".wf/workflows/handoff");
    sh("wf validate").says("3 of 3 valid");
    sh("wf eval afk test_command").says("\"make test\"");
    sh("git add -A && git commit -m 'Set wf up'").says("valid");
    sh("wf docs && wf docs --check");
    sh("git grep --untracked -l '```mermaid'").says("afk");
}
