//! Child processes: started apart from the terminal, read within limits, and ended with all
//! their descendants, also when `wf` itself is killed.

mod capture;
mod children;
mod confine;
mod descendants;
mod dialogue;
mod error;
mod job;
mod launcher;
mod log;
mod mark;
mod shutdown;
mod spawn;
mod supervisor;
mod table;
mod watchdog;

pub(crate) use confine::{CONFINE, NOT_STARTED, SANDBOX_VARIABLE, can_mount, exec_confined};
pub(crate) use dialogue::{Dialogue, Input};
pub(crate) use error::ProcessError;
pub(crate) use job::{Captured, Exit, Finished, Job};
pub(crate) use launcher::find_program;
pub(crate) use shutdown::sweep;
pub(crate) use spawn::{command, spawn_detached, wf};
pub(crate) use supervisor::{SHORT_TAIL, Supervisor};
pub(crate) use watchdog::watch;

#[cfg(test)]
mod tests;
