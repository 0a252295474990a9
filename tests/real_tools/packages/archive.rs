use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use super::{User, follow_manual};
use crate::support::project;

#[test]
#[ignore = "needs the packaging tools and three shells; .ci/run installs them"]
fn the_archive_installs_runs_the_demo_and_uninstalls() {
    let user = User::new();
    let local = user.home().join(".local");
    fs::create_dir_all(local.join("share")).unwrap();
    fs::set_permissions(local.join("share"), PermissionsExt::from_mode(0o700)).unwrap();
    fs::create_dir(user.home().join("bin")).unwrap();
    symlink("../bin", local.join("bin")).unwrap();
    assert!(!user.has_wf());

    follow_manual(&user, "sha256sum").says(".tar.gz: OK").says(".whl: OK");
    follow_manual(&user, "tar -x");
    assert_eq!(local.join("share").metadata().unwrap().permissions().mode() & 0o777, 0o700);
    assert!(local.join("bin").is_symlink());
    let licence = fs::read(local.join("share/doc/wf/LICENSE")).unwrap();
    assert_eq!(licence, fs::read(project("LICENSE")).unwrap());
    user.reads_man_pages();
    user.has_completions();
    user.finishes_demo("afk", &[]);

    follow_manual(&user, "xargs rm");
    assert!(!user.has_wf());
    assert_ne!(user.run("man", &["wf"]).code, 0);
}
