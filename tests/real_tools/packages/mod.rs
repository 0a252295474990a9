//! Each way to install `wf`, with the manual's commands, as a user who has no Rust.

mod archive;
mod build;
mod cargo;
mod user;
mod wheel;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use self::user::User;
use crate::support::{Output, code_blocks, project};

/// The folder that `WF_TEST_DIST` names, or else packages of the `wf` under test.
static DIST: LazyLock<PathBuf> = LazyLock::new(|| {
    if let Some(dist) = std::env::var_os("WF_TEST_DIST") {
        return fs::canonicalize(dist).unwrap();
    }
    let dist = Path::new(env!("CARGO_TARGET_TMPDIR")).join("dist");
    let _ = fs::remove_dir_all(&dist);
    pack(&User::new(), &["--binary", env!("CARGO_BIN_EXE_wf"), "--out", dist.to_str().unwrap()])
        .expect(0);
    dist
});

fn pack(user: &User, args: &[&str]) -> Output {
    let mut build = user.with_python_tools(project("packaging/build"));
    // A debug build is large, and its size does not matter here.
    Output::of(build.args(args).env("AUDITWHEEL_ZIP_COMPRESSION_LEVEL", "0"))
}

/// The one file in the packages' folder whose name ends so.
fn package(ending: &str) -> PathBuf {
    let files = DIST.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let mut found: Vec<_> = files.filter(|it| it.to_str().unwrap().ends_with(ending)).collect();
    assert_eq!(found.len(), 1, "{found:?}");
    found.remove(0)
}

/// The first block on the page about installing that holds this text.
fn documented(language: &str, text: &str) -> String {
    let blocks = code_blocks("docs/reference/install.md", language);
    blocks.into_iter().find(|block| block.contains(text)).unwrap()
}

/// Runs that block in the packages' folder.
fn follow_manual(user: &User, text: &str) -> Output {
    let mut shell = user.with_python_tools("sh");
    Output::of(shell.args(["-ec", &documented("sh", text)]).current_dir(&*DIST)).expect(0)
}
