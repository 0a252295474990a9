use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{At, Git, GitError, Result, WorkspaceInfo, disk, line};

/// A repository with a work tree.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub(crate) struct Repo {
    root: PathBuf,
    git_dir: PathBuf,
    common_dir: PathBuf,
    /// Where new objects go, if not among the repository's own.
    #[serde(default)]
    objects: Option<PathBuf>,
    /// Set for a workspace, and for the repositories in it.
    #[serde(default)]
    pub private: Option<Arc<WorkspaceInfo>>,
}

impl Repo {
    pub fn new(root: PathBuf, git_dir: PathBuf, common_dir: PathBuf) -> Repo {
        Repo { root, git_dir, common_dir, objects: None, private: None }
    }

    /// Finds the repository that `dir` is in.
    pub fn discover(dir: &Path) -> Result<Repo> {
        let query = |args: &[&str]| Git::new(dir).env("LC_ALL", "C").args(["rev-parse"]).args(args);
        let facts = match query(&["--is-inside-work-tree", "--show-object-format"]).line() {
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
            let path = dir.join(query(&[option]).path()?);
            path.canonicalize().at(&path)
        };
        Ok(Repo::new(folder("--show-toplevel")?, folder("--git-dir")?, folder("--git-common-dir")?))
    }

    /// Makes `dir` a repository on branch `main`, with its files committed. The user's global
    /// signing and hooks do not apply in it.
    pub fn init(dir: &Path, message: &str) -> Result<Repo> {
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

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The git folder of this work tree.
    pub fn git_dir(&self) -> &Path {
        &self.git_dir
    }

    /// The git folder that all work trees of the repository share.
    pub fn common_dir(&self) -> &Path {
        &self.common_dir
    }

    /// The person's checkout that this is a workspace of, or else this itself.
    pub fn checkout(&self) -> &Repo {
        self.private.as_ref().map_or(self, |private| &private.checkout)
    }

    pub fn objects_dir(&self) -> PathBuf {
        self.objects.clone().unwrap_or_else(|| self.common_dir.join("objects"))
    }

    /// The same repository, but writing its objects to `folder`, and reading those in `also` too.
    pub fn writing_to(&self, folder: &Path, also: &[PathBuf]) -> Result<Repo> {
        super::set_alternates(folder, &[&[self.objects_dir()], also].concat())?;
        Ok(Repo { objects: Some(folder.to_owned()), ..self.clone() })
    }

    /// Checks that git has an author and a committer for a commit.
    pub fn check_identity(&self) -> Result<()> {
        for identity in ["GIT_AUTHOR_IDENT", "GIT_COMMITTER_IDENT"] {
            if !self.git().args(["var", identity]).output()?.status.success() {
                return Err(GitError::NoIdentity);
            }
        }
        Ok(())
    }

    /// The id of the tree that a snapshot id or a revision names.
    pub fn tree(&self, name: &str) -> Result<String> {
        // In two steps, because a suffix would become part of a name such as `HEAD:src`.
        let tree = match self.object(name)? {
            Some(object) => self.object(&format!("{object}^{{tree}}"))?,
            None if name == "HEAD" => Some(self.empty_tree()?),
            None => None,
        };
        tree.ok_or_else(|| GitError::UnknownRevision(name.to_owned()))
    }

    /// Keeps a snapshot from garbage collection.
    pub fn keep(&self, run: &str, tree: &str) -> Result<()> {
        let tree = self.tree(tree)?;
        self.git().args(["update-ref", &format!("refs/wf/{run}/{tree}"), &tree]).run().map(drop)
    }

    /// Those that are kept.
    pub fn snapshots(&self) -> Result<Vec<String>> {
        let listing =
            self.git().args(["for-each-ref", "--format=%(objectname)", "refs/wf/"]).line()?;
        Ok(listing.lines().map(Into::into).collect())
    }

    /// Drops every ref of a run, and so leaves its snapshots to garbage collection.
    pub fn forget(&self, run: &str) -> Result<()> {
        let list = ["for-each-ref", "--format=delete %(refname)", &format!("refs/wf/{run}/")];
        let commands = self.git().args(list).run()?;
        self.git().args(["update-ref", "--no-deref", "--stdin"]).input(&commands)?.run().map(drop)
    }

    pub fn forget_anchors(&self, run: &str) -> Result<()> {
        self.forget(&format!("{run}/base"))
    }

    pub fn object(&self, name: &str) -> Result<Option<String>> {
        if name.starts_with(['-', '^']) || name.contains('\0') {
            return Ok(None);
        }
        let output = self.git().args(["rev-parse", "--quiet", "--verify", name]).output()?;
        Ok(output.status.success().then(|| line(&output.stdout)))
    }

    pub fn empty_tree(&self) -> Result<String> {
        self.git().args(["mktree"]).line()
    }

    pub fn tree_or_empty(&self, commit: Option<&str>) -> Result<String> {
        commit.map_or_else(|| self.empty_tree(), |commit| self.tree(commit))
    }

    pub fn index_file(&self) -> PathBuf {
        self.git_dir.join("index")
    }

    pub fn on_disk(&self, name: &super::RepoPath) -> PathBuf {
        self.root.join(name.path())
    }

    /// Git for bookkeeping: pinned to this work tree, with no hooks and no optional writes.
    pub fn git(&self) -> Git {
        self.pinned_git()
            .env("GIT_LITERAL_PATHSPECS", "1")
            .env("GIT_OPTIONAL_LOCKS", "0")
            .env("GIT_NO_REPLACE_OBJECTS", "1")
            .with(&["core.hooksPath=/dev/null", "core.fsmonitor=false"])
    }

    /// In a workspace, the common folder is one that no step can write. So nothing that a step puts
    /// into its own git configuration is ever read, let alone run, by `wf`.
    pub fn pinned_git(&self) -> Git {
        let mut git =
            Git::new(&self.root).env("GIT_DIR", &self.git_dir).env("GIT_WORK_TREE", &self.root);
        if self.private.is_some() {
            git = git.env("GIT_COMMON_DIR", &self.common_dir);
        }
        self.objects.iter().fold(git, |git, folder| git.env("GIT_OBJECT_DIRECTORY", folder))
    }

    pub fn shared_lock(&self) -> Result<PathBuf> {
        let path = self.checkout().common_dir().join("wf/shared.lock");
        disk::make_parent(&path)?;
        Ok(path)
    }

    pub fn setting(&self, key: &str) -> Result<Option<String>> {
        let value = line(&self.git().args(["config", "--get", key]).query()?);
        Ok(Some(value).filter(|value| !value.is_empty()))
    }

    /// Brings the index's file times up to date, so that git need not read those files again.
    pub fn refresh_index(&self) -> Result<()> {
        self.git().args(["update-index", "-q", "--unmerged", "--refresh"]).query().map(drop)
    }
}
