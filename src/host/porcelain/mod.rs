//! The git commands that act as the person would: they run hooks, sign, or reach a remote.

mod commit;
mod fast_forward;
mod fetch;
mod published;
mod push;
mod rebase;
mod signing;
mod supervised;
mod switch;

pub(crate) use commit::Commit;
pub(super) use fetch::RemoteClient;
pub(crate) use published::Published;
pub(crate) use push::{Allowed, Pushed};
pub(crate) use rebase::Rebased;
pub(super) use rebase::uncommitted;
pub(crate) use supervised::SupervisedGit;
pub(super) use supervised::failure_reason;
