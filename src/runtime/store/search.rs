//! Looks through a run's comments and transcripts.

use std::fmt;

use serde::Serialize;

use super::error::At;
use super::{Result, Run, StoreError};
use crate::engine::brief::{Query, Visibility};
use crate::engine::machine::TaskId;
use crate::runtime::StepFile;

const MOST_HITS: usize = 20;

#[derive(Debug, Default, Serialize)]
pub(crate) struct SearchResults {
    /// Comments, then transcripts, each newest first.
    pub hits: Vec<Hit>,
    /// Whether there are more than these.
    pub more: bool,
}

#[derive(Debug, Serialize)]
pub(crate) struct Hit {
    label: String,
    /// Whose words these are.
    from: String,
    excerpt: String,
    #[serde(skip)]
    pub(super) task: Option<TaskId>,
}

/// A comment or a transcript, by its number.
struct Source {
    comment: Option<i64>,
    task: Option<TaskId>,
    from: String,
}

impl Run {
    /// As the person, who sees everything.
    pub fn search(&self, query: &str) -> Result<SearchResults> {
        self.search_as(query, &Visibility::default(), None)
    }

    /// The caller's own transcript is left out, since it holds the query.
    pub(super) fn search_as(
        &self,
        query: &str,
        visibility: &Visibility,
        own: Option<TaskId>,
    ) -> Result<SearchResults> {
        let query = Query::new(query).map_err(StoreError::Refused)?;
        let read = |row: &rusqlite::Row<'_>| {
            Ok(Source { comment: row.get(0)?, task: row.get(1)?, from: row.get(2)? })
        };
        let comments =
            self.rows("SELECT id, task, 'the person' FROM comments ORDER BY id DESC", read)?;
        let sql = "SELECT NULL, id, substr(step, 7) || ' in ' || state FROM tasks \
                   WHERE key IS NOT NULL ORDER BY id DESC";
        let (mut found, text) =
            (SearchResults::default(), "SELECT text FROM comments WHERE id = ?1");
        for Source { comment, task, from } in comments.into_iter().chain(self.rows(sql, read)?) {
            let (label, excerpt) = match (comment, task) {
                (Some(id), _) => (format!("comment:{id}"), self.in_column(&query, text, id)?),
                (None, Some(id)) if task != own => {
                    (format!("transcript:{id}"), self.in_transcript(&query, id)?)
                }
                _ => continue,
            };
            let Some(excerpt) = excerpt else { continue };
            // Asked after reading, since a step at work may have learnt more in the meantime.
            if let Some(task) = task
                && !visibility.may_see(&self.visibility(task)?.exposure)
            {
                continue;
            }
            if found.hits.len() == MOST_HITS {
                found.more = true;
                break;
            }
            found.hits.push(Hit { label, from, excerpt, task });
        }
        Ok(found)
    }

    /// A transcript is the step's answer, all that its program printed, and its task.
    fn in_transcript(&self, query: &Query, task: TaskId) -> Result<Option<String>> {
        let answer = "SELECT coalesce(reply ->> '$.agent.answer.Ok.json', reply ->> '$.agent.answer.Ok.text') \
                      FROM tasks WHERE id = ?1";
        if let Some(excerpt) = self.in_column(query, answer, task.into())? {
            return Ok(Some(excerpt));
        }
        let log = self.open_step_file(task, StepFile::Transcript(None))?;
        if let Some(excerpt) = log.map_or(Ok(None), |file| query.excerpt(file)).at(&self.dir)? {
            return Ok(Some(excerpt));
        }
        let prompt = "SELECT task ->> '$.action.agent.prompt' FROM tasks WHERE id = ?1";
        self.in_column(query, prompt, task.into())
    }

    fn in_column(&self, query: &Query, sql: &str, id: i64) -> Result<Option<String>> {
        let text: Option<String> = self.value(sql, [id])?;
        query.excerpt(text.unwrap_or_default().as_bytes()).at(&self.dir)
    }
}

impl fmt::Display for SearchResults {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line = |hit: &Hit| format!("{} ({}): {}", hit.label, hit.from, hit.excerpt);
        let mut lines: Vec<String> = self.hits.iter().map(line).collect();
        if lines.is_empty() {
            lines.push("Nothing was found.".into());
        } else if self.more {
            lines.push("There are older matches too. A longer query finds fewer.".into());
        }
        f.write_str(&lines.join("\n\n"))
    }
}
