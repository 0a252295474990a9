use super::{Fixture, ODD_NAMES};
use crate::host::git::GitError;
use crate::host::scope::{Changes, Guard};
use crate::shared::glob::Globs;

#[test]
fn every_kind_of_stray_is_found_undone_and_saved() {
    let cases: &[(&str, &[&str])] = &[
        ("mkdir -p x/y; echo n > x/y/z", &["x/y/z"]),
        ("rm -r docs", &["docs/d"]),
        ("git mv README MOVED", &["MOVED", "README"]),
        ("echo edit > README; git add README", &["README"]),
        ("echo edit > README; git commit -qam x", &["README"]),
        ("echo edit > README; git commit -q --amend -am x", &["README"]),
        ("git checkout -qb side; echo edit > README; git commit -qam x", &["README"]),
        ("git checkout -q --orphan side; rm README", &["README"]),
        ("chmod +x README", &["README"]),
        ("git config core.fileMode false; chmod +x README", &["README"]),
        ("git update-index --assume-unchanged README; echo edit > README", &["README"]),
        ("git update-index --skip-worktree README; rm README", &["README"]),
        ("rm .git/index; echo edit > README", &["README"]),
        ("rm README; ln -s src/a README", &["README"]),
        ("rm README; mkdir README; echo x > README/x", &["README", "README/x"]),
        ("rm -r docs; echo x > docs", &["docs", "docs/d"]),
        ("rm -r docs; ln -s src docs", &["docs", "docs/d"]),
        ("ln -s ../../out src/link", &["src/link"]),
        ("ln -s ../.git/config src/link", &["src/link"]),
    ];
    for (script, out_of_scope) in cases {
        let f = Fixture::new("");
        let before = f.state();
        let mut guard = f.guard();
        f.sh(script);
        let (after, scope) = (f.contents(), Globs::new(["src/**"]));
        let seen = guard.inspect(&scope).unwrap();
        assert_eq!(seen.out_of_scope, *out_of_scope, "{script}");
        assert_eq!(f.contents(), after, "{script}");
        assert_eq!(guard.enforce(&scope, &f.sibling("patch")).unwrap(), seen, "{script}");
        assert_eq!(f.state(), before, "{script}");
        f.sh("git apply ../patch");
        assert_eq!(f.contents(), after, "{script}");
    }
}

#[test]
fn odd_names_are_strays_like_any_other() {
    let f = Fixture::new("");
    let (before, mut guard) = (f.state(), f.guard());
    ODD_NAMES.iter().for_each(|name| f.write(name, "x"));
    assert_eq!(
        guard.enforce(&Globs::default(), &f.sibling("patch")).unwrap().out_of_scope,
        ODD_NAMES
    );
    assert_eq!(f.state(), before);
}

#[test]
#[cfg(target_os = "linux")]
fn names_that_are_not_utf8_are_told_apart() {
    let f = Fixture::new(r#"echo mine > "$(printf 'x\376')""#);
    let before = f.state();
    assert_eq!(f.step(&[], r#"echo stray > "$(printf 'x\377')""#).out_of_scope, ["x\u{fffd}"]);
    assert_eq!(f.state(), before);
}

#[test]
fn a_step_that_changes_nothing_leaves_no_trace() {
    let f = Fixture::new("echo staged > README; git add README; echo more >> README; touch new");
    let before = f.state();
    assert_eq!(f.step(&[], "git status"), Changes::default());
    assert_eq!(f.state(), before);
    assert!(!f.sibling("patch").exists() && !f.sibling("guard").exists());
    assert_eq!(f.sh("git for-each-ref refs/wf"), "");
}

#[test]
fn committed_edits_in_scope_become_plain_changes() {
    let f = Fixture::new("");
    let script =
        "git checkout -qb side; echo 1 > src/a; ln -s a src/l; git add .; git commit -qm x";
    let changes = f.step(&["src/**"], script);
    assert_eq!(changes.within, ["src/a", "src/l"]);
    assert!(changes.out_of_scope.is_empty());
    let sentence = changes.head_moved.unwrap();
    assert!(sentence.contains("from branch main") && sentence.contains("to branch side"));
    assert_eq!(f.sh("git status -sb"), "## main\n M src/a\n?? src/l\n");
}

#[test]
fn uncommitted_work_comes_back_after_a_reset_a_stash_or_a_clean() {
    for script in ["git reset -q --hard; git clean -qf", "git stash -qu"] {
        let f = Fixture::new("echo staged > README; git add README; echo more >> README; touch n");
        let before = f.state();
        assert_eq!(f.step(&[], script).out_of_scope, ["README", "n"]);
        assert_eq!(f.sh("git show :README"), "staged\n");
        assert_eq!(f.state(), before, "{script}");
    }
}

#[test]
fn detached_and_unborn_heads_are_put_back() {
    for f in [Fixture::new("git checkout -q --detach"), Fixture::unborn("touch a")] {
        let before = f.state();
        assert!(f.step(&[], "touch x; git add .; git commit -qm x").head_moved.is_some());
        assert_eq!(f.state(), before);
    }
}

#[test]
fn a_merge_that_the_agent_left_is_ended() {
    let f = Fixture::new(
        "git checkout -qb side; echo side > README; git commit -qam s; git checkout -q main
         echo on main > README; git commit -qam m",
    );
    let before = f.state();
    assert_eq!(f.step(&[], "git merge side || true").out_of_scope, ["README"]);
    assert_eq!(f.state(), before);
    assert!(!f.has(".git/MERGE_HEAD"));
}

#[test]
fn undoing_never_writes_through_a_symlink() {
    let f = Fixture::new("mkdir ../out; echo outside > ../out/d");
    f.step(&[], "rm -r docs README; ln -s ../out docs; ln -s ../out/d README");
    assert_eq!(
        [f.read("../out/d"), f.read("docs/d"), f.read("README")],
        ["outside\n", "d\n", "r\n"]
    );
}

#[test]
fn ignored_files_in_the_way_of_a_returning_file_are_moved_beside_the_patch() {
    let f = Fixture::new("");
    f.step(&[], "rm README; mkdir README; echo s > README/.env");
    assert_eq!([f.read("README"), f.read("../patch.files/README/.env")], ["r\n", "s\n"]);
}

#[test]
fn a_guard_is_reopened_after_a_crash_and_never_overwritten() {
    let f = Fixture::new("");
    let dir = f.sibling("guard");
    assert!(Guard::reopen(&f.repo, &dir).unwrap().is_none());
    drop(f.guard());
    f.sh("touch stray");
    assert!(matches!(Guard::begin(&f.repo, &dir), Err(GitError::Unfinished(_))));
    let guard = Guard::reopen(&f.repo, &dir).unwrap().unwrap();
    assert_eq!(guard.inspect(&Globs::default()).unwrap().out_of_scope, ["stray"]);
}
