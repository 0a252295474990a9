//! `wf watch` on the local tracker and on a scripted one.

pub mod board;
mod conversation;
mod program;
mod queue;
mod recovery;
mod steps;
pub mod ticket;
mod trust;
