//! Claiming an issue and starting its run.
//!
//! Services in different clones share only the tracker. Each posts its status comment and reads the
//! issue again, and the one whose comment came first has the issue.

use super::conversation::STATUS;
use super::poll::Poll;
use super::record::{Order, Record, Withdrawal};
use super::{Mode, texts};
use crate::host::git::digest;
use crate::host::tracker::{Comment, Issue, Tracker};
use crate::runtime::{Request, Result, RunError, Start};

impl Poll<'_> {
    /// Whether an order that has no run is withdrawn, has lost its rule, or is another service's.
    pub(super) async fn leaves_queue(
        &self,
        order: &mut Order,
        issue: Option<&Issue>,
    ) -> Result<bool> {
        if self.rules.rule(&order.label).is_none() {
            order.withdrawal.get_or_insert(Withdrawal::Unlabelled);
        }
        let claims: Vec<&Comment> = issue.iter().flat_map(|issue| order.claims(issue)).collect();
        let is_mine = |comment: &&Comment| self.is_own_status(order, comment);
        let is_lost = issue.is_some_and(|issue| self.is_taken(order, issue));
        if self.service.watch.mode == Mode::DryRun {
            return Ok(is_lost || order.withdrawal.is_some());
        }
        if is_lost {
            for own in claims.iter().copied().filter(is_mine) {
                self.tracker.delete_comment(&order.issue.id, &own.id).await?;
            }
            self.log(order, "a `wf watch` in another clone has taken it.");
        } else if let Some(why) = order.withdrawal.filter(|_| claims.iter().any(is_mine)) {
            self.say(order, issue, STATUS, &texts::withdrawn(why)).await?;
        }
        Ok(is_lost || order.withdrawal.is_some())
    }

    pub(super) async fn take_turn(&self, record: &mut Record) -> Result<()> {
        // What is stored now makes the next poll look, should this one be cut off.
        record.is_stale = true;
        self.save(record)?;
        let Some(issue) = self.claim(record).await? else { return Ok(()) };
        let Some(order) = &mut record.order else { return Ok(()) };
        order.issue = order.issue.clone().with_comments(&issue);
        order.settled = issue.comments.iter().map(|comment| comment.id.clone()).collect();
        if let Some(why) = order.refusal.clone().or(order.issue.check_length().err()) {
            self.say(order, Some(&issue), STATUS, &texts::refused(order, &why)).await?;
            self.log(order, &format!("it gets no run: {why}."));
            record.close_order(Some(&issue));
            return Ok(());
        }
        let Some(rule) = self.rules.rule(&order.label) else { return Ok(()) };
        let id = order.run.get_or_insert_with(|| self.free_id(&record.id)).clone();
        let start =
            Start { id: Some(id.clone()), ..self.rules.start(rule, &order.issue, &order.labels) };
        self.save(record)?;
        let submitted = self.submit(&Request::Start(start));
        let Some(order) = &mut record.order else { return Ok(()) };
        order.has_started = self.runs.folder(&id).is_ok();
        if let (Err(why), false) = (submitted, order.has_started) {
            self.say(order, Some(&issue), STATUS, &texts::cannot_start(&why)).await?;
            return Err(RunError::Usage(format!("its run cannot start: {why}")));
        }
        self.log(order, &format!("started the run `{id}` of {}.", rule.workflow.value));
        Ok(())
    }

    /// The issue as it is now, if it is this service's and may still start.
    async fn claim(&self, record: &mut Record) -> Result<Option<Issue>> {
        for may_post in [true, false] {
            let Some(order) = &mut record.order else { break };
            let issue = self.tracker.read(&record.id).await?;
            order.update(issue.as_ref());
            if self.leaves_queue(order, issue.as_ref()).await? {
                record.close_order(issue.as_ref());
                break;
            }
            let Some(issue) =
                issue.filter(|_| order.blocked_by.is_empty() || order.refusal.is_some())
            else {
                break;
            };
            if order.claims(&issue).next().is_some() {
                return Ok(Some(issue));
            }
            if !may_post {
                let cause = "the tracker does not show wf's own comment as trusted and unchanged";
                return Err(RunError::Usage(cause.into()));
            }
            order.forget_deleted_status(&issue);
            self.say(order, Some(&issue), STATUS, texts::STARTING).await?;
        }
        Ok(None)
    }

    fn free_id(&self, issue: &str) -> String {
        let is_plain =
            issue.len() <= 32 && issue.chars().all(|c| c.is_ascii_alphanumeric() || c == '-');
        let name = if is_plain { issue.into() } else { digest(issue.as_bytes())[..8].to_owned() };
        let mut id = format!("issue-{name}");
        for attempt in 2.. {
            if self.runs.folder(&id).is_err() {
                break;
            }
            id = format!("issue-{name}.{attempt}");
        }
        id
    }
}
