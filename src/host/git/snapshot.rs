use super::{GitStatus, Objects, Repo, Result, Stage, disk, in_parallel};

impl Repo {
    /// The id of a tree with every file of the work tree that git does not ignore.
    ///
    /// A submodule counts as its commit. Other nested repositories are left out.
    pub fn snapshot(&self) -> Result<String> {
        let stage = Stage::copy_of(self, &self.index_file())?;
        let (status, _) = stage.add_all_changes(&[])?;
        let tree = stage.tree_after(&status)?;
        self.keep_originals(&tree, status.differing()).map(|()| tree)
    }

    /// A snapshot that also has the files of `earlier` that have only become ignored since.
    pub fn snapshot_after(&self, earlier: &str) -> Result<String> {
        let tree = self.snapshot()?;
        let changes = Objects::open(self)?.changes(earlier, &tree)?;
        let gone = changes.iter().filter(|change| change.new.is_none()).map(|it| &it.name);
        let ignored: Vec<_> = gone.filter(|name| disk::is_file(self.root(), name)).collect();
        if ignored.is_empty() {
            return Ok(tree);
        }
        let stage = Stage::from_tree(self, &tree)?;
        stage.record(ignored)?;
        stage.tree()
    }
}

impl Stage<'_> {
    /// Records what git sees to differ on disk.
    pub fn add_changes(&self) -> Result<()> {
        self.record_all(&self.status(&[])?)
    }

    /// Records all that differs on disk, also in files that git is told to look away from. Returns
    /// what `git status` said with `options`, and whether the checkout is sparse.
    pub fn add_all_changes(&self, options: &[&str]) -> Result<(GitStatus, bool)> {
        // Few indexes have such files, so the first look does not wait to hear of them.
        let (first_status, skip_bits) = in_parallel(|| self.status(options), || self.skip_bits());
        let skip_bits = skip_bits?;
        let status =
            if self.clear_skip_bits(&skip_bits)? { self.status(options)? } else { first_status? };
        self.record_all(&status)?;
        Ok((status, skip_bits.sparse))
    }

    fn status(&self, options: &[&str]) -> Result<GitStatus> {
        // Git may refresh this copy, so that files with stale times are hashed only once.
        let git = self.git().env("GIT_OPTIONAL_LOCKS", "1");
        GitStatus::take(git, &[&["--ignore-submodules=dirty"], options].concat())
    }

    fn record_all(&self, status: &GitStatus) -> Result<()> {
        let untracked = status.untracked.iter().filter(|name| name.reserved_part().is_none());
        self.record(status.changed.iter().chain(untracked))
    }

    /// The tree that [`Stage::add_all_changes`] has made. If nothing differed, git need not be asked.
    pub fn tree_after(&self, status: &GitStatus) -> Result<String> {
        let GitStatus { head, staged, changed, untracked, .. } = status;
        match &head.commit {
            Some(commit) if staged.is_empty() && changed.is_empty() && untracked.is_empty() => {
                Objects::open(self.repo)?.tree_of(commit)
            }
            _ => self.tree(),
        }
    }
}
