//! GitHub and GitHub Enterprise, through the `gh` program.

mod api;
mod checks;
mod pull;
mod queries;
mod reply;
mod suites;

use std::time::Duration;

use serde_json::{Value, json};

use self::api::Api;
pub(in crate::host) use self::api::read;
use self::pull::{Details, PullNode, ReviewEntry};
use super::error::{NO_REQUIRED_CHECKS, refuse};
use super::{
    Address, Check, CheckState, Comment, Forge, ForgeContext, ForgeError, LABEL_COLOUR, Mergeable,
    Proposal, Pull, PullSummary, Result, Review, State,
};
use crate::shared::text::one_line;

/// GitHub works out whether a pull request can merge only once it is asked.
const PAUSES: [u64; 5] = [250, 1000, 2000, 4000, 8000];

pub(crate) struct GitHub<'a> {
    pub(in crate::host) api: Api<'a>,
}

impl<'a> GitHub<'a> {
    pub fn new(context: ForgeContext<'a>, address: Address) -> Self {
        Self { api: Api { context, address, clock: Default::default() } }
    }

    /// Labels the issue or pull request with this id. Creates the label if the repository lacks it.
    pub(in crate::host) async fn label(&self, id: &str, label: &str) -> Result<()> {
        let data = self.api.query(queries::LABEL, json!({"label": label})).await?;
        let label: String = match read(&data, "/repository/label/id")? {
            Some(id) => id,
            None => {
                let repository: String = read(&data, "/repository/id")?;
                let input =
                    json!({"repositoryId": repository, "name": label, "color": LABEL_COLOUR});
                let made = self.api.query(queries::CREATE_LABEL, json!({"input": input})).await?;
                read(&made, "/createLabel/label/id")?
            }
        };
        self.api.mutate(queries::ADD_LABELS, json!({"labelableId": id, "labelIds": [label]})).await
    }

    async fn details(&self, number: u64) -> Result<Details> {
        let data = self.api.query(queries::PULL, json!({"number": number})).await?;
        read(&data, "/repository/pullRequest")
    }

    async fn settled_details(&self, number: u64) -> Result<Details> {
        let mut details = self.details(number).await?;
        for pause in PAUSES {
            if details.entry.state != State::Open || details.mergeable(false) != Mergeable::Unknown
            {
                break;
            }
            tokio::time::sleep(Duration::from_millis(pause)).await;
            details = self.details(number).await?;
        }
        Ok(details)
    }

    async fn checks(&self, details: &Details) -> Result<Vec<Check>> {
        let head = json!({"head": details.entry.head_ref_oid});
        // The suites first, so that a run which ends meanwhile is still pending, and not missed.
        let list = "/repository/object/checkSuites";
        let suites = self.api.list(queries::SUITES, head.clone(), list).await?;
        let list = "/repository/object/statusCheckRollup/contexts";
        let mut checks = checks::latest(self.api.list(queries::CHECKS, head, list).await?, &suites);
        if details.may_be_blocked() {
            for name in self.required_checks(details).await? {
                if checks.iter().all(|check| check.name != name) {
                    checks.push(Check::pending(&name, "it is required, and has not reported"));
                }
            }
        }
        if details.is_in_merge_queue {
            checks.push(Check::pending("merge queue", "the pull request is in the queue"));
        }
        Ok(checks)
    }

    async fn required_checks(&self, details: &Details) -> Result<Vec<String>> {
        let (base, number) =
            ("/repository/pullRequest/baseRef", json!({"number": details.entry.number}));
        let pages = self.api.pages(queries::RULES, number, &format!("{base}/rules")).await?;
        Ok(pages.iter().filter_map(|page| page.pointer(base)).flat_map(checks::required).collect())
    }

    async fn comments(&self, reviews: &[ReviewEntry], head: &str) -> Result<Vec<Comment>> {
        let mut comments = Vec::new();
        for review in reviews.iter().filter(|review| review.asks_to_change(head)) {
            let id = json!({"id": review.id});
            let on_files = self.api.list(queries::COMMENTS, id, "/node/comments").await?;
            comments.extend(Comment::of_review(review.author(), &review.body, on_files));
        }
        Ok(comments)
    }
}

fn squash(details: &Details, head: &str) -> Value {
    json!({"pullRequestId": details.id, "mergeMethod": "SQUASH", "expectedHeadOid": head})
}

