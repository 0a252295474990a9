//! The operations of the `issue` step.

use super::*;

const ID: KindAndDoc =
    (KeyKind::Template, "The issue's id. The default is the issue that the run is for.");

steps! {
    /// Reads the issue. The outcome is `fail` if there is none.
    IssueRead = "issue" / "read" -> IssueResult {
        id: Option<String> = ID,
    } outcomes: &[FAIL], changes_tree: false;

    /// Posts a comment on the issue.
    IssueComment = "issue" / "comment" -> () {
        id: Option<String> = ID,
        body: Option<String> = (KeyKind::Template, "The text of the comment."),
        template: Option<String> =
            (KeyKind::TemplateFile, "The template file that gives the comment."),
    } changes_tree: false, exactly_one_of: &["template", "body"];

    /// Removes and then adds labels.
    IssueLabel = "issue" / "label" -> () {
        id: Option<String> = ID,
        add: Option<Vec<String>> = (TEXTS, "The labels to add. A missing one is created."),
        remove: Option<Vec<String>> = (TEXTS, "The labels to remove."),
    } changes_tree: false;

    /// Closes the issue if it is open.
    IssueClose = "issue" / "close" -> () {
        id: Option<String> = ID,
    } changes_tree: false;
}

records! {
    IssueResult {
        id: String,
        url: String,
        title: String,
        body: String,
        text: String,
        open: bool,
        labels: Vec<String>,
    }
}
