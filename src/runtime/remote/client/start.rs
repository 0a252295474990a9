//! Sending a new run off.

use super::{Client, reference};
use crate::host::git::{Head, RepoImage, disk};
use crate::runtime::remote::manifest::Manifest;
use crate::runtime::remote::saver::Saver;
use crate::runtime::remote::temporal::ask;
use crate::runtime::remote::{Errand, RunRef};
use crate::runtime::runner::Stop;
use crate::runtime::store::Run;
use crate::runtime::{Result, RunError};
use crate::shared::text::file_list;

impl Client<'_> {
    /// Refuses what could not start, before anything is stored. Gives the commit to start from.
    pub fn check_start(&self, run: &RunRef, base: Option<&String>) -> Result<String> {
        let repo = &self.archive.repo;
        let no_commit = || RunError::Usage("a remote run needs a commit to start from".into());
        let head = repo.object("HEAD")?.ok_or_else(no_commit)?;
        let unpushed = [&head].into_iter().chain(base).cloned();
        let unpushed = unpushed.chain(["--not".into(), "--remotes".into()]);
        if let Some(leak) = repo.leak_in_commits(&unpushed.collect::<Vec<_>>())? {
            return Err(RunError::Usage(format!("the run's first commit cannot be sent. {leak}")));
        }
        for (name, inner) in repo.submodules()? {
            let commit = repo.object(&format!("{head}:{}", name.text()))?;
            if !commit.map_or(Ok(true), |commit| inner.is_pushed(&commit))? {
                return Err(RunError::Usage(format!(
                    "the submodule {} is at a commit that no worker can fetch; push that first",
                    name.text()
                )));
            }
        }
        ask(&Errand::Look(run.clone()))?;
        let branch = format!("wf/{}", run.id);
        if self.archive.tip(&run.id)?.or(self.archive.branch_tip(&branch)?).is_some() {
            let taken = format!("the git remote has had a run `{}`; choose another --id", run.id);
            return Err(RunError::Usage(taken));
        }
        let uncommitted = repo.status()?.files;
        if !uncommitted.is_empty() && base.is_none() {
            self.progress.note(format!(
                "The run starts from the commit {head:.12}. These changes of yours stay here:\n{}",
                file_list(&uncommitted)
            ));
        }
        Ok(head)
    }

    /// Saves a run that has just been stored here. From then on, the store has only a mirror of it.
    pub fn publish(&self, run: &Run, start: String) -> Result<()> {
        self.archive.push_large_files_of(&start)?;
        let head = Head { commit: Some(start.clone()), ..self.archive.repo.read_head()? };
        let checkout = RepoImage { head, ..RepoImage::default() };
        let manifest =
            Manifest { key: reference(run)?.key, start, checkout, ..Manifest::default() };
        let mut saver = Saver::new(run, self.archive.clone(), manifest, None);
        saver.save()?;
        Ok(disk::write(&run.folder().mirror_file(), saver.tip.unwrap_or_default().as_bytes())?)
    }

    /// Shows the events after `seen`.
    pub fn start(&self, run: &Run, seen: i64) -> Result<Stop> {
        let pool = self.send(run, None).map_err(|cause| cause.interrupting(&run.id))?;
        self.follow(run, None, pool, seen)
    }
}
