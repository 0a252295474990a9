//! The issues of GitHub, through the `gh` program.

mod queries;
mod replies;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use self::replies::{IssueNode, LabelNode, Person, TimelineItem, Version, body_at};
use super::{
    Changes, Comment, ForgeError, Issue, Label, MARK, Result, Tracker, is_same_label, number,
};
use crate::host::forge::{self, read_reply};

/// Between the time that a change is given, and the moment when lists show it.
const LAG: Duration = Duration::from_secs(20);

pub(crate) struct GitHub<'a> {
    forge: forge::GitHub<'a>,
    /// By login.
    may_write: RefCell<BTreeMap<String, bool>>,
}

impl<'a> GitHub<'a> {
    pub fn new(forge: forge::GitHub<'a>) -> Self {
        Self { forge, may_write: RefCell::default() }
    }

    async fn issue(&self, id: &str) -> Result<IssueNode> {
        let data = self.forge.api.query(queries::ISSUE, json!({"number": number(id)?})).await?;
        read_reply(&data, "/repository/issue")
    }

    async fn list_of<T: DeserializeOwned>(
        &self,
        id: &str,
        query: &str,
        field: &str,
    ) -> Result<Vec<T>> {
        let list = format!("/repository/issue/{field}");
        self.forge.api.list(query, json!({"number": number(id)?}), &list).await
    }

    /// An item's `authorAssociation` would not do: a member or a collaborator may only read.
    async fn is_writer(&self, person: Option<&Person>) -> Result<bool> {
        let Some(Person { login, .. }) = person.filter(|it| it.is_user()) else { return Ok(false) };
        if let Some(known) = self.may_write.borrow().get(login) {
            return Ok(*known);
        }
        let data = self.forge.api.query(queries::PERMISSION, json!({"login": login})).await?;
        let permission = data.pointer("/repository/collaborators/edges/0/permission");
        let may_write =
            matches!(permission.and_then(Value::as_str), Some("WRITE" | "MAINTAIN" | "ADMIN"));
        self.may_write.borrow_mut().insert(login.clone(), may_write);
        Ok(may_write)
    }

    async fn is_trusted(&self, comment: &TimelineItem, body: &str) -> Result<bool> {
        let (author, editor) = (comment.person.as_ref(), comment.editor.as_ref());
        // Others may share an app's account, as all jobs of GitHub Actions do.
        let is_own = comment.viewer_did_author
            && (body.starts_with(MARK) || author.is_some_and(Person::is_user));
        // An app or a moderator may edit anyone's comment.
        let is_authors = comment.last_edited_at.is_none() || editor == author;
        Ok((is_own || self.is_writer(author).await?)
            && (is_authors || self.is_writer(editor).await?))
    }

    async fn label(
        &self,
        id: &str,
        issue: &IssueNode,
        label: &LabelNode,
        timeline: &[TimelineItem],
    ) -> Result<Label> {
        let name = label.name.clone();
        let sets_it = |it: &TimelineItem| it.label.as_ref().is_some_and(|it| it.id == label.id);
        let Some(at) = timeline.iter().rposition(sets_it) else {
            return Ok(Label { name, ..Label::default() });
        };
        let event = &timeline[at];
        let trusted = self.is_writer(event.person.as_ref()).await?;
        let title = timeline[at..].iter().find_map(|it| it.previous_title.clone());
        let mut label = Label { name, event: event.id.clone(), trusted, title, ..Label::default() };
        if trusted && issue.last_edited_at.as_ref() >= Some(&event.created_at) {
            let versions: Vec<Version> =
                self.list_of(id, queries::EDITS, "userContentEdits").await?;
            label.body = body_at(&versions, &issue.created_at, &event.created_at);
            label.edited = label.body.is_none();
        }
        Ok(label)
    }

