use super::Fixture;
use crate::host::git::GitError;

#[test]
fn a_detour_shows_the_snapshot_and_drops_what_the_command_did() {
    let f = Fixture::new("echo work > src/a; rm src/b; mkdir new; touch new/x; echo s > .env");
    let (before, journal) = (f.state(), f.sibling("journal"));
    f.repo.begin_temporary_checkout("HEAD", &journal).unwrap();
    assert_eq!(f.snapshot(), f.repo.tree("HEAD").unwrap());
    assert!(f.has(".env") && !f.has("new"));
    assert!(matches!(
        f.repo.begin_temporary_checkout("HEAD", &journal),
        Err(GitError::Unfinished(_))
    ));
    f.sh("echo junk > junk; echo junk > README");
    let patch = f.sibling("patch");
    assert!(f.repo.end_temporary_checkout(&journal, &patch, false).unwrap());
    let saved = std::fs::read_to_string(&patch).unwrap();
    assert!(saved.contains("+junk") && !saved.contains("src/"), "{saved}");
    assert_eq!(f.state(), before);
    assert!(!f.repo.end_temporary_checkout(&journal, &patch, false).unwrap());
    assert_eq!(f.state(), before);
    assert_eq!(f.sh("git for-each-ref --format='%(refname)'"), "refs/heads/main\n");
}

#[test]
fn files_that_only_the_newer_rules_ignore_survive_a_detour() {
    let f = Fixture::new("echo deps >> .gitignore; mkdir deps; touch deps/big");
    let before = f.state();
    f.repo.begin_temporary_checkout("HEAD", &f.sibling("journal")).unwrap();
    assert!(
        !f.repo.end_temporary_checkout(&f.sibling("journal"), &f.sibling("patch"), false).unwrap()
    );
    assert_eq!(f.state(), before);
}

#[test]
fn after_a_crash_only_switched_files_go_back_and_nothing_is_lost() {
    let f = Fixture::new("echo work > src/a");
    f.repo.begin_temporary_checkout("HEAD", &f.sibling("journal")).unwrap();
    f.sh("echo by hand > src/a; echo mine > README; touch notes");
    let patch = f.sibling("patch");
    assert!(f.repo.end_temporary_checkout(&f.sibling("journal"), &patch, true).unwrap());
    assert_eq!([f.read("src/a"), f.read("README"), f.read("notes")], ["work\n", "mine\n", ""]);
    f.sh(&format!("git apply '{}'", patch.display()));
    assert_eq!(f.read("src/a"), "by hand\n");
}
