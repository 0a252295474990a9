//! Tests with real git in temporary folders.

mod commit;
mod hiding;
mod ignoring;
mod inline_tests;
mod nested;
mod repo;
mod scope;
mod snapshot;
mod temporary_checkout;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::scope::{Changes, Guard};
use crate::host::git::Repo;
use crate::shared::glob::Globs;

const ODD_NAMES: [&str; 8] =
    ["*", "-rf", ":(top)x", "a b.txt", "café.txt", "new\nline", "tab\there", "中文.txt"];

/// A repository in `work/`, with room beside it for patches and journals.
struct Fixture {
    folder: tempfile::TempDir,
    repo: Repo,
}

impl Fixture {
    /// Commits a few files, then runs `script`.
    fn new(script: &str) -> Fixture {
        Fixture::unborn(&format!(
            "mkdir src docs; echo a > src/a; echo b > src/b; echo d > docs/d; echo r > README
             printf 'target/\\n.env\\n' > .gitignore; git add .; git commit -qm first\n{script}"
        ))
    }

    fn unborn(script: &str) -> Fixture {
        let folder = tempfile::tempdir().unwrap();
        sh(
            folder.path(),
            &format!(
                "git init -qb main work; cd work
                 git config user.name Test; git config user.email test@example.invalid\n{script}"
            ),
        );
        Fixture { repo: Repo::discover(&folder.path().join("work")).unwrap(), folder }
    }

    fn sh(&self, script: &str) -> String {
        sh(self.repo.root(), script)
    }

    fn sibling(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn write(&self, name: &str, text: &str) {
        fs::write(self.repo.root().join(name), text).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.repo.root().join(name)).unwrap()
    }

    fn has(&self, name: &str) -> bool {
        self.repo.root().join(name).symlink_metadata().is_ok()
    }

    fn snapshot(&self) -> String {
        self.repo.snapshot().unwrap()
    }

    fn guard(&self) -> Guard {
        Guard::begin(&self.repo, &self.sibling("guard")).unwrap()
    }

    /// Runs `script` as an agent that may write `scope`.
    fn step(&self, scope: &[&str], script: &str) -> Changes {
        let mut guard = self.guard();
        self.sh(script);
        let changes = guard.enforce(&Globs::new(scope), &self.sibling("patch")).unwrap();
        let left = guard.inspect(&Globs::new(scope)).unwrap();
        assert_eq!(left, Changes { out_of_scope: Vec::new(), head_moved: None, ..changes.clone() });
        guard.end().unwrap();
        changes
    }

    /// Every file with its kind, mode and contents, read without git.
    fn contents(&self) -> String {
        self.sh(r#"find . -name .git -prune -o -print | sort
            find . -name .git -prune -o -type f -perm -100 -print | sort
            find . -name .git -prune -o -type l -exec readlink {} \; | sort
            find . -name .git -prune -o -type f -exec cksum {} + | sort"#)
    }

    /// The files, and what git says of `HEAD` and the index.
    fn state(&self) -> String {
        self.contents() + &self.sh("git status --porcelain=v2 --branch; git ls-files -sv")
    }
}

fn sh(dir: &Path, script: &str) -> String {
    let output = Command::new("sh")
        .args(["-ec", script])
        .current_dir(dir)
        .env_clear()
        .env("PATH", std::env::var_os("PATH").unwrap())
        .env("GIT_CONFIG_NOSYSTEM", "1")
        .envs(["GIT_AUTHOR_NAME", "GIT_COMMITTER_NAME"].map(|name| (name, "Test")))
        .env("EMAIL", "test@example.invalid")
        .output()
        .unwrap();
    assert!(output.status.success(), "{script}\n{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).into_owned()
}

fn all(_: &str) -> bool {
    true
}