impl Forge for GitHub<'_> {
    async fn list(&self, branch: &str) -> Result<Vec<PullSummary>> {
        let branch = json!({"branch": branch});
        let all: Vec<PullNode> =
            self.api.list(queries::FIND, branch, "/repository/pullRequests").await?;
        let own = all.into_iter().filter(|entry| !entry.is_cross_repository);
        Ok(own.map(PullSummary::from).collect())
    }

    async fn check_rights(&self) -> Result<()> {
        self.api.query(queries::RIGHTS, json!({})).await.map(drop)
    }

    async fn create(&self, proposal: &Proposal<'_>) -> Result<PullSummary> {
        let repository = self.api.query(queries::REPOSITORY, json!({})).await?;
        let input = json!({
            "repositoryId": read::<String>(&repository, "/repository/id")?,
            "headRefName": proposal.branch,
            "baseRefName": proposal.base,
            "title": proposal.title,
            "body": proposal.body,
            "draft": proposal.is_draft,
        });
        let data = self.api.query(queries::CREATE, json!({"input": input})).await?;
        read::<PullNode>(&data, "/createPullRequest/pullRequest").map(PullSummary::from)
    }

    async fn update(&self, number: u64, title: Option<&str>, body: Option<&str>) -> Result<()> {
        let mut input = json!({"pullRequestId": self.details(number).await?.id});
        for (field, text) in [("title", title), ("body", body)] {
            if let Some(text) = text {
                input[field] = json!(text);
            }
        }
        self.api.mutate(queries::UPDATE, input).await
    }

    async fn add_label(&self, number: u64, label: &str) -> Result<()> {
        self.label(&self.details(number).await?.id, label).await
    }

    async fn view(&self, number: u64) -> Result<Pull> {
        let details = self.details(number).await?;
        let list = "/repository/pullRequest/latestOpinionatedReviews";
        let reviews = self.api.list(queries::REVIEWS, json!({"number": number}), list).await?;
        let (checks, review) = (self.checks(&details).await?, details.review(&reviews));
        let is_explained = matches!(review, Review::Required | Review::Changes)
            || checks.iter().any(|check| check.state != CheckState::Passed);
        Ok(Pull {
            number,
            checks,
            checks_complete: false,
            review,
            comments: self.comments(&reviews, &details.entry.head_ref_oid).await?,
            auto_merge: details.auto_merge_request.is_some() || details.is_in_merge_queue,
            has_merge_queue: details.is_merge_queue_enabled,
            mergeable: details.mergeable(is_explained),
            may_conflict_with: None,
            state: details.entry.state,
            url: details.entry.url,
            head: details.entry.head_ref_oid,
        })
    }

    async fn job_log(&self, _: &str, check: &Check) -> Result<Option<String>> {
        let job = check.url.split_once("/actions/runs/").and_then(|(_, it)| it.split_once("/job/"));
        let Some(job) = job.and_then(|(_, id)| id.parse::<u64>().ok()) else { return Ok(None) };
        if check.summary.starts_with("The job was not started because") {
            return Err(ForgeError::SetUp(format!(
                "GitHub Actions does not run the checks ({}); put that right, then run the jobs \
                 again at {}",
                one_line(&check.summary, 400),
                check.url
            )));
        }
        self.api.text(&format!("actions/jobs/{job}/logs")).await
    }

    /// GitHub refuses when no rule holds the pull request back. Merging it instead, as
    /// `gh pr merge --auto` does, would pass over checks that have yet to start.
    async fn enable_auto_merge(&self, number: u64, head: &str) -> Result<()> {
        let details = self.details(number).await?;
        if !details.is_merge_queue_enabled && self.required_checks(&details).await?.is_empty() {
            return refuse(NO_REQUIRED_CHECKS);
        }
        self.api.mutate(queries::ENABLE_AUTO_MERGE, squash(&details, head)).await
    }

    async fn disable_auto_merge(&self, number: u64) -> Result<()> {
        let Details { id, is_in_merge_queue, .. } = self.details(number).await?;
        if is_in_merge_queue {
            return self.api.mutate(queries::DEQUEUE, json!({"id": id})).await;
        }
        self.api.mutate(queries::DISABLE_AUTO_MERGE, json!({"pullRequestId": id})).await
    }

    async fn merge(&self, number: u64, head: &str) -> Result<()> {
        let details = self.settled_details(number).await?;
        // The API would let an administrator merge past the rules, with no warning.
        let obstacle = match details.mergeable(false) {
            _ if details.is_merge_queue_enabled => {
                "the base branch has a merge queue, which is entered through auto-merge".into()
            }
            Mergeable::Yes => return self.api.mutate(queries::MERGE, squash(&details, head)).await,
            Mergeable::Unknown => "GitHub has not yet worked out whether it can merge".into(),
            Mergeable::Conflict => "it conflicts with the base branch".into(),
            Mergeable::Behind => "it is behind the base branch".into(),
            Mergeable::Blocked(reason) => reason,
        };
        Err(ForgeError::Refused(obstacle))
    }

    async fn close(&self, number: u64) -> Result<()> {
        let id = self.details(number).await?.id;
        self.api.mutate(queries::CLOSE, json!({"pullRequestId": id})).await
    }
}
