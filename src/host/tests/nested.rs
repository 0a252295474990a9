use super::Fixture;
use crate::host::scope::Changes;

fn with_submodule() -> Fixture {
    Fixture::new(
        "git init -qb main ../lib; (cd ../lib; echo f > f; echo g > g; git add .; git commit -qm f)
         git -c protocol.file.allow=always submodule -q add ../lib lib; git commit -qm lib",
    )
}

#[test]
fn a_new_repository_is_moved_beside_the_patch() {
    let cases = [
        ("git init -q n; touch n/x", "n", "n/x"),
        ("git init -q n; cd n; touch x; git add x; git commit -qm x; cd ..; git add n", "n", "n/x"),
        ("git init -q src", "src/.git", "src/.git/HEAD"),
        ("git init -q src/n", "src/n", "src/n/.git/HEAD"),
    ];
    for (script, stray, saved) in cases {
        let f = Fixture::new("");
        let before = f.state();
        assert_eq!(f.step(&["src/**"], script).out_of_scope, [stray], "{script}");
        assert_eq!(f.state(), before, "{script}");
        assert!(f.has(&format!("../patch.files/{saved}")), "{script}");
    }
}

#[test]
fn a_repository_made_around_ignored_files_leaves_them_in_place() {
    let f = Fixture::new("mkdir n; touch n/.env");
    assert_eq!(f.step(&[], "git init -q n; touch n/x").out_of_scope, ["n/.git", "n/x"]);
    assert!(f.has("n/.env") && !f.has("n/x"));
}

#[test]
fn a_repository_that_replaces_a_file_is_moved() {
    let f = Fixture::new("");
    assert_eq!(f.step(&[], "rm README; git init -q README").out_of_scope, ["README"]);
    assert_eq!(f.read("README"), "r\n");
}

#[test]
fn a_repository_that_was_there_is_watched_and_not_moved() {
    let f = Fixture::new("git init -q n; echo mine > n/x");
    assert_eq!(f.step(&[], ""), Changes::default());
    assert_eq!(f.step(&[], "echo edit in it > n/x").out_of_scope, ["n/x"]);
    assert_eq!(f.read("n/x"), "mine\n");
}

#[test]
fn edits_and_commits_in_a_submodule_are_held_to_the_scope() {
    let f = with_submodule();
    let changes =
        f.step(&["lib/g"], "cd lib; echo edit > f; echo edit > g; touch h; git commit -qam x");
    assert_eq!(changes.within, ["lib/g"]);
    assert_eq!(changes.out_of_scope, ["lib/f", "lib/h"]);
    assert!(changes.head_moved.unwrap().starts_with("HEAD of lib moved"));
    assert_eq!(f.sh("git -C lib status -s"), " M g\n");
    f.sh("git apply ../patch");
    assert_eq!(f.read("lib/f"), "edit\n");
}

#[test]
fn a_deleted_submodule_comes_back() {
    for script in
        ["rm -rf lib", "rm lib/.git", "rm -rf lib; touch lib", "rm -rf lib; ln -s src lib"]
    {
        let f = with_submodule();
        let before = f.state();
        assert_eq!(f.step(&[], script).out_of_scope[0], "lib", "{script}");
        assert_eq!(f.state(), before, "{script}");
    }
}

#[test]
fn files_in_a_submodule_that_is_not_checked_out_are_strays() {
    let f = with_submodule();
    f.sh("git submodule -q deinit lib");
    let before = f.state();
    assert_eq!(f.step(&[], "touch lib/x").out_of_scope, ["lib/x"]);
    assert_eq!(f.state(), before);
}
