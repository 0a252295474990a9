//! The store, as the executor's journal.

use crate::engine::machine::Event;
use crate::runtime::executor::{History, Journal, JournalEntry};
use crate::runtime::store::{Run, Status, WriteBatch};
use crate::runtime::{Result, RunFolder};

impl Journal for Run {
    fn folder(&self) -> RunFolder<'_> {
        Run::folder(self)
    }

    fn history(&self) -> Result<History> {
        Ok(History {
            last_task: self.last_task()?,
            unfinished: self.unfinished_tasks()?,
            written_files: self.written_files()?,
            is_running: self.status()?.status == Status::Running,
        })
    }

    fn record(&self, entry: JournalEntry) -> Result<()> {
        let nothing = WriteBatch::default();
        Ok(match entry {
            JournalEntry::Note(message) => {
                self.commit(WriteBatch { events: &[Event::Note { message }], ..nothing })
            }
            JournalEntry::Memo(task, memo) => self.save_memo(task, &memo),
            JournalEntry::Awaits(task, what) => self.set_awaited(task, what),
            JournalEntry::Setup(setup) => {
                self.commit(WriteBatch { setup: Some(&setup), ..nothing })
            }
            JournalEntry::CallEnded(task, end) => self.end_call(&self.task(task)?, end),
            JournalEntry::Edits(task, edits) => self.save_edits(task, &edits),
            JournalEntry::Report { task, path, text } => self.save_report(task, &path, &text),
        }?)
    }
}
