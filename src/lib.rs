//! An interpreter for coding-agent processes.

mod agents;
mod diagnostic;
mod expr;
mod git;
mod glob;
mod process;

pub use diagnostic::{Code, Diagnostic, Diagnostics, Severity};
