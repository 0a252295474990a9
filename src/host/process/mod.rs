//! Child processes: started apart from the terminal, read within limits, and ended with all
//! their descendants, also when `wf` itself is killed.

mod capture;
mod children;
mod command;
mod error;
mod family;
mod job;
mod log;
mod mark;
mod shutdown;
mod supervisor;
mod table;
mod watchdog;

pub(crate) use command::find_program;
pub(crate) use error::ProcessError;
pub(crate) use job::{Captured, Exit, Finished, Job};
pub(crate) use shutdown::sweep;
pub(crate) use supervisor::{SHORT_TAIL, Supervisor};
pub(crate) use watchdog::watch;

#[cfg(test)]
mod tests;
