//! How long a run has worked: the time in which at least one task was not waiting for its agent.

use std::cell::Cell;
use std::time::Instant;

pub(super) struct Clock {
    seconds: Cell<f64>,
    since: Cell<Instant>,
    busy: Cell<i32>,
}

impl Clock {
    pub fn starting_at(seconds: f64) -> Self {
        Self { seconds: seconds.into(), since: Instant::now().into(), busy: 0.into() }
    }

    pub fn seconds(&self) -> f64 {
        let since = self.since.replace(Instant::now());
        if self.busy.get() > 0 {
            self.seconds.set(self.seconds.get() + (self.since.get() - since).as_secs_f64());
        }
        self.seconds.get()
    }

    pub async fn working<T>(&self, work: impl Future<Output = T>) -> T {
        self.shifted(1, work).await
    }

    /// For a wait inside [`Clock::working`].
    pub async fn idle<T>(&self, wait: impl Future<Output = T>) -> T {
        self.shifted(-1, wait).await
    }

    async fn shifted<T>(&self, delta: i32, future: impl Future<Output = T>) -> T {
        self.seconds();
        self.busy.set(self.busy.get() + delta);
        let result = future.await;
        self.seconds();
        self.busy.set(self.busy.get() - delta);
        result
    }
}
