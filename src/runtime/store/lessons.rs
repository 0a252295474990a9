//! What agents pass on to later steps.

use rusqlite::params;

use super::{Result, Run, StoreError};
use crate::engine::brief::Lesson;
use crate::engine::machine::TaskId;
use crate::host::secrets::SECRETS;
use crate::shared::text::normalize;

/// In characters.
const LONGEST: usize = 1000;
const MOST_PER_STEP: u32 = 20;

impl Run {
    /// Oldest first.
    pub fn lessons(&self) -> Result<Vec<Lesson>> {
        let sql = "SELECT lessons.task, substr(step, 7), text FROM lessons \
                   JOIN tasks ON tasks.id = lessons.task ORDER BY lessons.id";
        self.rows(sql, |row| Ok(Lesson { task: row.get(0)?, role: row.get(1)?, text: row.get(2)? }))
    }

    /// Those that the task may see, which it then counts as having read.
    pub(super) fn lessons_for(&self, task: TaskId) -> Result<Vec<Lesson>> {
        let (visibility, mut visible) = (self.visibility(task)?, Vec::new());
        for lesson in self.lessons()? {
            if lesson.task == task || visibility.may_see(&self.visibility(lesson.task)?.exposure) {
                visible.push(lesson);
            }
        }
        self.record_read(task, visible.iter().map(|lesson| lesson.task))?;
        Ok(visible)
    }

    pub(super) fn add_lessons(&self, task: TaskId, texts: &[String]) -> Result<()> {
        let refused =
            |reason: String| Err(StoreError::Refused(format!("{reason}; none was added")));
        let fits = |text: &String| (1..=LONGEST).contains(&text.trim().chars().count());
        if texts.is_empty() || !texts.iter().all(fits) {
            return refused(format!("give one or more lessons, of 1 to {LONGEST} characters each"));
        }
        self.learn_secrets()?;
        for text in texts {
            let sql = "INSERT OR IGNORE INTO lessons (task, text) VALUES (?1, ?2)";
            self.execute(sql, params![task, SECRETS.mask(normalize(text).trim())])?;
        }
        let count: u32 = self.value("SELECT count(*) FROM lessons WHERE task = ?1", [task])?;
        if count > MOST_PER_STEP {
            return refused(format!(
                "a step may record {MOST_PER_STEP} lessons, and these are more"
            ));
        }
        Ok(())
    }
}
