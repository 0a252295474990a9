//! How many runs work at once. A run has a slot while it has a step, and for a moment after.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::Duration;

use tokio::sync::{OnceCell, OwnedSemaphorePermit, Semaphore};
use tokio::task::AbortHandle;

/// For the workflow to send the next step.
const GRACE: Duration = Duration::from_secs(5);

/// The parallel steps of a run share one.
pub type Slot = Arc<OnceCell<Option<OwnedSemaphorePermit>>>;

pub struct Slots {
    free: Arc<Semaphore>,
    /// By the run's key.
    holders: Mutex<HashMap<String, Holder>>,
}

#[derive(Default)]
struct Holder {
    slot: Weak<OnceCell<Option<OwnedSemaphorePermit>>>,
    keeper: Option<AbortHandle>,
}

impl Slots {
    pub fn new(count: usize) -> Self {
        Self { free: Semaphore::new(count).into(), holders: Mutex::default() }
    }

    pub async fn take(&self, run: &str) -> Slot {
        let slot = self.entry(run);
        slot.get_or_init(async || Arc::clone(&self.free).acquire_owned().await.ok()).await;
        slot
    }

    /// Keeps a slot for a run whose first call is on its way, and says whether there was one.
    pub fn reserve(&self, run: &str) -> bool {
        let slot = self.entry(run);
        if let Ok(permit) = Arc::clone(&self.free).try_acquire_owned() {
            _ = slot.set(Some(permit));
        }
        slot.initialized().then(|| self.keep(run, Arc::clone(&slot))).is_some()
    }

    /// Those that wait for one come first.
    pub async fn wait_until_free(&self) {
        drop(self.free.acquire().await);
    }

    pub fn held_by(&self, run: &str) -> Option<Slot> {
        self.holders().get(run)?.slot.upgrade()
    }

    pub fn keep(&self, run: &str, slot: Slot) {
        let keeper = tokio::spawn(async move {
            tokio::time::sleep(GRACE).await;
            drop(slot);
        });
        self.stop_keeping(run);
        self.holders().entry(run.into()).or_default().keeper = Some(keeper.abort_handle());
    }

    pub fn stop_keeping(&self, run: &str) {
        self.holders().get_mut(run).and_then(|it| it.keeper.take()).inspect(|it| it.abort());
    }

    fn entry(&self, run: &str) -> Slot {
        let mut holders = self.holders();
        holders.retain(|_, holder| holder.slot.strong_count() > 0);
        let holder = holders.entry(run.into()).or_default();
        let slot = holder.slot.upgrade().unwrap_or_default();
        holder.slot = Arc::downgrade(&slot);
        slot
    }

    fn holders(&self) -> MutexGuard<'_, HashMap<String, Holder>> {
        self.holders.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
