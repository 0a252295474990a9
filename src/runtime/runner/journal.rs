//! The store, as the executor's journal.

use crate::engine::machine::Event;
use crate::runtime::executor::{Entry, History, Journal};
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

    fn record(&self, entry: Entry) -> Result<()> {
        let nothing = WriteBatch::default();
        Ok(match entry {
            Entry::Note(message) => {
                self.commit(WriteBatch { events: &[Event::Note { message }], ..nothing })
            }
            Entry::Memo(task, memo) => self.save_memo(task, &memo),
            Entry::Setup(setup) => self.commit(WriteBatch { setup: Some(&setup), ..nothing }),
            Entry::CallEnded(task, end) => self.end_call(&self.task(task)?, end),
            Entry::Edits(task, edits) => self.save_edits(task, &edits),
            Entry::Report { task, path, text } => self.save_report(task, &path, &text),
        }?)
    }
}
