//! The bundled AFK workflow, run through the real binary with real git and real test commands.
//! Only the agents are scripted.

#[path = "../support/mod.rs"]
mod support;

mod checks;
mod committing;
mod crashes;
mod demo;
mod editing;
mod fixing;
mod hooks;
mod languages;
mod preflight;
mod project;
mod recovery;
mod reviewing;
mod reworking;
mod roles;
mod selection;
mod triage;
