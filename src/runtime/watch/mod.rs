//! `wf watch`: a run for each labelled issue, with the conversation on that issue.
//!
//! The service can be killed at any moment. Whatever it does is either found again, as a run is by
//! its id and a comment by its key, or does no harm when it is done twice.

mod conversation;
mod limits;
mod poll;
mod queue;
mod record;
mod rules;
mod start;
mod supervision;
mod texts;
mod trial;

use std::collections::BTreeSet;
use std::time::Duration;

pub(crate) use self::queue::Overview;
use self::record::backoff;
use self::rules::Rules;
pub(crate) use self::trial::{TRIAL, try_rule};
use super::runner::block_on;
use super::store::WatchStore;
use super::{Progress, Project, Result, RunError, person_only};
use crate::host::forge::ForgeError;
use crate::host::git::{Repo, digest};
use crate::host::process::Supervisor;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Mode {
    Forever,
    Once,
    /// Until every run has ended or waits for a person, and no other can start.
    UntilIdle,
    /// One poll that changes nothing.
    DryRun,
}

pub(crate) struct Watch<'a> {
    pub project: &'a Project,
    pub mode: Mode,
    pub is_unconfined: bool,
    pub progress: &'a dyn Progress,
}

struct Service<'a> {
    watch: Watch<'a>,
    repo: Repo,
    store: WatchStore,
    supervisor: Supervisor,
    /// Tells this clone's comments from those of a service in another.
    owner: String,
}

impl Watch<'_> {
    /// Gives what the last poll left, or nothing if another service is at work in this clone.
    pub fn serve(self) -> Result<Option<Overview>> {
        person_only("watch a tracker")?;
        let repo = self.project.repo()?;
        let store = match self.mode {
            Mode::DryRun => WatchStore::scratch_copy(repo.common_dir())?,
            _ => WatchStore::open(repo.common_dir())?,
        };
        let mut lock = if self.mode == Mode::DryRun { None } else { store.lock()? };
        if lock.is_none() && self.mode != Mode::DryRun {
            self.progress.note("Another `wf watch` is at work in this clone.".into());
            if self.mode != Mode::Forever {
                return Ok(None);
            }
            self.progress.note("This one takes over when that one ends.".into());
            while lock.is_none() {
                std::thread::sleep(Duration::from_secs(1));
                lock = store.lock()?;
            }
        }
        let id = store.get("id")?.unwrap_or_else(|| uuid::Uuid::new_v4().to_string());
        store.put("id", &id)?;
        // A copy of the clone has the same id.
        let owner = digest(format!("{id} {}", repo.common_dir().display()).as_bytes());
        block_on(async {
            let supervisor =
                Supervisor::without_adoption(&owner, None).map_err(RunError::System)?;
            Service { watch: self, repo, store, supervisor, owner }.serve().await.map(Some)
        })
    }
}

impl Service<'_> {
    async fn serve(&self) -> Result<Overview> {
        let (mut rules, mut failures, mut told) = (None, 0, BTreeSet::new());
        loop {
            let is_first = rules.is_none();
            let (current, mistake) = Rules::current(self, rules.take())?;
            let polled = self.poll(&current).await;
            failures = if polled.is_ok() { 0 } else { failures + 1 };
            let mut overview = match polled {
                Ok(overview) => overview,
                Err(error) if is_first && !is_outage(&error) => return Err(error),
                Err(error) => {
                    let (earlier, is_busy) = (Overview::load(&self.store)?, is_outage(&error));
                    Overview { problems: vec![error.to_string()], is_busy, ..earlier }
                }
            };
            overview.problems.extend(mistake);
            let news = overview.problems.iter().filter(|problem| !told.contains(*problem));
            news.for_each(|problem| self.log(format!("error: {problem}")));
            told = overview.problems.iter().cloned().collect();
            // A full disk must not end the service, and the poll has reported it.
            _ = overview.save(&self.store);
            match self.watch.mode {
                Mode::Forever => {}
                Mode::UntilIdle if overview.is_busy => {}
                _ => return Ok(overview),
            }
            tokio::time::sleep(backoff(current.watch.poll, failures)).await;
            rules = Some(current);
        }
    }

    fn log(&self, message: String) {
        self.watch.progress.note(message);
    }
}

fn is_outage(error: &RunError) -> bool {
    matches!(error, RunError::Forge(ForgeError::Outage(_)))
}
