use super::{Fixture, ODD_NAMES, all, sh};
use crate::host::git::{GitError, Repo};
use crate::shared::glob::Globs;

#[test]
fn discovery_works_from_subfolders_and_linked_work_trees() {
    let f = Fixture::new("git worktree add -q ../linked");
    assert_eq!(Repo::discover(&f.repo.root().join("src")).unwrap().root(), f.repo.root());
    let linked = Repo::discover(&f.sibling("linked/src")).unwrap();
    assert!(linked.root().ends_with("linked"));
    assert_eq!(linked.common_dir(), f.repo.git_dir());
    assert_ne!(linked.git_dir(), linked.common_dir());
    sh(linked.root(), "echo x > new");
    assert_eq!(linked.diff("HEAD", &linked.snapshot().unwrap(), &all).unwrap().files, ["new"]);
}

#[test]
fn unusable_folders_each_get_their_own_error() {
    let f = Fixture::unborn(
        "mkdir ../plain; git init -q --bare ../bare; git init -q --object-format=sha256 ../long",
    );
    assert!(matches!(Repo::discover(&f.sibling("plain")), Err(GitError::NotARepository(_))));
    assert!(matches!(Repo::discover(&f.sibling("bare")), Err(GitError::Bare(_))));
    assert!(matches!(Repo::discover(&f.sibling("long")), Err(GitError::Sha256(_))));
    assert!(matches!(Repo::discover(&f.sibling("absent")), Err(GitError::Io { .. })));
}

#[test]
#[ignore = "needs git 2.45"]
fn a_reftable_repository_works() {
    let f = Fixture::unborn("git init -qb main --ref-format=reftable ../table");
    let repo = Repo::discover(&f.sibling("table")).unwrap();
    sh(repo.root(), "echo 1 > a; git add a; git commit -qm a; echo 2 > a");
    let snapshot = repo.snapshot().unwrap();
    repo.keep("run", &snapshot).unwrap();
    assert_eq!(repo.diff("HEAD", &snapshot, &all).unwrap().files, ["a"]);
    sh(repo.root(), "git checkout -q a; git gc -q --prune=now");
    assert_eq!(repo.read_at(&snapshot, "a").unwrap().unwrap(), b"2\n");
}

#[test]
fn init_commits_every_file_on_main_and_refuses_a_second_time() {
    let folder = tempfile::tempdir().unwrap();
    sh(folder.path(), "mkdir src; echo a > src/a");
    let repo = Repo::init(folder.path(), "Start").unwrap();
    let status = repo.status().unwrap();
    assert_eq!((status.files.len(), status.branch.as_str()), (0, "main"));
    assert_eq!(repo.read_at("HEAD", "src/a").unwrap().unwrap(), b"a\n");
    repo.check_identity().unwrap();
    assert!(matches!(Repo::init(folder.path(), "x"), Err(GitError::AlreadyARepository(_))));
}

#[test]
fn paths_cannot_leave_the_work_tree_or_enter_git() {
    let f = Fixture::new(
        "ln -s .. up; ln -s ../nowhere/x dangling; ln -s .git inner; ln -s loop loop; ln -s src ok",
    );
    let bad = ["/a", "../x", "src/../../x", "up/x", "dangling", "inner/config", ".GIT/x", "loop"];
    for path in bad {
        assert!(matches!(f.repo.resolve(path), Err(GitError::BadPath { .. })), "{path}");
    }
    assert_eq!(f.repo.resolve("ok/new/x").unwrap(), f.repo.root().join("src/new/x"));
}

#[test]
fn status_lists_every_file_whatever_the_settings_and_writes_nothing() {
    let f = Fixture::new(
        "git config status.showUntrackedFiles no; git mv src/a src/c; echo x > README
         mkdir new; touch new/1 .env; touch -t 200001010000 docs/d",
    );
    let index = f.sh("cksum .git/index");
    assert_eq!(f.repo.status().unwrap().files, ["README", "new/1", "src/a", "src/c"]);
    assert_eq!(f.sh("cksum .git/index"), index);
    f.sh("git checkout -q --detach");
    let status = f.repo.status().unwrap();
    assert_eq!((status.branch, status.head + "\n"), (String::new(), f.sh("git rev-parse HEAD")));
}

#[test]
fn before_the_first_commit_head_is_an_empty_tree() {
    let f = Fixture::unborn("");
    ODD_NAMES.iter().for_each(|name| f.write(name, "x"));
    let status = f.repo.status().unwrap();
    assert_eq!((status.branch.as_str(), status.head.as_str()), ("main", ""));
    assert_eq!(status.files, ODD_NAMES);
    assert_eq!(f.repo.diff("HEAD", &f.snapshot(), &all).unwrap().added, ODD_NAMES);
}

#[test]
fn a_name_that_is_no_revision_is_refused() {
    let f = Fixture::new("");
    for name in ["--all", "-h", "", "nope", "HEAD:README", "HEAD..HEAD", "a\0", &"1".repeat(40)] {
        assert!(matches!(f.repo.tree(name), Err(GitError::UnknownRevision(_))), "{name}");
    }
}

#[test]
fn files_on_disk_include_ignored_ones_and_follow_no_link() {
    let f = Fixture::new("mkdir ../out; touch ../out/x .env; ln -s ../out link");
    let files = |glob: &str, at| f.repo.files(&Globs::new([glob]), at).unwrap();
    assert_eq!(
        files("**", None),
        [".env", ".gitignore", "README", "docs/d", "link", "src/a", "src/b"]
    );
    for glob in ["link/*", "link/x", "../out/*", ".git/*", "absent/*"] {
        assert!(files(glob, None).is_empty(), "{glob}");
    }
    f.sh("rm src/a");
    assert_eq!(files("src", Some("HEAD")), ["src/a", "src/b"]);
    for path in ["src", "absent", "README/x", "../x", ""] {
        assert_eq!(f.repo.read_at("HEAD", path).unwrap(), None, "{path}");
    }
}
