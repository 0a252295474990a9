//! Cancelling a remote run, which must work even if no worker can take it.

use super::{Client, Wait, is_served, message, reference};
use crate::host::git::disk;
use crate::runtime::remote::manifest::Manifest;
use crate::runtime::remote::mirror::unpack;
use crate::runtime::remote::protocol::Sent;
use crate::runtime::remote::saver::Saver;
use crate::runtime::remote::temporal::ask;
use crate::runtime::remote::{Errand, Order};
use crate::runtime::runner::Stop;
use crate::runtime::store::{Run, RunStatus, Status, WriteBatch};
use crate::runtime::{Request, Result, RunError};

impl Client<'_> {
    pub(super) fn cancel(&self, run: &Run, request: Request) -> Result<Stop> {
        // If that fails, nothing must have been sent.
        self.refresh(run)?;
        let sent = Sent { request, folder: String::new(), settings: None };
        let message = message(Order::Request(sent.into()), None, run)?;
        let wanted = reference(run)?;
        let pool = ask(&Errand::Send(wanted.clone(), Some(message)))?;
        let mut wait = Wait::for_worker(self, run)?;
        loop {
            let tip = self.refresh(run)?;
            if run.status()?.status.is_final() {
                return Stop::of(run);
            }
            if is_served(&pool, &wanted.release) && wait.pause() {
                continue;
            }
            let manifest = Manifest::read(&self.archive, &tip)?;
            // A worker that still has the run ends it once it sees this save.
            let _alone = self.archive.lock()?;
            disk::write(&run.folder().mirror_file(), b"")?;
            let run_status = RunStatus::new(Status::Cancelled, "");
            run.commit(WriteBatch { run_status: Some(&run_status), ..WriteBatch::default() })?;
            match Saver::new(run, self.archive.clone(), manifest, Some(tip.clone())).save() {
                Ok(()) | Err(RunError::Overtaken(_)) => {}
                Err(error) => return unpack(&self.archive, None, &tip, &run.dir).and(Err(error)),
            }
        }
    }
}
