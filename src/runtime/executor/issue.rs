//! The `issue` steps.

use super::{Assignment, Executor};
use crate::engine::machine::{Replies, Reply};
use crate::host::forge::{ForgeContext, ForgeError};
use crate::host::git::digest;
use crate::host::tracker::{AnyTracker, Tracker, defuse, own_comment};
use crate::language::spec::builtin::*;
use crate::runtime::{Result, RunIssue};

const NO_ISSUE: &str =
    "This run is for no issue. Start it with `--issue ID`, or have `wf watch` start it.";

impl Executor<'_> {
    /// A text as it may go to the forge. A run for an issue acts on that issue alone.
    pub(super) fn outward(&self, text: &str) -> String {
        if self.setup.borrow().issue.is_some() { defuse(text) } else { text.into() }
    }

    pub(super) async fn issue_read(&self, step: IssueRead) -> Result<Reply> {
        let missing = |why: String| step.fail(IssueResult::default(), why);
        if self.issue_id(&step.id).is_none() {
            return Ok(missing(NO_ISSUE.into()));
        }
        self.at_tracker(&step.id, async |tracker, id| {
            let Some(now) = tracker.read(id).await? else {
                return Ok(missing(format!("The tracker has no issue {id}.")));
            };
            let own = self.setup.borrow().issue.clone().filter(|own| own.id == id);
            let issue = own.unwrap_or_else(|| RunIssue::new(id, &now, None));
            let (text, open) = (issue.text(), now.open);
            let labels = now.labels.into_iter().filter(|it| it.trusted).map(|it| it.name).collect();
            let RunIssue { id, url, title, body, .. } = issue;
            Ok(step.done(IssueResult { id, url, title, body, text, open, labels }))
        })
        .await
    }

    pub(super) async fn issue_comment(
        &self,
        task: &Assignment,
        step: IssueComment,
    ) -> Result<Reply> {
        // A step that is tried again after a fault is a new task, and yet the same comment.
        let text = step.template.as_deref().or(step.body.as_deref()).unwrap_or_default();
        let run = self.setup.borrow().identity().to_owned();
        let key = digest(format!("{run} {} {text}", task.state).as_bytes());
        self.at_tracker(&step.id, async |tracker, id| {
            let comments = tracker.read(id).await?.map(|it| it.comments).unwrap_or_default();
            if comments.iter().all(|it| it.key() != Some(&key)) {
                tracker.comment(id, &own_comment(&key, text)).await?;
            }
            Ok(step.done(()))
        })
        .await
    }

    pub(super) async fn issue_label(&self, step: IssueLabel) -> Result<Reply> {
        self.at_tracker(&step.id, async |tracker, id| {
            for (labels, is_on) in [(&step.remove, false), (&step.add, true)] {
                for label in labels.iter().flatten().map(|it| it.trim()).filter(|it| !it.is_empty())
                {
                    tracker.set_label(id, label, is_on).await?;
                }
            }
            Ok(step.done(()))
        })
        .await
    }

    pub(super) async fn issue_close(&self, step: IssueClose) -> Result<Reply> {
        self.at_tracker(&step.id, async |tracker, id| {
            if tracker.read(id).await?.is_some_and(|issue| issue.open) {
                tracker.close(id).await?;
            }
            Ok(step.done(()))
        })
        .await
    }

    fn issue_id(&self, named: &Option<String>) -> Option<String> {
        named.clone().or_else(|| Some(self.setup.borrow().issue.as_ref()?.id.clone()))
    }

    async fn at_tracker(
        &self,
        named: &Option<String>,
        step: impl AsyncFnOnce(&AnyTracker<'_>, &str) -> Result<Reply, ForgeError>,
    ) -> Result<Reply> {
        let Some(id) = self.issue_id(named) else { return Ok(Reply::error(NO_ISSUE)) };
        let (checkout, setting) = (&self.workspaces.checkout, self.setup.borrow().tracker.clone());
        let context = ForgeContext::unconfined(&self.supervisor, checkout.root());
        let reply =
            async { step(&AnyTracker::open(context, checkout, &setting).await?, &id).await };
        Ok(reply.await.unwrap_or_else(super::pr::fault))
    }
}
