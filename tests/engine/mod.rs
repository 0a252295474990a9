//! The interpreter from the outside: small workflows, run by the real binary in real repositories.

mod acp;
mod agents;
mod binding;
mod calls;
mod commands;
mod each;
mod examples;
mod files;
mod gates;
mod git;
mod growth;
mod injection;
mod inputs;
mod output;
mod questions;
mod queue;
mod refusals;
mod reload;
mod remotes;
mod reuse;
mod routes;
mod scopes;
mod several_questions;
mod stopping;
mod terminal;
mod uncommittable;
