use super::stage::Stage;
use super::status::Survey;
use super::{Repo, Result};

impl Repo {
    /// The id of a tree with every file of the work tree that git does not ignore.
    ///
    /// A submodule counts as its commit. Other nested repositories are left out.
    pub(crate) fn snapshot(&self) -> Result<String> {
        self.stage_all()?.tree()
    }

    pub(super) fn stage_all(&self) -> Result<Stage<'_>> {
        let stage = Stage::copy_of(self, &self.index_file())?;
        stage.uncover()?;
        stage.catch_up(&[])?;
        Ok(stage)
    }
}

impl Stage<'_> {
    /// Records all that differs on disk, and returns what `git status` said with `options`.
    pub(super) fn catch_up(&self, options: &[&str]) -> Result<Survey> {
        // Git may refresh this copy, so that files with stale times are hashed only once.
        let git = self.git().env("GIT_OPTIONAL_LOCKS", "1");
        let survey = Survey::take(git, &[&["--ignore-submodules=dirty"], options].concat())?;
        let untracked = survey.untracked.iter().filter(|name| name.reserved_part().is_none());
        self.record(survey.changed.iter().chain(untracked))?;
        Ok(survey)
    }
}
