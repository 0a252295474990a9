//! Runs that nobody watches.

mod background;
mod faults;
mod flood;
mod notifying;
mod secrets;
mod spending;
mod storage;
mod sweep;
mod together;
