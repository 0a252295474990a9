//! Runs that nobody watches.

mod background;
mod concurrency;
mod faults;
mod flood;
mod notifying;
mod secrets;
mod spending;
mod storage;
mod sweep;
