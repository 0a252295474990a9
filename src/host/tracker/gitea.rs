//! The issues of Gitea and Forgejo.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::convert::identity;
use std::time::{Duration, Instant};

use jiff::Timestamp;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Deserialize;
use serde_json::{Value, json};
use ureq::http::Method;

use super::{Changes, Comment, ForgeError, Issue, Label, Result, Tracker, is_same_label, number};
use crate::host::forge::{self, Forge};

/// Between the time that a change is given, and the moment when lists show it.
const LAG: Duration = Duration::from_secs(3);

pub(crate) struct Gitea<'a> {
    forge: forge::Gitea<'a>,
    /// By login.
    may_write: RefCell<BTreeMap<String, bool>>,
}

/// An issue, a comment, or an event in a timeline.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Entry {
    id: u64,
    number: u64,
    #[serde(rename = "type")]
    kind: String,
    user: Option<User>,
    /// Of an imported entry, whose `user` is whoever imported it.
    original_author: String,
    title: String,
    old_title: String,
    body: String,
    html_url: String,
    state: String,
    created_at: String,
    updated_at: String,
    labels: Option<Vec<LabelEntry>>,
    label: Option<LabelEntry>,
    pull_request: Value,
}

#[derive(Deserialize)]
struct User {
    login: String,
}

#[derive(Deserialize)]
struct LabelEntry {
    id: u64,
    name: String,
}

impl Entry {
    fn author(&self) -> &str {
        self.user.as_ref().map_or("", |user| &user.login)
    }

    fn labels(&self) -> impl Iterator<Item = &LabelEntry> {
        self.labels.iter().flatten()
    }
}

impl<'a> Gitea<'a> {
    pub fn new(forge: forge::Gitea<'a>) -> Self {
        Self { forge, may_write: RefCell::default() }
    }

    async fn find<T: for<'de> Deserialize<'de>>(&self, path: &str) -> Result<Option<T>> {
        let found = self.forge.api.send_if_there(Method::GET, path, None).await?;
        found.map(|body| self.forge.api.parse(&body)).transpose()
    }

    async fn is_trusted(&self, entry: &Entry) -> Result<bool> {
        let login = entry.author();
        if login.is_empty() || !entry.original_author.is_empty() {
            return Ok(false);
        }
        if let Some(known) = self.may_write.borrow().get(login) {
            return Ok(*known);
        }
        let path = format!("collaborators/{}/permission", encoded(login));
        let found: Value = match self.find(&path).await {
            Err(ForgeError::Refused(why)) => {
                return Err(ForgeError::SetUp(format!(
                    "only an administrator of the repository may ask who has write access, so \
                     give wf's account that role ({why})"
                )));
            }
            found => found?.unwrap_or_default(),
        };
        let may_write = matches!(found["permission"].as_str(), Some("write" | "admin" | "owner"));
        self.may_write.borrow_mut().insert(login.into(), may_write);
        Ok(may_write)
    }

    /// The API has no history of a body. A public repository's pages have its times, and elsewhere
    /// any later change of the issue may have been an edit.
    async fn may_be_edited_since(&self, issue: &Entry, event: &Entry) -> Result<bool> {
        let time = |text: &str| text.parse::<Timestamp>().ok();
        let path = format!("issues/{}/content-history/list?comment_id=0", issue.number);
        let page = self.forge.api.public_page(&path).await?;
        let page: Value = page.and_then(|it| serde_json::from_str(&it).ok()).unwrap_or_default();
        let (Some(versions), Some(since)) = (page.get("results"), time(&event.created_at)) else {
            return Ok(issue.updated_at != event.created_at);
        };
        // The newest comes first, and there is none until the first edit.
        let Some(newest) = versions[0]["name"].as_str() else { return Ok(false) };
        let edited = newest.rsplit("datetime=\"").next().and_then(|it| time(it.split('"').next()?));
        Ok(edited.is_none_or(|edited| edited >= since))
    }

    async fn label(&self, issue: &Entry, label: &LabelEntry, timeline: &[Entry]) -> Result<Label> {
        let name = label.name.clone();
        let sets_it = |it: &&Entry| {
            it.kind == "label" && it.label.as_ref().is_some_and(|it| it.id == label.id)
        };
        let Some(event) = timeline.iter().filter(sets_it).max_by_key(|it| it.id) else {
            return Ok(Label { name, ..Label::default() });
        };
        // The event of a removal has an empty body.
        let trusted = !event.body.is_empty() && self.is_trusted(event).await?;
        let renamed = timeline.iter().filter(|it| it.kind == "change_title" && it.id > event.id);
        // Besides people with write access, only its author can edit an issue.
        let edited = trusted
            && !self.is_trusted(issue).await?
            && self.may_be_edited_since(issue, event).await?;
        let title = renamed.min_by_key(|it| it.id).map(|it| it.old_title.clone());
        Ok(Label { name, event: event.id.to_string(), trusted, title, body: None, edited })
    }

