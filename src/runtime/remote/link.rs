//! A session's standard input and output, which lead to its worker.

use std::cell::RefCell;
use std::io::{self, BufRead, Write};
use std::time::Duration;

use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};

use super::manifest::REPORT;
use super::protocol::LARGEST_PAYLOAD;
use super::saver::Saver;
use super::{Call, Output, Reference, Report};
use crate::host::secrets::SECRETS;
use crate::runtime::executor::{History, Journal, JournalEntry};
use crate::runtime::store::Run;
use crate::runtime::{Result, RunError, RunFolder};

const LONGEST_PAUSE: Duration = Duration::from_secs(15);

/// Each with the number by which it is answered.
pub(super) type Calls = UnboundedReceiver<(u64, Call)>;

pub(super) fn listen() -> Calls {
    let (sender, calls) = unbounded_channel();
    std::thread::spawn(move || {
        let lines = io::stdin().lock().lines().map_while(|line| line.ok());
        for call in lines.map_while(|line| serde_json::from_str(&line).ok()) {
            _ = sender.send(call);
        }
        leave()
    });
    calls
}

pub(super) fn send(output: &Output) {
    let line = serde_json::to_string(output).unwrap_or_default();
    if writeln!(io::stdout().lock(), "{line}").is_err() {
        leave();
    }
}

/// As if killed, since nothing more may be stored or told. The watchdog ends the run's processes.
pub(super) fn leave() -> ! {
    std::process::exit(0)
}

/// A run that this worker has claimed.
pub(super) struct Held<'a> {
    pub run: &'a Run,
    pub saver: RefCell<Saver<'a>>,
}

impl Held<'_> {
    /// Waits for a git remote that is down. It does not return if the run is another worker's by now.
    pub fn save(&self) {
        let (mut pause, mut has_failed) = (Duration::from_millis(250), false);
        loop {
            match self.saver.borrow_mut().save_with_large_files() {
                Ok(()) if has_failed => return send(&Output::Stalled(None)),
                Ok(()) => return,
                Err(RunError::Overtaken(_)) => leave(),
                Err(error) => {
                    let reason = format!("the run cannot be saved to the git remote: {error}");
                    send(&Output::Stalled(Some(SECRETS.mask(&reason))));
                }
            }
            std::thread::sleep(pause);
            (pause, has_failed) = (LONGEST_PAUSE.min(pause * 2), true);
        }
    }

    pub fn answer(&self, numbers: impl IntoIterator<Item = u64>, mut report: Report) -> Result<()> {
        let json = serde_json::to_vec(&report)?;
        if json.len() > LARGEST_PAYLOAD {
            self.saver.borrow_mut().put(REPORT, json);
            self.save();
            let commit = self.saver.borrow().tip.clone().unwrap_or_default();
            report = Report::Stored(Reference { run: self.run.id.clone(), commit });
        }
        numbers.into_iter().for_each(|number| send(&Output::Report(number, report.clone())));
        Ok(())
    }

    pub fn lag(&self) -> Result<Option<Duration>> {
        self.saver.borrow().lag()
    }

    /// Does not return if it is. A git remote that is down says nothing either way.
    pub fn leave_if_replaced(&self) {
        if self.saver.borrow().is_latest().is_ok_and(|is_latest| !is_latest) {
            leave();
        }
    }
}

impl Journal for Held<'_> {
    fn folder(&self) -> RunFolder<'_> {
        self.run.folder()
    }

    fn history(&self) -> Result<History> {
        self.run.history()
    }

    fn record(&self, entry: JournalEntry) -> Result<()> {
        let is_urgent = matches!(entry, JournalEntry::Memo(task, _) if self.run.task(task)?.outlasts_workspace());
        if let JournalEntry::Awaits(task, Some(_)) = entry {
            send(&Output::Waiting(task));
        }
        self.run.record(entry)?;
        is_urgent.then(|| self.save());
        Ok(())
    }
}
