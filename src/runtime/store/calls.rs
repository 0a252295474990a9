//! Each start of an agent, what it spent, and what is waited for between two.

use std::collections::BTreeMap;

use rusqlite::{OptionalExtension, params};
use serde_json::{from_str, to_string};

use super::{Result, Run, WriteBatch, now};
use crate::engine::machine::{Event, Task, TaskId};
use crate::engine::spending::{Spending, Tally};
use crate::host::agents::CallSite;
use crate::runtime::backoff::{CallEnd, Cooldown, Pause};
use crate::shared::Usage;

impl Run {
    pub fn spending(&self) -> Result<Spending> {
        self.get_or_default("spending")
    }

    pub fn worked_seconds(&self) -> Result<f64> {
        self.get_or_default("worked")
    }

    pub fn save_worked(&self, seconds: f64) -> Result<()> {
        self.put("worked", Some(&seconds))
    }

    /// By agent, as it is displayed.
    pub fn cooldowns(&self) -> Result<BTreeMap<String, Cooldown>> {
        self.get_or_default("holds")
    }

    pub fn clear_cooldown(&self, agent: &str) -> Result<()> {
        let mut cooldowns = self.cooldowns()?;
        self.put("holds", cooldowns.remove(agent).map(|_| &cooldowns))
    }

    pub fn pause(&self, task: TaskId, pause: &Pause) -> Result<()> {
        let sql = "UPDATE tasks SET pause = ?2 WHERE id = ?1";
        self.execute(sql, params![task, to_string(pause)?])
    }

    pub fn pauses(&self) -> Result<BTreeMap<TaskId, Pause>> {
        let sql = "SELECT id, pause FROM tasks WHERE ended IS NULL AND pause IS NOT NULL";
        let pauses = self.rows(sql, |row| Ok((row.get(0)?, from_str(&row.get::<_, String>(1)?)?)));
        Ok(pauses?.into_iter().collect())
    }

    /// Counts a call before it starts.
    pub fn begin_call(&self, task: &Task, role: &str, by_fallback: bool) -> Result<()> {
        self.atomically(|| {
            let mut spending = self.spending()?;
            spending.count(&task.state, role, Tally::begin);
            self.put("spending", Some(&spending))?;
            self.execute("UPDATE tasks SET pause = NULL WHERE id = ?1", [task.id])?;
            let sql = "INSERT INTO calls (task, by_fallback, started) VALUES (?1, ?2, ?3)";
            self.execute(sql, params![task.id, by_fallback, now()])
        })
    }

    /// Ends the task's latest call.
    pub fn end_call(&self, task: &Task, end: CallEnd) -> Result<()> {
        let CallEnd { role, agent, session, usage, may_have_cost, cooldown } = end;
        self.atomically(|| {
            let mut spending = self.spending()?;
            if let Some(usage) = usage {
                spending.count(&task.state, &role, |tally| tally.report(usage));
            }
            spending.has_unpriced_answer |=
                may_have_cost && Tally::of_call(usage).cost_usd.is_none();
            self.put("spending", Some(&spending))?;
            if let Some(cooldown) = &cooldown {
                let mut cooldowns = self.cooldowns()?;
                if cooldowns.get(&agent).is_none_or(|earlier| earlier.until < cooldown.until) {
                    cooldowns.insert(agent, cooldown.clone());
                    self.put("holds", Some(&cooldowns))?;
                }
            }
            let sql = "UPDATE calls SET session = ?2, usage = ?3, put_off = ?4, ended = ?5 \
                       WHERE id = (SELECT max(id) FROM calls WHERE task = ?1)";
            let stored = usage.as_ref().map(to_string).transpose()?;
            self.execute(sql, params![task.id, session, stored, cooldown.is_some(), now()])?;
            let (step, item) = (task.step.clone(), task.item.clone());
            let events = &[Event::CallEnded { task: task.id, step, item, usage }];
            self.write(WriteBatch { events, ..WriteBatch::default() })
        })
    }

    /// Whether a conversation is with a fallback agent.
    pub fn is_with_fallback(&self, session: &str) -> Result<bool> {
        let sql = "SELECT by_fallback FROM calls WHERE session = ?1 ORDER BY id DESC LIMIT 1";
        Ok(self.value(sql, [session]).optional()?.unwrap_or(false))
    }

    pub fn session_usage(&self, session: &str) -> Result<Option<Usage>> {
        let sql = "SELECT usage FROM calls WHERE session = ?1 AND usage IS NOT NULL";
        let all = self.rows_with(sql, [session], |row| Ok(from_str(&row.get::<_, String>(0)?)?))?;
        Ok(all.into_iter().reduce(Usage::plus))
    }

    /// The calls that ran to their end, oldest first: those of fallback agents, or the others.
    pub fn agent_calls(&self, by_fallback: bool) -> Result<Vec<CallSite>> {
        let sql = "SELECT state, substr(step, 7), item FROM calls JOIN tasks ON tasks.id = calls.task \
                   WHERE by_fallback = ?1 AND (put_off OR tasks.ended IS NOT NULL AND reply ->> '$.halt' IS NULL \
                   AND reply ->> '$.agent.answer.Err[0]' IS NOT 'interrupted') ORDER BY calls.id";
        self.rows_with(sql, [by_fallback], |row| {
            Ok(CallSite { state: row.get(0)?, role: row.get(1)?, item: row.get(2)? })
        })
    }
}
