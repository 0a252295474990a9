//! An issue, as every tracker has it. Its JSON is that of `cmd:` trackers and of the local one.

use serde::{Deserialize, Serialize};

use super::MARK;

#[derive(Debug, Default)]
pub(crate) struct Changes {
    /// Issues that may be open and have one of the labels.
    pub labelled: Vec<String>,
    /// The others that have changed.
    pub others: Vec<String>,
    /// There is none if the tracker cannot tell what changes.
    pub cursor: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Issue {
    pub title: String,
    #[serde(default)]
    pub body: String,
    #[serde(default)]
    pub url: String,
    pub open: bool,
    /// In RFC 3339.
    #[serde(default)]
    pub created: String,
    #[serde(default)]
    pub labels: Vec<Label>,
    /// Oldest first.
    #[serde(default)]
    pub comments: Vec<Comment>,
    /// The open issues that it waits for.
    #[serde(default)]
    pub blocked_by: Vec<String>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Label {
    pub name: String,
    /// Differs each time that the label is set.
    pub event: String,
    /// Whether someone with write access set it.
    pub trusted: bool,
    /// The issue's title and body as they were then, if they have changed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub body: Option<String>,
    /// Someone else may have changed the text since, and the earlier one is not known.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub edited: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Comment {
    pub id: String,
    pub author: String,
    pub body: String,
    /// Whether its author has write access, or is the account that `wf` uses.
    pub trusted: bool,
}

/// People do not tell labels apart by case.
pub(crate) fn is_same_label(one: &str, other: &str) -> bool {
    one.to_lowercase() == other.to_lowercase()
}

impl Changes {
    pub(super) fn add(&mut self, id: u64, is_open: bool, has: &[String], wanted: &[String]) {
        let is_wanted = |name: &String| wanted.iter().any(|it| is_same_label(it, name));
        let is_labelled = is_open && has.iter().any(is_wanted);
        if is_labelled { &mut self.labelled } else { &mut self.others }.push(id.to_string());
    }
}

impl Issue {
    pub fn label(&self, name: &str) -> Option<&Label> {
        self.labels.iter().find(|label| is_same_label(&label.name, name))
    }

    /// What people with write access have said.
    pub fn trusted_comments(&self) -> impl Iterator<Item = &Comment> {
        self.comments.iter().filter(|it| it.trusted && it.key().is_none())
    }
}

impl Comment {
    /// If `wf` wrote it. It may use a person's account, so the author does not tell.
    pub fn key(&self) -> Option<&str> {
        let marked = self.body.strip_prefix(MARK).filter(|_| self.trusted)?;
        Some(marked.split_once(" -->")?.0)
    }
}
