//! A pull request, as every forge has it.

use serde::{Deserialize, Serialize};

use crate::shared::text::one_line;

/// A pull request that is to be opened.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Proposal<'a> {
    pub branch: &'a str,
    pub base: &'a str,
    pub title: &'a str,
    pub body: &'a str,
    pub is_draft: bool,
}

/// As much of a pull request as a list shows.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct PullSummary {
    pub number: u64,
    pub url: String,
    pub state: State,
    /// The commit at its tip.
    pub head: String,
}

/// A pull request at one moment.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Pull {
    pub number: u64,
    pub url: String,
    pub state: State,
    /// The commit at its tip.
    pub head: String,
    /// The checks of `head`. One that is required and has not reported yet is `Pending`.
    pub checks: Vec<Check>,
    /// The forge knows that no other check will appear, so none is waited for.
    pub checks_complete: bool,
    pub review: Review,
    /// What those who ask for changes wrote.
    pub comments: Vec<Comment>,
    pub auto_merge: bool,
    /// The base has a merge queue, which tests what it merges.
    pub has_merge_queue: bool,
    pub mergeable: Mergeable,
    /// The base, if the forge cannot say whether `head` conflicts with it.
    pub may_conflict_with: Option<Base>,
}

/// The branch that a pull request is to be merged into.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Base {
    pub branch: String,
    pub tip: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum State {
    #[default]
    Open,
    Merged,
    Closed,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Check {
    pub name: String,
    pub url: String,
    pub summary: String,
    pub state: CheckState,
}

/// From best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum CheckState {
    /// Skipped and neutral checks too.
    Passed,
    Pending,
    Failed,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Review {
    #[default]
    None,
    /// An approval is missing, or changes were asked for on an earlier head.
    Required,
    Approved,
    /// Changes were asked for on the present head.
    Changes,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Comment {
    pub author: String,
    /// Empty for a comment on the whole.
    pub path: String,
    pub body: String,
}

#[derive(Deserialize)]
pub(super) struct ReviewComment {
    path: String,
    body: String,
}

/// What stands in the way of a merge, checks and reviews aside.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) enum Mergeable {
    #[default]
    Yes,
    /// The forge is still working it out.
    Unknown,
    Conflict,
    /// The base has moved, and the forge wants the branch up to date.
    Behind,
    /// Something else, which a person must lift. The text is a clause: "it is a draft".
    Blocked(String),
}

impl State {
    pub fn name(self) -> &'static str {
        match self {
            State::Open => "open",
            State::Merged => "merged",
            State::Closed => "closed",
        }
    }
}

impl Comment {
    /// A review's own text and then its comments on files, without those that are blank.
    pub(super) fn of_review(author: &str, body: &str, on_files: Vec<ReviewComment>) -> Vec<Self> {
        let whole = ReviewComment { path: String::new(), body: body.into() };
        let written = [whole].into_iter().chain(on_files).filter(|it| !it.body.trim().is_empty());
        written.map(|it| Comment { author: author.into(), path: it.path, body: it.body }).collect()
    }
}

impl Check {
    pub(super) fn pending(name: &str, summary: &str) -> Check {
        let state = CheckState::Pending;
        Check { name: name.into(), url: String::new(), summary: summary.into(), state }
    }
}

impl Pull {
    /// The worst state among the checks, if there are any.
    pub fn check_state(&self) -> Option<CheckState> {
        self.checks.iter().map(|check| check.state).max()
    }

    /// Of the checks in that state, if there are any.
    pub fn check_names(&self, state: CheckState) -> Option<String> {
        let names: Vec<_> = self.checks_that_are(state).map(|check| &*check.name).collect();
        (!names.is_empty()).then(|| one_line(&names.join(", "), 300))
    }

    pub fn checks_that_are(&self, state: CheckState) -> impl Iterator<Item = &Check> {
        self.checks.iter().filter(move |check| check.state == state)
    }
}
