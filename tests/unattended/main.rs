//! Runs that nobody watches.

#[path = "../support/mod.rs"]
mod support;

mod background;
mod faults;
mod flood;
mod notifying;
#[path = "../engine/rig.rs"]
mod rig;
mod secrets;
mod spending;
mod storage;
mod sweep;
mod together;
