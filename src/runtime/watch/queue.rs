//! Which issues start now, and why the others wait.

use std::path::Path;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::Mode;
use super::poll::Poll;
use super::record::{Order, Record};
use crate::host::tracker::is_same_label;
use crate::runtime::Result;
use crate::runtime::store::{StoreError, WatchStore};

const KEY: &str = "overview";

/// What a poll has left.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Overview {
    /// In a dry run, what would have started.
    pub started: Vec<QueueEntry>,
    /// Next first.
    pub queue: Vec<QueueEntry>,
    pub problems: Vec<String>,
    #[serde(skip)]
    pub(super) is_busy: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct QueueEntry {
    pub issue: String,
    pub title: String,
    pub url: String,
    pub workflow: String,
    /// Why it has not started, as a clause.
    pub reason: Option<String>,
}

impl Overview {
    /// That of the clone's latest poll.
    pub fn find(common_dir: &Path) -> Result<Self, StoreError> {
        WatchStore::find(common_dir)?.map_or(Ok(Self::default()), |store| Self::load(&store))
    }

    pub fn of_problem(problem: String) -> Self {
        Self { problems: vec![problem], ..Self::default() }
    }

    pub(super) fn load(store: &WatchStore) -> Result<Self, StoreError> {
        Ok(store.get(KEY)?.unwrap_or_default())
    }

    pub(super) fn save(&self, store: &WatchStore) -> Result<(), StoreError> {
        store.put(KEY, self)
    }
}

impl Poll<'_> {
    pub(super) async fn start_queued(&self, mut records: Vec<Record>) -> Result<Overview> {
        records.sort_by_cached_key(|record| record.order.as_ref().map(|order| self.rank(order)));
        let spent = self.rules.watch.limits.reached_today(&self.service.store)?;
        let mut overview = Overview::default();
        for record in &mut records {
            let Some(order) = record.order.as_ref().filter(|order| !order.has_started) else {
                continue;
            };
            let workflow = self.rules.rule(&order.label).map(|rule| rule.workflow.value.clone());
            let mut entry = QueueEntry {
                issue: record.id.clone(),
                title: order.issue.title.clone(),
                url: order.issue.url.clone(),
                workflow: workflow.unwrap_or_default(),
                reason: order.refusal.clone().or_else(|| self.obstacle(order, &spent)),
            };
            let is_its_turn =
                (entry.reason.is_none() || order.refusal.is_some()) && !record.is_left_alone();
            let mut has_started = is_its_turn && entry.reason.is_none();
            if is_its_turn && self.service.watch.mode != Mode::DryRun {
                let outcome = self.take_turn(record).await;
                self.conclude(record, outcome)?;
                let Some(order) = &record.order else { continue };
                has_started = order.has_started;
            }
            if has_started {
                self.working.update(|count| count + 1);
                overview.started.push(entry);
            } else {
                entry.reason.get_or_insert("it could not start, and is tried again".into());
                overview.queue.push(entry);
            }
        }
        let troubles = records.iter().filter_map(|it| Some((&it.id, it.trouble.as_ref()?)));
        overview.problems = troubles.map(|(id, it)| format!("issue {id}: {}", it.cause)).collect();
        let will_retry = records.iter().flat_map(|it| &it.trouble).any(|it| it.is_outage);
        Ok(Overview {
            is_busy: will_retry || self.is_busy.get() || self.working.get() > 0,
            ..overview
        })
    }

    /// By priority, then by age. Ids that are numbers sort as numbers.
    fn rank(&self, order: &Order) -> (usize, Option<Timestamp>, usize, String) {
        let has = |label: &String| order.labels.iter().any(|it| is_same_label(it, label));
        let priority = self.rules.watch.priority.iter().position(has).unwrap_or(usize::MAX);
        (priority, order.created.parse().ok(), order.issue.id.len(), order.issue.id.clone())
    }

    fn obstacle(&self, order: &Order, spent: &Option<String>) -> Option<String> {
        let is_full = self.working.get() >= self.rules.watch.limits.runs;
        match &order.blocked_by[..] {
            [] => spent.clone().or(is_full.then(|| "no slot is free".into())),
            [one] => Some(format!("it waits for issue {one}")),
            several => Some(format!("it waits for issues {}", several.join(", "))),
        }
    }
}
