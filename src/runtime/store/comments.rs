//! The person's own words, and how long a follow-up message goes on being handed to steps.

use rusqlite::params;

use super::{Result, Run, RunStatus, StoreError, WriteBatch};
use crate::engine::brief::Comment;
use crate::engine::machine::{Event, Reply, TaskId};
use crate::host::secrets::SECRETS;
use crate::language::spec::{DONE, Fault};

/// In characters.
pub(crate) const LONGEST_COMMENT: usize = 20_000;

pub(crate) struct StoredComment {
    pub comment: Comment,
    /// The question that it came with an answer to.
    pub task: Option<TaskId>,
    /// No agent step has been given it yet.
    pub is_undelivered: bool,
}

impl Run {
    /// Oldest first.
    pub fn comments(&self) -> Result<Vec<StoredComment>> {
        let sql = "SELECT id, text, task, id > (SELECT coalesce(max(last_comment), 0) FROM tasks \
                   WHERE key IS NOT NULL) AND task IS NULL FROM comments ORDER BY id";
        self.rows(sql, |row| {
            let comment = Comment { id: row.get(0)?, text: row.get(1)? };
            Ok(StoredComment { comment, task: row.get(2)?, is_undelivered: row.get(3)? })
        })
    }

    /// Leaves a message for the next agent step, and gives its number.
    pub fn add_comment(&self, text: &str) -> Result<i64> {
        self.add_comment_with(text, || Ok(()))
    }

    pub fn check_comment(&self, text: &str) -> Result<()> {
        if text.trim().is_empty() {
            return Err(StoreError::Refused("the comment is empty".into()));
        }
        if text.trim().chars().count() > LONGEST_COMMENT {
            return Err(StoreError::Refused(format!(
                "a comment has 1 to {LONGEST_COMMENT} characters; put a longer text in a file, and name that"
            )));
        }
        self.refuse_if_ended("no step would get the comment")
    }

    /// `also` is stored along with it.
    pub(super) fn add_comment_with(
        &self,
        text: &str,
        also: impl FnOnce() -> Result<()>,
    ) -> Result<i64> {
        self.learn_secrets()?;
        self.atomically(|| {
            self.check_comment(text)?;
            let text = &SECRETS.mask(text);
            self.execute("INSERT INTO comments (text, stage) VALUES (?1, 'pending')", [text])?;
            let id = self.db.last_insert_rowid();
            let message = format!("The person sent comment:{id}: {text}");
            self.write(WriteBatch { events: &[Event::Note { message }], ..WriteBatch::default() })?;
            also().map(|()| id)
        })
    }

    pub(super) fn unsettled_comments(&self) -> Result<Vec<Comment>> {
        let sql = "SELECT id, text FROM comments WHERE stage != 'settled' ORDER BY id";
        self.rows(sql, |row| Ok(Comment { id: row.get(0)?, text: row.get(1)? }))
    }

    /// The person was promised that a step would get these, so a run that ends first says so.
    pub(super) fn note_undelivered_comments(&self, run_status: Option<&RunStatus>) -> Result<()> {
        if !run_status.is_some_and(|run_status| run_status.status.is_final()) {
            return Ok(());
        }
        let sql = "UPDATE comments SET stage = 'settled' WHERE stage = 'pending' \
                   AND id > (SELECT coalesce(max(last_comment), 0) FROM tasks) RETURNING id";
        let events = &self.rows(sql, |row| {
            let id: i64 = row.get(0)?;
            let message = format!("The run ended before any agent step got comment:{id}.");
            Ok(Event::Note { message })
        })?;
        self.write(WriteBatch { events, ..WriteBatch::default() })
    }

    /// Keeps an answer's text, and settles a message once a step that got it has ended well, and so
    /// has any `each` around that step. Every retry, and every other item, gets it until then.
    pub(super) fn update_comments(
        &self,
        task: TaskId,
        reply: &Reply,
        events: &[Event],
    ) -> Result<()> {
        if let Reply::Step { message, .. } = reply
            && !message.trim().is_empty()
        {
            let sql = "INSERT INTO comments (text, task, stage) SELECT ?2, id, 'settled' FROM tasks \
                       WHERE id = ?1 AND step = 'ask' AND ended IS NULL";
            self.execute(sql, params![task, message])?;
        }
        for event in events {
            let Event::Ended { step, item, outcome, .. } = event else { continue };
            if step.starts_with("agent/") && outcome == DONE {
                let sql = "UPDATE comments SET stage = 'heard' WHERE stage = 'pending' \
                           AND id <= (SELECT last_comment FROM tasks WHERE id = ?1)";
                self.execute(sql, [task])?;
            }
            if item.is_none() {
                let stage = if Fault::named(outcome).is_some() { "pending" } else { "settled" };
                self.execute("UPDATE comments SET stage = ?1 WHERE stage = 'heard'", [stage])?;
            }
        }
        Ok(())
    }
}
