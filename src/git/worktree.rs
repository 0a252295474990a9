//! Making a linked worktree, or finding the one that is there.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use super::attendant::refusal;
use super::command::line;
use super::error::At;
use super::fetch::succeeded;
use super::name::{Name, records};
use super::status::Survey;
use super::{Attendant, Remote, Repo, Result, Verdict, disk};
use crate::glob::Globs;

/// A worktree is locked with this reason until it is whole, so that half of one is never reused.
const BEING_MADE: &str = "wf has not finished making it";

pub(crate) struct Wanted<'a> {
    pub path: &'a Path,
    pub branch: &'a str,
    /// Where the branch starts, if neither this repository nor the remote has it.
    pub from: &'a str,
    pub copy: &'a Globs,
}

/// One entry of `git worktree list`.
#[derive(Default)]
pub(super) struct Listed {
    pub path: PathBuf,
    pub branch: Option<String>,
    pub lock_reason: Option<String>,
}

impl Repo {
    /// The repository's first work tree. Where that is bare, this one stands in for it.
    pub(crate) fn main_workspace(&self) -> Result<Repo> {
        if self.git_dir() == self.common_dir() {
            return Ok(self.clone());
        }
        let first = self.worktrees()?.into_iter().next();
        Ok(first.and_then(|first| self.sibling(&first.path)).unwrap_or_else(|| self.clone()))
    }

    /// The work tree of this repository whose root is `path`.
    pub(crate) fn sibling(&self, path: &Path) -> Option<Repo> {
        let found = Repo::discover(path).ok();
        found.filter(|found| found.root() == path && found.common_dir() == self.common_dir())
    }

    pub(super) fn worktrees(&self) -> Result<Vec<Listed>> {
        let mut all = Vec::<Listed>::new();
        for record in records(&self.git().args(["worktree", "list", "--porcelain", "-z"]).run()?) {
            if let Some(path) = record.strip_prefix(b"worktree ") {
                all.push(Listed { path: OsStr::from_bytes(path).into(), ..Listed::default() });
            } else if let Some(last) = all.last_mut() {
                if let Some(branch) = record.strip_prefix(b"branch refs/heads/") {
                    last.branch = Some(String::from_utf8_lossy(branch).into_owned());
                } else if let Some(reason) = record.strip_prefix(b"locked") {
                    last.lock_reason = Some(line(reason));
                }
            }
        }
        Ok(all)
    }

    /// Call it on the main workspace.
    pub(crate) fn worktree(
        &self,
        by: &Attendant,
        remote: &Remote,
        wanted: &Wanted<'_>,
    ) -> Result<Verdict<Repo>> {
        let Wanted { path, branch, .. } = *wanted;
        if !self.is_branch_name(branch)? {
            return Ok(Err(format!("{branch:?} is not a name that git allows for a branch")));
        }
        let start = match self.tip(branch)? {
            Some(_) => None,
            None => match self.fetch_if_there(by, remote, branch)? {
                Some(theirs) => Some(theirs),
                None => Some(self.commit_named(wanted.from)?),
            },
        };
        let _turn = by.turn(self)?;
        if let Some(listed) = self.worktrees()?.into_iter().find(|listed| listed.path == path) {
            let is_half_made = listed.lock_reason.as_deref() == Some(BEING_MADE);
            if is_half_made {
                disk::remove(path)?;
            }
            if is_half_made || (listed.lock_reason.is_none() && !path.exists()) {
                self.forget_worktree(path)?;
            } else {
                return self.reuse(&listed, branch);
            }
        }
        if path.exists() && !fs::read_dir(path).is_ok_and(|mut files| files.next().is_none()) {
            let path = path.display();
            return Ok(Err(format!(
                "{path} is there already, and is no worktree; choose another path"
            )));
        }
        if let Some(start) = start {
            // The reflog is how a push later knows which commits were the branch's own.
            let create = ["branch", "--no-track", "--create-reflog", "--", branch, &start];
            if let Some(reason) = refusal(&by.run(self.users_git()?.args(create).job())?) {
                return Ok(Err(reason));
            }
        }
        self.add_worktree(by, wanted)
    }

    fn reuse(&self, listed: &Listed, branch: &str) -> Result<Verdict<Repo>> {
        let path = listed.path.display();
        Ok(match self.sibling(&listed.path) {
            _ if listed.path == self.root() => {
                Err(format!("{path} is the main workspace; choose a folder in it"))
            }
            None => Err(format!("the worktree {path} is damaged; try `git worktree repair`")),
            Some(_) if listed.branch.as_deref() != Some(branch) => Err(format!(
                "the worktree {path} is not on the branch `{branch}`; switch it, or choose another path"
            )),
            Some(tree) => Ok(self.hide_worktree(&tree).map(|()| tree)?),
        })
    }

    fn add_worktree(&self, by: &Attendant, wanted: &Wanted<'_>) -> Result<Verdict<Repo>> {
        let add = ["worktree", "add", "--quiet", "--lock", "--reason", BEING_MADE, "--"];
        let add = self.users_git()?.args(add).args([wanted.path]).args([wanted.branch]);
        if let Some(reason) = refusal(&by.run(add.job())?) {
            // A failing post-checkout hook leaves it standing.
            if self.sibling(wanted.path).is_some() {
                self.forget_worktree(wanted.path)?;
            }
            return Ok(Err(reason));
        }
        let tree = Repo::discover(wanted.path)?;
        self.hide_worktree(&tree)?;
        tree.update_submodules(by, &["--init"])?;
        tree.copy_ignored(self, wanted.copy)?;
        self.git().args(["worktree", "unlock", "--"]).args([wanted.path]).run()?;
        Ok(Ok(tree))
    }

    /// Removes it whatever it holds.
    pub(super) fn forget_worktree(&self, path: &Path) -> Result<()> {
        let remove = ["worktree", "remove", "--force", "--force", "--"];
        self.git().args(remove).args([path]).run().map(drop)
    }

    /// Left behind, a submodule would go into the next commit as a step back.
    pub(super) fn update_submodules(&self, by: &Attendant, options: &[&str]) -> Result<()> {
        if self.root().join(".gitmodules").exists() {
            let update = self.users_git()?.args(["submodule", "update", "--recursive"]);
            succeeded("submodule update", self.transfer(by, update.args(options))?)?;
        }
        Ok(())
    }

    fn copy_ignored(&self, source: &Repo, globs: &Globs) -> Result<()> {
        if globs.is_empty() {
            return Ok(());
        }
        let roots = globs.roots().into_iter().map(|root| format!("./{root}"));
        let list = ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--"];
        let listing = source.git().args(list).args(roots).run()?;
        let mut copied = std::collections::BTreeSet::new();
        for name in records(&listing).map(Name::new).filter(|name| globs.matches(&name.text())) {
            let (from, to) = (source.on_disk(&name), self.on_disk(&name));
            let is_free =
                disk::obstacle(self.root(), &name).is_none() && to.symlink_metadata().is_err();
            if is_free && disk::is_file(source.root(), &name) {
                disk::make_parent(&to)?;
                match fs::read_link(&from) {
                    Ok(target) => std::os::unix::fs::symlink(target, &to).at(&to)?,
                    Err(_) => drop(fs::copy(&from, &to).at(&from)?),
                }
                copied.insert(name);
            }
        }
        // What this branch does not ignore would be committed, and is often a secret.
        let visible = Survey::take(self.git(), &[])?.untracked;
        for name in visible.iter().filter(|name| copied.contains(name)) {
            disk::remove(&self.on_disk(name))?;
        }
        Ok(())
    }
}
