//! The Legion workflow through the binary, with replayed agents, real git and the local forge.

#[path = "../support/kills.rs"]
mod kills;
#[path = "../support/mod.rs"]
mod support;

mod attention;
mod crashes;
mod delivery;
mod demo;
mod entry;
mod stages;
mod task;
