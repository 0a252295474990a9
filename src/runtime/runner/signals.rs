use tokio::signal::unix::{Signal, SignalKind, signal};

use super::{Result, RunError};

pub(crate) struct Signals {
    interrupt: Signal,
    terminate: Signal,
    hangup: Option<Signal>,
}

impl Signals {
    pub fn listen() -> Result<Self> {
        let signal = |kind| signal(kind).map_err(RunError::System);
        let hangup = (!is_hangup_ignored()).then(|| signal(SignalKind::hangup())).transpose()?;
        let interrupt = signal(SignalKind::interrupt())?;
        Ok(Self { interrupt, terminate: signal(SignalKind::terminate())?, hangup })
    }

    /// Waits for a signal, and says whether it was Ctrl-C.
    pub async fn next(&mut self) -> bool {
        tokio::select! {
            _ = self.interrupt.recv() => true,
            _ = self.terminate.recv() => false,
            Some(()) = async { self.hangup.as_mut()?.recv().await } => false,
        }
    }
}

/// A write past the limit then fails with an error, as on a full disk.
pub(super) fn outlive_file_size_limit() -> Result<()> {
    let kind = SignalKind::from_raw(nix::libc::SIGXFSZ);
    signal(kind).map(drop).map_err(RunError::System)
}

/// Listening for it would undo `nohup`. Where the system does not say, it is left alone too.
fn is_hangup_ignored() -> bool {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"));
    let mask = mask.and_then(|mask| u64::from_str_radix(mask.trim(), 16).ok());
    mask.is_none_or(|mask| mask & 1 == 1)
}
