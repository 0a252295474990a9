//! A workspace on a branch of its own, which a link in the checkout leads to.

mod cleanup;
mod linked;

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::workspace::{Owner, SHARED_TIP, Workspace};
use crate::host::git::{At, Head, OrRefusal, Repo, RepoPath, Result, disk};
use crate::host::porcelain::{RemoteClient, failure_reason};
use crate::host::sandbox::state_folder;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Worktree {
    /// The link.
    pub path: PathBuf,
    pub branch: String,
}

impl Worktree {
    /// The workspace that the link leads to, or led to before it was deleted. One of another clone is none.
    pub fn workspace(&self, checkout: &Repo) -> Result<Option<Workspace>> {
        let recorded = self.recorded(checkout)?.filter(|(path, _)| *path == self.path);
        let root = fs::read_link(&self.path).ok().or(recorded.map(|(_, root)| root));
        let found = root.and_then(|root| Workspace::open(&root, checkout));
        let Some(workspace) = found else { return Ok(None) };
        let Owner { run, .. } = workspace.owner()?;
        Ok((run.starts_with(checkout.common_dir()) || !run.exists()).then_some(workspace))
    }

    /// Finds the worktree, or makes it at `root`. `from` is where the branch starts, if neither the
    /// checkout nor the remote has it.
    pub fn open(
        &self,
        client: RemoteClient<'_>,
        from: &str,
        root: &Path,
        owner: Owner,
    ) -> Result<OrRefusal<Workspace>> {
        let Worktree { path, branch } = self;
        let RemoteClient { repo: checkout, jobs, .. } = client;
        let shown = path.display();
        if !checkout.is_branch_name(branch)? {
            return Ok(Err(format!("{branch:?} is not a name that git allows for a branch")));
        }
        if path == checkout.root() {
            return Ok(Err(format!("{shown} is the checkout itself; choose a folder in it")));
        }
        let start = match checkout.tip(branch)? {
            Some(tip) => tip,
            None => match client.fetch_if_there(branch)? {
                Some(theirs) => theirs,
                None => checkout.commit_named(from)?,
            },
        };
        let _lock = jobs.lock_repo(checkout)?;
        let existing = self.workspace(checkout)?.filter(|_| self.is_free());
        let linked = self.linked(checkout);
        // One that a run of store format 1 has left becomes a workspace.
        if linked.is_some() && !checkout.is_excluded(path)? {
            return Ok(Err(format!(
                "{shown} is a worktree of your own, and steps never work in one; start wf there, or choose another path"
            )));
        }
        if let Some(repo) = existing.as_ref().map(Workspace::repo).or(linked.as_ref()) {
            existing.iter().try_for_each(Workspace::connect)?;
            if repo.branch()?.as_ref() != Some(branch) {
                return Ok(Err(format!(
                    "the worktree {shown} is not on the branch `{branch}`; switch it, or choose another path"
                )));
            }
            return Ok(Ok(match existing {
                Some(workspace) => self.link(&workspace).map(|()| workspace)?,
                None => self.convert(checkout, root, owner)?,
            }));
        }
        if !self.is_free() {
            let reason =
                format!("{shown} is there already, and is no worktree; choose another path");
            return Ok(Err(reason));
        }
        if let Some(place) = self.other_checkout(checkout)? {
            return Ok(Err(format!("the branch `{branch}` is checked out in {}", place.display())));
        }
        let workspace = Workspace::create(root, checkout, checkout, owner)?;
        let head = Head { branch: Some(RepoPath::new(branch)), commit: Some(start.clone()) };
        workspace.switch(jobs, &head)?;
        let hook = ["hook", "run", "--ignore-missing", "post-checkout", "--"];
        let git = workspace.repo().users_git()?.args(hook).args([&"0".repeat(40), &start, "1"]);
        if let Some(reason) = failure_reason(&jobs.run_in(&workspace, git.job())?) {
            return Workspace::remove(root).map(|()| Err(reason));
        }
        self.share_branch(&workspace)?;
        self.link(&workspace).map(|()| Ok(workspace))
    }

    /// Nothing is there but an empty folder, or a link to a workspace.
    fn is_free(&self) -> bool {
        match fs::read_link(&self.path) {
            Ok(target) => target.starts_with(state_folder()) || !self.path.exists(),
            Err(_) => {
                !self.path.exists() || self.path.read_dir().is_ok_and(|mut it| it.next().is_none())
            }
        }
    }

    /// Another work tree that is on the branch.
    fn other_checkout(&self, checkout: &Repo) -> Result<Option<PathBuf>> {
        let mut listed = checkout.worktrees()?.into_iter();
        let linked = listed.find(|it| it.branch.as_ref() == Some(&self.branch)).map(|it| it.path);
        let other = self.recorded(checkout)?.map(|(path, _)| Worktree { path, ..self.clone() });
        let other = other.filter(|it| {
            it.path != self.path && it.workspace(checkout).is_ok_and(|it| it.is_some())
        });
        Ok(linked.or(other.map(|other| other.path)))
    }

    /// The path of the branch's worktree, and the root of its workspace.
    fn recorded(&self, checkout: &Repo) -> Result<Option<(PathBuf, PathBuf)>> {
        disk::load(&self.record_file(checkout))
    }

    fn record_file(&self, checkout: &Repo) -> PathBuf {
        checkout.common_dir().join("wf/worktrees").join(super::git::digest(self.branch.as_bytes()))
    }

    pub fn link(&self, workspace: &Workspace) -> Result<()> {
        let checkout = workspace.repo().checkout();
        if !self.is_free() {
            return Err(std::io::Error::from(std::io::ErrorKind::AlreadyExists)).at(&self.path);
        }
        checkout.exclude(&self.path, true)?;
        disk::save(&self.record_file(checkout), &(&self.path, workspace.root()))?;
        if fs::read_link(&self.path).is_ok_and(|target| target == workspace.root()) {
            return Ok(());
        }
        disk::remove(&self.path)?;
        disk::make_parent(&self.path)?;
        symlink(workspace.root(), &self.path).at(&self.path)
    }

    /// Brings the checkout's branch to the workspace's, unless the person has taken it up meanwhile,
    /// or the commits hold a secret.
    pub fn share_branch(&self, workspace: &Workspace) -> Result<()> {
        let (repo, checkout, branch) =
            (workspace.repo(), workspace.repo().checkout(), &self.branch);
        let (Some(tip), theirs) = (repo.tip(branch)?, checkout.tip(branch)?) else { return Ok(()) };
        let shared: Option<String> = disk::load(&workspace.path(SHARED_TIP))?;
        if theirs.as_ref() != Some(&tip) {
            let known: Vec<String> =
                theirs.iter().cloned().chain(checkout.object("HEAD")?).collect();
            let range =
                [tip.clone(), "--not".into(), "--remotes".into()].into_iter().chain(known.clone());
            if theirs.is_some() && theirs != shared
                || checkout.worktrees()?.iter().any(|it| it.branch.as_ref() == Some(branch))
                || theirs.is_some() && repo.leak_in_commits(&range.collect::<Vec<_>>())?.is_some()
            {
                return Ok(());
            }
            checkout.receive(repo, &tip, &known)?;
            let name = format!("refs/heads/{branch}");
            checkout.move_ref(&name, &tip, &theirs.unwrap_or_default())?;
        }
        disk::save(&workspace.path(SHARED_TIP), &tip)
    }
}
