//! Repositories inside a work tree.

use super::{Repo, RepoPath, Result, records};

impl Repo {
    /// The repository whose root is the folder `name`. In a workspace, one that a step has made is none.
    pub fn nested(&self, name: &RepoPath) -> Option<Repo> {
        let Some(private) = &self.private else { return self.discover_nested(name) };
        let mut known = private.nested_repos().ok()?.into_iter().map(|(_, repo)| repo);
        known.find(|repo| repo.root() == self.on_disk(name))
    }

    /// Left out: one that git cannot open, and another work tree of this repository.
    pub fn discover_nested(&self, name: &RepoPath) -> Option<Repo> {
        let root = self.on_disk(name);
        let inner = Repo::discover(&root).ok();
        inner.filter(|inner| inner.root() == root && inner.common_dir() != self.common_dir())
    }

    /// Those that are checked out.
    pub fn submodules(&self) -> Result<Vec<(RepoPath, Repo)>> {
        let checked_out = |name: RepoPath| self.nested(&name).map(|inner| (name, inner));
        Ok(self.gitlinks()?.into_iter().filter_map(checked_out).collect())
    }

    pub fn gitlinks(&self) -> Result<Vec<RepoPath>> {
        if !self.root().join(".gitmodules").exists() {
            return Ok(Vec::new());
        }
        let listing = self.git().args(["ls-files", "--stage", "-z"]).run()?;
        let links = records(&listing).filter(|record| record.starts_with(b"160000 "));
        let names = links.filter_map(|record| record.splitn(2, |byte| *byte == b'\t').nth(1));
        Ok(names.map(RepoPath::new).collect())
    }
}
