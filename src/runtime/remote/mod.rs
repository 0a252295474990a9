//! Runs on other machines. Temporal itself is known only to the program `wf-temporal`.
//!
//! A run's Temporal workflow holds a [`RunMachine`], and makes a [`Call`] for each task. A worker
//! hands those to the run's session, which is a `wf` that has the run's store and executor. The
//! session saves both to the git remote, from where any clone can mirror the run, and any worker
//! can rebuild it.

mod client;
mod gc;
mod home;
mod link;
mod machine;
mod manifest;
mod message;
mod mirror;
mod protocol;
mod rebuild;
mod saver;
mod serve;
mod session;
mod temporal;
mod worker;

pub(super) use self::client::Client;
pub(crate) use self::client::trouble;
pub(super) use self::gc::collect;
pub use self::machine::{RunMachine, Step};
pub(crate) use self::mirror::refresh;
pub(super) use self::protocol::Order;
pub use self::protocol::{
    Action, Call, Checkpoint, Errand, Finished, Message, Opening, Output, Pool, Position, RELEASE,
    Reference, Replies, Report, RunRef, StepEnd,
};
pub(crate) use self::session::{SESSION, serve};
pub(crate) use self::temporal::become_worker;
pub use self::worker::Worker;
