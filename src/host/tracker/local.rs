//! A tracker that needs no account: a JSON file for each issue, in the clone's git directory.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use super::{Changes, Comment, ForgeError, Issue, Label, Result, Tracker, is_same_label};
use crate::host::git::Repo;
use crate::shared::files::{file_names, read_text};
use crate::shared::text::normalize;

const MAX_BYTES: u64 = 16 << 20;
/// File systems round the time of a change.
const MARGIN: Duration = Duration::from_secs(2);

pub(crate) struct Local {
    pub folder: PathBuf,
}

impl Local {
    pub fn of(repo: &Repo) -> Self {
        Self { folder: repo.common_dir().join("wf/issues") }
    }

    pub fn ids(&self) -> Vec<String> {
        let names = file_names(&self.folder);
        names.iter().filter_map(|name| Some(name.strip_suffix(".json")?.to_owned())).collect()
    }

    pub fn load(&self, id: &str) -> Result<Option<Issue>> {
        if id.contains('/') {
            return Ok(None);
        }
        match read_text(&self.path(id), MAX_BYTES) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(None),
            text => text
                .and_then(|text| Ok(serde_json::from_str(&normalize(&text))?))
                .map_err(|cause| self.broken(id, cause)),
        }
    }

    /// Gives the new comment's id.
    pub fn add_comment(&self, id: &str, author: &str, body: &str) -> Result<String> {
        let comment = new_id();
        let new = Comment {
            id: comment.clone(),
            author: author.into(),
            body: body.into(),
            trusted: true,
        };
        self.change(id, |issue| issue.comments.push(new)).map(|()| comment)
    }

    /// One process at a time replaces a file, whole or not at all.
    fn change(&self, id: &str, change: impl FnOnce(&mut Issue)) -> Result<()> {
        let lock = File::create(self.folder.join("lock")).and_then(|it| it.lock().map(|()| it));
        let _lock = lock.map_err(|cause| self.broken(id, cause))?;
        let mut issue =
            self.load(id)?.ok_or_else(|| self.broken(id, ErrorKind::NotFound.into()))?;
        change(&mut issue);
        let draft = self.folder.join("draft");
        let write = || {
            fs::write(&draft, serde_json::to_vec_pretty(&issue)?)?;
            fs::rename(&draft, self.path(id))
        };
        write().map_err(|cause| self.broken(id, cause))
    }

    fn path(&self, id: &str) -> PathBuf {
        self.folder.join(format!("{id}.json"))
    }

    fn broken(&self, id: &str, cause: io::Error) -> ForgeError {
        ForgeError::Broken(format!(
            "the local tracker cannot use {}: {cause}",
            self.path(id).display()
        ))
    }
}

fn new_id() -> String {
    uuid::Uuid::new_v4().simple().to_string()
}

impl Tracker for Local {
    async fn list(&self, _: &[String], cursor: Option<&str>) -> Result<Changes> {
        let next = humantime::format_rfc3339_millis(SystemTime::now() - MARGIN).to_string();
        let since = cursor.and_then(|time| humantime::parse_rfc3339(time).ok());
        // Unlike the time of modification, this one moves when a file is moved here.
        let changed = |id: &String| {
            let seconds = std::os::unix::fs::MetadataExt::ctime(&self.path(id).metadata().ok()?);
            Some(SystemTime::UNIX_EPOCH + Duration::from_secs(seconds.unsigned_abs()))
        };
        let labelled = self.ids().into_iter().filter(|id| changed(id) >= since).collect();
        Ok(Changes { labelled, others: Vec::new(), cursor: Some(next) })
    }

    async fn read(&self, id: &str) -> Result<Option<Issue>> {
        let is_open = |id: &String| !matches!(self.load(id), Ok(Some(Issue { open: false, .. })));
        let mut issue = self.load(id)?;
        issue.iter_mut().for_each(|issue| issue.blocked_by.retain(is_open));
        Ok(issue)
    }

    async fn comment(&self, id: &str, body: &str) -> Result<String> {
        self.add_comment(id, "wf", body)
    }

    async fn edit_comment(&self, id: &str, comment: &str, body: &str) -> Result<()> {
        self.change(id, |issue| {
            let edited = issue.comments.iter_mut().filter(|it| it.id == comment);
            edited.for_each(|it| it.body = body.into());
        })
    }

    async fn delete_comment(&self, id: &str, comment: &str) -> Result<()> {
        self.change(id, |issue| issue.comments.retain(|it| it.id != comment))
    }

    async fn set_label(&self, id: &str, label: &str, is_on: bool) -> Result<()> {
        self.change(id, |issue| {
            issue.labels.retain(|it| is_on || !is_same_label(&it.name, label));
            if is_on && issue.label(label).is_none() {
                let name = label.into();
                issue.labels.push(Label {
                    name,
                    event: new_id(),
                    trusted: true,
                    ..Label::default()
                });
            }
        })
    }

    async fn close(&self, id: &str) -> Result<()> {
        self.change(id, |issue| issue.open = false)
    }
}
