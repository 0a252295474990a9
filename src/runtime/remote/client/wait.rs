//! Waiting for a worker's next save.

use std::time::{Duration, Instant};

use super::{Client, reference};
use crate::host::archive::Archive;
use crate::runtime::store::Run;
use crate::runtime::{Progress, Result};

/// A shorter wait needs no explanation.
const MOMENT: Duration = Duration::from_secs(3);

/// For a worker to take a message. The server goes on listing one that has just died.
pub(super) struct Wait<'a> {
    begun: Instant,
    limit: Duration,
    pace: Pace,
    /// Until they are told.
    person: Option<&'a dyn Progress>,
}

impl<'a> Wait<'a> {
    /// Long enough for the run to move to another worker.
    pub fn for_worker(client: &Client<'a>, run: &Run) -> Result<Self> {
        let limit =
            (reference(run)?.timeout * 3).clamp(Duration::from_secs(10), Duration::from_secs(60));
        let (pace, person) = (Pace::of(&client.archive), Some(client.progress));
        Ok(Self { begun: Instant::now(), limit, pace, person })
    }

    pub fn is_over(&self) -> bool {
        self.begun.elapsed() > self.limit
    }

    /// Says whether it was worth another pause.
    pub fn pause(&mut self) -> bool {
        if let Some(person) = self.person.take_if(|_| self.begun.elapsed() > MOMENT) {
            person.note(format!(
                "Waiting up to {} s for a worker to take this.",
                self.limit.as_secs()
            ));
        }
        (!self.is_over()).then(|| self.pace.pause()).is_some()
    }
}

/// The pauses between fetches, which grow while nothing happens.
pub(super) struct Pace(Duration, Duration);

impl Pace {
    pub fn of(archive: &Archive) -> Self {
        let first = Duration::from_millis(if archive.remote.folder.is_some() { 200 } else { 1000 });
        Self(first, first * 5)
    }

    pub fn pause(&mut self) {
        std::thread::sleep(self.0);
        self.0 = self.1.min(self.0.mul_f32(1.3));
    }
}