    async fn blockers(&self, issue: &Entry) -> Result<Vec<String>> {
        let path = format!("issues/{}/dependencies?", issue.number);
        // A repository can have dependencies turned off.
        if self.find::<Vec<Entry>>(&path).await?.unwrap_or_default().is_empty() {
            return Ok(Vec::new());
        }
        let all: Vec<Entry> = self.forge.api.pages(&path, 0, identity).await?;
        Ok(all.iter().filter(|it| it.state == "open").map(|it| it.number.to_string()).collect())
    }

    async fn send(&self, method: Method, path: String, body: Value) -> Result<String> {
        self.forge.api.send(method, &path, Some(body)).await
    }
}

fn encoded(text: &str) -> String {
    utf8_percent_encode(text, NON_ALPHANUMERIC).to_string()
}

impl Tracker for Gitea<'_> {
    async fn list(&self, labels: &[String], cursor: Option<&str>) -> Result<Changes> {
        let (api, began) = (&self.forge.api, Instant::now());
        // Gitea's filter by label minds the case, and lets all through if it does not know one.
        let filter =
            cursor.map_or("state=open".into(), |it| format!("state=all&since={}", encoded(it)));
        let all: Vec<Entry> =
            api.pages(&format!("issues?type=issues&{filter}&"), 0, identity).await?;
        let mut changes = Changes { cursor: api.clock.before(began, LAG), ..Changes::default() };
        for issue in all {
            let has: Vec<String> = issue.labels().map(|label| label.name.clone()).collect();
            changes.add(issue.number, issue.state == "open", &has, labels);
        }
        Ok(changes)
    }

    async fn read(&self, id: &str) -> Result<Option<Issue>> {
        let (api, path) = (&self.forge.api, format!("issues/{}", number(id)?));
        let found = self.find::<Entry>(&path).await?;
        let Some(issue) = found.filter(|it| it.pull_request.is_null()) else {
            // Unless the whole repository is out of sight.
            return self.forge.check_rights().await.map(|()| None);
        };
        // The history comes second, so that it has every change that the text shows.
        let timeline: Vec<Entry> = api.timeline(issue.number, 0).await?;
        let (mut labels, mut comments) = (Vec::new(), Vec::new());
        for label in issue.labels() {
            labels.push(self.label(&issue, label, &timeline).await?);
        }
        let mut entries: Vec<Entry> = api.get(&format!("{path}/comments")).await?;
        entries.sort_by_key(|it| it.id);
        for entry in entries {
            let (trusted, author) = (self.is_trusted(&entry).await?, entry.author().to_owned());
            comments.push(Comment { id: entry.id.to_string(), author, body: entry.body, trusted });
        }
        let (open, blocked_by) = (issue.state == "open", self.blockers(&issue).await?);
        let Entry { title, body, html_url: url, created_at: created, .. } = issue;
        Ok(Some(Issue { title, body, url, open, created, labels, comments, blocked_by }))
    }

    async fn comment(&self, id: &str, body: &str) -> Result<String> {
        let path = format!("issues/{}/comments", number(id)?);
        let made = self.send(Method::POST, path, json!({"body": body})).await?;
        Ok(self.forge.api.parse::<Entry>(&made)?.id.to_string())
    }

    async fn edit_comment(&self, _: &str, comment: &str, body: &str) -> Result<()> {
        self.send(Method::PATCH, format!("issues/comments/{comment}"), json!({"body": body}))
            .await
            .map(drop)
    }

    async fn delete_comment(&self, _: &str, comment: &str) -> Result<()> {
        let path = format!("issues/comments/{comment}");
        self.forge.api.send_if_there(Method::DELETE, &path, None).await.map(drop)
    }

    async fn set_label(&self, id: &str, label: &str, is_on: bool) -> Result<()> {
        if is_on {
            return self.forge.add_label(number(id)?, label).await;
        }
        let path = format!("issues/{}/labels", number(id)?);
        let all: Vec<LabelEntry> = self.forge.api.get(&path).await?;
        for it in all.iter().filter(|it| is_same_label(&it.name, label)) {
            self.forge.api.send(Method::DELETE, &format!("{path}/{}", it.id), None).await?;
        }
        Ok(())
    }

    async fn close(&self, id: &str) -> Result<()> {
        self.send(Method::PATCH, format!("issues/{}", number(id)?), json!({"state": "closed"}))
            .await
            .map(drop)
    }
}
