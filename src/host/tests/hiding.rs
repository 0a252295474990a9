use super::Fixture;
use crate::host::scope::{Changes, Guard};
use crate::shared::glob::Globs;

fn hiding() -> (Fixture, String, Guard) {
    let f = Fixture::new("echo edit >> docs/d; echo new > docs/new; echo secret > docs/.env");
    let (before, mut guard) = (f.state(), f.guard());
    guard.hide(&Globs::new(["docs/**"])).unwrap();
    (f, before, guard)
}

fn enforce(f: &Fixture, guard: &mut Guard) -> Changes {
    guard.enforce(&Globs::new(["**"]), &f.sibling("patch")).unwrap()
}

#[test]
fn hidden_files_are_not_missed_by_git_and_come_back_as_they_were() {
    let (f, before, mut guard) = hiding();
    guard.hide(&Globs::new(["docs/**", "README"])).unwrap();
    for _ in 0..2 {
        assert_eq!(f.sh("git checkout -q .; git reset -q --hard; git status -s"), "");
        assert!(!f.has("docs") && !f.has("README"));
        assert_eq!(enforce(&f, &mut guard), Changes::default());
    }
    guard.end().unwrap();
    assert_eq!(f.state(), before);
}

#[test]
fn writing_at_a_hidden_path_is_a_stray_even_in_scope() {
    let (f, before, mut guard) = hiding();
    f.sh(r"mkdir docs; printf 'd\nedit\n' > docs/d; echo x > docs/new; echo x > docs/.env");
    assert_eq!(enforce(&f, &mut guard).out_of_scope, ["docs/.env", "docs/d", "docs/new"]);
    assert!(!f.has("docs"));
    guard.end().unwrap();
    assert_eq!(f.state(), before);
}

#[test]
fn hidden_files_come_back_after_a_crash() {
    let (f, before, guard) = hiding();
    drop(guard);
    // As if the process had died before this file was moved.
    f.sh("mkdir docs; mv ../guard/hidden/docs/new docs/new");
    let mut guard = Guard::reopen(&f.repo, &f.sibling("guard")).unwrap().unwrap();
    assert_eq!(guard.inspect(&Globs::default()).unwrap(), Changes::default());
    for _ in 0..2 {
        guard.unhide().unwrap();
        assert_eq!(f.state(), before);
    }
    assert_eq!(guard.inspect(&Globs::default()).unwrap(), Changes::default());
}

#[test]
fn what_stands_in_a_hidden_files_place_is_kept() {
    let (f, _, guard) = hiding();
    f.sh("mkdir docs; echo by hand > docs/new");
    guard.end().unwrap();
    assert_eq!([f.read("docs/new"), f.read("docs/new.displaced")], ["new\n", "by hand\n"]);

    let (f, _, guard) = hiding();
    f.sh("mkdir ../out; ln -s ../out docs");
    guard.end().unwrap();
    assert!(f.has("docs/new") && f.has("docs.displaced") && !f.has("../out/new"));
}

#[test]
fn a_stray_is_not_hidden_from_the_check_by_a_later_agent() {
    let f = Fixture::new("");
    let mut guard = f.guard();
    f.sh("touch docs/stray");
    guard.hide(&Globs::new(["docs/**"])).unwrap();
    assert_eq!(guard.inspect(&Globs::default()).unwrap().out_of_scope, ["docs/stray"]);
}

#[test]
fn the_users_own_skip_worktree_bit_stays() {
    let f = Fixture::new("git update-index --skip-worktree README; echo local > README");
    let (before, mut guard) = (f.state(), f.guard());
    guard.hide(&Globs::new(["README"])).unwrap();
    guard.end().unwrap();
    assert_eq!(f.state(), before);
}
