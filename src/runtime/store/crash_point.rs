//! Dying on request at a chosen commit, so that recovery can be tried from each of them.

use std::sync::LazyLock;

use nix::sys::signal::{Signal, raise};

use super::{Result, Run};

/// The run's commits are counted from 1. Point `2n - 1` is just before commit `n`, and `2n` just after.
static POINT: LazyLock<Option<i64>> =
    LazyLock::new(|| std::env::var("WF_CRASH_AT").ok()?.parse().ok());

impl Run {
    /// Calls `commit`, which ends the open transaction, unless the process is to die first.
    pub(super) fn at_crash_point(&self, commit: impl FnOnce() -> Result<()>) -> Result<()> {
        let Some(point) = *POINT else { return commit() };
        let sql = "INSERT INTO run VALUES ('commits', 1) \
                   ON CONFLICT (key) DO UPDATE SET value = value + 1 RETURNING value + 0";
        let number: i64 = self.value(sql, [])?;
        let pass = |here: i64| {
            if here == point {
                _ = raise(Signal::SIGKILL);
            }
        };
        pass(2 * number - 1);
        commit()?;
        pass(2 * number);
        Ok(())
    }
}
