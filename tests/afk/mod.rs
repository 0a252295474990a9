//! The bundled AFK workflow, run through the real binary with real git and real test commands.
//! Only the agents are scripted.

mod checks;
mod committing;
mod crashes;
mod demo;
mod editing;
mod fixing;
mod hooks;
mod languages;
mod preflight;
pub mod project;
mod recipes;
mod recovery;
mod reviewing;
mod reworking;
mod roles;
mod selection;
mod triage;
