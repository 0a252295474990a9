//! Setting a new repository up for delivery.

use super::{Repo, Result};

impl Repo {
    /// Gives the repository a bare copy of itself as `origin`, inside its own git directory.
    pub fn add_bare_origin(&self) -> Result<()> {
        let origin = self.common_dir().join("origin.git");
        let clone = ["clone", "--quiet", "--bare", "--template=", "--config=core.hooksPath=hooks"];
        self.git().args(clone).args([self.root(), &origin]).run()?;
        self.git().args(["remote", "add", "origin"]).args([origin]).run()?;
        Ok(())
    }

    pub fn configure(&self, key: &str, value: &str) -> Result<()> {
        self.git().args(["config", "--local", key, value]).run().map(drop)
    }
}
