//! What each step may see of the others.

use rusqlite::params;

use super::{Result, Run};
use crate::engine::brief::{AgentContext, Exposure, Visibility};
use crate::engine::machine::TaskId;

impl Run {
    /// Readies an agent step: the key with which it calls tools, and what it is given.
    pub fn begin_agent_step(
        &self,
        task: TaskId,
        continues: Option<&str>,
    ) -> Result<(String, AgentContext)> {
        self.atomically(|| {
            let key = uuid::Uuid::new_v4().simple().to_string();
            let comments = self.unsettled_comments()?;
            let sql = "UPDATE tasks SET key = ?2, last_comment = ?3 WHERE id = ?1";
            self.execute(sql, params![task, key, comments.last().map(|comment| comment.id)])?;
            if let Some(session) = continues {
                let sql = "SELECT id FROM tasks \
                           WHERE key IS NOT NULL AND reply ->> '$.agent.session.id' = ?1";
                self.record_read(task, self.rows_with(sql, [session], |row| Ok(row.get(0)?))?)?;
            }
            let brief = self.with_brief(|kept, brief| kept.give_to(brief, task))?;
            Ok((key, AgentContext { brief, comments, lessons: self.lessons_for(task)? }))
        })
    }

    /// A task that has none on record may give away anything.
    pub(super) fn visibility(&self, task: TaskId) -> Result<Visibility> {
        let stored = self.json("SELECT sight FROM tasks WHERE id = ?1", [task])?;
        let exposure = Exposure { saw_all: true, ..Exposure::default() };
        Ok(stored.unwrap_or(Visibility { exposure, ..Visibility::default() }))
    }

    pub(super) fn put_visibility(&self, task: TaskId, visibility: &Visibility) -> Result<()> {
        let json = serde_json::to_string(visibility)?;
        self.execute("UPDATE tasks SET sight = ?2 WHERE id = ?1", params![task, json])
    }

    /// From now on, whoever may not see one of `sources` may not see `task` either.
    pub(super) fn record_read(
        &self,
        task: TaskId,
        sources: impl IntoIterator<Item = TaskId>,
    ) -> Result<()> {
        let mut visibility = self.visibility(task)?;
        for source in sources {
            visibility.exposure.absorb(&self.visibility(source)?.exposure);
        }
        self.put_visibility(task, &visibility)
    }
}
