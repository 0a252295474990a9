//! What `wf watch` needs to know of one run, without loading its workflow.

use std::collections::BTreeSet;

use rusqlite::OptionalExtension;
use serde_json::from_str;

use super::{DaySpending, Result, Run};
use crate::engine::machine::{Reply, TaskId};
use crate::engine::spending::Tally;

impl Run {
    pub fn set_awaited(&self, task: TaskId, what: Option<String>) -> Result<()> {
        let awaited = what.map(|what| (task, what));
        let is_new = self.get_or_default::<Option<(TaskId, String)>>("awaits")? != awaited;
        self.put("awaits", is_new.then_some(&awaited))
    }

    /// What a step that is under way waits for, if the run can do nothing to bring that about.
    pub fn awaited(&self) -> Result<Option<String>> {
        let sql = "SELECT value ->> 1 FROM run JOIN tasks ON id = value ->> 0 WHERE run.key = 'awaits' AND ended IS NULL";
        Ok(self.value(sql, []).optional()?)
    }

    pub fn updated(&self) -> Result<String> {
        self.get("updated")
    }

    /// The number and the address of its latest pull request.
    pub fn pull_request(&self) -> Result<Option<(u64, String)>> {
        let sql = "SELECT reply ->> '$.step.value.number', reply ->> '$.step.value.url' FROM tasks \
                   WHERE step = 'pr/open' AND outcome = 'done' ORDER BY id DESC LIMIT 1";
        Ok(self.rows(sql, |row| Ok((row.get::<_, i64>(0)?.unsigned_abs(), row.get(1)?)))?.pop())
    }

    pub fn has_closed_its_issue(&self) -> Result<bool> {
        let sql = "SELECT count(*) FROM tasks WHERE step = 'issue/close' AND task ->> '$.action.builtin.id' IS NULL";
        Ok(self.value(sql, [])?)
    }

    /// The choice with which a question was answered.
    pub fn answer_to(&self, task: TaskId) -> Result<Option<String>> {
        Ok(match self.json("SELECT reply FROM tasks WHERE id = ?1", [task])? {
            Some(Reply::Step { outcome, .. }) => Some(outcome),
            _ => None,
        })
    }

    /// The comments on its issue that it has been given.
    pub fn heard(&self) -> Result<BTreeSet<String>> {
        self.get_or_default("heard")
    }

    /// Passes such a comment on, exactly once.
    pub fn hear(&self, id: &str, text: &str) -> Result<i64> {
        let note = || {
            let mut heard = self.heard()?;
            heard.insert(id.into());
            self.put("heard", Some(&heard))
        };
        self.add_comment_with(text, note)
    }

    /// Of the calls that began on this day.
    pub fn spending_on(&self, day: &str) -> Result<DaySpending> {
        let sql = "SELECT usage FROM calls WHERE substr(started, 1, 10) = ?1";
        let usages = self.rows_with(sql, [day], |row| {
            Ok(row.get::<_, Option<String>>(0)?.map(|it| from_str(&it)).transpose()?)
        })?;
        let mut tally = Tally::default();
        usages.into_iter().for_each(|usage| tally.add(usage));
        let is_unpriced = tally.calls_of_unknown_cost > 0 && self.spending()?.has_unpriced_answer;
        Ok(DaySpending { calls: tally.calls, cost_usd: tally.known_cost_usd, is_unpriced })
    }
}
