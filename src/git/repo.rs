use std::fs;
use std::path::{Path, PathBuf};

use super::command::{Git, line};
use super::error::At;
use super::{GitError, Result};

/// A repository with a work tree.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub(crate) struct Repo {
    root: PathBuf,
    git_dir: PathBuf,
    common_dir: PathBuf,
}

impl Repo {
    /// Finds the repository that `dir` is in.
    pub(crate) fn discover(dir: &Path) -> Result<Repo> {
        let ask = |args: &[&str]| Git::new(dir).env("LC_ALL", "C").args(["rev-parse"]).args(args);
        let facts = match ask(&["--is-inside-work-tree", "--show-object-format"]).line() {
            Err(GitError::Failed { output, .. }) if output.contains("not a git repository") => {
                return Err(GitError::NotARepository(dir.to_owned()));
            }
            facts => facts?,
        };
        if !facts.starts_with("true") {
            return Err(GitError::Bare(dir.to_owned()));
        }
        if facts.ends_with("sha256") {
            return Err(GitError::Sha256(dir.to_owned()));
        }
        // One call each, because a folder's name may hold a newline.
        let folder = |option| {
            let path = dir.join(ask(&[option]).path()?);
            path.canonicalize().at(&path)
        };
        Ok(Repo {
            root: folder("--show-toplevel")?,
            git_dir: folder("--git-dir")?,
            common_dir: folder("--git-common-dir")?,
        })
    }

    /// Makes `dir` a repository on branch `main`, with its files committed. The user's global
    /// signing and hooks do not apply in it.
    pub(crate) fn init(dir: &Path, message: &str) -> Result<Repo> {
        if dir.join(".git").exists() {
            return Err(GitError::AlreadyARepository(dir.to_owned()));
        }
        fs::create_dir_all(dir).at(dir)?;
        let options = ["--initial-branch=main", "--template=", "--object-format=sha1"];
        Git::new(dir).args(["init", "--quiet"]).args(options).run()?;
        let repo = Repo::discover(dir)?;
        let mut settings = vec![
            ["commit.gpgSign", "false"],
            ["core.hooksPath", ".git/hooks"],
            ["core.excludesFile", "/dev/null"],
            ["core.autocrlf", "false"],
        ];
        if repo.check_identity().is_err() {
            settings.extend([["user.name", "wf"], ["user.email", "wf@example.invalid"]]);
        }
        for setting in settings {
            repo.git().args(["config", "--local"]).args(setting).run()?;
        }
        repo.git().args(["add", "--all"]).run()?;
        let commit = repo.git().args(["commit", "--quiet", "--allow-empty", "--file=-"]);
        commit.input(message.as_bytes())?.run()?;
        Ok(repo)
    }

    pub(crate) fn root(&self) -> &Path {
        &self.root
    }

    /// The git folder of this work tree.
    pub(crate) fn git_dir(&self) -> &Path {
        &self.git_dir
    }

    /// The git folder that all work trees of the repository share.
    pub(crate) fn common_dir(&self) -> &Path {
        &self.common_dir
    }

    /// Checks that git has an author and a committer for a commit.
    pub(crate) fn check_identity(&self) -> Result<()> {
        for identity in ["GIT_AUTHOR_IDENT", "GIT_COMMITTER_IDENT"] {
            if !self.git().args(["var", identity]).output()?.status.success() {
                return Err(GitError::NoIdentity);
            }
        }
        Ok(())
    }

    /// The id of the tree that a snapshot id or a revision names.
    pub(crate) fn tree(&self, name: &str) -> Result<String> {
        // In two steps, because a suffix would become part of a name such as `HEAD:src`.
        let tree = match self.object(name)? {
            Some(object) => self.object(&format!("{object}^{{tree}}"))?,
            None if name == "HEAD" => Some(self.empty_tree()?),
            None => None,
        };
        tree.ok_or_else(|| GitError::UnknownRevision(name.to_owned()))
    }

    /// Keeps a snapshot from garbage collection.
    pub(crate) fn keep(&self, run: &str, tree: &str) -> Result<()> {
        let tree = self.tree(tree)?;
        self.git().args(["update-ref", &format!("refs/wf/{run}/{tree}"), &tree]).run().map(drop)
    }

    /// Drops every ref of a run, and so leaves its snapshots to garbage collection.
    pub(crate) fn forget(&self, run: &str) -> Result<()> {
        let list = ["for-each-ref", "--format=delete %(refname)", &format!("refs/wf/{run}/")];
        let orders = self.git().args(list).run()?;
        self.git().args(["update-ref", "--no-deref", "--stdin"]).input(&orders)?.run().map(drop)
    }

    pub(super) fn object(&self, name: &str) -> Result<Option<String>> {
        if name.starts_with(['-', '^']) || name.contains('\0') {
            return Ok(None);
        }
        let output = self.git().args(["rev-parse", "--quiet", "--verify", name]).output()?;
        Ok(output.status.success().then(|| line(&output.stdout)))
    }

    fn empty_tree(&self) -> Result<String> {
        self.git().args(["mktree"]).line()
    }

    pub(super) fn index_file(&self) -> PathBuf {
        self.git_dir.join("index")
    }

    pub(super) fn on_disk(&self, name: &super::name::Name) -> PathBuf {
        self.root.join(name.path())
    }

    /// Git for bookkeeping: pinned to this work tree, with no hooks and no optional writes.
    pub(super) fn git(&self) -> Git {
        Git::new(&self.root)
            .env("GIT_DIR", &self.git_dir)
            .env("GIT_WORK_TREE", &self.root)
            .env("GIT_LITERAL_PATHSPECS", "1")
            .env("GIT_OPTIONAL_LOCKS", "0")
            .env("GIT_NO_REPLACE_OBJECTS", "1")
            .with(&["core.hooksPath=/dev/null", "core.fsmonitor=false"])
    }
}
