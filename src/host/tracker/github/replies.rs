//! An issue and its history in GitHub's terms.

use serde::Deserialize;

/// Of a longer history, GitHub keeps the first version and the latest ones.
const MOST_VERSIONS: usize = 100;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct IssueNode {
    pub id: String,
    pub number: u64,
    pub url: String,
    pub title: String,
    pub body: String,
    state: String,
    pub created_at: String,
    pub last_edited_at: Option<String>,
    labels: Option<Labels>,
}

#[derive(Deserialize)]
struct Labels {
    nodes: Vec<LabelNode>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct LabelNode {
    pub id: String,
    pub name: String,
}

/// A comment, the setting of a label, or a change of the title.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct TimelineItem {
    pub id: String,
    pub created_at: String,
    /// Null once the account is deleted.
    pub person: Option<Person>,
    pub viewer_did_author: bool,
    pub last_edited_at: Option<String>,
    pub editor: Option<Person>,
    pub body: Option<String>,
    pub label: Option<LabelNode>,
    pub previous_title: Option<String>,
}

#[derive(PartialEq, Deserialize)]
pub(super) struct Person {
    /// An app may have the same login as a user.
    #[serde(rename = "__typename")]
    kind: String,
    pub login: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Version {
    edited_at: String,
    deleted_at: Option<String>,
    diff: Option<String>,
}

impl IssueNode {
    pub fn is_open(&self) -> bool {
        self.state == "OPEN"
    }

    pub fn labels(&self) -> impl Iterator<Item = &LabelNode> {
        self.labels.iter().flat_map(|labels| &labels.nodes)
    }
}

impl Person {
    pub fn is_user(&self) -> bool {
        self.kind == "User"
    }
}

/// The body as it was at `time`, unless that version is lost. `versions` come newest first. Times
/// are in UTC and whole seconds, and an edit in the same second counts as later.
pub(super) fn body_at(versions: &[Version], created: &str, time: &str) -> Option<String> {
    // With a gap after it, the first version may have been replaced by then.
    let versions = if versions.len() < MOST_VERSIONS { versions } else { versions.split_last()?.1 };
    let first = || versions.last().filter(|it| it.edited_at == created);
    let then = versions.iter().find(|it| *it.edited_at < *time).or_else(first)?;
    then.diff.clone().filter(|_| then.deleted_at.is_none())
}
