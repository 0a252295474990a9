//! The bundled AFK workflow, run through the real binary with real git and real test commands.
//! Only the agents are scripted.

mod checks;
mod committing;
mod crashes;
mod demo;
mod editing;
mod fixing;
mod hooks;
mod kinds;
mod languages;
mod names;
mod preflight;
pub mod project;
mod pull_request;
mod queue;
mod recipes;
mod recovery;
mod reviewing;
mod reworking;
mod roles;
mod selection;
mod sign_off;
mod size;
mod suite;
mod triage;
