use std::path::PathBuf;

use super::{Git, Repo, Result};

impl Repo {
    /// The file that git runs for this hook, which need not exist.
    pub fn hook(&self, name: &str) -> Result<PathBuf> {
        let folder = Git::new(self.root()).args(["rev-parse", "--git-path", "hooks"]).path()?;
        Ok(self.root().join(folder).join(name))
    }

    /// Whether `core.hooksPath` is set for other repositories too.
    pub fn has_global_hooks_path(&self) -> Result<bool> {
        let query = ["config", "--show-scope", "--get", "core.hooksPath"];
        let scope = Git::new(self.root()).args(query).output()?.stdout;
        Ok(scope.starts_with(b"global") || scope.starts_with(b"system"))
    }
}
