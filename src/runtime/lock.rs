use std::fs::{File, TryLockError};
use std::io;
use std::path::Path;
use std::time::{Duration, Instant};

/// Someone who only looks at a lock holds it for an instant, and that is no reason to refuse.
const LOCK_TIMEOUT: Duration = Duration::from_millis(200);

/// A lock on a file. The system drops it when the process dies, so none is ever stale.
#[derive(Debug)]
pub(crate) struct Lock {
    _file: File,
}

impl Lock {
    pub fn try_take(path: &Path) -> io::Result<Option<Lock>> {
        let begun = Instant::now();
        loop {
            match Self::take_if_free(path)? {
                None if begun.elapsed() <= LOCK_TIMEOUT => {
                    std::thread::sleep(Duration::from_millis(5))
                }
                taken => return Ok(taken),
            }
        }
    }

    /// The same with no wait, for a lock that nobody only looks at.
    pub fn take_if_free(path: &Path) -> io::Result<Option<Lock>> {
        let file = File::options().append(true).create(true).open(path)?;
        match file.try_lock() {
            Ok(()) => Ok(Some(Lock { _file: file })),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(error),
        }
    }

    pub fn is_held(path: &Path) -> bool {
        File::open(path)
            .is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
    }
}
