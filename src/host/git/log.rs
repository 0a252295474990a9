//! What commits say of themselves.

use serde::{Deserialize, Serialize};

use super::{Repo, Result};

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct LoggedCommit {
    pub id: String,
    /// In seconds since 1970.
    pub authored: String,
    pub message: String,
}

impl LoggedCommit {
    /// Whether it is this commit, or what a rebase has made of it.
    pub fn is_version_of(&self, other: &Self) -> bool {
        self.id == other.id || (&self.authored, &self.message) == (&other.authored, &other.message)
    }
}

impl Repo {
    /// The latest commits of `tip`, newest first.
    pub fn log(&self, tip: &str, most: u32) -> Result<Vec<LoggedCommit>> {
        let git = self.git().args(["rev-list", "--no-commit-header", "--format=%H %at %B%x00"]);
        let printed =
            git.args([&format!("--max-count={most}"), "--end-of-options", tip, "--"]).run()?;
        let read = |record: &str| {
            let (id, rest) = record.trim().split_once(' ')?;
            let (authored, message) = rest.split_once(' ').unwrap_or((rest, ""));
            Some(LoggedCommit { id: id.into(), authored: authored.into(), message: message.into() })
        };
        Ok(String::from_utf8_lossy(&printed).split('\0').filter_map(read).collect())
    }
}
