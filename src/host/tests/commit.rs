use std::io::{Seek, Write};
use std::process::Command;

use super::{Fixture, ODD_NAMES, all};
use crate::host::git::GitError;
use crate::host::porcelain::{Commit, SupervisedGit};
use crate::host::process::{Captured, Finished};

fn with_hook(hook: &str, script: &str) -> Fixture {
    let f = Fixture::new(script);
    f.sh("mkdir -p .git/hooks");
    f.write(".git/hooks/pre-commit", &format!("#!/bin/sh\n{hook}\n"));
    f.sh("chmod +x .git/hooks/pre-commit");
    f
}

/// Commits, with this thread in the supervisor's place.
fn try_commit(f: &Fixture, wanted: &(dyn Fn(&str) -> bool + Sync)) -> Result<Commit, GitError> {
    let (supervised, mut requests) = SupervisedGit::new();
    let repo = &f.repo;
    std::thread::scope(|scope| {
        let commit = scope.spawn(move || repo.commit(&supervised, "# Subject", wanted));
        while let Some((job, _, result)) = requests.blocking_recv() {
            let mut stdin = tempfile::tempfile().unwrap();
            stdin.write_all(&job.stdin.unwrap()).and(stdin.rewind()).unwrap();
            let mut command = Command::new(job.program);
            let output = command.args(job.args).current_dir(job.dir).stdin(stdin).output().unwrap();
            let [stdout, stderr] = [output.stdout, output.stderr]
                .map(|bytes| Captured { text: String::from_utf8(bytes).unwrap(), cut: false });
            _ = result.send(Ok(Finished { exit: output.status.into(), stdout, stderr }));
        }
        commit.join().unwrap()
    })
}

fn commit(f: &Fixture, wanted: &(dyn Fn(&str) -> bool + Sync)) -> Commit {
    try_commit(f, wanted).unwrap()
}

#[test]
fn a_commit_holds_the_wanted_files_and_other_staged_work_stays_staged() {
    let f = Fixture::new(
        "echo staged > README; git add README; echo 1 > docs/d
         echo 1 > src/a; git add src/a; echo 22 > src/a; rm src/b; touch src/c",
    );
    let made = commit(&f, &|file| file.starts_with("src/"));
    assert_eq!(made, Commit::Made(f.sh("git rev-parse HEAD").trim().into()));
    assert_eq!(
        f.sh("git show --name-status --format=%s"),
        "# Subject\n\nM\tsrc/a\nD\tsrc/b\nA\tsrc/c\n"
    );
    assert_eq!(f.sh("git status --porcelain"), "M  README\n M docs/d\n");
    assert_eq!(commit(&f, &|file| file.starts_with("src/")), Commit::Nothing);
}

#[test]
fn the_first_commit_takes_odd_names_literally() {
    let f = Fixture::unborn("touch other");
    ODD_NAMES.iter().for_each(|name| f.write(name, "x"));
    assert!(matches!(commit(&f, &|file| file != "other"), Commit::Made(_)));
    assert_eq!(f.repo.status().unwrap().files, ["other"]);
}

#[test]
fn a_refusal_gives_the_end_of_the_hooks_output_and_changes_nothing() {
    let hook = "yes | head -n 100000; git diff --cached --name-only -- '*c'; exit 1";
    let f = with_hook(hook, "touch src/c; echo staged > README; git add README");
    let before = f.state();
    let Commit::Refused(reason) = commit(&f, &all) else { panic!("the hook did not run") };
    assert!(reason.ends_with("y\nsrc/c") && reason.len() < 20_000);
    assert_eq!(f.state(), before);
}

#[test]
fn a_failure_to_sign_is_no_refusal() {
    let f = Fixture::new("git config commit.gpgSign true; git config gpg.program false; touch x");
    assert!(matches!(try_commit(&f, &all), Err(GitError::CannotSign(_))));
}

#[test]
fn files_that_a_hook_formats_leave_the_tree_clean() {
    let f = with_hook("echo tidy > x; git add x", "echo untidy > x");
    assert!(matches!(commit(&f, &all), Commit::Made(_)));
    assert_eq!(f.sh("git show HEAD:x; git status --porcelain"), "tidy\n");
}

#[test]
fn a_merge_that_is_under_way_is_not_concluded() {
    let f = Fixture::new(
        "git checkout -qb side; touch s; git add s; git commit -qm s; git checkout -q main
         git merge -q --no-ff --no-commit side; touch x",
    );
    assert!(matches!(commit(&f, &all), Commit::Refused(reason) if reason.contains("merge")));
}

#[test]
fn a_locked_index_stops_the_commit_before_it_is_made() {
    let f = Fixture::new("touch x .git/index.lock");
    assert!(matches!(try_commit(&f, &all), Err(GitError::IndexLocked(_))));
    assert_eq!(f.sh("git rev-list --count HEAD"), "1\n");
}

#[test]
fn local_edits_that_the_user_told_git_to_overlook_are_not_committed() {
    let f = Fixture::new(
        "git update-index --skip-worktree src/a; git update-index --assume-unchanged src/b
         echo password > src/a; echo password > src/b; touch x",
    );
    assert!(matches!(commit(&f, &all), Commit::Made(_)));
    assert_eq!(
        f.sh("git show --name-only --format=; git ls-files -v src"),
        "x\nS src/a\nh src/b\n"
    );
}

#[test]
fn a_commit_in_a_sparse_checkout_deletes_nothing() {
    let f = Fixture::new("git sparse-checkout set --sparse-index src; touch src/x other");
    assert!(matches!(commit(&f, &|file| file != "other"), Commit::Made(_)));
    assert_eq!(f.sh("git show --name-only --format=; git status -s"), "src/x\n?? other\n");
}
