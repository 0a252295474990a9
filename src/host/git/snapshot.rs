use super::{Objects, Repo, Result, Stage, Survey, disk, in_parallel};

impl Repo {
    /// The id of a tree with every file of the work tree that git does not ignore.
    ///
    /// A submodule counts as its commit. Other nested repositories are left out.
    pub(crate) fn snapshot(&self) -> Result<String> {
        let stage = Stage::copy_of(self, &self.index_file())?;
        let (survey, _) = stage.catch_up_fully(&[])?;
        let tree = stage.tree_after(&survey)?;
        self.keep_originals(&tree, survey.differing()).map(|()| tree)
    }

    /// A snapshot that also has the files of `earlier` that have only become ignored since.
    pub(crate) fn snapshot_after(&self, earlier: &str) -> Result<String> {
        let tree = self.snapshot()?;
        let changes = Objects::open(self)?.changes(earlier, &tree)?;
        let gone = changes.iter().filter(|change| change.new.is_none()).map(|it| &it.name);
        let ignored: Vec<_> = gone.filter(|name| disk::is_file(self.root(), name)).collect();
        if ignored.is_empty() {
            return Ok(tree);
        }
        let stage = Stage::holding(self, &tree)?;
        stage.record(ignored)?;
        stage.tree()
    }
}

impl Stage<'_> {
    /// Records what git sees to differ on disk.
    pub(crate) fn catch_up(&self) -> Result<()> {
        self.record_all(&self.look(&[])?)
    }

    /// Records all that differs on disk, also in files that git is told to look away from. Returns
    /// what `git status` said with `options`, and whether the checkout is sparse.
    pub(crate) fn catch_up_fully(&self, options: &[&str]) -> Result<(Survey, bool)> {
        // Few indexes have such files, so the first look does not wait to hear of them.
        let (first_look, covers) = in_parallel(|| self.look(options), || self.covers());
        let covers = covers?;
        let survey = if self.uncover(&covers)? { self.look(options)? } else { first_look? };
        self.record_all(&survey)?;
        Ok((survey, covers.sparse))
    }

    fn look(&self, options: &[&str]) -> Result<Survey> {
        // Git may refresh this copy, so that files with stale times are hashed only once.
        let git = self.git().env("GIT_OPTIONAL_LOCKS", "1");
        Survey::take(git, &[&["--ignore-submodules=dirty"], options].concat())
    }

    fn record_all(&self, survey: &Survey) -> Result<()> {
        let untracked = survey.untracked.iter().filter(|name| name.reserved_part().is_none());
        self.record(survey.changed.iter().chain(untracked))
    }

    /// The tree that [`Stage::catch_up_fully`] has made. If nothing differed, git need not be asked.
    pub(crate) fn tree_after(&self, survey: &Survey) -> Result<String> {
        let Survey { head, staged, changed, untracked, .. } = survey;
        match &head.commit {
            Some(commit) if staged.is_empty() && changed.is_empty() && untracked.is_empty() => {
                Objects::open(self.repo)?.tree_of(commit)
            }
            _ => self.tree(),
        }
    }
}
