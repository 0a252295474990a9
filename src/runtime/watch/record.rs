//! What the service remembers of one issue.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use super::is_outage;
use crate::host::tracker::{Issue, Label};
use crate::runtime::store::OpenQuestion;
use crate::runtime::{RunError, RunIssue};

const LONGEST_BACKOFF: Duration = Duration::from_secs(15 * 60);

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Record {
    pub id: String,
    /// The tracker has news of it that have not been acted on.
    pub is_stale: bool,
    /// The settings of labels that have had their turn.
    pub handled: BTreeSet<String>,
    pub order: Option<Order>,
    pub trouble: Option<Trouble>,
}

/// What one setting of a label asks for.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Order {
    pub label: String,
    pub event: String,
    /// That event, and those of the other rules' labels that the issue had then.
    pub events: Vec<String>,
    pub issue: RunIssue,
    /// Those that people with write access have set.
    pub labels: Vec<String>,
    pub created: String,
    pub blocked_by: Vec<String>,
    pub last_read: Option<SystemTime>,
    /// Why it gets no run.
    pub refusal: Option<String>,
    pub withdrawal: Option<Withdrawal>,
    /// It is chosen and stored before the run starts.
    pub run: Option<String>,
    pub has_started: bool,
    /// The comments that are older than the run, and the commands that have been dealt with.
    pub settled: BTreeSet<String>,
    /// The service's own comments, by name.
    pub posted: BTreeMap<String, Posted>,
    pub asked: Vec<OpenQuestion>,
    /// Since the run began, or a person last resumed it from the issue.
    pub resumes: u32,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Posted {
    pub id: String,
    pub digest: String,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Withdrawal {
    Closed,
    Unlabelled,
    Deleted,
    /// By a service in another clone.
    Taken,
}

/// The issue is left alone for a while, so that it holds up no other.
#[derive(Serialize, Deserialize)]
pub(super) struct Trouble {
    pub cause: String,
    pub is_outage: bool,
    pub failures: u32,
    pub until: SystemTime,
}

/// The pause after so many failures in a row.
pub(super) fn backoff(poll: Duration, failures: u32) -> Duration {
    poll.saturating_mul(2u32.saturating_pow(failures)).min(LONGEST_BACKOFF.max(poll))
}

impl Record {
    pub fn is_active(&self) -> bool {
        self.is_stale || self.order.is_some()
    }

    pub fn is_left_alone(&self) -> bool {
        self.trouble.as_ref().is_some_and(|trouble| trouble.until > SystemTime::now())
    }

    pub fn fail(&mut self, error: &RunError, poll: Duration) {
        let failures = self.trouble.as_ref().map_or(0, |it| it.failures) + 1;
        let until = SystemTime::now() + backoff(poll, failures);
        let (cause, is_outage) = (error.to_string(), is_outage(error));
        (self.is_stale, self.trouble) = (true, Some(Trouble { cause, is_outage, failures, until }));
    }

    /// Makes an order of the first of `labels` that counts, and has not had its turn.
    pub fn admit(&mut self, issue: &Issue, labels: &[String]) {
        let all = labels.iter().filter_map(|name| Some((name, issue.label(name)?)));
        let new: Vec<_> =
            all.filter(|(_, it)| it.trusted && !self.handled.contains(&it.event)).collect();
        let Some((name, label)) = new.first().filter(|_| issue.open) else { return };
        let mut order = Order::new(&self.id, issue, name, label);
        order.events = new.iter().map(|(_, it)| it.event.clone()).collect();
        order.update(Some(issue));
        self.order = Some(order);
    }

    /// Labels that were on the issue all along have had their turn with it.
    pub fn close_order(&mut self, issue: Option<&Issue>) {
        let Some(order) = self.order.take() else { return };
        let never_began =
            order.posted.is_empty() && !order.has_started && order.withdrawal.is_some();
        self.handled.extend(order.events.into_iter().filter(|_| !never_began));
        self.is_stale |= issue.is_none() && order.withdrawal != Some(Withdrawal::Deleted);
    }
}

impl Order {
    fn new(id: &str, issue: &Issue, name: &str, label: &Label) -> Self {
        let edited = "someone without write access may have edited it since it got its label, so read it again";
        Self {
            label: name.into(),
            event: label.event.clone(),
            issue: RunIssue::new(id, issue, Some(label)),
            created: issue.created.clone(),
            refusal: label.edited.then(|| edited.into()),
            ..Self::default()
        }
    }

    pub fn has_failed_to_start(&self) -> bool {
        self.run.is_some() && !self.has_started
    }

    /// Takes all from the issue as it is now but its text.
    pub fn update(&mut self, issue: Option<&Issue>) {
        self.last_read = Some(SystemTime::now());
        let Some(issue) = issue else { return self.withdrawal = Some(Withdrawal::Deleted) };
        // A tracker may show a label a moment before the event that set it.
        let is_on = issue
            .label(&self.label)
            .is_some_and(|it| it.event == self.event || it.event.is_empty());
        self.withdrawal = match (issue.open, is_on) {
            (false, _) => Some(Withdrawal::Closed),
            (_, false) => Some(Withdrawal::Unlabelled),
            _ => None,
        };
        self.labels =
            issue.labels.iter().filter(|it| it.trusted).map(|it| it.name.clone()).collect();
        self.blocked_by = issue.blocked_by.clone();
    }
}
