//! The handoff loop, run by the real binary in real repositories with scripted agents.

mod approvals;
mod bindings;
mod committing;
mod completion;
mod demo;
mod evidence;
mod forks;
mod rounds;
mod steering;
mod task;
