//! Which remote is meant, and the private one of a repository that has none.

use std::fs;
use std::path::PathBuf;

use super::{At, Git, GitError, Repo, Result, disk, line};

const PRIVATE: &str = "wf-local";

#[derive(Clone, Debug)]
pub(crate) struct Remote {
    /// Its branches are under `refs/remotes/<name>/`.
    pub name: String,
    /// As configured, before `insteadOf`.
    pub url: String,
    /// What git is given to reach it.
    pub target: String,
    pub is_private: bool,
    /// Where it is, if it is a repository on this disk.
    pub folder: Option<PathBuf>,
}

impl Remote {
    pub fn tracking(&self, branch: &str) -> String {
        format!("refs/remotes/{}/{branch}", self.name)
    }
}

impl Repo {
    /// The remote of that name. With no name: the only one, else `origin`.
    pub fn remote(&self, wanted: Option<&str>) -> Result<Remote> {
        if self.private.is_some() {
            return self.checkout().remote(wanted);
        }
        let listing = self.git().args(["remote"]).line()?;
        let names: Vec<&str> = listing.lines().collect();
        let name = match (wanted.filter(|name| !name.is_empty()), names.as_slice()) {
            (None | Some(PRIVATE), []) => return self.private_remote(),
            (None, [only]) => only,
            (wanted, _) => wanted.unwrap_or("origin"),
        };
        if !names.contains(&name) {
            let known = if names.is_empty() { "none".into() } else { names.join(", ") };
            return Err(GitError::NoRemote { name: name.into(), known });
        }
        let urls =
            self.git().args(["config", "--get-all", &format!("remote.{name}.url")]).query()?;
        let url = line(&urls).lines().next().unwrap_or_default().to_owned();
        let place = self.main_checkout()?.root().join(url.strip_prefix("file://").unwrap_or(&url));
        let folder = [disk::with_suffix(&place, ".git"), place]
            .into_iter()
            .rfind(|place| place.join("objects").is_dir() || place.join(".git").exists())
            .and_then(|place| place.canonicalize().ok())
            .filter(|_| !url.is_empty());
        Ok(Remote { name: name.into(), url, target: name.into(), is_private: false, folder })
    }

    /// The remote at each address that a push goes to.
    pub fn push_targets(&self, remote: &Remote) -> Result<Vec<Remote>> {
        if remote.is_private {
            return Ok(vec![remote.clone()]);
        }
        let urls = |options: &[&str]| {
            self.git().args(["remote", "get-url"]).args(options).args(["--", &remote.name]).line()
        };
        let (fetched, pushed) = (urls(&[])?, urls(&["--push", "--all"])?);
        let side = |url: &str| match url == fetched {
            true => remote.clone(),
            false => Remote { target: url.into(), ..remote.clone() },
        };
        Ok(pushed.lines().map(side).collect())
    }

    fn private_remote(&self) -> Result<Remote> {
        let folder = self.common_dir().join("wf/remote.git");
        if !folder.exists() {
            // It appears whole, and of two that are made at once the first stays.
            let draft = tempfile::tempdir_in(disk::make_parent(&folder)?).at(&folder)?;
            let init = ["init", "--quiet", "--bare", "--template=", "--object-format=sha1"];
            let branch = format!("--initial-branch={}", self.local_default_branch()?);
            Git::new(draft.path()).args(init).args([branch]).run()?;
            let bare = || Git::new(draft.path()).env("GIT_DIR", draft.path());
            bare().args(["config", "core.hooksPath", "hooks"]).run()?;
            bare().args(["config", "receive.shallowUpdate", "true"]).run()?;
            self.update_private_remote(draft.path())?;
            if let Err(cause) = fs::rename(draft.path(), &folder)
                && !folder.exists()
            {
                return Err(cause).at(&folder);
            }
        }
        let url = folder.to_string_lossy().into_owned();
        let (name, target) = (PRIVATE.into(), url.clone());
        Ok(Remote { name, url, target, is_private: true, folder: Some(folder) })
    }

    /// Brings the local default branch's new commits into the private remote, by fast-forward only.
    pub fn update_private_remote(&self, private: &std::path::Path) -> Result<()> {
        let bare = || Git::new(private).env("GIT_DIR", private).with(&["gc.auto=0"]);
        let branch = bare().args(["symbolic-ref", "HEAD"]).line()?;
        if self.object(&branch)?.is_some() {
            let fetch = bare().args(["fetch", "--quiet", "--no-tags", "--update-shallow"]);
            // Exit code 1 is a branch that is behind or has diverged.
            fetch.args([self.common_dir()]).args([format!("{branch}:{branch}")]).query()?;
        }
        Ok(())
    }

    fn local_default_branch(&self) -> Result<String> {
        let usual = self.setting("init.defaultBranch")?.into_iter();
        for name in usual.chain(["main".into(), "master".into()]) {
            if self.tip(&name)?.is_some() {
                return Ok(name);
            }
        }
        self.branch()?.ok_or(GitError::Detached)
    }
}
