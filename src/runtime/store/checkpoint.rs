//! Storing the machine at a cost for each step that does not grow with its size.
//!
//! A small machine is stored with each reply. A large one is stored after every so many, and those in
//! between are listed in `recent_replies`. The machine is pure, so applying them again gives the same state.

use super::{Result, Run, Status, StoreError, WriteBatch};
use crate::engine::machine::{Input, Machine, Phase, TaskId};
use crate::language::check;

/// The bytes of the machine that one reply pays for, which is about what a commit writes anyway.
const BYTES_PER_REPLY: i64 = 16 << 10;

impl Run {
    /// The caller holds the run's lock, or has a transaction open.
    pub fn machine(&self) -> Result<Machine> {
        let (mut machine, recent_replies): (Machine, _) =
            (self.get("machine")?, self.recent_replies()?);
        if recent_replies.is_empty() {
            return Ok(machine);
        }
        let damaged = || StoreError::Damaged {
            id: self.id.clone(),
            cause: "its latest steps do not follow from its stored state".into(),
        };
        let workflow = check::reopen(&self.setup()?.file, &self.files()?).map_err(|_| damaged())?;
        for task in recent_replies {
            let reply = self.reply(task)?.ok_or_else(damaged)?;
            machine.transition(&workflow, Input::Reply(task, reply));
        }
        if machine.last_task() == self.last_task()? { Ok(machine) } else { Err(damaged()) }
    }

    pub(super) fn write_machine(&self, batch: &WriteBatch<'_>) -> Result<()> {
        let stops = batch.run_status.is_some_and(|it| it.status != Status::Running);
        match (batch.machine, batch.reply) {
            (Some(machine), Some((task, _)))
                if !stops && *machine.phase() == Phase::Running && !self.is_checkpoint_due()? =>
            {
                self.db
                    .prepare_cached("INSERT INTO recent_replies (task) VALUES (?1)")?
                    .execute([task])?;
                Ok(())
            }
            (Some(machine), _) => self.checkpoint(machine),
            // So that a stopped run is read without its spec. A damaged one must still be able to stop.
            (None, _) if stops && !self.recent_replies()?.is_empty() => {
                self.machine().map_or(Ok(()), |machine| self.checkpoint(&machine))
            }
            (None, _) => Ok(()),
        }
    }

    fn is_checkpoint_due(&self) -> Result<bool> {
        let sql = "SELECT octet_length(value) <= ?1 * (SELECT coalesce(max(seq), 0) + 1 FROM recent_replies) \
                   FROM run WHERE key = 'machine'";
        Ok(self.db.prepare_cached(sql)?.query_row([BYTES_PER_REPLY], |row| row.get(0))?)
    }

    fn checkpoint(&self, machine: &Machine) -> Result<()> {
        // With no condition, SQLite would write the table's page even if it is empty.
        self.db.prepare_cached("DELETE FROM recent_replies WHERE seq > 0")?.execute([])?;
        self.put("machine", Some(machine))
    }

    fn recent_replies(&self) -> Result<Vec<TaskId>> {
        if self.is_format_1()? {
            return Ok(Vec::new());
        }
        self.rows("SELECT task FROM recent_replies ORDER BY seq", |row| Ok(row.get(0)?))
    }
}
