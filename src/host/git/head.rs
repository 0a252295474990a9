use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Repo, RepoPath, Result};

/// Where `HEAD` is.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Head {
    pub branch: Option<RepoPath>,
    pub commit: Option<String>,
}

impl Head {
    /// The ref that holds the commit.
    pub fn ref_name(&self) -> RepoPath {
        let branch = self.branch.as_ref().map(|it| RepoPath::new("refs/heads").join(it.bytes()));
        branch.unwrap_or_else(|| RepoPath::new("HEAD"))
    }

    /// Moves `HEAD` and its branch here. The index and the work tree stay as they are.
    pub fn restore(&self, repo: &Repo) -> Result<()> {
        let git = |verb| repo.git().args([verb, "-m", "wf: put back"]);
        let target = self.ref_name();
        let update = git("update-ref").args(["--no-deref"]);
        match &self.commit {
            Some(commit) => update.args([target.path()]).args([commit]).run()?,
            None => update.args(["-d"]).args([target.path()]).run()?,
        };
        if self.branch.is_some() {
            git("symbolic-ref").args(["HEAD"]).args([target.path()]).run()?;
        }
        Ok(())
    }
}

impl fmt::Display for Head {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.branch {
            Some(branch) => write!(f, "branch {}", branch.text())?,
            None => write!(f, "no branch")?,
        }
        match &self.commit {
            Some(commit) => write!(f, " at {commit:.12}"),
            None => write!(f, " with no commit"),
        }
    }
}

/// What git leaves in its folder while an operation is under way, and that operation's command.
pub(crate) const OPERATIONS: &[(&str, &str)] = &[
    ("MERGE_HEAD", "merge"),
    ("rebase-merge", "rebase"),
    ("rebase-apply/applying", "am"),
    ("rebase-apply/rebasing", "rebase"),
    ("CHERRY_PICK_HEAD", "cherry-pick"),
    ("REVERT_HEAD", "revert"),
];

impl Repo {
    pub fn read_head(&self) -> Result<Head> {
        Ok(Head { branch: self.branch()?.map(RepoPath::new), commit: self.object("HEAD")? })
    }

    /// The commands, such as `merge`, that were started and not finished.
    pub fn operations_under_way(&self) -> Vec<String> {
        let started = OPERATIONS.iter().filter(|(mark, _)| self.git_dir().join(mark).exists());
        started.map(|(_, command)| command.to_string()).collect()
    }
}