    /// One in another repository than that of the issue at `url` is named by its address.
    async fn blockers(&self, id: &str, url: &str) -> Result<Vec<String>> {
        let all: Vec<IssueNode> = match self.list_of(id, queries::BLOCKERS, "blockedBy").await {
            // Older releases of GitHub Enterprise have no dependencies.
            Err(ForgeError::Broken(why)) if why.contains("'blockedBy' doesn't exist") => Vec::new(),
            all => all?,
        };
        let here = url.trim_end_matches(char::is_numeric);
        let open = all.iter().filter(|it| it.is_open());
        Ok(open.map(|it| it.url.trim_start_matches(here).to_owned()).collect())
    }
}

impl Tracker for GitHub<'_> {
    async fn list(&self, labels: &[String], cursor: Option<&str>) -> Result<Changes> {
        let (api, began) = (&self.forge.api, Instant::now());
        let filter = match cursor {
            Some(since) => json!({"since": since}),
            None => json!({"states": ["OPEN"], "labels": labels}),
        };
        let all: Vec<IssueNode> =
            api.list(queries::LIST, json!({"filter": filter}), "/repository/issues").await?;
        let mut changes = Changes { cursor: api.clock.before(began, LAG), ..Changes::default() };
        for issue in all {
            let has: Vec<String> = issue.labels().map(|label| label.name.clone()).collect();
            changes.add(issue.number, issue.is_open(), &has, labels);
        }
        Ok(changes)
    }

    async fn read(&self, id: &str) -> Result<Option<Issue>> {
        let issue = match self.issue(id).await {
            Err(ForgeError::Broken(why)) if why.contains("Could not resolve to an Issue") => {
                return Ok(None);
            }
            issue => issue?,
        };
        // The history comes second, so that it has every change that the text shows.
        let timeline: Vec<TimelineItem> =
            self.list_of(id, queries::TIMELINE, "timelineItems").await?;
        let (mut labels, mut comments) = (Vec::new(), Vec::new());
        for label in issue.labels() {
            labels.push(self.label(id, &issue, label, &timeline).await?);
        }
        for item in &timeline {
            let Some(body) = item.body.clone() else { continue };
            let author = item.person.as_ref().map_or("ghost", |it| &it.login).to_owned();
            let trusted = self.is_trusted(item, &body).await?;
            comments.push(Comment { id: item.id.clone(), author, body, trusted });
        }
        let (open, blocked_by) = (issue.is_open(), self.blockers(id, &issue.url).await?);
        let IssueNode { title, body, url, created_at: created, .. } = issue;
        Ok(Some(Issue { title, body, url, open, created, labels, comments, blocked_by }))
    }

    async fn comment(&self, id: &str, body: &str) -> Result<String> {
        let input = json!({"subjectId": self.issue(id).await?.id, "body": body});
        let made = self.forge.api.query(queries::COMMENT, json!({"input": input})).await?;
        read_reply(&made, "/addComment/commentEdge/node/id")
    }

    async fn edit_comment(&self, _: &str, comment: &str, body: &str) -> Result<()> {
        self.forge.api.mutate(queries::EDIT, json!({"id": comment, "body": body})).await
    }

    async fn delete_comment(&self, _: &str, comment: &str) -> Result<()> {
        self.forge.api.mutate(queries::DELETE, json!({"id": comment})).await
    }

    async fn set_label(&self, id: &str, label: &str, is_on: bool) -> Result<()> {
        let issue = self.issue(id).await?;
        match (issue.labels().find(|it| is_same_label(&it.name, label)), is_on) {
            (None, true) => self.forge.label(&issue.id, label).await,
            (Some(label), false) => {
                let input = json!({"labelableId": issue.id, "labelIds": [label.id]});
                self.forge.api.mutate(queries::REMOVE_LABELS, input).await
            }
            _ => Ok(()),
        }
    }

    async fn close(&self, id: &str) -> Result<()> {
        self.forge.api.mutate(queries::CLOSE, json!({"issueId": self.issue(id).await?.id})).await
    }
}
