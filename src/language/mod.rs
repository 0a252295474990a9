//! Workflow files: reading them, typing them and proving them sound. It never knows a run.

pub(crate) mod bundled;
pub(crate) mod check;
pub(crate) mod diagnostic;
pub(crate) mod expr;
pub(crate) mod spec;
pub(crate) mod syntax;
