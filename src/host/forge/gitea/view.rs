//! Gathering a pull request's state, which Gitea spreads over several replies.

use std::convert::identity;

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;
use ureq::http::Method;

use super::Gitea;
use super::api::PAGE_SIZE;
use super::replies::{self, Branch, Protection, PullRequest, Statuses, TimelineEvent};
use crate::host::forge::{Base, Comment, Mergeable, Pull, PullSummary, Result, State};
use crate::host::git::git_job;
use crate::host::process::Exit;

impl Gitea<'_> {
    pub(super) async fn pull(&self, number: u64) -> Result<PullRequest> {
        self.api.get(&format!("pulls/{number}")).await
    }

    pub(super) async fn base_of(&self, pull: &PullRequest) -> Result<Branch> {
        self.api.get(&format!("branches/{}", encoded(&pull.base.label))).await
    }

    pub(super) async fn listed(&self, pull: &PullRequest) -> Result<PullSummary> {
        let (number, state, mut head) = (pull.number, pull.state(), pull.head.sha.clone());
        if state != State::Open {
            let path = format!("git/refs/pull/{number}/head");
            if let Some(found) = self.api.send_if_there(Method::GET, &path, None).await? {
                let found: Value = self.api.parse(&found)?;
                let sha = &found.get(0).unwrap_or(&found)["object"]["sha"];
                head = sha.as_str().map_or(head, Into::into);
            }
        }
        Ok(PullSummary { number, url: pull.html_url.clone(), state, head })
    }

    pub(super) async fn load(&self, number: u64) -> Result<Pull> {
        let pull = self.pull(number).await?;
        let PullSummary { url, state, head, .. } = self.listed(&pull).await?;
        if state != State::Open {
            return Ok(Pull { number, url, state, head, ..Pull::default() });
        }
        let base = self.base_of(&pull).await?;
        let statuses = format!("commits/{}/status?", encoded(&head));
        let statuses = self.api.pages(&statuses, 0, |page: Statuses| page.statuses).await?;
        let reviews = self.api.pages(&format!("pulls/{number}/reviews?"), 0, identity).await?;
        let (review, change_requests) = replies::review(reviews, &head, &base);
        let mut comments = Vec::new();
        for request in change_requests {
            let path = format!("pulls/{number}/reviews/{}/comments", request.id);
            let on_files = self.api.get::<Option<_>>(&path).await?.unwrap_or_default();
            comments.extend(Comment::of_review(request.author(), &request.body, on_files));
        }
        let is_up_to_date = self.is_up_to_date(&pull).await?;
        // Gitea says the same of a conflict, of a draft, and while it is working that out.
        let may_conflict_with = (!pull.mergeable && !is_up_to_date)
            .then(|| Base { branch: pull.base.label.clone(), tip: pull.base.sha.clone() });
        Ok(Pull {
            number,
            url,
            state,
            head,
            checks: replies::checks(statuses, &base),
            checks_complete: false,
            review,
            comments,
            auto_merge: self.is_scheduled(&pull).await?,
            has_merge_queue: false,
            mergeable: self.mergeable(&pull, &base, is_up_to_date).await?,
            may_conflict_with,
        })
    }

    /// Only the timeline tells whether auto-merge is on.
    async fn is_scheduled(&self, pull: &PullRequest) -> Result<bool> {
        // Comments on lines are dropped after the pages are cut, which can leave one empty.
        let gaps = pull.review_comments.div_ceil(PAGE_SIZE);
        let timeline: Vec<TimelineEvent> = self.api.timeline(pull.number, gaps).await?;
        let last = timeline.iter().rfind(|it| it.kind.ends_with("scheduled_merge"));
        Ok(last.is_some_and(|it| it.kind == "pull_scheduled_merge"))
    }

    async fn mergeable(
        &self,
        pull: &PullRequest,
        base: &Branch,
        is_up_to_date: bool,
    ) -> Result<Mergeable> {
        if pull.draft {
            return Ok(Mergeable::Blocked("its title marks it as work in progress".into()));
        }
        let rule = &base.effective_branch_protection_name;
        Ok(match (pull.mergeable, is_up_to_date) {
            (false, _) => Mergeable::Unknown,
            (true, false) if !rule.is_empty() => {
                let path = format!("branch_protections/{}", encoded(rule));
                let rule: Protection = self.api.get(&path).await?;
                if rule.block_on_outdated_branch { Mergeable::Behind } else { Mergeable::Yes }
            }
            (true, _) => Mergeable::Yes,
        })
    }

    /// Gitea's merge base lags behind a push, so the local history is asked too.
    async fn is_up_to_date(&self, pull: &PullRequest) -> Result<bool> {
        let ask =
            ["merge-base", "--is-ancestor", "--end-of-options", &pull.base.sha, &pull.head.sha];
        Ok(pull.merge_base == pull.base.sha
            || self.context.run(git_job(self.context.dir, ask)).await?.exit == Exit::Code(0))
    }
}

fn encoded(segment: &str) -> String {
    utf8_percent_encode(segment, NON_ALPHANUMERIC).to_string()
}
