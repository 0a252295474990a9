//! Reading a run's events, all of them or a stretch.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use rusqlite::Params;

use super::{LoggedEvent, Result, Run, RunStatus, Status, WriteBatch};
use crate::engine::machine::{Event, TaskId};

/// How often a run took the routes from one state to another.
pub(crate) struct Transition {
    pub from: String,
    pub to: String,
    pub times: u32,
}

impl Run {
    pub fn events(&self) -> Result<Vec<LoggedEvent>> {
        self.events_in(0..=i64::MAX)
    }

    pub fn events_in(&self, range: RangeInclusive<i64>) -> Result<Vec<LoggedEvent>> {
        self.logged("seq BETWEEN ?1 AND ?2 ORDER BY seq", [range.start(), range.end()])
    }

    pub fn last_seq(&self) -> Result<i64> {
        Ok(self.value("SELECT coalesce(max(seq), 0) FROM events", [])?)
    }

    /// The latest entries into states, newest first.
    pub fn latest_states(&self, most: u32) -> Result<Vec<LoggedEvent>> {
        self.logged("event ->> 'kind' = 'state' ORDER BY seq DESC LIMIT ?1", [most])
    }

    /// The times at which the run has stopped since it last entered a state, newest first.
    pub fn stops_in_state(&self) -> Result<Vec<String>> {
        let entered = self.latest_states(1)?.first().map_or(0, |logged| logged.seq);
        let stops =
            self.logged("seq > ?1 AND event ->> 'kind' = 'stopped' ORDER BY seq DESC", [entered])?;
        Ok(stops.into_iter().map(|logged| logged.time).collect())
    }

    /// The event with which the run entered the state that this task is part of.
    pub fn state_entry_of(&self, task: TaskId) -> Result<Option<i64>> {
        let sql = "SELECT max(seq) FROM events WHERE event ->> 'kind' = 'state' AND seq < \
                   (SELECT seq FROM events WHERE event ->> 'task' = ?1 ORDER BY seq LIMIT 1)";
        Ok(self.value(sql, [task])?)
    }

    /// The innermost check that each task is part of.
    pub fn checks_by_task(&self) -> Result<HashMap<TaskId, String>> {
        let sql =
            "SELECT event ->> 'task', event ->> 'check' AS name FROM events WHERE name IS NOT NULL";
        Ok(self.rows(sql, |row| Ok((row.get(0)?, row.get(1)?)))?.into_iter().collect())
    }

    pub fn transitions(&self, workflow: &str) -> Result<Vec<Transition>> {
        let sql = "SELECT event ->> 'from', event ->> 'to', count(*) FROM events \
                   WHERE event ->> 'kind' = 'route' AND event ->> 'workflow' = ?1 GROUP BY 1, 2";
        self.rows_with(sql, [workflow], |row| {
            Ok(Transition { from: row.get(0)?, to: row.get(1)?, times: row.get(2)? })
        })
    }

    /// What the log is to say if the run comes to stand like this. An `ask` step speaks for itself.
    pub(super) fn stop_event(&self, batch: &WriteBatch<'_>) -> Option<Event> {
        let RunStatus { status, message, question, .. } = batch.run_status?;
        // A resume can fail before the run is on record as running.
        let is_again = *status == Status::Interrupted && batch.reply.is_none();
        let is_new = question.is_none()
            && *status != Status::Running
            && (is_again || !self.status().is_ok_and(|old| old.status == *status));
        is_new.then(|| Event::Stopped { status: status.to_string(), message: message.clone() })
    }

    fn logged(&self, condition: &str, values: impl Params) -> Result<Vec<LoggedEvent>> {
        let sql = format!("SELECT seq, time, event FROM events WHERE {condition}");
        self.rows_with(&sql, values, |row| {
            let event = serde_json::from_str(&row.get::<_, String>(2)?)?;
            Ok(LoggedEvent { seq: row.get(0)?, time: row.get(1)?, event })
        })
    }
}
