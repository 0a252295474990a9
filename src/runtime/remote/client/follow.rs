//! Showing a remote run as it goes.

use std::time::{Duration, Instant};

use super::{Client, Pace, Wait, is_served, outcome, reference, why_held_up};
use crate::engine::machine::Event;
use crate::runtime::remote::temporal::ask;
use crate::runtime::remote::{Errand, Pool, RELEASE, RunRef};
use crate::runtime::runner::Stop;
use crate::runtime::store::Run;
use crate::runtime::{Result, RunError};

/// With no news for this long, the server is asked why.
const SILENCE: Duration = Duration::from_secs(10);

impl Client<'_> {
    /// Shows the events after `seen`, until the run has taken the message with this `receipt` and stopped.
    pub(super) fn follow(
        &self,
        run: &Run,
        mut receipt: Option<String>,
        pool: Pool,
        mut seen: i64,
    ) -> Result<Stop> {
        let wanted = RunRef { release: RELEASE.into(), ..reference(run)? };
        if !self.progress.is_detached() {
            self.progress.note("The run is remote, and goes on if you press Ctrl-C.".into());
        }
        let (wait, mut last_news, mut pace) =
            (Wait::for_worker(self, run)?, Instant::now(), Pace::of(&self.archive));
        let mut told = why_held_up(&pool, &wanted);
        told.iter().for_each(|reason| self.progress.note(reason.clone()));
        loop {
            for logged in run.events_in(seen + 1..=i64::MAX)? {
                if let Event::Ended { task: Some(task), .. }
                | Event::Retry { task: Some(task), .. } = logged.event
                {
                    self.progress.finished(task);
                }
                self.progress.events(&[logged.event]);
                (seen, last_news, pace) = (logged.seq, Instant::now(), Pace::of(&self.archive));
            }
            if let Some(id) = &receipt
                && outcome(run, id)?.is_some()
            {
                receipt = None;
            }
            if receipt.is_none() && !run.is_live() && run.last_seq()? == seen {
                return Stop::of(run);
            }
            let is_left = receipt.is_none() || !is_served(&pool, RELEASE) || wait.is_over();
            if is_left && self.progress.is_detached() {
                self.progress.under_way(run.folder());
                return Stop::of(run);
            }
            pace.pause();
            let refreshed = self.refresh(run);
            if refreshed.as_ref().is_err_and(|it| matches!(it, RunError::Store(_))) {
                return refreshed.and_then(|_| Stop::of(run));
            }
            if last_news.elapsed() > SILENCE {
                let asked = refreshed.and_then(|_| ask(&Errand::Look(wanted.clone())));
                let reason =
                    asked.map_or_else(|it| Some(it.to_string()), |it| why_held_up(&it, &wanted));
                let reason = reason.or(run.unsaved()?);
                reason
                    .iter()
                    .filter(|_| reason != told)
                    .for_each(|it| self.progress.note(it.clone()));
                (told, last_news) = (reason, Instant::now());
            }
        }
    }
}
