//! The operations of the `pr` step.

use super::*;

const NUMBER: KindAndDoc = (KeyKind::Expr("int"), "The pull request's number.");
const TITLE: KindAndDoc = (KeyKind::Template, "The pull request's title.");
const BODY: KindAndDoc = (KeyKind::Template, "The pull request's description.");
const TEMPLATE: KindAndDoc =
    (KeyKind::TemplateFile, "The template file that gives the description.");

steps! {
    /// Opens a pull request from the current branch, or reuses the one that is open.
    PrOpen = "pr" / "open" -> OpenResult {
        title: String = TITLE,
        body: Option<String> = BODY,
        template: Option<String> = TEMPLATE,
        base: Option<String> =
            (KeyKind::Template, "The branch to merge into, by default the remote's default."),
        draft: Option<bool> = (KeyKind::Expr("bool"), "Whether a new pull request is a draft."),
        labels: Option<Vec<String>> = (TEXTS, "The labels to add. A missing one is created."),
        remote: Option<String> = REMOTE,
    } outcomes: &[FAIL], exactly_one_of: &["template", "body"];

    /// Finds the branch's open pull request, or else its latest one. If there is none, `number` is 0.
    PrFind = "pr" / "find" -> FindResult {
        remote: Option<String> = REMOTE,
    } outcomes: &["merged", "closed"], changes_tree: false;

    /// Replaces the title or the description.
    PrUpdate = "pr" / "update" -> () {
        number: i64 = NUMBER,
        title: Option<String> = TITLE,
        body: Option<String> = BODY,
        template: Option<String> = TEMPLATE,
        remote: Option<String> = REMOTE,
    };

    /// Reads the state of the pull request once. The outcome is `done` if it is open.
    PrStatus = "pr" / "status" -> PullResult {
        number: i64 = NUMBER,
        remote: Option<String> = REMOTE,
    } outcomes: &["merged", "closed"], changes_tree: false;

    /// Waits for the pull request's checks and reviews.
    PrWait = "pr" / "wait" -> PullResult {
        number: i64 = NUMBER,
        until: Option<Until> =
            (Until::KIND, "What to wait for: that it can be merged (the default), that its \
                           checks have passed, or that it is merged or closed."),
        poll: Option<String> =
            (KeyKind::Duration, "The initial time between two polls of the forge."),
        grace: Option<String> = (KeyKind::Duration, "How long checks may take to appear."),
        limit: Option<String> =
            (KeyKind::Duration, "How long to wait before the outcome is `stalled`."),
        remote: Option<String> = REMOTE,
    } outcomes: &["merged", "closed", "failed", "changes", "conflict", "behind", "stalled"],
    changes_tree: false;

    /// Asks the forge to squash-merge the pull request when it is ready.
    PrAutoMerge = "pr" / "auto-merge" -> () {
        number: i64 = NUMBER,
        enable: Option<bool> =
            (KeyKind::Expr("bool"), "Whether to turn auto-merge on (the default) or off."),
        remote: Option<String> = REMOTE,
    } outcomes: &[FAIL];

    /// Squash-merges the commit that the run pushed.
    PrMerge = "pr" / "merge" -> () {
        number: i64 = NUMBER,
        remote: Option<String> = REMOTE,
    } outcomes: &[FAIL];

    /// Closes the pull request without a merge.
    PrClose = "pr" / "close" -> () {
        number: i64 = NUMBER,
        remote: Option<String> = REMOTE,
    } outcomes: &["merged"];
}

words!(Until { Ready = "ready", Checks = "checks", Finished = "finished" });

records! {
    OpenResult { number: i64, url: String, made: bool }
    FindResult { number: i64, url: String }
    PullResult {
        number: i64,
        url: String,
        state: String,
        head: String,
        checks: String,
        review: String,
        auto_merge: bool,
        failed: Vec<FailedCheck>,
        comments: Vec<ReviewComment>,
    }
    FailedCheck { name: String, url: String, summary: String }
    ReviewComment { author: String, path: String, body: String }
}
