//! The agent step from inside which `wf` was started, and all that it may do to its run.

use std::env;
use std::path::Path;

use rusqlite::OptionalExtension;

use super::brief::Author;
use super::{Result, Run, SearchResults, Status, StoreError};
use crate::engine::brief::{Brief, Lesson, Update};
use crate::engine::machine::Task;
use crate::host::agents::tools::STORE_VARIABLE;
use crate::host::secrets::KEY_VARIABLE;

pub(crate) const STEP_HAS_ENDED: &str =
    "the step that this was called from is no longer at work, so nothing was done";

/// Whether this process descends from a step of some run, and so does not speak for the person.
pub(crate) fn is_inside_step() -> bool {
    ["WF_RUN", "WF_MARKS", KEY_VARIABLE].iter().any(|name| env::var_os(name).is_some())
}

/// It holds only a key. Its role, and whether it is a subtask, are what the store has for that key.
pub(crate) struct Caller {
    pub run: Run,
    key: String,
}

impl Caller {
    pub fn find() -> Result<Self> {
        let (Some(dir), Ok(key)) = (env::var_os(STORE_VARIABLE), env::var(KEY_VARIABLE)) else {
            return Err(StoreError::Refused(
                "this works only from inside an agent step of a run, so nothing was done".into(),
            ));
        };
        let dir = Path::new(&dir);
        if !dir.is_dir() {
            return Err(StoreError::Refused(STEP_HAS_ENDED.into()));
        }
        let id = dir.file_name().unwrap_or_default().to_string_lossy();
        Ok(Self { run: Run::open(&id, dir)?, key })
    }

    pub fn update_brief(&self, update: &Update) -> Result<Brief> {
        self.while_running(|task| {
            if task.nested {
                return Err(StoreError::Refused(
                    "a subtask (a step inside `each` or a called workflow) cannot change the \
                     Mission Brief, so nothing was changed; say it in your answer"
                        .into(),
                ));
            }
            self.run.write_brief(Author::Agent(task), update)?;
            self.run.brief()
        })
    }

    pub fn search(&self, query: &str) -> Result<SearchResults> {
        let task = self.task()?.id;
        let found = self.run.search_as(query, &self.run.visibility(task)?, Some(task))?;
        self.while_running(|_| {
            self.run.record_read(task, found.hits.iter().filter_map(|hit| hit.task))
        })?;
        Ok(found)
    }

    pub fn add_lessons(&self, texts: &[String]) -> Result<()> {
        self.while_running(|task| self.run.add_lessons(task.id, texts))
    }

    pub fn lessons(&self) -> Result<Vec<Lesson>> {
        self.while_running(|task| self.run.lessons_for(task.id))
    }

    /// Whether it may be shown the run's values and messages. If so, it counts as having seen them.
    pub fn reveal_run(&self) -> Result<bool> {
        self.while_running(|task| {
            let mut visibility = self.run.visibility(task.id)?;
            visibility.exposure.saw_all |= visibility.hides_nothing();
            self.run.put_visibility(task.id, &visibility)?;
            Ok(visibility.hides_nothing())
        })
    }

    fn while_running<T>(&self, work: impl FnOnce(&Task) -> Result<T>) -> Result<T> {
        self.run.atomically(|| work(&self.task()?))
    }

    fn task(&self) -> Result<Task> {
        let sql = "SELECT task FROM tasks WHERE key = ?1 AND ended IS NULL";
        let task: Option<String> = self.run.value(sql, [&self.key]).optional()?;
        let is_running = self.run.is_live() && self.run.status()?.status == Status::Running;
        match task.filter(|_| is_running) {
            Some(task) => super::format_1::read_task(&task),
            None => Err(StoreError::Refused(STEP_HAS_ENDED.into())),
        }
    }
}
