//! The Legion workflow through the binary, with replayed agents, real git and the local forge.

mod attention;
mod crashes;
mod delivery;
mod demo;
mod entry;
mod stages;
pub mod task;
