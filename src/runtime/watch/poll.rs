//! One pass over the tracker's news and the runs.

use std::cell::Cell;
use std::time::Duration;

use super::record::{Order, Record};
use super::rules::Rules;
use super::{Mode, Overview, Service, is_outage};
use crate::host::forge::ForgeContext;
use crate::host::tracker::{AnyTracker, Issue, Tracker};
use crate::runtime::store::Store;
use crate::runtime::{Result, remote};

/// A blocker in another repository closes with no news in this one.
const BLOCKED_READ: Duration = Duration::from_secs(10 * 60);
/// After so many, the trouble is the tracker's and not one issue's.
const MOST_OUTAGES: u32 = 3;

pub(super) struct Poll<'a> {
    pub service: &'a Service<'a>,
    pub rules: &'a Rules,
    pub tracker: AnyTracker<'a>,
    pub runs: Store,
    /// How many runs have a slot, or wait for one.
    pub working: Cell<usize>,
    /// Whether something will happen with no person's help.
    pub is_busy: Cell<bool>,
    outages: Cell<u32>,
}

impl Service<'_> {
    pub(super) async fn poll(&self, rules: &Rules) -> Result<Overview> {
        rules.watch.limits.save(&self.store)?;
        let tracker = AnyTracker::open(self.context(), &self.repo, &rules.tracker).await?;
        let runs = Store::new(self.repo.common_dir());
        remote::refresh(self.watch.project, None).or_else(|error| match rules.watch.is_remote {
            true => Err(error),
            false => Ok(()),
        })?;
        let (working, is_busy, outages) = Default::default();
        let poll = Poll { service: self, rules, tracker, runs, working, is_busy, outages };
        let has_news = poll.list().await?;
        let mut records: Vec<Record> = self.store.active_issues(&rules.tracker.kind)?;
        for record in &mut records {
            record.is_stale |=
                record.order.as_ref().is_some_and(|it| may_be_unblocked(it, has_news));
            // A run that stops while it is being looked at has its news told by the next poll.
            poll.is_busy.update(|is_busy| is_busy || poll.is_working(record));
            if !record.is_left_alone() {
                let attended = poll.attend(record).await;
                poll.conclude(record, attended)?;
            }
            poll.working.update(|count| count + usize::from(poll.is_working(record)));
        }
        poll.start_queued(records).await
    }

    pub(super) fn context(&self) -> ForgeContext<'_> {
        ForgeContext::unconfined(&self.supervisor, self.repo.root())
    }
}

fn may_be_unblocked(order: &Order, has_news: bool) -> bool {
    let is_old =
        order.last_read.and_then(|it| it.elapsed().ok()).is_none_or(|it| it > BLOCKED_READ);
    !order.has_started && !order.blocked_by.is_empty() && (has_news || is_old)
}

impl Poll<'_> {
    /// Marks the issues that must be read, and says whether any issue has changed.
    async fn list(&self) -> Result<bool> {
        let (store, kind) = (&self.service.store, &self.rules.tracker.kind);
        let scope = (kind.clone(), self.rules.labels());
        let saved: Option<(_, Option<String>)> = store.get("cursor")?;
        let cursor = saved.filter(|(then, _)| scope == *then).and_then(|(_, cursor)| cursor);
        let changes = self.tracker.list(&scope.1, cursor.as_deref()).await?;
        let mut stale: Vec<Record> =
            if cursor.is_none() { store.active_issues(kind)? } else { Vec::new() };
        for id in &changes.labelled {
            stale.push(
                store
                    .issue(kind, id)?
                    .unwrap_or_else(|| Record { id: id.clone(), ..Record::default() }),
            );
        }
        for id in &changes.others {
            stale.extend(store.issue(kind, id)?.filter(Record::is_active));
        }
        for record in stale {
            self.save(&Record { is_stale: true, ..record })?;
        }
        store.put("cursor", &(scope, changes.cursor))?;
        Ok(!changes.labelled.is_empty() || !changes.others.is_empty())
    }

    async fn attend(&self, record: &mut Record) -> Result<()> {
        let mut issue = None;
        if std::mem::take(&mut record.is_stale) {
            issue = self.tracker.read(&record.id).await?;
            record.order.iter_mut().for_each(|order| order.update(issue.as_ref()));
        }
        if self.is_over(record, issue.as_ref()).await? {
            record.close_order(issue.as_ref());
        }
        if let Some(issue) = issue.filter(|_| record.order.is_none()) {
            let labels = self.rules.labels();
            for label in labels.iter().filter_map(|name| issue.label(name)).filter(|_| issue.open) {
                if !label.trusted
                    && !label.event.is_empty()
                    && record.handled.insert(label.event.clone())
                {
                    let why = "was not set by someone with write access, and does not count";
                    self.service
                        .log(format!("Issue {}: the label `{}` {why}.", record.id, label.name));
                }
            }
            record.admit(&issue, &labels);
            if self.is_over(record, Some(&issue)).await? {
                record.close_order(Some(&issue));
            }
        }
        Ok(())
    }

    /// Does what its order needs, if it has one, short of starting a run.
    async fn is_over(&self, record: &mut Record, issue: Option<&Issue>) -> Result<bool> {
        let Some(order) = &mut record.order else { return Ok(false) };
        order.has_started |= order.run.as_ref().is_some_and(|id| self.runs.folder(id).is_ok());
        match (order.has_started, self.service.watch.mode) {
            (true, Mode::DryRun) => Ok(false),
            (true, _) => self.supervise(record, issue).await,
            (false, _) => self.leaves_queue(order, issue).await,
        }
    }

    /// Stores the record, with how the work on it went.
    pub(super) fn conclude(&self, record: &mut Record, outcome: Result<()>) -> Result<()> {
        match outcome {
            Ok(()) if !record.order.as_ref().is_some_and(Order::has_failed_to_start) => {
                record.trouble = None
            }
            Ok(()) => {}
            Err(error) => {
                record.fail(&error, self.rules.watch.poll);
                self.save(record)?;
                self.outages.update(|count| count + u32::from(is_outage(&error)));
                return if self.outages.get() < MOST_OUTAGES { Ok(()) } else { Err(error) };
            }
        }
        self.save(record)
    }

    pub(super) fn save(&self, record: &Record) -> Result<()> {
        Ok(self.service.store.put_issue(
            &self.rules.tracker.kind,
            &record.id,
            record.is_active(),
            record,
        )?)
    }

    pub(super) fn log(&self, order: &Order, what: &str) {
        self.is_busy.set(true);
        self.service.log(format!("Issue {}: {what}", order.issue.id));
    }
}
