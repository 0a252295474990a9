//! How a run that `wf watch` started keeps to that service's limits, whoever moves it on.

use std::cell::RefCell;
use std::time::Duration;

use super::{Result, Runner};
use crate::engine::machine::Task;
use crate::runtime::backoff::Pause;
use crate::runtime::lock::Lock;
use crate::runtime::settings::Limits;
use crate::runtime::store::{Run, WatchStore, today};

const LOOK_AGAIN: Duration = Duration::from_millis(500);

pub(super) struct Allowance {
    store: WatchStore,
    slot: RefCell<Option<Lock>>,
}

impl Allowance {
    pub fn of(run: &Run) -> Result<Self> {
        Ok(Self { store: WatchStore::open(run.folder().common_dir())?, slot: RefCell::default() })
    }

    /// Whether the run has a slot by now.
    fn take_slot(&self) -> Result<bool> {
        let mut slot = self.slot.borrow_mut();
        if slot.is_none() {
            *slot = self.store.slot(Limits::of(&self.store)?.runs)?;
        }
        Ok(slot.is_some())
    }
}

impl Runner<'_> {
    /// Returns once the run has a slot, and for an agent's call, something left of the day's limit.
    pub(super) async fn wait_for_allowance(&self, task: &Task, call: Option<&Pause>) -> Result<()> {
        let Some(allowance) = &self.allowance else { return Ok(()) };
        loop {
            let store = &allowance.store;
            let reached =
                call.map(|_| Limits::of(store)?.reached_today(store)).transpose()?.flatten();
            if let Some(why) =
                reached.as_ref().filter(|_| self.run.awaited().is_ok_and(|it| it.is_none()))
            {
                self.executor.note(format!("The run waits, since {why}."))?;
            }
            let is_free = reached.is_none() && allowance.take_slot()?;
            self.run.set_awaited(task.id, reached)?;
            if is_free {
                return Ok(());
            }
            call.map(|pause| self.run.pause(task.id, pause)).transpose()?;
            self.clock.idle(tokio::time::sleep(LOOK_AGAIN)).await;
        }
    }

    pub(super) fn free_slot_if_waiting(&self) -> Result<()> {
        let holder = self.allowance.as_ref().filter(|it| it.slot.borrow().is_some());
        if let Some(allowance) = holder
            && self.run.awaited()?.is_some()
        {
            allowance.slot.take();
        }
        Ok(())
    }

    pub(super) fn report_spending(&self) -> Result<()> {
        let (Some(allowance), day) = (&self.allowance, today()) else { return Ok(()) };
        let tag = &self.executor.setup.borrow().tag;
        Ok(allowance.store.put_spending(&day, tag, self.run.spending_on(&day)?)?)
    }
}
