//! A pull request and its reviews in GitHub's terms, and what they mean in ours.

use serde::Deserialize;
use serde_json::Value;

use crate::host::forge::{Mergeable, PullSummary, Review, State};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct PullNode {
    pub number: u64,
    pub url: String,
    #[serde(with = "GraphqlState")]
    pub state: State,
    pub head_ref_oid: String,
    pub is_cross_repository: bool,
}

#[derive(Deserialize)]
#[serde(remote = "State", rename_all = "UPPERCASE")]
enum GraphqlState {
    Open,
    Merged,
    Closed,
}

impl From<PullNode> for PullSummary {
    fn from(PullNode { number, url, state, head_ref_oid: head, .. }: PullNode) -> Self {
        PullSummary { number, url, state, head }
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Details {
    #[serde(flatten)]
    pub entry: PullNode,
    pub id: String,
    is_draft: bool,
    mergeable: String,
    merge_state_status: String,
    review_decision: Option<String>,
    pub is_merge_queue_enabled: bool,
    pub is_in_merge_queue: bool,
    pub auto_merge_request: Option<Value>,
}

/// The latest review by one person that approves or asks for changes.
#[derive(Deserialize)]
pub(super) struct ReviewEntry {
    pub id: String,
    state: String,
    pub body: String,
    /// Null once the account is deleted.
    author: Value,
    /// Null once the commit is gone.
    commit: Value,
}

impl ReviewEntry {
    pub fn asks_to_change(&self, head: &str) -> bool {
        self.state == "CHANGES_REQUESTED" && self.commit["oid"] == head
    }

    pub fn author(&self) -> &str {
        self.author["login"].as_str().unwrap_or("ghost")
    }
}

impl Details {
    /// Whether the base branch's rules may be unmet. GitHub does not say which.
    pub fn may_be_blocked(&self) -> bool {
        let status = &*self.merge_state_status;
        self.entry.state == State::Open && matches!(status, "BLOCKED" | "UNKNOWN")
    }

    /// The decision is null where no rule asks for reviews, so the reviews themselves count too.
    pub fn review(&self, reviews: &[ReviewEntry]) -> Review {
        let decision = self.review_decision.as_deref();
        let says = |state| decision == Some(state) || reviews.iter().any(|one| one.state == state);
        if reviews.iter().any(|one| one.asks_to_change(&self.entry.head_ref_oid)) {
            Review::Changes
        } else if says("REVIEW_REQUIRED") || says("CHANGES_REQUESTED") {
            Review::Required
        } else if says("APPROVED") {
            Review::Approved
        } else {
            Review::None
        }
    }

    /// `is_explained` says that checks or reviews are outstanding, which accounts for a block.
    pub fn mergeable(&self, is_explained: bool) -> Mergeable {
        match (&*self.mergeable, &*self.merge_state_status) {
            ("CONFLICTING", _) | (_, "DIRTY") => Mergeable::Conflict,
            _ if self.is_draft => Mergeable::Blocked("it is a draft".into()),
            ("UNKNOWN", _) | (_, "UNKNOWN") => Mergeable::Unknown,
            (_, "BEHIND") => Mergeable::Behind,
            (_, "CLEAN" | "HAS_HOOKS" | "UNSTABLE") => Mergeable::Yes,
            (_, "BLOCKED") if is_explained => Mergeable::Yes,
            _ => Mergeable::Blocked("a rule of the base branch is not met".into()),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{from_value, json};

    use super::*;

    fn details(mergeable: &str, status: &str, decision: Option<&str>) -> Details {
        from_value(json!({
            "id": "PR_1", "number": 1, "url": "", "state": "OPEN", "headRefOid": "new",
            "isCrossRepository": false, "isDraft": status == "DRAFT", "mergeable": mergeable,
            "mergeStateStatus": status, "reviewDecision": decision,
            "isMergeQueueEnabled": false, "isInMergeQueue": false,
        }))
        .unwrap()
    }

    #[test]
    fn changes_count_on_the_present_head_and_hold_the_merge_on_an_earlier_one() {
        let (changes, approved) = ("CHANGES_REQUESTED", "APPROVED");
        for (decision, given, review) in [
            (None, vec![], Review::None),
            (None, vec![(approved, "old")], Review::Approved),
            (Some("REVIEW_REQUIRED"), vec![(approved, "new")], Review::Required),
            (None, vec![(approved, "new"), (changes, "new")], Review::Changes),
            (None, vec![(approved, "new"), (changes, "old")], Review::Required),
            (Some(changes), vec![], Review::Required),
        ] {
            let reviews = given.iter().map(|(state, oid)| {
                json!({"id": "R", "state": state, "body": "", "author": null, "commit": {"oid": oid}})
            });
            let reviews: Vec<ReviewEntry> = from_value(reviews.collect()).unwrap();
            assert_eq!(details("MERGEABLE", "CLEAN", decision).review(&reviews), review);
        }
    }

    #[test]
    fn a_block_is_reported_unless_checks_or_reviews_explain_it() {
        let rule = Mergeable::Blocked("a rule of the base branch is not met".into());
        for (mergeable, status, is_explained, expected) in [
            ("MERGEABLE", "UNSTABLE", true, Mergeable::Yes),
            ("MERGEABLE", "BLOCKED", true, Mergeable::Yes),
            ("MERGEABLE", "BLOCKED", false, rule.clone()),
            ("MERGEABLE", "SOMETHING_NEW", true, rule),
            ("MERGEABLE", "BEHIND", true, Mergeable::Behind),
            ("MERGEABLE", "DRAFT", true, Mergeable::Blocked("it is a draft".into())),
            ("CONFLICTING", "DRAFT", false, Mergeable::Conflict),
            ("UNKNOWN", "CLEAN", false, Mergeable::Unknown),
        ] {
            assert_eq!(details(mergeable, status, None).mergeable(is_explained), expected);
        }
    }
}
