//! What Gitea's API answers, and what that says about checks and reviews.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::host::forge::{Check, CheckState, Review, State};

#[derive(Deserialize)]
pub(super) struct PullRequest {
    pub number: u64,
    pub html_url: String,
    state: String,
    merged: bool,
    /// False for a conflict, for a draft, and while Gitea is working it out.
    pub mergeable: bool,
    #[serde(default)]
    pub draft: bool,
    #[serde(default)]
    pub review_comments: usize,
    pub merge_base: String,
    pub base: BranchRef,
    pub head: BranchRef,
}

#[derive(Deserialize)]
pub(super) struct BranchRef {
    /// The branch's name, even after it is deleted.
    pub label: String,
    /// The branch's tip, which goes on moving after the pull request is finished.
    pub sha: String,
    pub repo_id: i64,
}

impl PullRequest {
    pub fn state(&self) -> State {
        match &*self.state {
            _ if self.merged => State::Merged,
            "closed" => State::Closed,
            _ => State::Open,
        }
    }
}

#[derive(Deserialize)]
pub(super) struct Label {
    pub name: String,
}

/// What anyone may know of a branch's protection.
#[derive(Deserialize)]
pub(super) struct Branch {
    pub required_approvals: usize,
    pub enable_status_check: bool,
    status_check_contexts: Option<Vec<String>>,
    /// Empty unless the login is an administrator's.
    pub effective_branch_protection_name: String,
}

#[derive(Deserialize)]
pub(super) struct Protection {
    pub block_on_outdated_branch: bool,
}

#[derive(Deserialize)]
pub(super) struct Statuses {
    pub statuses: Option<Vec<CommitStatus>>,
}

#[derive(Deserialize)]
pub(super) struct CommitStatus {
    context: String,
    status: String,
    description: String,
    target_url: String,
}

/// A page of runs, or of a run's jobs.
#[derive(Deserialize)]
pub(super) struct Actions {
    pub workflow_runs: Option<Vec<RunOrJob>>,
    pub jobs: Option<Vec<RunOrJob>>,
}

#[derive(Deserialize)]
pub(super) struct RunOrJob {
    pub id: u64,
    html_url: String,
}

impl RunOrJob {
    pub fn is_at(&self, page: &str) -> bool {
        self.html_url.ends_with(&format!("/actions/runs/{page}"))
    }
}

#[derive(Deserialize)]
pub(super) struct ReviewEntry {
    pub id: u64,
    user: Option<User>,
    state: String,
    pub body: String,
    commit_id: String,
    /// Whether its author has a say in this repository.
    official: bool,
    dismissed: bool,
}

#[derive(Deserialize)]
struct User {
    login: String,
}

#[derive(Deserialize)]
pub(super) struct TimelineEvent {
    #[serde(rename = "type")]
    pub kind: String,
}

impl ReviewEntry {
    pub fn author(&self) -> &str {
        self.user.as_ref().map_or("", |user| &user.login)
    }
}

/// The reported checks, and a pending one for each that `base` requires and that has not reported.
pub(super) fn checks(statuses: Vec<CommitStatus>, base: &Branch) -> Vec<Check> {
    let reported = statuses.into_iter().map(|it| Check {
        state: match &*it.status {
            "success" | "skipped" => CheckState::Passed,
            "failure" | "error" | "warning" => CheckState::Failed,
            _ => CheckState::Pending,
        },
        name: it.context,
        url: it.target_url,
        summary: it.description,
    });
    let mut checks: Vec<Check> = reported.collect();
    let required = match base.status_check_contexts.clone().unwrap_or_default() {
        _ if !base.enable_status_check => Vec::new(),
        patterns if patterns.is_empty() => vec!["*".into()],
        patterns => patterns,
    };
    for name in required {
        let glob = globset::Glob::new(&name).ok().map(|glob| glob.compile_matcher());
        let fits = |it: &str| it == name || glob.as_ref().is_some_and(|glob| glob.is_match(it));
        if !checks.iter().any(|check| fits(&check.name)) {
            checks.push(Check::pending(&name, "it is required, and has not reported"));
        }
    }
    checks
}

/// What each person's last word adds up to, and the reviews that ask for changes to `head`.
pub(super) fn review(
    mut all: Vec<ReviewEntry>,
    head: &str,
    base: &Branch,
) -> (Review, Vec<ReviewEntry>) {
    all.retain(|it| matches!(&*it.state, "APPROVED" | "REQUEST_CHANGES"));
    all.sort_by_key(|it| it.id);
    let last: BTreeMap<_, _> = all.into_iter().map(|it| (it.author().to_owned(), it)).collect();
    let counted = last.into_values().filter(|it| it.official && !it.dismissed);
    let (approvals, change_requests): (Vec<_>, Vec<_>) =
        counted.partition(|it| it.state == "APPROVED");
    let (present, earlier): (Vec<_>, Vec<_>) =
        change_requests.into_iter().partition(|it| it.commit_id == head);
    let review = match approvals.len() {
        _ if !present.is_empty() => Review::Changes,
        count if count < base.required_approvals || !earlier.is_empty() => Review::Required,
        0 => Review::None,
        _ => Review::Approved,
    };
    (review, present)
}
