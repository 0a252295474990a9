//! Keeps keys that are pressed during a run from spoiling the view, or answering a question.

use std::io::stdin;

use nix::sys::termios::{FlushArg, LocalFlags, SetArg, tcflush, tcgetattr, tcsetattr};
use nix::unistd::{getpgrp, tcgetpgrp};

/// While this lives, Ctrl-C is not echoed as `^C`, which would push the moving lines out of place.
pub(super) struct ControlEchoOff;

impl ControlEchoOff {
    pub fn begin() -> Option<Self> {
        if echo_controls(false)? { Some(Self) } else { None }
    }
}

impl Drop for ControlEchoOff {
    fn drop(&mut self) {
        echo_controls(true);
    }
}

/// Drops what was typed before a question could be seen.
pub(super) fn discard_typed() {
    if is_in_foreground() {
        let _ = tcflush(stdin(), FlushArg::TCIFLUSH);
    }
}

/// Gives the earlier setting, if there is a terminal to change.
fn echo_controls(on: bool) -> Option<bool> {
    let mut settings = tcgetattr(stdin()).ok().filter(|_| is_in_foreground())?;
    let before = settings.local_flags.contains(LocalFlags::ECHOCTL);
    settings.local_flags.set(LocalFlags::ECHOCTL, on);
    tcsetattr(stdin(), SetArg::TCSANOW, &settings).ok().map(|()| before)
}

/// A background job that touches the terminal is stopped by the system.
fn is_in_foreground() -> bool {
    tcgetpgrp(stdin()) == Ok(getpgrp())
}
