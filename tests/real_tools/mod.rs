//! `wf` against other people's programs and schemas, which `.ci/install-tools` installs.

mod mcp;
mod neovim;
mod packages;
mod pre_commit;
mod sarif;

use std::path::PathBuf;

fn installed(name: &str) -> PathBuf {
    let folder = std::env::var_os("WF_TEST_REAL_TOOLS");
    PathBuf::from(folder.expect("WF_TEST_REAL_TOOLS holds the path that .ci/install-tools prints"))
        .join(name)
}
